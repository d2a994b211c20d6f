"""The rows of a table of scores: a name for each group, those that came to nothing included."""

from collections.abc import Hashable, Iterable
from contextlib import suppress

import numpy as np
import pandas as pd

from paretoid.catalogue import INDICATORS
from paretoid.selection.candidates.archive import Archive
from paretoid.selection.candidates.bounds import within
from paretoid.selection.candidates.eligibility import bounds_of
from paretoid.selection.candidates.groups import factorised, group_keys, several
from paretoid.selection.options import Options


def group_index(archive: Archive, options: Options) -> tuple[pd.Index, list[int]]:
    """Return the groups in order of appearance, and the position of each pool among them.

    A run without a feasible row has no pool, but to leave it out would flatter its algorithm. Only
    `where` on other columns than the objectives, such as "run<=10", takes a group out of the study.
    """
    if options.by is None:
        return pd.RangeIndex(1), [0]
    table, rows = archive.table, np.arange(archive.table.count)
    for bound in bounds_of(table, options.where):
        if bound.column not in archive.objectives.columns:
            with suppress(ValueError):  # about a cell in a row that is infeasible
                rows = rows[within(table, bound, rows)]
    codes, index = factorised(group_keys(table, options.by, []), rows)
    places = codes[rows.searchsorted([pool.members[0] for pool in archive.pools])]
    names = [_name(archive, key) for key in several(table, options.by)]
    names = [f"{name}_{at + 1}" if names.count(name) > 1 else name for at, name in enumerate(names)]
    return index.set_names(names), places.tolist()


def worst_scores(indicators: Iterable[str]) -> list[float]:
    """Return the scores of a group that came to nothing."""
    return [0.0 if INDICATORS[name].maximise else np.inf for name in indicators]


def _name(archive: Archive, key: object) -> Hashable:
    if isinstance(key, str | int | np.integer):
        return archive.table.names[archive.table.find_one("by", key)]  # type: ignore[arg-type]
    name: Hashable = getattr(key, "name", None)
    return "group" if name is None else name
