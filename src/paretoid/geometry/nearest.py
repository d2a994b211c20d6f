"""The nearest centres of many rows."""

from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.blocks import add_box_gap, fill_box, squared_distances, to_blocks, to_cloud
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH, Lanes, padded
from paretoid.geometry.screening import MAX_CENTRES, UNSURE, screen
from paretoid.geometry.spatial_order import spatial_order
from paretoid.workers import Workers, even_chunk

_PAIRS_PER_TASK = 1_000_000  # of a row and a centre: about a millisecond
_MIN_TASK_ROWS, _MAX_TASK_ROWS = 1024, 16_384  # enough to repay a call; few enough for the cache
_SORTED_CENTRES = 512  # more than these are sorted, so that whole blocks of them are skipped
_ROWS_WORTH_SCREENING = 50_000  # below this, the float32 pass saves less than its set-up costs


class Nearest(NamedTuple):
    labels: Ints  # the nearest centre; the first of them on a tie
    first: Floats  # the squared distance to it
    second: Floats  # the squared distance to the next one; infinite if there is none


def nearest(
    points: Floats, centres: Floats, workers: Workers, *, plus: bool = False
) -> tuple[Ints, Floats]:
    """Return each row's nearest centre, the first on a tie, and the squared distance to it.

    Takes float64 rows in any order, in O(nk) time at worst and linear memory.
    """
    labels: Ints
    squared: Floats
    if len(centres) > MAX_CENTRES:  # sorting the rows then pays, as blocks skip most centres
        labels, squared = np.empty(len(points), np.int32), np.empty(len(points))
        rows = spatial_order(points, workers)
    elif len(points) >= _ROWS_WORTH_SCREENING and not plus:
        labels, squared = screen(points, centres, workers)
        rows = np.flatnonzero(labels == UNSURE)
    else:
        return nearest_in_order(points, centres, workers, plus=plus, both=False)[:2]
    found = nearest_in_order(points.take(rows, axis=0), centres, workers, plus=plus, both=False)
    labels[rows], squared[rows], _ = found
    return labels, squared


def nearest_in_order(
    points: Floats, centres: Floats, workers: Workers, *, plus: bool = False, both: bool = True
) -> Nearest:
    """Find the two nearest centres of rows or blocks. In spatial order, it skips most centres.

    Without `both` it skips more, and `second` is only an upper bound.
    """
    in_blocks = points.ndim == 3
    count = len(points) * WIDTH if in_blocks else len(points)
    labels = np.empty(padded(count), np.int32)
    first, second = np.empty((2, padded(count)), points.dtype)
    index = _indexed(centres, workers)

    def search(start: int, stop: int) -> None:
        if in_blocks:
            blocks = points[start // WIDTH : stop // WIDTH]
        else:
            blocks = to_blocks(points[start:stop])
        box = np.empty((2, centres.shape[1]), points.dtype)
        _search(blocks, *index, plus, both, box, labels[start:], first[start:], second[start:])

    chunk = min(max(_PAIRS_PER_TASK // len(centres), _MIN_TASK_ROWS), _MAX_TASK_ROWS)
    workers.run(search, total=count, chunk=even_chunk(count, chunk, WIDTH))
    return Nearest(labels[:count], first[:count], second[:count])


def _indexed(centres: Floats, workers: Workers) -> tuple[Ints, Floats, Floats, Floats, Floats]:
    """Return the centres' numbers, rows, blocks and, if they are many, those blocks' boxes."""
    if len(centres) <= _SORTED_CENTRES:
        blocks = to_blocks(centres)
        return np.arange(len(centres)), centres, blocks, blocks[:0], blocks[:0]
    order = spatial_order(centres, workers)
    cloud = to_cloud(centres.take(order, axis=0), np.ones(len(order)))
    return order, cloud.points, cloud.blocks, cloud.low, cloud.high


@kernel
def _search(
    blocks: Floats,
    numbers: Ints,
    centres: Floats,
    centre_blocks: Floats,
    low: Floats,
    high: Floats,
    plus: bool,
    both: bool,
    box: Floats,
    labels: Ints,
    firsts: Floats,
    seconds: Floats,
) -> None:
    """A centre matters only if it is as near to a block's box as some row's last find is."""
    groups, home = (len(centre_blocks) + WIDTH - 1) // WIDTH, 0
    for block in range(len(blocks)):
        fill_box(box, blocks, block)
        label, start, least = lanes.splat(0, labels), home, np.inf
        first = second = lanes.splat(np.inf, blocks)
        for turn in range(groups):  # from the group that was nearest to the block before
            group, near = start + turn - (groups if start + turn >= groups else 0), lanes.ALL
            if len(low):
                bounds = _squared_bounds(low, high, group, box, plus)
                near ^= lanes.less(lanes.greatest(second if both else first), bounds)
            while near:
                part = group * WIDTH + lanes.lowest_bit(near)
                if part >= len(centre_blocks):
                    break
                near &= near - 1
                bounds = _squared_bounds(centre_blocks, centre_blocks, part, box, plus)
                close = lanes.ALL ^ lanes.less(lanes.greatest(second if both else first), bounds)
                while close:
                    centre = part * WIDTH + lanes.lowest_bit(close)
                    if centre >= len(centres):
                        break
                    close &= close - 1
                    distance = squared_distances(centres, centre, blocks, block, plus)
                    tied = lanes.minimum(label, numbers[centre])
                    label = lanes.where_equal(distance, first, tied, label)
                    label = lanes.where_less(distance, first, numbers[centre], label)
                    second = lanes.minimum(second, lanes.maximum(first, distance))
                    first = lanes.minimum(first, distance)
            if lanes.lane(first, 0) < least:
                home, least = group, lanes.lane(first, 0)
        lanes.store(labels, block * WIDTH, label)
        lanes.store(firsts, block * WIDTH, first)
        lanes.store(seconds, block * WIDTH, second)


@helper
def _squared_bounds(low: Floats, high: Floats, at: int, box: Floats, plus: bool) -> Lanes:
    """Return the squared distance from each of sixteen boxes of centres to one box of rows."""
    total = lanes.splat(0, box)
    for column in range(box.shape[1]):
        above = lanes.load(low, (at, column, 0)) - box[1, column]
        total = add_box_gap(total, above, box[0, column] - lanes.load(high, (at, column, 0)), plus)
    return total
