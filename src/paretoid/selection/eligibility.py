"""Which rows may be picked at all: feasibility, constraints and bounds."""

import operator
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from paretoid.arrays import Bools, Ints
from paretoid.selection.table import CellError, Columns, Table, number

TOLERANCE = 1e-9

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


class Eligible(NamedTuple):
    rows: Ints
    dropped: dict[str, int]  # each row counts under the first reason that it meets
    columns: list[int]  # those that hold feasibility or constraints


def eligible_rows(
    table: Table,
    feasible: ArrayLike | str | int | None,
    constraints: Columns | None,
    where: str | Iterable[str] | None,
    tolerance: float = TOLERANCE,
) -> Eligible:
    """Apply the options in turn. A row that one drops may hold anything in its other cells."""
    rows, dropped = np.arange(table.count), {}
    columns: list[int] = []

    def keep(reason: str, mask: Bools) -> Ints:
        if lost := len(mask) - np.count_nonzero(mask):
            dropped[reason] = int(lost)
        return rows[mask]

    if feasible is not None:
        cells = per_row(table, "feasible", feasible, columns)
        rows = keep("infeasible", _flags(cells, table.names[columns[0]] if columns else "feasible"))
    if constraints is not None:
        limited = table.find("constraints", constraints)
        columns += limited
        values = table.numbers(limited)[rows]
        met = np.count_nonzero(values > tolerance, axis=1) == 0
        if (unknown := np.isnan(values) & met[:, None]).any():
            raise table.refuse_cell(unknown, rows, limited)
        rows = keep("violating a constraint", met)
    for bound in [where] if isinstance(where, str) else where or ():
        rows = keep(f"outside {bound}", _within(table, bound, rows))
    return Eligible(rows, dropped, columns)


def per_row(table: Table, option: str, given: Any, columns: list[int]) -> NDArray[Any]:
    """Return one value for each row: `given` itself, or a column, which joins `columns`."""
    if isinstance(given, str | int | np.integer):
        columns.append(table.find_one(option, given))  # type: ignore[arg-type]
        return table.cells(columns[-1])
    values = np.asarray(given)
    if values.shape != (table.count,):
        raise ValueError(
            f"{option} needs a column or a value for each of the {table.count} rows, "
            f"got shape {values.shape}"
        )
    return values


def _flags(cells: NDArray[Any], name: Any) -> Bools:
    if cells.dtype == bool:
        return cells
    if cells.dtype.kind in "iuf":
        # 0 could mean "not feasible" as well as "no violation".
        raise ValueError(
            "feasible must hold True or False, not numbers; for amounts of violation use "
            'constraints, and for 0 and 1 a bound such as where="ok==1"'
        )
    words = np.char.lower(np.char.strip(cells.astype(str)))
    if len(faults := np.flatnonzero((words != "true") & (words != "false"))):
        problem = f"holds {str(cells[faults[0]])!r}, where True or False is needed"
        raise CellError(int(faults[0]), name, problem)
    result: Bools = words == "true"
    return result


def _within(table: Table, bound: str, rows: Ints) -> Bools:
    parts = _BOUND.fullmatch(bound) if isinstance(bound, str) else None
    if parts is None:
        raise ValueError(f'where takes one comparison at a time, such as "cost<=5", got {bound!r}')
    name, symbol, text = parts.groups()
    column, relation = table.find_one("where", name), _RELATIONS[symbol]
    cells, values, limit = table.cells(column)[rows], table.numbers([column])[rows], number(text)
    unknown, is_order = np.isnan(values), symbol[0] in "<>"
    is_text = cells.dtype.kind not in "iuf" and (np.isnan(limit) or unknown.any())
    if is_text and not is_order:
        words = np.char.lower(cells.astype(str)) if cells.dtype == bool else cells.astype(str)
        wanted = text.lower() if cells.dtype == bool else text.strip("'\"")
        return np.asarray(relation(words, wanted))
    if np.isnan(limit):
        raise ValueError(f"where: {text!r} in {bound!r} is not a number")
    if unknown.any():
        raise table.refuse_cell(unknown, rows, [column])
    return np.asarray(relation(values[:, 0], limit))
