"""What has become of the picks of an earlier selection."""

from collections.abc import Hashable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from paretoid.arrays import Bools, Floats, Ints
from paretoid.selection.candidates.objectives import Objectives
from paretoid.selection.candidates.scaling import nearly_equal
from paretoid.selection.candidates.table import InputTable, number


class EarlierPick(NamedTuple):
    values: Floats  # as it had them then
    fate: str  # "kept", "beaten", "ruled out" or "missing"
    row: int | None  # its own if it is kept, or else one that dominates it


def trace(
    previous: Any,
    table: InputTable,
    aims: Objectives,
    values: Floats,
    keys: list[int],
    groups: dict[Hashable, Ints],
    fronts: dict[Hashable, Ints],
) -> list[EarlierPick]:
    """Find each earlier pick among the `groups` of eligible rows, and what beats it there.

    Picks are matched by their objectives or, since means move as repeats come in, by any `keys`.
    """
    if not len(previous := previous.rows if hasattr(previous, "indices") else previous):
        return []
    old = InputTable(previous)
    twins = _twins(old, table, aims)
    then = old.numbers(columns := [twins[column] for column in aims.columns])
    if not np.isfinite(then).all():
        error = old.refuse_cell(~np.isfinite(then), np.arange(old.count), columns)
        raise ValueError(f"previous: {error}")
    cells = {at: (table.cells(at), old.cells(twin)) for at, twin in twins.items()}
    homes = np.full(table.count, -1)
    for home, rows in enumerate(groups.values()):
        homes[rows] = home
    rivals = [values[rows] * aims.signs for rows in fronts.values()]
    front_rows, span = list(fronts.values()), np.ptp(np.vstack(rivals), axis=0)

    def matches(pick: int) -> Ints:
        rows = np.arange(table.count)
        if keys and twins.keys() >= set(keys):
            for now, before in map(cells.__getitem__, keys):
                rows = rows[[_same(cell, before[pick]) for cell in now[rows]]]
        else:
            for at, value in enumerate(then[pick]):
                rows = rows[_are_close(values[rows, at], value)]
        return rows

    def agreement(pick: int, row: int) -> tuple[int, bool, bool]:
        """Of rows with the same objectives, prefer the one whose other cells are the same too."""
        is_free = all(row != other.row for other in earlier)
        return (
            sum(_same(now[row], before[pick]) for now, before in cells.values()),
            homes[row] >= 0,
            is_free,
        )

    earlier: list[EarlierPick] = []
    for pick in range(old.count):
        rows = matches(pick)
        rows = rows[homes[rows] >= 0] if keys and (homes[rows] >= 0).any() else rows
        row = max(rows.tolist(), key=partial(agreement, pick), default=None)
        if row is not None and homes[row] < 0:
            earlier.append(EarlierPick(then[pick], "ruled out", None))
        elif row is None and len(groups) > 1:
            earlier.append(EarlierPick(then[pick], "missing", None))
        else:
            home, now = (0, then[pick]) if row is None else (homes[row], values[row])
            gains = (now * aims.signs - rivals[home]) / np.where(span > 0, span, 1)
            if len(better := np.flatnonzero((gains >= 0).all(axis=1) & gains.any(axis=1))):
                heir = front_rows[home][better[gains[better].sum(axis=1).argmax()]]
                earlier.append(EarlierPick(then[pick], "beaten", int(heir)))
            else:
                earlier.append(EarlierPick(then[pick], "missing" if row is None else "kept", row))
    return earlier


def _twins(old: InputTable, table: InputTable, aims: Objectives) -> dict[int, int]:
    """Map the input's columns to those of the earlier rows, which must hold the objectives."""
    if old.is_named and table.is_named:
        names = list(map(str, old.names))
        twins = {at: names.index(str(n)) for at, n in enumerate(table.names) if str(n) in names}
    elif len(old.names) == len(aims.columns) < len(table.names):
        twins = {column: at for at, column in enumerate(aims.columns)}
    else:
        twins = {at: at for at in range(len(table.names)) if len(old.names) >= len(table.names)}
    if not twins.keys() >= set(aims.columns):
        raise ValueError(
            f"previous needs earlier rows with the objectives ({', '.join(aims.names)}), "
            f"not their positions; in it {old.listing()}"
        )
    return twins


def _are_close(values: Floats, value: float) -> Bools:
    """Allow for a workbook's fifteen digits, and for float32 that was written as text."""
    with np.errstate(invalid="ignore", over="ignore"):
        is_close = nearly_equal(values, np.array(value)) | (values == np.float32(value))
    return np.asarray(is_close & np.isfinite(values))


def _same(a: Any, b: Any) -> bool:
    return str(a) == str(b) or (
        not (isinstance(a, str) and isinstance(b, str)) and number(a) == number(b)
    )
