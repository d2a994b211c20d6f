"""Which rows may be picked at all: feasibility, constraints and bounds."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from paretoid.arrays import Bools, Ints
from paretoid.selection.candidates.bounds import within
from paretoid.selection.candidates.table import CellError, InputTable
from paretoid.selection.options import Options


class Eligible(NamedTuple):
    rows: Ints
    dropped: dict[str, int]  # each row counts under the first reason that it meets
    columns: list[int]  # those that hold feasibility or constraints


def eligible_rows(table: InputTable, options: Options) -> Eligible:
    """Apply the options in turn. A row that one drops may hold anything in its other cells."""
    feasible, where = options.feasible, options.where
    rows, dropped = np.arange(table.count), {}
    columns: list[int] = []

    def keep(reason: str, mask: Bools) -> Ints:
        if lost := len(mask) - np.count_nonzero(mask):
            dropped[reason] = int(lost)
        return rows[mask]

    if feasible is not None:
        cells = per_row(table, "feasible", feasible, columns)
        rows = keep("infeasible", _flags(cells, table.names[columns[0]] if columns else "feasible"))
    if options.constraints is not None:
        rows = keep("violating a constraint", _met(table, options, rows, columns))
    if not (where is None or isinstance(where, str | list | tuple)):
        raise ValueError('where takes text such as "cost<=5", or a list; give a mask to feasible')
    for bound in [where] if isinstance(where, str) else where or ():
        rows = keep(f"outside {bound}", within(table, bound, rows))
    return Eligible(rows, dropped, columns)


def per_row(table: InputTable, option: str, given: Any, columns: list[int]) -> NDArray[Any]:
    """Return one value for each row: `given` itself, or a column, which joins `columns`."""
    if isinstance(given, str | int | np.integer):
        columns.append(table.find_one(option, given))  # type: ignore[arg-type]
        return table.cells(columns[-1])
    values = np.asarray(table.aligned(option, given))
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
            "constraints, and for 0 and 1 give where a bound such as ok==1"
        )
    words = np.char.lower(np.char.strip(cells.astype(str)))
    if len(faults := np.flatnonzero((words != "true") & (words != "false"))):
        problem = f"holds {str(cells[faults[0]])!r}, where True or False is needed"
        raise CellError(int(faults[0]), name, problem, bool)
    result: Bools = words == "true"
    return result


def _met(table: InputTable, options: Options, rows: Ints, columns: list[int]) -> Bools:
    """Tell which of `rows` meet constraints that are columns, which join `columns`, or amounts."""
    constraints: Any = options.constraints
    is_array = getattr(constraints, "ndim", 0) > 0
    if is_array and (constraints.ndim == 2 or np.asarray(constraints).dtype.kind == "f"):
        amounts = InputTable(table.aligned("constraints", constraints))
        if amounts.count != table.count:
            raise ValueError(f"constraints has {amounts.count} rows, and the data {table.count}")
        table, limited = amounts, list(range(len(amounts.names)))
    else:
        limited = table.find("constraints", constraints)
        columns += limited
    for column in limited:
        if table.cells(column).dtype == bool:
            name = table.names[column]
            raise ValueError(f"constraints: column {name!r} holds True and False; use feasible")
    values = table.numbers(limited)[rows]
    met: Bools = np.count_nonzero(values > options.tolerance, axis=1) == 0
    if (unknown := np.isnan(values) & met[:, None]).any():
        raise table.refuse_cell(unknown, rows, limited)
    return met
