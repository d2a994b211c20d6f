"""Whatever belongs to an archive's solutions: a data frame, an array or a list of any objects."""

import array
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from copy import deepcopy
from itertools import chain
from typing import Any

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.selection.candidates.table import InputTable, is_pandas

_CONTAINERS = list, dict, set, bytearray, np.ndarray, array.array  # which loops fill again


def is_frame(rows: Any) -> bool:
    return is_pandas(rows) and rows.ndim == 2


def for_one(row: Any) -> Any:
    """Return what belongs to one solution as a batch."""
    if is_pandas(row):
        return row if is_frame(row) else row.to_frame().T.infer_objects()
    return row[None] if isinstance(row, np.ndarray) else [row]


def for_batch(rows: Any, count: int) -> Any:
    """Return what belongs to `count` solutions as a frame, an array or a list."""
    if hasattr(rows, "to_pandas"):
        rows = rows.to_pandas()
    if isinstance(rows, str | bytes | Mapping | set) or not isinstance(rows, Iterable):
        kind = type(rows).__name__
        raise ValueError(f"rows needs an item for each of the {count} solutions, got a {kind}")
    rows = rows if is_frame(rows) or isinstance(rows, np.ndarray) else list(rows)
    if len(rows) != count:
        raise ValueError(f"rows has {len(rows)} items for {count} solutions")
    return rows


def layout(rows: Any) -> str:
    """Say what all the batches of one archive must have in common."""
    if is_frame(rows):
        return frame_layout(rows.columns)
    return "no rows" if rows is None else "rows in a list or an array"


def frame_layout(names: Iterable[object]) -> str:
    return f"rows with the columns {', '.join(sorted(map(str, names)))}"


def taken(rows: Any, positions: Ints) -> Any:
    if is_frame(rows):
        return rows.iloc[positions]
    return rows[positions] if isinstance(rows, np.ndarray) else [rows[at] for at in positions]


def copied(rows: Any, positions: Ints) -> Any:
    """Take rows so that the optimiser can go on using its own. Other objects stay as they are."""
    rows = taken(rows, positions)
    if isinstance(rows, list) or (isinstance(rows, np.ndarray) and rows.dtype == object):
        items = rows if isinstance(rows, list) else rows.flat
        for at, item in enumerate(items):
            with suppress(TypeError):  # it holds something like an open file
                items[at] = deepcopy(item) if isinstance(item, _CONTAINERS) else item
    return rows


def joined(batches: list[Any]) -> Any:
    """Join batches. Arrays that differ in kind or width become a list of their rows."""
    if is_frame(batches[0]):
        return sys.modules["pandas"].concat(batches)
    kinds = {isinstance(rows, np.ndarray) and (rows.dtype.kind, rows.shape[1:]) for rows in batches}
    is_array = len(kinds) == 1 and kinds.pop()
    return np.concatenate(batches) if is_array else list(chain.from_iterable(batches))


def plain_names(count: int) -> list[str]:
    return [f"f{at + 1}" for at in range(count)]


def as_frame(values: Floats, names: list[str]) -> Any:
    import pandas as pd

    return pd.DataFrame(values, columns=names, copy=True)


def with_names(values: Floats, names: list[str]) -> Any:
    """Return objectives as a table that needs no pandas."""
    return np.ascontiguousarray(values).view([(name, float) for name in names])[:, 0]


def as_table(values: Floats, names: list[str], rows: Any) -> Any:
    """Return the objectives, after any columns that `rows` has under other names."""
    is_numbers = isinstance(rows, np.ndarray) and rows.ndim == 2 and rows.dtype.kind in "biuf"
    if not (is_numbers or is_frame(rows)):
        return with_names(values, names)
    import pandas as pd

    table = pd.DataFrame(rows, copy=True)
    if is_numbers:
        table.columns = pd.Index([f"x{at + 1}" for at in range(table.shape[1])])
    for name, column in zip(names, values.T, strict=True):
        if name in table and not np.array_equal(
            InputTable(table[[name]]).numbers([0])[:, 0], column
        ):
            table = table.rename(columns={name: f"{name} (of rows)"})
        table[name] = column
    return table
