"""An order of the rows that keeps tied values together, for k-d trees on discrete data.

A split at the median sends rows with the median's value both ways, and then neither half's box is
any narrower. These splits fall between values, wherever that leaves the halves' sizes. Runs of 16
therefore straddle cells, so cells follow each other as in a Gray code: each touches the last.
"""

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry.jit import kernel
from paretoid.geometry.lanes import WIDTH
from paretoid.geometry.spatial_order import move_below, widest_column
from paretoid.workers import Workers


def gray_order(points: Floats, workers: Workers) -> Ints:
    """Return the rows' positions, cell by cell. Each is cut in its widest column's middle."""
    count = len(points)
    order, ends = np.arange(count), np.zeros(count, np.int64)
    ends[0] = count
    state = points, order, ends, np.empty(count), np.empty((2, points.shape[1]))
    workers.sliced(_split, points.size)(*state, 0, count)
    return order


@kernel
def _split(
    points: Floats, order: Ints, ends: Ints, keys: Floats, box: Floats, first: int, last: int
) -> None:
    """Cut the cell from each `start` to `ends[start]` until its first part lies in one block."""
    for start in range(first, last):
        while ends[start] > start - start % WIDTH + WIDTH:
            stop = ends[start]
            column = widest_column(points, order, box, start, stop)
            middle = (box[0, column] + box[1, column]) / 2
            sign = -1.0 if start and points[order[start - 1], column] > middle else 1.0
            for at in range(start, stop):
                keys[at] = sign * points[order[at], column]
            split = move_below(keys, order, start, stop, sign * middle, False)
            if split == start:  # no number lies between the least value and the greatest
                split = (start + stop) // 2
            ends[start], ends[split] = split, stop
