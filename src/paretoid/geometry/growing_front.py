"""A set of distinct, non-dominated points that takes new ones at any time.

Points stand in blocks with bounding boxes, so a new one is compared with few of the others. It
joins at the end, where boxes are loose; whenever that room is used up, all are sorted again.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from paretoid.arrays import Bools, Floats, Ints
from paretoid.geometry.blocks import to_cloud
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import ALL, WIDTH, less, load, lowest_bit, padded
from paretoid.geometry.spatial_order import spatial_order
from paretoid.workers import Workers

_MIN_ROOM = 256
_ROOM = 12  # times the root of the points: searching that room then costs about what sorting does
USED, ALIVE = range(2)


class GrowingFront(NamedTuple):
    """Minimised points in slots, sixteen to a block, with the boxes of a `Cloud`."""

    blocks: Floats
    low: Floats
    high: Floats
    alive: NDArray[np.uint16]  # for each block, a bit for each slot that holds a member
    numbers: Ints  # for each slot, its point's own number
    counts: Ints  # the slots that are USED, and those ALIVE

    @property
    def room(self) -> int:
        """How many more points may be offered. None, once most are dead."""
        used, alive = self.counts.tolist()
        return 0 if used > 2 * alive + _MIN_ROOM else len(self.numbers) - int(used)

    def members(self) -> tuple[Floats, Ints]:
        """Return the points and their numbers, in the order of those."""
        slots = np.flatnonzero(self.alive[:, None] >> np.arange(WIDTH) & 1)
        slots = slots[self.numbers[slots].argsort()]
        return self.blocks[slots // WIDTH, :, slots % WIDTH], self.numbers[slots]


def growing_front(points: Floats, numbers: Ints) -> GrowingFront:
    """Lay out the distinct points of a front, with room for more."""
    count = len(points)
    size = padded(count + max(_MIN_ROOM, int(_ROOM * math.sqrt(count))))
    order = np.arange(count)
    if count > _MIN_ROOM:
        order = spatial_order(points, Workers(1), cyclic=True)
    slots: Floats
    slots, known = np.zeros((size, points.shape[1])), np.zeros(size, np.int64)
    if count:  # free slots repeat the last point, which widens no box
        order = order.take(np.arange(size), mode="clip")
        slots, known = points.take(order, axis=0), numbers[order]
    _, blocks, _, low, high = to_cloud(slots, np.empty(0))
    alive = np.packbits(np.arange(size) < count, bitorder="little").view("<u2")
    return GrowingFront(blocks, low, high, alive, known, np.array([count, count]))


@kernel
def offer(
    blocks: Floats,
    low: Floats,
    high: Floats,
    alive: NDArray[np.uint16],
    numbers: Ints,
    counts: Ints,
    points: Floats,
    first_number: int,
    is_trial: bool,
    is_new: Bools,
) -> None:
    """Tell which points no member dominates or equals. Unless this is a trial, each then joins.

    Takes the fields of a `GrowingFront` that has room for them.
    """
    for at in range(len(points)):
        is_new[at] = _clear_way(blocks, low, high, alive, counts, points, at, is_trial)
        if is_new[at] and not is_trial:
            block, lane = counts[USED] // WIDTH, counts[USED] % WIDTH
            for column in range(points.shape[1]):
                value = blocks[block, column, lane] = points[at, column]
                box = block // WIDTH, column, block % WIDTH
                low[box] = value if value < low[box] or not lane else low[box]
                high[box] = value if value > high[box] or not lane else high[box]
            numbers[counts[USED]] = first_number + at
            alive[block] |= 1 << lane
            counts[USED] += 1
            counts[ALIVE] += 1


@helper
def _clear_way(
    blocks: Floats,
    low: Floats,
    high: Floats,
    alive: NDArray[np.uint16],
    counts: Ints,
    points: Floats,
    at: int,
    is_trial: bool,
) -> bool:
    """Drop the members that a point dominates, or return False if one is nowhere worse than it.

    Members do not dominate each other, so only one of the two can happen.
    """
    used = (counts[USED] + WIDTH - 1) // WIDTH
    for group in range((used + WIDTH - 1) // WIDTH):
        somewhere_worse = somewhere_better = 0
        for column in range(points.shape[1]):
            somewhere_worse |= less(points[at, column], load(low, (group, column, 0)))
            somewhere_better |= less(load(high, (group, column, 0)), points[at, column])
        related = ALL ^ (somewhere_worse & somewhere_better)
        while related:
            block = group * WIDTH + lowest_bit(related)
            if block >= used:
                break
            related &= related - 1
            worse = better = 0
            for column in range(points.shape[1]):
                worse |= less(points[at, column], load(blocks, (block, column, 0)))
                better |= less(load(blocks, (block, column, 0)), points[at, column])
            if alive[block] & (ALL ^ worse):
                return False
            beaten = 0 if is_trial else alive[block] & (ALL ^ better)
            alive[block] ^= beaten
            while beaten:
                beaten &= beaten - 1
                counts[ALIVE] -= 1
    return True
