"""What has become of the picks of an earlier selection."""

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from paretoid.arrays import Bools, Floats, Ints
from paretoid.selection.candidates.groups import Groups
from paretoid.selection.candidates.objectives import Objectives
from paretoid.selection.candidates.scaling import nearly_equal
from paretoid.selection.candidates.table import InputTable, number
from paretoid.selection.options import Options

_ROUGHLY = 1e-5  # of a value, which narrows the search quickly
_LEAST_DIGITS = 6  # that a spreadsheet keeps when it saves numbers as they are shown


class EarlierPick(NamedTuple):
    values: Floats  # as it had them then
    fate: str  # "kept", "beaten", "ruled out" or "missing"
    row: int | None  # its own if it is kept, or else one that dominates it


def trace(
    options: Options,
    table: InputTable,
    aims: Objectives,
    values: Floats,
    keys: list[int],
    groups: Groups,
    fronts: Groups,
    included: Ints,
) -> list[EarlierPick]:
    """Find each earlier pick among the `groups` of eligible rows, and what beats it there."""
    previous, room = options.previous, options.k or table.count
    if not len(previous := previous.rows if hasattr(previous, "indices") else previous):
        return []
    homes = np.full(table.count, -1)
    for home, rows in enumerate(groups.values()):
        homes[rows] = home
    rivals = [(rows, np.asfortranarray(values[rows] * aims.signs)) for rows in fronts.values()]
    earlier = []
    for then, row in _matched(InputTable(previous), table, aims, values, keys, homes, room):
        heir, fate = None, "missing" if row is None else "kept" if homes[row] >= 0 else "ruled out"
        if row is None and len(groups) == 1:
            heir = _dominator(then * aims.signs, *rivals[0])
        elif row is not None and fate == "kept" and row not in included:
            heir = _dominator(values[row] * aims.signs, *rivals[homes[row]])
        if heir is not None:
            fate, row = "beaten", heir
        earlier.append(EarlierPick(then, fate, None if fate == "ruled out" else row))
    return earlier


def _dominator(point: Floats, rows: Ints, minimised: Floats) -> int | None:
    """Return the row that dominates a point by most, if any does."""
    no_worse = np.all(
        [column <= value for column, value in zip(minimised.T, point, strict=True)], 0
    )
    if not (gains := point - minimised[no_worse]).any():
        return None
    span = np.ptp(minimised, axis=0)
    return int(rows[no_worse][(gains / np.where(span > 0, span, 1)).sum(axis=1).argmax()])


def _matched(
    old: InputTable,
    table: InputTable,
    aims: Objectives,
    values: Floats,
    keys: list[int],
    homes: Ints,
    room: int,
) -> Iterator[tuple[Floats, int | None]]:
    """Yield each earlier pick's objectives, and the row that it now is.

    That is found by the objectives or, since means move as repeats come in, by any `keys`. Of rows
    that are alike, one is taken whose group, its number in `homes`, has `room` for one more pick.
    """
    twins = _twins(old, table, aims)
    then = old.numbers(columns := [twins[column] for column in aims.columns])
    if not np.isfinite(then).all():
        error = old.refuse_cell(~np.isfinite(then), np.arange(old.count), columns)
        raise ValueError(f"previous: {error}")
    cells = {at: (table.cells(at), old.cells(twin)) for at, twin in twins.items()}
    first, taken = values[:, 0].copy(), set[int]()
    is_eligible, held, last = homes >= 0, Counter[int](), 0

    def likeness(pick: int, row: int) -> tuple[int, ...]:
        alike = sum(_same(now[row], before[pick]) for now, before in cells.values())
        is_next = homes[row] >= last  # picks come group by group
        return alike, is_eligible[row], row not in taken, held[homes[row]] < room, is_next

    for pick, point in enumerate(then):
        if keys and twins.keys() >= set(keys):
            rows = np.arange(table.count)
            for now, before in map(cells.__getitem__, keys):
                is_same = np.array([_same(cell, before[pick]) for cell in now[rows]], bool)
                if not is_same.any():
                    numbers = np.array([number(cell) for cell in now[rows]])
                    is_same = _matches(numbers[:, None], np.array([number(before[pick])]))
                    is_same &= numbers != number(before[pick])  # 007 is not 7
                rows = rows[is_same]
        else:
            margin = _ROUGHLY * abs(point[0])
            rows = np.flatnonzero((first >= point[0] - margin) & (first <= point[0] + margin))
            rows = rows[_matches(values[rows], point)]
        if keys and is_eligible[rows].any():  # only a design's first repeat is
            rows = rows[is_eligible[rows]]
        if (row := max(rows.tolist(), key=partial(likeness, pick), default=None)) is not None:
            taken.add(row)
            held[last := homes[row]] += 1
        yield point, row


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


def _matches(values: Floats, point: Floats) -> Bools:
    """Tell which rows equal a point or, if none does, give it when they are rounded for a file."""
    with np.errstate(invalid="ignore", over="ignore"):
        is_close = nearly_equal(values, point) | (values == point.astype(np.float32))
        is_close &= np.isfinite(values)
        if not is_close.all(axis=1).any() and np.isfinite(point).all():
            is_close |= np.abs(values - point) <= [_last_digit(at) / 2 for at in point.tolist()]
    return np.asarray(is_close.all(axis=1))


def _last_digit(value: float) -> float:
    """Return the place value of the last digit that a number was written with."""
    written = Decimal(repr(value))
    last = min(int(written.as_tuple().exponent), written.adjusted() + 1 - _LEAST_DIGITS)
    return 10.0**last if value else 0


def _same(a: Any, b: Any) -> bool:
    return str(a) == str(b) or (
        not (isinstance(a, str) and isinstance(b, str)) and number(a) == number(b)
    )
