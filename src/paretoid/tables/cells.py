"""Columns of any type as text, as Python objects and as Arrow arrays, with nothing lost."""

import json
import math
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from paretoid.column_types import as_numbers

# The cells of a text file, which have no type yet. This is the dtype that pandas 3 calls "str".
UNTYPED = (
    pd.StringDtype("pyarrow_numpy")  # type: ignore[call-overload]
    if pd.__version__.startswith("2.2.")
    else pd.StringDtype("pyarrow", np.nan)
)
# Text that is known to be text, however much it looks like numbers.
TEXT = pd.ArrowDtype(pa.large_string())

NESTED = (np.ndarray, list, tuple, dict)
_DEFAULT_FOR_TEXT = pd.Series([""]).dtype  # object, before pandas 3


def is_untyped(column: pd.Series) -> bool:
    """Tell whether a column holds text in pandas' usual dtype, which may stand for numbers."""
    if column.dtype == object:
        return column.dtype == _DEFAULT_FOR_TEXT and pd.api.types.infer_dtype(column) == "string"
    return bool(column.dtype == UNTYPED)


def with_typed_text(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a frame from a file that has types, with its columns of text marked as such."""
    names = [name for name, dtype in frame.dtypes.items() if dtype.kind in "OSU"]
    texts = [name for name in names if pd.api.types.infer_dtype(frame[name]) == "string"]
    return frame.astype(dict.fromkeys(texts, TEXT)) if texts else frame


def text_of(column: pd.Series) -> pa.Array:
    """Return each cell as text, with all its digits, and null for an empty one."""
    dtype: Any = column.dtype
    if dtype == UNTYPED:
        return column.array.__arrow_array__()
    is_arrow = isinstance(dtype, pd.ArrowDtype)
    if column.dtype == object or (is_arrow and _needs_python(dtype.pyarrow_dtype)):
        cells = [None if cell is None else spelt(cell) for cell in objects_of(column)]
        return pa.array(cells, pa.large_string())
    if dtype.kind in "iuU" or dtype in ("float64", "float32") or _is_arrow_float(dtype):
        return pc.cast(pa.array(column), pa.large_string())
    column = pa.array(column).to_pandas() if is_arrow else column
    texts = column.astype(str).to_numpy(object)
    return pa.array(texts, pa.large_string(), mask=column.isna().to_numpy())


def objects_of(column: pd.Series) -> list[Any]:
    """Return each cell as a Python object, and None for an empty one. A map is a dictionary."""
    if isinstance(column.dtype, pd.ArrowDtype):
        kind, array = column.dtype.pyarrow_dtype, pa.array(column)
        if (
            kind == pa.time64("ns")
            and (np.asarray(array.cast(pa.int64()).drop_null()) % 1000).any()
        ):
            array = array.cast(pa.string())  # Python's times end at microseconds
        elif getattr(kind, "extension_name", "").startswith("pandas."):  # periods and intervals
            return objects_of(array.to_pandas())
        cells: list[Any] = array.to_pylist()
        return [_with_dicts(cell, kind) for cell in cells] if pa.types.is_nested(kind) else cells
    pairs = zip(column.tolist(), column.isna().tolist(), strict=True)
    return [None if is_empty else cell for cell, is_empty in pairs]


def arrow_of(column: pd.Series) -> pa.Array:
    """Return a column in its own type. One of several types, or none, may become numbers."""
    if not is_untyped(column):
        if column.dtype != object:
            return pa.array(column)
        cells = objects_of(column)
        # Arrow would give every cell the first one's type, and so turn a time into a date.
        if len({_family(cell) for cell in cells if cell is not None}) <= 1:
            try:
                return pa.array(cells)
            except (pa.ArrowException, OverflowError):
                return text_of(column)
    numbers = as_numbers(text := text_of(column))
    return text if numbers is None else numbers


def spelt(cell: Any) -> str:
    """Return a cell as text: a list or a map as JSON, and bytes in hexadecimal."""
    if isinstance(cell, NESTED):
        return json.dumps(for_json(cell), ensure_ascii=False)
    if isinstance(cell, bytes):
        return f"0x{cell.hex()}"
    return f"{cell:f}" if isinstance(cell, Decimal) else str(cell)


def for_json(cell: Any) -> Any:
    """Return a cell in the types that JSON has. What it has none for becomes text."""
    if isinstance(cell, np.ndarray | np.number | np.bool_) and cell.dtype.kind not in "mM":
        cell = cell.tolist()
    if isinstance(cell, dict):
        return {spelt(key): for_json(value) for key, value in cell.items()}
    if isinstance(cell, NESTED):
        return [for_json(part) for part in cell]
    if isinstance(cell, float):
        return cell if math.isfinite(cell) else None if math.isnan(cell) else str(cell)
    if isinstance(cell, Decimal) and Decimal(repr(float(cell))) == cell:
        return for_json(float(cell))
    return cell if cell is None or isinstance(cell, str | int) else spelt(cell)


def _is_arrow_float(dtype: Any) -> bool:
    return isinstance(dtype, pd.ArrowDtype) and dtype.pyarrow_dtype in (pa.float32(), pa.float64())


def _needs_python(kind: pa.DataType) -> bool:
    """Tell the types whose cells pandas would round or print as Python's own."""
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    names = "decimal", "binary", "time64", "extension"
    return pa.types.is_nested(kind) or any(name in str(kind) for name in names)


def _family(cell: Any) -> type:
    if isinstance(cell, bool | np.bool_):
        return bool
    return float if isinstance(cell, Real) else type(cell)


def _with_dicts(cell: Any, kind: pa.DataType) -> Any:
    """Turn the maps in a nested cell, which Arrow gives as lists of pairs, into dictionaries."""
    if cell is None or not pa.types.is_nested(kind):
        return cell
    if pa.types.is_map(kind):
        pairs = [(key, _with_dicts(value, kind.item_type)) for key, value in cell]
        return dict(pairs) if len({str(key) for key, _ in pairs}) == len(pairs) else pairs
    if pa.types.is_struct(kind):
        return {field.name: _with_dicts(cell[field.name], field.type) for field in kind}
    return [_with_dicts(part, kind.value_type) for part in cell]
