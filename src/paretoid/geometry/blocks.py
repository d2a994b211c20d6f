"""Rows laid out sixteen to a block, and the distances from one row to a whole block.

`blocks[b, j]` holds column j of rows 16b to 16b + 15 as one set of lanes. When neighbouring rows
are near each other (see `spatial_order`), each block has a small bounding box, and one more vector
operation rules out sixteen blocks at once.

Distances run from a pick s to a row z. With `plus` they are IGD+'s ‖max(s − z, 0)‖, which is not
symmetric. No bound here uses the triangle inequality, so all of them hold for both.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from paretoid.arrays import Floats
from paretoid.geometry import lanes
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH, Lanes, aligned, padded


class Cloud(NamedTuple):
    """Weighted rows in blocks. A group is sixteen blocks, and their boxes form one block."""

    points: Floats  # (rows, columns)
    blocks: Floats  # (blocks, columns, WIDTH)
    weights: Floats  # one for each lane of `blocks`; 0 in the padding
    low: Floats  # (groups, columns, WIDTH); the padding is an empty box, infinitely far away
    high: Floats


def to_blocks(points: Floats) -> Floats:
    """Lay rows out in blocks, filling the last block with copies of the last row."""
    if len(points) % WIDTH:
        points = points.take(np.arange(padded(len(points))), axis=0, mode="clip")
    blocks = aligned((len(points) // WIDTH, points.shape[1], WIDTH), points.dtype)
    blocks.transpose(0, 2, 1)[:] = points.reshape(-1, WIDTH, points.shape[1])
    return blocks


def pad(values: NDArray[Any], dtype: Any, fill: float = 0) -> NDArray[Any]:
    """Return a copy of `values` that ends on a whole block."""
    result = aligned((padded(len(values)),), dtype)
    result[: len(values)] = values
    result[len(values) :] = fill
    return result


def to_cloud(points: Floats, weights: Floats) -> Cloud:
    """Prepare C-ordered rows for the kernels. Time and memory are linear."""
    blocks = to_blocks(points)
    low, high = aligned((2, padded(len(blocks)) // WIDTH, *blocks.shape[1:]), points.dtype)
    _find_boxes(blocks, low, high)
    return Cloud(points, blocks, pad(weights, points.dtype), low, high)


@kernel
def _find_boxes(blocks: Floats, low: Floats, high: Floats) -> None:
    for block in range(len(low) * WIDTH):
        for column in range(blocks.shape[1]):
            at = (block // WIDTH, column, block % WIDTH)
            low[at], high[at] = np.inf, -np.inf
            if block < len(blocks):
                values = lanes.load(blocks, (block, column, 0))
                low[at], high[at] = lanes.least(values), lanes.greatest(values)


@helper
def squared_distances(picks: Floats, pick: int, blocks: Floats, block: int, plus: bool) -> Lanes:
    """Return the squared distance from `picks[pick]` to each row of a block."""
    total = lanes.splat(0, blocks)
    for column in range(blocks.shape[1]):
        total = add_gap(total, picks[pick, column], lanes.load(blocks, (block, column, 0)), plus)
    return total


@helper
def add_gap(total: Lanes, pick: float, values: Lanes, plus: bool) -> Lanes:
    """Add one column's part to squared distances."""
    gap = lanes.maximum(pick - values, 0) if plus else pick - values
    return lanes.multiply_add(gap, gap, total)


@helper
def squared_bounds(picks: Floats, pick: int, cloud: Cloud, group: int, plus: bool) -> Lanes:
    """Return, for each block of a group, a lower bound on its `squared_distances`."""
    total = lanes.splat(0, cloud.low)
    for column in range(cloud.low.shape[1]):
        low, high = (
            lanes.load(cloud.low, (group, column, 0)),
            lanes.load(cloud.high, (group, column, 0)),
        )
        total = add_box_gap(total, picks[pick, column] - high, low - picks[pick, column], plus)
    return total


@helper
def fill_box(box: Floats, blocks: Floats, block: int) -> None:
    """Write a block's least and greatest values to the two rows of `box`."""
    for column in range(blocks.shape[1]):
        values = lanes.load(blocks, (block, column, 0))
        box[0, column], box[1, column] = lanes.least(values), lanes.greatest(values)


@helper
def box_bounds(box: Floats, low: Floats, high: Floats, group: int, plus: bool) -> Lanes:
    """Like `squared_bounds`, for picks anywhere in a box."""
    total = lanes.splat(0, box)
    for column in range(box.shape[1]):
        above = box[0, column] - lanes.load(high, (group, column, 0))
        total = add_box_gap(
            total, above, lanes.load(low, (group, column, 0)) - box[1, column], plus
        )
    return total


@helper
def add_box_gap(total: Lanes, above: Lanes, below: Lanes, plus: bool) -> Lanes:
    """Add one column's part to squared bounds, from how far picks are above and below boxes."""
    gap = lanes.maximum(above, 0)
    gap = gap if plus else lanes.maximum(below, gap)
    return lanes.multiply_add(gap, gap, total)
