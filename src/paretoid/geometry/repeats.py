"""Finding repeated rows by hashing, in linear time and without reordering them."""

import numpy as np
from numpy.typing import NDArray

from paretoid.arrays import Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.columns import ROWS_PER_TASK
from paretoid.geometry.jit import kernel
from paretoid.workers import Workers

_LOOK_AHEAD = 16  # rows; a slot that is prefetched this early has arrived by its turn
_ONE, _HALF, _GOLDEN = np.array([1, 32, 0x9E3779B97F4A7C15], np.uint64)


def repeats(points: Floats, workers: Workers) -> tuple[Ints, Ints]:
    """Return where each distinct row first stands, and for every row which of those it equals."""
    count = len(points)
    firsts, owners = np.empty((2, count), np.int64)
    workers.run(_hash, points.view(np.uint64), owners, total=count, chunk=ROWS_PER_TASK)
    slots = np.zeros(1 << (count + count // 2).bit_length(), np.int64)
    return firsts[: _match(points, slots, firsts, owners)], owners


@kernel
def _hash(bits: NDArray[np.uint64], codes: Ints, start: int, stop: int) -> None:
    for row in range(np.uint64(start), np.uint64(stop)):
        code = np.uint64(0)
        for column in range(bits.shape[1]):
            value = bits[row, column] if bits[row, column] << _ONE else np.uint64(0)  # -0.0 is 0.0
            code = (code + (value ^ value >> _HALF) + _ONE) * _GOLDEN
        codes[row] = (code ^ code >> _HALF) * _GOLDEN >> _HALF + _ONE


@kernel
def _match(points: Floats, slots: Ints, firsts: Ints, owners: Ints) -> int:
    """Replace each hash in `owners` by its distinct row's number, and count the distinct rows.

    `slots` is a table with linear probing: a hash in the high 32 bits, the number + 1 in the low.
    """
    mask, distinct = len(slots) - 1, 0
    for row in range(len(points)):
        if row + _LOOK_AHEAD < len(points):
            lanes.prefetch(slots, owners[row + _LOOK_AHEAD] & mask)
        code = owners[row]
        slot = code & mask
        while slots[slot]:
            if slots[slot] >> 32 == code:
                other, same = firsts[(slots[slot] & 0xFFFFFFFF) - 1], True
                for column in range(points.shape[1]):
                    same &= points[row, column] == points[other, column]
                if same:
                    break
            slot = (slot + 1) & mask
        else:
            firsts[distinct] = row
            distinct += 1
            slots[slot] = code << 32 | distinct
        owners[row] = (slots[slot] & 0xFFFFFFFF) - 1
    return distinct
