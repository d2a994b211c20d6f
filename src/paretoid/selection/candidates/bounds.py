"""The comparisons that `where` takes, such as "cost<=5" or "solver==nsga2"."""

import operator
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal, InvalidOperation
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from paretoid.arrays import Bools, Ints
from paretoid.column_types import as_dates
from paretoid.selection.candidates.table import CellError, InputTable

_RELATIONS = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}
_BOUND = re.compile(rf"\s*(.+?)\s*({'|'.join(_RELATIONS)})\s*([^<>=]+?)\s*")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_OTHER_DATE = re.compile(r"\d\d?[-./]\d\d?[-./]\d{4}|\d{4}[./]\d\d?[./]\d\d?")
_FLAGS = {"true": 1, "false": 0}
_MAX_NAMED = 8
_REMEDY = "an earlier comparison in where can rule such rows out"


class Bound(NamedTuple):
    """A comparison of a column with a limit, which is kept as it was typed."""

    column: int
    relation: Callable[[Any, Any], Any]
    limit: str
    whole: str

    @property
    def orders(self) -> bool:
        return self.relation not in (operator.eq, operator.ne)

    @property
    def is_date(self) -> bool:
        return bool(_DATE.match(self.limit))

    def refusal(self, problem: str) -> ValueError:
        return ValueError(f"where: {self.limit!r} in {self.whole!r} {problem}")


def parse_bound(table: InputTable, text: str) -> Bound:
    """Split one comparison into its parts."""
    parts = _BOUND.fullmatch(text) if isinstance(text, str) else None
    if parts is None or (re.search("[<>=]", parts[1]) and parts[1] not in table.names):
        raise ValueError(f'where takes one comparison at a time, such as "cost<=5", got {text!r}')
    column = table.find_one("where", parts[1])
    return Bound(column, _RELATIONS[parts[2]], parts[3].strip("'\""), text)


def within(table: InputTable, bound: Bound, rows: Ints) -> Bools:
    """Tell which of `rows` meet one comparison, made in the terms of the column's own type."""
    cells = _exact_cells(table, bound.column)
    if cells.dtype.kind in "MOUT" and (met := _as_dates(table, cells, bound, rows)) is not None:
        return met
    cells, limit = cells[rows], _number(bound.limit)
    is_numeric = cells.dtype.kind in "iuf" or (cells.dtype == bool and limit is not None)
    if not is_numeric and not bound.orders:
        equal = _equal(cells, bound.limit, limit)
        return equal if bound.relation is operator.eq else ~equal
    if not (bound.limit or bound.orders):  # x!='' rules out the empty cells, as it does for text
        return np.asarray(bound.relation(np.isnan(cells), True))
    if limit is None:
        raise bound.refusal("is not a number, nor a date such as 2024-03-01 in a column of dates")
    if not is_numeric:
        values = [_number(cell) for cell in cells]
        _refuse_unknown(table, np.array([value is None for value in values], bool), bound, rows)
        return np.array([bound.relation(value, limit) for value in values], bool)
    if cells.dtype.kind == "f" and bound.orders:
        _refuse_unknown(table, np.isnan(cells), bound, rows)
    # Integers meet a whole limit exactly. A Python float takes the column's precision, so that a
    # float32 0.2 is at most 0.2.
    is_whole = cells.dtype.kind in "iu" and abs(float(limit)) < 2**65 and limit == int(limit)
    return np.asarray(bound.relation(cells, int(limit) if is_whole else float(limit)))


def attainable(table: InputTable, bound: Bound, rows: Ints) -> str:
    """Say how near `rows`, none of which meets a bound, come to it."""
    name, cells = table.names[bound.column], _exact_cells(table, bound.column)[rows]
    if not bound.orders:
        spelt = list(dict.fromkeys(map(str, cells)))
        more = ", ..." * (len(spelt) > _MAX_NAMED)
        return f"{name} is only ever {', '.join(spelt[:_MAX_NAMED])}{more}"
    cells = np.unique(cells) if cells.dtype.kind in "iuf" else cells
    numbers = [number for cell in cells if (number := _number(cell)) is not None]
    values: list[Any] = numbers or [cell for cell in cells if not _is_empty(cell)]
    dates = as_dates(cell for cell in values if isinstance(cell, str))
    is_ceiling = bound.relation in (operator.le, operator.lt)
    best = (min if is_ceiling else max)(
        values, key=lambda cell: dates.get(cell, cell), default=None
    )
    return f"the {'least' if is_ceiling else 'greatest'} {name} that can be had is {best}"


