"""A file's cells as an estimator takes them. A cell at fault is named by its line and column."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from paretoid.arrays import Ints
from paretoid.clustering.data.schema import FEW_LEVELS, infer_schema, is_empty
from paretoid.column_types import is_text
from paretoid.tables import Table
from paretoid.tables.cells import text_of
from paretoid.tables.errors import ReadError
from paretoid.tables.numbers import NUMBER, holds_amounts, holds_units

WIDEST_ARRAY = 100  # columns; the rows of a wider array file are vectors


def is_meant_as_numbers(table: Table, name: Any) -> bool:
    """Tell whether a column is of numbers, even if they have units or typing errors."""
    column = table.values[name]
    if column.dtype.kind not in "iuf":
        return holds_amounts(column) or (holds_units(column) and column.nunique() > FEW_LEVELS)
    if not len(rows := unread(table, name)):
        return True
    words = table.text(name).iloc[rows]
    if holds_amounts(table.cells[name]) or any(map(NUMBER.fullmatch, words.unique())):
        return True
    mixed = column.astype(object)  # such as 1, 2 and "more", which the estimator's rule settles
    mixed.iloc[rows] = words.to_numpy(object)
    return passes_for_numbers(mixed)


def passes_for_numbers(column: pd.Series) -> bool:
    """Tell whether the estimator would read a column as numbers, and refuse cells such as 1.2.3."""
    return infer_schema(column.to_frame(), [], None).levels == {0: None}


def numbers_in(
    table: Table, name: Any, *, complete: bool, advice: str = "mend it, or --exclude the column"
) -> NDArray[Any]:
    """Return a column's numbers, with NaN for an empty cell unless it must be `complete`."""
    column = _as_numbers(table.values[name])
    is_plain = isinstance(column.dtype, np.dtype) and column.dtype.kind == "f"
    numbers = column.to_numpy() if is_plain else column.to_numpy(float, na_value=np.nan)
    faults = np.flatnonzero(~np.isfinite(numbers) if complete else np.isinf(numbers))
    if len(faults := np.union1d(faults, unread(table, name))):
        raise ReadError(*table.refusal(faults[0], name).args, f"; {advice}")
    return numbers


def categories_in(table: Table, name: Any) -> pd.Series:
    """Return a column whose cells name categories. Numbers stay numbers, so that 1.0 is 1."""
    column: pd.Series = table.values[name]
    text = table.text(name)
    is_numeric = column.dtype.kind in "biuf" and not len(unread(table, name))
    if is_numeric and not is_text(text_of(text)):  # as a postcode that starts with 0 is
        return column
    return text.mask(text == "")


def holds_vectors(table: Table, name: Any) -> bool:
    """Tell whether a column's type is a list of floats, or of a fixed number of integers."""
    kind = getattr(table.cells[name].dtype, "pyarrow_dtype", None)
    if isinstance(kind, pa.FixedShapeTensorType | pa.FixedSizeListType):
        return bool(pa.types.is_floating(kind.value_type) or pa.types.is_integer(kind.value_type))
    is_list = isinstance(kind, pa.ListType | pa.LargeListType)
    return is_list and bool(pa.types.is_floating(kind.value_type))  # type: ignore[union-attr]


def vectors_in(table: Table, name: Any) -> NDArray[Any]:
    """Return a column of vectors as a matrix, in their own precision."""
    cells = pa.array(table.cells[name])
    parts = [getattr(part, "storage", part) for part in getattr(cells, "chunks", [cells])]
    lengths = np.concatenate([pc.list_value_length(part).fill_null(0) for part in parts])
    if len(faults := np.flatnonzero((lengths != lengths[0]) | (lengths == 0))):
        length = lengths[faults[0]]
        problem = f"has {length} numbers, and the first has {lengths[0]}" if length else "is empty"
        raise ReadError(f"{table.place(faults[0], name)}: the vector {problem}")
    flat = [part.flatten().to_numpy(zero_copy_only=False) for part in parts]
    return (flat[0] if len(flat) == 1 else np.concatenate(flat)).reshape(len(lengths), -1)


def _as_numbers(column: pd.Series) -> pd.Series:
    if column.dtype.kind in "biuf":
        return column
    return pd.to_numeric(column.astype("str"), errors="coerce")


def unread(table: Table, name: Any) -> Ints:
    """Return the rows whose cell is neither a number nor a way of leaving it empty."""
    if table.cells[name].dtype.kind in "biuf":
        return np.empty(0, np.int64)
    rows = np.flatnonzero(_as_numbers(table.values[name]).isna())
    if not len(rows):
        return rows
    codes, texts = pd.factorize(table.text(name).iloc[rows])
    return rows.compress(np.array([not is_empty(text) for text in texts])[codes])
