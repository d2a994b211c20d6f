"""Finding repeated rows by hashing, in linear time and without reordering them."""

import numpy as np
from numpy.typing import NDArray

from paretoid.arrays import Floats, Ints
from paretoid.geometry.jit import kernel


def repeats(points: Floats) -> tuple[Ints, Ints]:
    """Return where each distinct row first stands, and for every row which of those it equals."""
    count = len(points)
    slots = np.zeros(2 << count.bit_length(), np.uint32)
    firsts, owners = np.empty((2, count), np.int64)
    distinct = _match(points, points.view(np.uint64), slots, firsts, owners)
    return firsts[:distinct], owners


@kernel
def _match(
    points: Floats, bits: NDArray[np.uint64], slots: NDArray[np.uint32], firsts: Ints, owners: Ints
) -> int:
    # Hashing in a pass of its own lets the second pass overlap its cache misses.
    mask = len(slots) - 1
    for row in range(len(points)):
        code = np.uint64(0)
        for column in range(points.shape[1]):
            if points[row, column] != 0:  # so that 0.0 and -0.0 hash alike
                code ^= bits[row, column]
            code = (code ^ code >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
            code += np.uint64(1)
        owners[row] = np.int64(code >> np.uint64(32)) & mask

    distinct = 0
    for row in range(len(points)):
        slot = owners[row]
        while slots[slot]:
            other, same = firsts[slots[slot] - 1], True
            for column in range(points.shape[1]):
                same &= points[row, column] == points[other, column]
            if same:
                break
            slot = (slot + 1) & mask
        else:
            firsts[distinct] = row
            distinct += 1
            slots[slot] = distinct
        owners[row] = slots[slot] - 1
    return distinct