def _exact_cells(table: InputTable, column: int) -> NDArray[Any]:
    """Return a column, as Python objects where NumPy would round integers or drop a time zone."""
    cells, source = table.cells(column), table.column(column)
    kind = getattr(source, "type", None) or source.dtype
    is_rounded = cells.dtype.kind == "f" and "int" in str(kind).lower()  # for having empty cells
    if not (is_rounded or getattr(kind, "tz", None) or getattr(kind, "time_zone", None)):
        return cells
    objects = source.to_pylist() if hasattr(source, "to_pylist") else source.to_list()
    return np.fromiter(objects, object, len(objects))


def _number(cell: Any) -> Decimal | None:
    """Return a cell as an exact number, or None. A float counts as its shortest decimal."""
    with suppress(InvalidOperation):
        value = Decimal(int(cell) if isinstance(cell, bool | np.bool_) else str(cell))
        return None if value.is_nan() else value
    return None


def _is_empty(cell: Any) -> bool:
    return not cell if isinstance(cell, str) else str(cell) in ("None", "nan", "<NA>", "NaT")


def _equal(cells: NDArray[Any], text: str, limit: Decimal | None) -> Bools:
    """Tell which cells equal a limit: text by its spelling, and numbers by their value."""
    flag = _FLAGS.get(text.lower(), limit)

    def equals(cell: Any) -> bool:
        if (word := str(cell).lower()) in _FLAGS:
            return _FLAGS[word] == flag
        if not isinstance(cell, str):
            if _is_empty(cell):
                return not text
            if limit is not None:
                return _number(cell) == limit
        return str(cell) == text

    return np.fromiter(map(equals, cells), bool, len(cells))


def _as_dates(table: InputTable, cells: NDArray[Any], bound: Bound, rows: Ints) -> Bools | None:
    """Compare as dates, or return None if neither the limit nor the column's type is one.

    A limit without a time zone is read on each cell's own clock.
    """
    limit = as_dates([bound.limit]).get(bound.limit) if bound.is_date else None
    if cells.dtype.kind == "M":
        if limit is None or limit.tzinfo:
            raise bound.refusal("is not a date such as 2024-03-01, without a time zone")
        exact = np.datetime64(bound.limit if "." in bound.limit[10:] else limit)  # nanoseconds
        return np.asarray(bound.relation(cells[rows], exact))
    if limit is None:
        if _OTHER_DATE.match(bound.limit) and any(_DATE.match(str(cell)) for cell in cells):
            raise bound.refusal("is not written as the column's dates are, such as 2024-03-01")
        return None
    name = table.names[bound.column]
    # A part of a column can bring the other parts' cells as its categories.
    source = table.column(bound.column)
    spellings = source.cat.categories if str(getattr(source, "dtype", "")) == "category" else cells
    try:
        spelt = as_dates(cell for cell in spellings if isinstance(cell, str))
    except ValueError as error:
        advice = "write the dates as 2024-03-01"
        raise ValueError(f"where: in column {name!r}, {error}; {advice}") from None

    def meets(row: int) -> bool:
        cell = cells[row]
        if _is_empty(cell):
            return bound.relation is operator.ne
        moment = spelt.get(cell) if isinstance(cell, str) else cell
        if not isinstance(moment, date):
            if not bound.orders and not any(map(str.isdigit, str(cell))):  # such as "pending"
                return bound.relation is operator.ne
            error = CellError(row, name, f"holds {str(cell)!r}, where a date is needed", date)
            error.add_note(_REMEDY)
            raise error
        moment = moment if isinstance(moment, datetime) else datetime.combine(moment, time())
        if limit.tzinfo and not moment.tzinfo:
            raise bound.refusal("has a time zone, but the column has none")
        return bool(bound.relation(moment if limit.tzinfo else moment.replace(tzinfo=None), limit))

    return np.fromiter(map(meets, rows.tolist()), bool, len(rows))


def _refuse_unknown(table: InputTable, unknown: Bools, bound: Bound, rows: Ints) -> None:
    if unknown.any():
        error = table.refuse_cell(unknown[:, None], rows, [bound.column])
        error.add_note(_REMEDY)
        raise error
