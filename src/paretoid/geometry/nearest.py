"""The nearest centres of many rows."""

from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.blocks import add_box_gap, fill_box, squared_distances, to_blocks
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH, Lanes, padded
from paretoid.geometry.screening import MAX_CENTRES, UNSURE, screen
from paretoid.geometry.spatial_order import spatial_order
from paretoid.workers import Workers, even_chunk

_PAIRS_PER_TASK = 1_000_000  # of a row and a centre: about a millisecond
_MIN_TASK_ROWS, _MAX_TASK_ROWS = 1024, 16_384  # enough to repay a call; few enough for the cache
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
        return nearest_in_order(points, centres, workers, plus=plus)[:2]
    labels[rows], squared[rows], _ = nearest_in_order(points[rows], centres, workers, plus=plus)
    return labels, squared


def nearest_in_order(
    points: Floats, centres: Floats, workers: Workers, *, plus: bool = False
) -> Nearest:
    """Find the two nearest centres of rows or blocks. In spatial order, it skips most centres."""
    in_blocks = points.ndim == 3
    count = len(points) * WIDTH if in_blocks else len(points)
    labels = np.empty(padded(count), np.int32)
    first, second = np.empty((2, padded(count)), points.dtype)
    centre_blocks = to_blocks(centres)

    def search(start: int, stop: int) -> None:
        if in_blocks:
            blocks = points[start // WIDTH : stop // WIDTH]
        else:
            blocks = to_blocks(points[start:stop])
        box = np.empty((2, centres.shape[1]), points.dtype)
        found = labels[start:], first[start:], second[start:]
        _search(blocks, centres, centre_blocks, plus, box, *found)

    chunk = min(max(_PAIRS_PER_TASK // len(centres), _MIN_TASK_ROWS), _MAX_TASK_ROWS)
    workers.run(search, total=count, chunk=even_chunk(count, chunk, WIDTH))
    return Nearest(labels[:count], first[:count], second[:count])


@kernel
def _search(
    blocks: Floats,
    centres: Floats,
    centre_blocks: Floats,
    plus: bool,
    box: Floats,
    labels: Ints,
    firsts: Floats,
    seconds: Floats,
) -> None:
    for block in range(len(blocks)):
        fill_box(box, blocks, block)
        label = lanes.splat(0, labels)
        first = second = lanes.splat(np.inf, blocks)
        for group in range(len(centre_blocks)):
            # A centre matters only if it is nearer to the box than some row's second centre is.
            bounds = _squared_bounds(centre_blocks, group, box, plus)
            close = lanes.less(bounds, lanes.greatest(second))
            while close:
                centre = group * WIDTH + lanes.lowest_bit(close)
                if centre >= len(centres):
                    break
                close &= close - 1
                distance = squared_distances(centres, centre, blocks, block, plus)
                label = lanes.where_less(distance, first, centre, label)
                second = lanes.minimum(second, lanes.maximum(first, distance))
                first = lanes.minimum(first, distance)
        lanes.store(labels, block * WIDTH, label)
        lanes.store(firsts, block * WIDTH, first)
        lanes.store(seconds, block * WIDTH, second)


@helper
def _squared_bounds(centre_blocks: Floats, group: int, box: Floats, plus: bool) -> Lanes:
    """Return the squared distance from each centre of a block to one box."""
    total = lanes.splat(0, box)
    for column in range(box.shape[1]):
        values = lanes.load(centre_blocks, (group, column, 0))
        total = add_box_gap(total, values - box[1, column], box[0, column] - values, plus)
    return total
