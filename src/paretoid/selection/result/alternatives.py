"""Designs that do nearly as well as a given one, and are as unlike it as can be."""

from collections.abc import Callable
from numbers import Real

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.selection.candidates.archive import Archive
from paretoid.selection.candidates.table import InputTable, number
from paretoid.selection.candidates.yardstick import Yardstick, achievement
from paretoid.selection.options import Columns

_OPTUNA = "params_"  # how its tables tell the variables from times, states and attributes


def unlike_equals(
    archive: Archive,
    yardstick: Yardstick,
    row: int,
    n: int,
    variables: Columns | None,
    within: float,
) -> Ints:
    """Return up to n eligible rows, farthest first by Gower's distance in the `variables`."""
    if isinstance(within, bool) or not isinstance(within, Real) or not float(within) >= 0:
        raise ValueError(f"within must be a number of at least 0, got {within!r}")
    table, eligible = archive.table, archive.eligible.rows
    losses = yardstick.shortfalls(archive.values[eligible]) - yardstick.shortfalls(
        archive.values[row]
    )
    close = np.flatnonzero((losses.max(axis=1) <= within) & (eligible != row))
    rows = np.append(row, eligible[close[achievement(losses[close]).argsort(kind="stable")]])
    gaps = [_gaps(table, column, eligible, rows) for column in _variables(archive, variables)]

    chosen: list[int] = []
    from_pick = nearest = np.sum([gap(0) for gap in gaps], axis=0)
    while len(chosen) < n and from_pick.any():
        # Of rows that differ alike, the first is the one that does best.
        tied = nearest >= nearest.max()
        chosen.append(int((from_pick * tied).argmax()))
        nearest = np.minimum(nearest, np.sum([gap(chosen[-1]) for gap in gaps], axis=0))
        from_pick[chosen[-1]] = 0
    return rows[chosen]


def _variables(archive: Archive, variables: Columns | None) -> list[int]:
    table, taken = archive.table, archive.objectives.columns + archive.eligible.columns
    if variables is not None:
        columns = table.find("variables", variables)
    else:
        columns = [column for column in range(len(table.names)) if column not in taken]
        parameters = [at for at in columns if str(table.names[at]).startswith(_OPTUNA)]
        columns = parameters or [at for at in columns if not _counts_rows(table, at)] or columns
    if not columns:
        raise ValueError(f"alternatives need variables to differ in: {table.listing()}")
    return columns


def _counts_rows(table: InputTable, column: int) -> bool:
    cells = table.cells(column)
    return number(cells[0]) in (0, 1) and all(
        number(cell) == count for count, cell in enumerate(cells, int(number(cells[0])))
    )


def _gaps(table: InputTable, column: int, eligible: Ints, rows: Ints) -> Callable[[int], Floats]:
    """Return how far each of `rows` is from one of them in a column, from 0 to 1.

    Numbers count by their range over the eligible rows. Other cells are the same or not.
    """
    import pandas as pd

    cells, numbers = pd.Series(table.cells(column)), np.full(len(rows), np.nan)
    if (cells := cells.infer_objects()).dtype.kind in "iuf":
        finite = cells.astype(float).replace([np.inf, -np.inf], np.nan)
        span = finite.iloc[eligible].max() - finite.iloc[eligible].min()
        numbers = finite.to_numpy()[rows] / (span or 1)
    codes = pd.factorize(cells.iloc[rows].astype(str))[0]

    def gaps(at: int) -> Floats:
        apart = np.abs(numbers - numbers[at])
        return np.asarray(np.where(np.isnan(apart), codes != codes[at], apart))

    return gaps
