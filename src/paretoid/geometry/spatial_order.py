"""An order of the rows in which every aligned run of 16, 32, 64, ... is a cell of a k-d tree."""

from functools import partial

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH
from paretoid.workers import Workers

_ROWS_PER_TASK = 12_000  # a millisecond of sorting, which repays starting a thread
_CACHED_ROWS = 128  # few enough to stay in cache for a pass over each column
# How many keys a pivot is chosen from: a good one saves more the longer the run is.
_LONG_RUN, _LONG_SAMPLE, _SHORT_RUN, _SHORT_SAMPLE = 512, 31, 48, 5


def spatial_order(points: Floats, workers: Workers, *, cyclic: bool = False) -> Ints:
    """Return the positions of the rows in leaf order, in O(n log n) time.

    Without ties the rows come out in one order however they went in, so whatever works on the
    ordered rows does not depend on how a file was sorted. A cell is halved along its widest column
    or, if `cyclic`, along each column in turn, so that units and outliers play no part.
    """
    count = len(points)
    order, keys = np.arange(count), np.empty(count)
    height = ((count - 1) // WIDTH).bit_length()

    def split(level: int, last_level: int, node: int) -> None:
        box = np.empty((2, points.shape[1]))
        _split(points, order, keys, box, cyclic, height, level, last_level, node)

    # The top levels go one at a time; below them each task finishes a whole subtree.
    top = min(height, (count // _ROWS_PER_TASK).bit_length() + (count > _ROWS_PER_TASK))
    for level in range(top + 1):
        last = level if level < top else height
        workers.map(partial(split, level, last), range(1 << level))
    return order


@kernel
def _split(
    points: Floats,
    order: Ints,
    keys: Floats,
    box: Floats,
    cyclic: bool,
    height: int,
    level: int,
    last_level: int,
    root: int,
) -> None:
    """Halve node `root` of `level`, and its descendants down to `last_level`."""
    count = len(points)
    for depth in range(level, last_level + 1):
        size = WIDTH << (height - depth)
        for node in range(root << (depth - level), (root + 1) << (depth - level)):
            start = node * size
            stop = start + size if start + size < count else count
            is_leaf = depth == height
            if start >= count or (stop <= start + size // 2 and not is_leaf):
                continue
            column = depth % points.shape[1] if cyclic else 0
            if not (cyclic or is_leaf):
                column = widest_column(points, order, box, start, stop)
            for at in range(start, stop):
                keys[at] = points[order[at], column]
            if is_leaf:
                _sort(keys, order, start, stop)
            else:
                _partition(keys, order, start, start + size // 2, stop)


@helper
def widest_column(points: Floats, order: Ints, box: Floats, start: int, stop: int) -> int:
    """Return the column in which a run of rows has the greatest range."""
    for column in range(points.shape[1]):
        box[0, column], box[1, column] = np.inf, -np.inf
    for first in range(start, stop, _CACHED_ROWS):
        last = first + _CACHED_ROWS if first + _CACHED_ROWS < stop else stop
        for column in range(points.shape[1]):
            low, high = box[0, column], box[1, column]
            for at in range(np.uint64(first), np.uint64(last)):
                value = points[np.uint64(order[at]), column]
                low = value if value < low else low
                high = value if value > high else high
            box[0, column], box[1, column] = low, high
    widest = 0
    for column in range(points.shape[1]):
        if box[1, column] - box[0, column] > box[1, widest] - box[0, widest]:
            widest = column
    return widest


@helper
def _partition(keys: Floats, order: Ints, start: int, middle: int, stop: int) -> None:
    """Move the smallest keys before `middle`: quickselect, without branches in its inner loop."""
    state = stop
    while start < middle < stop:
        # Of several random keys, the pivot is the one whose rank is most like the middle's.
        run = stop - start
        trials = _LONG_SAMPLE if run > _LONG_RUN else _SHORT_SAMPLE if run > _SHORT_RUN else 1
        for at in range(start, start + trials):
            state = (state * 1103515245 + 12345) & 0x7FFFFFFF  # a linear congruential step
            other = at + (state * (stop - at) >> 31)
            keys[at], keys[other], order[at], order[other] = (
                keys[other],
                keys[at],
                order[other],
                order[at],
            )
        _sort(keys, order, start, start + trials)
        pivot = keys[start + trials * (middle - start) // (stop - start)]
        split = move_below(keys, order, start, stop, pivot, False)
        if split == start:  # the pivot is the least key: step over all that equal it
            start = move_below(keys, order, start, stop, pivot, True)
        elif split < middle:
            start = split
        else:
            stop = split


@helper
def move_below(keys: Floats, order: Ints, start: int, stop: int, pivot: float, equal: bool) -> int:
    split = np.uint64(start)
    for at in range(np.uint64(start), np.uint64(stop)):
        key, row = keys[at], order[at]
        keys[at], order[at] = keys[split], order[split]
        keys[split], order[split] = key, row
        split += np.uint64((key < pivot) | (equal & (key == pivot)))
    return np.int64(split)  # type: ignore[return-value]


@helper
def _sort(keys: Floats, order: Ints, start: int, stop: int) -> None:
    for last in range(start, stop):
        key, row, at = keys[last], order[last], last
        while at > start and keys[at - 1] > key:
            keys[at], order[at] = keys[at - 1], order[at - 1]
            at -= 1
        keys[at], order[at] = key, row
