"""One view of whatever the caller passed: an array, nested lists or a data frame."""

import math
import sys
from collections.abc import Callable, Hashable, Iterable, Mapping
from fnmatch import fnmatchcase
from numbers import Integral
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

from paretoid.arrays import Floats, Ints
from paretoid.geometry.columns import ROWS_PER_TASK
from paretoid.selection.options import Columns
from paretoid.workers import Workers

_MAX_LISTED = 40


class CellError(ValueError):
    """A cell does not hold what its column needs.

    Attributes:
        row: Its row's position in the input.
        column: Its column's name.
        problem: What is wrong with it, in words.
        expected: What is needed: `float` for a finite number, `numbers.Real` for a positive one,
            `bool` or `datetime.date`.
    """

    def __init__(self, row: int, column: Hashable, problem: str, expected: type = float) -> None:
        super().__init__(row, column, problem, expected)
        self.row, self.column, self.problem, self.expected = row, column, problem, expected

    def __str__(self) -> str:
        return f"row {self.row}, column {self.column!r} {self.problem}"


class InputTable:
    """Columns by name or position, as numbers or as they are, and rows in the input's own type."""

    def __init__(self, data: Any, cargo: Callable[[Ints], Any] | None = None) -> None:
        self.data = data
        self.cargo = cargo  # gives what should come back for some rows, in place of their cells
        self._array: NDArray[Any] | None = None
        names = _column_names(data)
        if names is None:
            self._array = as_array(data)
            self._array = self._array[:, None] if self._array.ndim == 1 else self._array
            names = range(self._array.shape[1])
        self.names: list[Hashable] = list(names)
        self.is_named = self.names != list(range(len(self.names)))
        self.count = len(data if self._array is None else self._array)
        if not self.count or not self.names:
            raise ValueError(f"the data is empty: {self.count} rows, {len(self.names)} columns")

    def listing(self) -> str:
        """Return the columns, for an error message."""
        if not self.is_named:
            return f"the columns are numbered 0 to {len(self.names) - 1}"
        more = ", ..." if len(self.names) > _MAX_LISTED else ""
        return f"the columns are {', '.join(map(str, self.names[:_MAX_LISTED]))}{more}"

    def find(self, option: str, wanted: Columns) -> list[int]:
        """Return the positions of the columns that names, patterns or positions stand for."""
        if isinstance(wanted, Mapping):
            raise ValueError(f"{option} takes a list of columns, not a mapping")
        is_one = not isinstance(wanted, Iterable) or isinstance(wanted, str) or self.has(wanted)
        keys: Any = [wanted] if is_one else wanted
        return list(dict.fromkeys(at for key in keys for at in self._matches(option, key)))

    def find_one(self, option: str, wanted: str | int) -> int:
        """Return the position of the one column that `wanted` stands for."""
        found = self._matches(option, wanted)
        if len(found) > 1:
            raise ValueError(f"{option} takes one column, but {wanted!r} matches {len(found)}")
        return found[0]

    def has(self, key: Any) -> TypeGuard[Hashable]:
        """Tell whether `key` is the tuple that names a column of a MultiIndex."""
        return isinstance(key, tuple) and any(isinstance(n, tuple) and n == key for n in self.names)

    def aligned(self, option: str, given: Any) -> Any:
        """Put values for each row in this table's order, if pandas labels both."""
        if not (is_pandas(given) and is_pandas(self.data)) or given.index.equals(self.data.index):
            return given
        if not (given.index.is_unique and self.data.index.isin(given.index).all()):
            raise ValueError(f"{option} and the data have different row labels; pass a plain array")
        return given.loc[self.data.index]

    def _matches(self, option: str, key: object) -> list[int]:
        width = len(self.names)
        if isinstance(key, Integral) and not isinstance(key, bool):
            if self.is_named and any(isinstance(name, Integral) for name in self.names):
                key = str(key)  # where numbers are names, none is a position
            elif -width <= int(key) < width:
                return [int(key) % width]
        if self.has(key):
            return [self.names.index(key)]
        if isinstance(key, str):
            # The top level of a MultiIndex stands for all the columns below it.
            tops = [at for at, name in enumerate(self.names) if _top_level(name) == key]
            if tops:
                return tops
            names = [str(name) for name in self.names]
            for spell in str, str.casefold:
                found = [at for at, name in enumerate(names) if spell(name) == spell(key)]
                if len(found) > 1:
                    raise ValueError(f"{option}: {len(found)} columns are named {key!r}")
                found = found or [
                    at for at, name in enumerate(names) if fnmatchcase(spell(name), spell(key))
                ]
                if found:
                    return found
        raise ValueError(f"{option}: there is no column {key!r}; {self.listing()}")

    def column(self, column: int) -> Any:
        """Return a column in the input's own type."""
        if self._array is not None:
            return self._array[:, column]
        return self.data.iloc[:, column] if is_pandas(self.data) else self.data[self.names[column]]

    def cells(self, column: int) -> NDArray[Any]:
        """Return a column as an array."""
        return np.asarray(self.column(column))

    def numbers(self, columns: list[int], workers: Workers | None = None) -> Floats:
        """Return a copy of columns as C-ordered float64, with NaN for whatever is no number."""
        array, result = self._array, np.empty((self.count, len(columns)))
        if array is not None and array.dtype.kind in "biuf":
            wanted = slice(None) if columns == list(range(array.shape[1])) else columns

            def copy(start: int, stop: int) -> None:
                result[start:stop] = array[start:stop, wanted]

            (workers or Workers(1)).run(copy, total=self.count, chunk=ROWS_PER_TASK)
            return result
        for at, column in enumerate(columns):
            cells = self.cells(column)
            result[:, at] = cells if cells.dtype.kind in "biuf" else list(map(number, cells))
        return result

    def refuse_cell(self, faults: NDArray[np.bool_], rows: Ints, columns: list[int]) -> CellError:
        """Return the error for the first of `faults`, a mask over `rows` and `columns`."""
        at, place = np.argwhere(faults)[0]
        row, column = int(rows[at]), columns[place]
        cell = self.cells(column)[row]
        if isinstance(cell, float | np.floating):
            problem = "is NaN or empty" if math.isnan(cell) else f"is {cell}"
        elif cell is None or str(cell).strip() in ("", "<NA>"):
            problem = "is NaN or empty"
        elif isinstance(cell, np.datetime64 | np.timedelta64):
            problem = f"holds the time {cell} (convert it to seconds, say)"
        else:
            problem = f"holds {str(cell)!r}"
        return CellError(row, self.names[column], f"{problem}, where a finite number is needed")

    def take(self, rows: Ints) -> Any:
        """Return whole rows, in the input's own type."""
        data = self.data
        if is_pandas(data):
            return data.iloc[rows]
        if isinstance(data, list | tuple):
            return type(data)(data[row] for row in rows)
        if hasattr(data, "column_names"):
            return data.take(rows)
        return data[rows] if hasattr(data, "shape") else np.asarray(data)[rows]


