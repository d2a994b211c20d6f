"""A table of clusters: each one's size, what sets it apart, and its typical values."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from paretoid.arrays import Ints
from paretoid.clustering.appraisal.descriptions import NOTHING, describe
from paretoid.clustering.appraisal.terms import top_terms
from paretoid.clustering.appraisal.traits import Column, category, number
from paretoid.clustering.data.schema import infer_schema
from paretoid.views import heading, sampled, title

MOST_CELLS = 30_000_000  # of a larger table, a sample is described
TERMS_NAMED = 5
_CELLS_AT_ONCE = 1_000_000  # a call to pandas for each column would take longer than the work


class Profile(NamedTuple):
    table: pd.DataFrame
    traits: list[dict[Hashable, str]]  # for each of its rows, the kind of each distinctive column


def profile(
    table: Any,
    labels: Ints,
    k: int,
    names: Sequence[Hashable] | None = None,
    categories: Sequence[Hashable] = (),
) -> Profile:
    """Describe the k clusters of a data frame, an array or a sparse matrix, and any noise.

    `categories` names the columns that are such whatever they hold.
    """
    if names is not None and len(names) != table.shape[1]:
        raise ValueError(f"X has {table.shape[1]:,} columns, but there are {len(names):,} names")
    names = list(getattr(table, "columns", range(table.shape[1])) if names is None else names)
    groups, count = np.where(labels < 0, k, labels), k + bool((labels < 0).any())
    sizes, typical = np.bincount(groups, minlength=count), []
    if issparse(table):
        ranked = top_terms(table, groups, count)
        traits = [dict.fromkeys((names[j] for j in terms), "high") for terms in ranked]
        texts = [
            ", ".join(title(names[j]) for j in terms[:TERMS_NAMED]) or NOTHING for terms in ranked
        ]
    else:
        rows = sampled(np.arange(len(groups)), MOST_CELLS // max(len(names), 1), groups)
        frame = pd.DataFrame(table, copy=False).iloc[rows if len(rows) < len(groups) else np.s_[:]]
        groups = groups[rows]
        read = list(_read(frame, names, categories, groups, count))
        names, typical = [name for name, _, _ in read], [values for _, _, values in read]
        weights = (sizes / np.maximum(np.bincount(groups, minlength=count), 1))[groups]
        texts, found = describe([column for _, column, _ in read], groups, weights, count)
        traits = [{names[j]: trait.kind for j, trait in own.items()} for own in found]
    if sizes.max() == len(labels) and not issparse(table):
        texts = ["all rows"] * count
    head = {
        "size": sizes,
        "share": sizes / len(labels),
        "description": [*np.where(sizes, texts, "no rows")[:k].tolist(), "noise"][:count],
        "distinctive": list(map(list, traits)),
    }
    titles = list(map(heading, names))
    body = pd.DataFrame(dict(enumerate(typical)), range(count)).set_axis(
        titles[: len(typical)], axis=1
    )
    result = pd.concat([pd.DataFrame(head), body], axis=1)
    return Profile(result.set_axis(pd.Index([*range(k), -1][:count], name="cluster")), traits)


def _read(
    frame: pd.DataFrame, names: list[Hashable], categories: Sequence[Hashable], groups: Ints, k: int
) -> Iterator[tuple[Hashable, Column, Any]]:
    """Yield the name, the bins and the typical values of each column that is no id or prose."""
    schema = infer_schema(frame, [j for j, name in enumerate(names) if name in categories], None)
    kinds = [dtype.kind for dtype in frame.dtypes]
    positions, step = list(schema.levels), _CELLS_AT_ONCE // len(frame) + 1
    for start in range(0, len(positions), step):
        some = {j: schema.levels[j] for j in positions[start : start + step]}
        read = np.asfortranarray(schema._replace(levels=some).cells(frame), np.float64)
        medians = pd.DataFrame(read, copy=False).groupby(groups).median().reindex(range(k))
        for (j, levels), values, median in zip(
            some.items(), read.T, medians.to_numpy().T, strict=True
        ):
            called, kind = title(names[j]), kinds[j]
            column = number(called, values) if levels is None else category(called, values, levels)
            if kind == "M":
                column = column._replace(words=("early", "late"), has_zero=False)
            typical: Any = median
            if levels is not None:
                typical = _commonest(frame.iloc[:, j], column, groups, k)
            elif kind in "mM":
                typical = frame.iloc[:, j].groupby(groups).median().reindex(range(k))
            yield names[j], column, typical


def _commonest(cells: pd.Series, column: Column, groups: Ints, k: int) -> pd.Series:
    """Return each group's commonest value as the input holds it, unless its cells are all empty."""
    counts = np.bincount(groups * column.width + column.bins, minlength=k * column.width)
    counts = counts.reshape(k, column.width)
    counts[:, -1] = 0
    example = np.zeros(column.width, int)
    example[column.bins] = np.arange(len(cells))
    commonest: pd.Series = cells.iloc[example[counts.argmax(axis=1)]].reset_index(drop=True)
    return pd.Series(commonest.astype(object).where(counts.sum(axis=1) > 0))
