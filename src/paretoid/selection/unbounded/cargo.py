"""Whatever belongs to an archive's solutions: a data frame, an array or a list of any objects."""

import array
import sys
from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from copy import deepcopy
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from paretoid.arrays import Floats, Ints
from paretoid.selection.candidates.table import InputTable, is_pandas

_CONTAINERS = list, dict, set, bytearray, np.ndarray, np.void, array.array  # loops fill them again


def is_frame(rows: Any) -> bool:
    return is_pandas(rows) and rows.ndim == 2


def for_one(row: Any) -> Any:
    """Return what belongs to one solution as a batch."""
    if is_pandas(row):
        return row if is_frame(row) else row.to_frame().T.infer_objects()
    # A subclass, such as DEAP's individual, would lose its attributes as a row of an array.
    return row[None] if type(row) is np.ndarray else [row]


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
    if isinstance(rows, list):
        return [_copy(item) for item in rows]
    if not is_frame(rows):
        return _own_cells(rows) if rows.dtype == object else rows
    rows = rows.copy()
    for at in np.flatnonzero([dtype == np.dtype(object) for dtype in rows.dtypes]):
        column = rows.iloc[:, at]
        cells = _own_cells(column.to_numpy(copy=True))
        rows.isetitem(at, type(column)(cells, rows.index, object))
    return rows


def _own_cells(cells: NDArray[np.object_]) -> NDArray[np.object_]:
    """Replace the cells by their copies, in place."""
    cells[...] = np.fromiter(map(_copy, cells.flat), object, cells.size).reshape(cells.shape)
    return cells


def _copy(item: Any) -> Any:
    if type(item) is tuple:
        return tuple(map(_copy, item))
    if isinstance(item, tuple) and hasattr(item, "_make"):
        return item._make(map(_copy, item))
    if isinstance(item, _CONTAINERS) or is_pandas(item):
        with suppress(TypeError):  # it holds something like an open file
            return deepcopy(item)
    return item


def joined(batches: list[Any]) -> Any:
    """Join batches. Arrays that differ in kind or width become a list of their rows."""
    if is_frame(batches[0]):
        return sys.modules["pandas"].concat(batches)
    kinds = {isinstance(rows, np.ndarray) and _kind(rows) for rows in batches}
    is_array = len(kinds) == 1 and kinds.pop()
    return np.concatenate(batches) if is_array else list(chain.from_iterable(batches))


def _kind(rows: NDArray[Any]) -> Hashable:
    return rows.dtype if rows.dtype.names else rows.dtype.kind, rows.shape[1:]


def plain_names(count: int) -> list[str]:
    return [f"f{at + 1}" for at in range(count)]


def as_frame(given: Any, values: Floats, names: list[str]) -> Any:
    """Return a batch's objectives as a frame with these names: the one `given`, if it has them."""
    import pandas as pd

    if layout(given) == frame_layout(names):
        return given
    return pd.DataFrame(values, given.index if is_frame(given) else None, names, copy=True)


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