def _top_level(name: Hashable) -> Hashable:
    return name[0] if isinstance(name, tuple) and name else None


def is_pandas(data: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(data, pandas.DataFrame | pandas.Series)


def _column_names(data: Any) -> Any:
    """Return the names in a structured array, an Arrow table, or a pandas or Polars frame."""
    if isinstance(data, np.ndarray):
        return data.dtype.names
    if hasattr(data, "column_names") and not is_pandas(data):
        return data.column_names
    return getattr(data, "columns", None)


def as_array(data: Any) -> NDArray[Any]:
    """Return an array of one or two dimensions, or say why there is none."""
    if isinstance(data, np.ma.MaskedArray):
        data = np.ma.filled(data.astype(float), np.nan)
    try:
        array = np.asarray(data)
    except ValueError:
        raise ValueError("the rows of the data differ in length") from None
    if isinstance(data, Mapping) or (array.size and isinstance(array.flat[0], Mapping)):
        raise ValueError("the data holds dictionaries; make a table of it with pandas.DataFrame")
    if array.ndim not in (1, 2):
        got = f"shape {array.shape}" if array.ndim else f"a {type(data).__name__}"
        raise ValueError(f"the data must be an array or data frame of rows and columns, got {got}")
    return array


def number(cell: Any) -> float:
    """Return a cell as a float, or NaN if it is no real number."""
    if isinstance(cell, np.datetime64 | np.timedelta64 | complex):
        return math.nan
    try:
        return float(cell)
    except (TypeError, ValueError):
        return math.nan
