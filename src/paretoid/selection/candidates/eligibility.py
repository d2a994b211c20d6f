"""Which rows may be picked at all: feasibility, constraints and bounds."""

from contextlib import suppress
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from paretoid.arrays import Bools, Ints
from paretoid.selection.candidates.bounds import Bound, attainable, parse_bound, within
from paretoid.selection.candidates.table import CellError, InputTable
from paretoid.selection.options import Options


class Eligible(NamedTuple):
    rows: Ints
    dropped: dict[str, int]  # each row counts under the first reason that it meets
    columns: list[int]  # those that hold feasibility or constraints
    unbounded: Ints  # the rows, and those that only comparisons by size rule out
    advice: str = ""  # if `where` leaves no row

    def keeping(self, reason: str, mask: Bools) -> Self:
        """Drop the rows that are false in `mask`."""
        if not (lost := len(mask) - int(np.count_nonzero(mask))):
            return self
        return self._replace(rows=self.rows[mask], dropped=self.dropped | {reason: lost})

    def bounded(self, table: InputTable, bounds: list[Bound]) -> Self:
        """Drop the rows that miss a bound."""
        if not bounds:
            return self
        eligible, unbounded = self, self.unbounded
        for bound in bounds:
            is_same = len(unbounded) == len(eligible.rows)
            eligible = eligible.keeping(
                f"outside {bound.whole}", within(table, bound, eligible.rows)
            )
            if not bound.orders and is_same:
                unbounded = eligible.rows
            elif not bound.orders:
                with suppress(ValueError):  # about a row that an earlier bound rules out
                    unbounded = unbounded[within(table, bound, unbounded)]
        if len(self.rows) and not len(eligible.rows):
            return eligible._replace(advice=_advice(table, bounds, self.rows))
        return eligible._replace(unbounded=unbounded)

    def required(self, count: int) -> Self:
        """Refuse to go on if none of `count` rows is left."""
        if not len(self.rows):
            reasons = ", ".join(f"{lost} {reason}" for reason, lost in self.dropped.items())
            raise ValueError(
                f"none of the {count} rows is left to select from: {reasons}{self.advice}"
            )
        return self


def feasible_rows(table: InputTable, options: Options) -> Eligible:
    """Apply `feasible` and `constraints`. A row that one drops may hold anything elsewhere."""
    columns: list[int] = []
    eligible = Eligible(rows := np.arange(table.count), {}, columns, rows)
    if options.feasible is not None:
        cells = per_row(table, "feasible", options.feasible, columns)
        name = table.names[columns[0]] if columns else "feasible"
        eligible = eligible.keeping("infeasible", _flags(cells, name))
    if options.constraints is not None:
        met = _met(table, options, eligible.rows, columns)
        eligible = eligible.keeping("violating a constraint", met)
    return eligible._replace(unbounded=eligible.rows)


def bounds_of(table: InputTable, where: Any) -> list[Bound]:
    if not (where is None or isinstance(where, str | list | tuple)):
        raise ValueError('where takes text such as "cost<=5", or a list; give a mask to feasible')
    return [
        parse_bound(table, text) for text in ([where] if isinstance(where, str) else where or ())
    ]


def eligible_rows(table: InputTable, options: Options) -> Eligible:
    """Apply `feasible`, `constraints` and `where` in turn."""
    return feasible_rows(table, options).bounded(table, bounds_of(table, options.where))


def _advice(table: InputTable, bounds: list[Bound], rows: Ints) -> str:
    """Say what can be had of each bound while the others hold, or else while those before it do."""
    hints = []
    for at, bound in enumerate(bounds):
        with suppress(ValueError):
            left = rows
            for other in bounds[:at] + bounds[at + 1 :]:
                left = left[within(table, other, left)]
            hints += [attainable(table, bound, left)] if len(left) else []
    if hints:
        return f"; {'given the other bounds, ' * (len(bounds) > 1)}{', or '.join(hints)}"
    return _advice(table, bounds[:-1], rows) if len(bounds) > 1 else ""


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
