"""Which blocks a pick would reach: those with a row that has it within that row's radius."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from paretoid.arrays import Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.blocks import Cloud, add_box_gap, add_gap, box_bounds, fill_box, pad
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH, aligned, padded

_AT_ONCE = 4  # picks that share each load of a block
_SPARE_LANES = (
    0b1111 << WIDTH
)  # so that a mask always has that many bits; nothing reads their lists


class Reach(NamedTuple):
    """How near a pick must be, squared."""

    cloud: Cloud
    plus: bool
    to_rows: Floats
    to_boxes: Floats


def reach_of(cloud: Cloud, radii: Floats, *, plus: bool = False, trim: float = 0) -> Reach:
    """Give each block's box the greatest radius of its rows, less a share of up to `trim`.

    A box that is large beside that radius is mostly empty, so a pick that barely reaches it seldom
    reaches a row, and gains little if it does.
    """
    greatest = pad(np.ascontiguousarray(radii.reshape(-1, WIDTH).T).max(axis=0), radii.dtype)
    sides = np.maximum(cloud.high - cloud.low, 0)
    diagonals = np.sqrt(np.einsum("ijk,ijk->ik", sides, sides)).ravel()
    greatest *= 1 - trim * diagonals / np.where(diagonals > 0, diagonals + greatest, 1)
    return Reach(cloud, plus, radii * radii, greatest * greatest)


def reached(reach: Reach, rows: Ints) -> tuple[Ints, NDArray[np.uint32]]:
    """Return how many blocks each row reaches, and those blocks. It is quick in spatial order."""
    count, width, _ = reach.cloud.blocks.shape
    points = reach.cloud.points.take(rows.take(np.arange(padded(len(rows))), mode="clip"), axis=0)
    picks = aligned((len(points) // WIDTH, width, 2 * WIDTH), points.dtype)
    picks[..., :WIDTH], picks[..., WIDTH:] = points.reshape(-1, WIDTH, width).swapaxes(1, 2), 0
    sizes = np.zeros((len(picks), WIDTH + _AT_ONCE), np.int64)
    found = np.empty(len(points) * count, np.uint32)
    box, close = np.empty((2, width), points.dtype), np.empty((count + 1, 2), np.uint32)
    lists = np.empty((WIDTH + _AT_ONCE, count + 1), np.uint32)
    _find(reach, picks, box, close, lists, sizes, found)
    sizes = sizes[:, :WIDTH].ravel()[: len(rows)]
    return sizes, found[: sizes.sum()].copy()


@kernel
def _find(
    reach: Reach,
    picks: Floats,
    box: Floats,
    close: NDArray[np.uint32],
    lists: NDArray[np.uint32],
    sizes: Ints,
    found: NDArray[np.uint32],
) -> None:
    """For each block of picks, find the boxes that some reach, and then try those on the rows."""
    blocks, plus, total = reach.cloud.blocks, reach.plus, 0
    for own in range(len(picks)):
        fill_box(box, picks, own)
        for at in range(_close_boxes(reach, picks, own, box, close)):
            block, bits = close[at, 0], close[at, 1] | _SPARE_LANES
            radii = lanes.load(reach.to_rows, block * WIDTH)
            while bits & lanes.ALL:
                p, bits = _next_lane(bits)
                q, bits = _next_lane(bits)
                r, bits = _next_lane(bits)
                s, bits = _next_lane(bits)
                to_p = to_q = to_r = to_s = lanes.splat(0, blocks)
                for column in range(blocks.shape[1]):
                    values = lanes.load(blocks, (block, column, 0))
                    to_p = add_gap(to_p, picks[own, column, p], values, plus)
                    to_q = add_gap(to_q, picks[own, column, q], values, plus)
                    to_r = add_gap(to_r, picks[own, column, r], values, plus)
                    to_s = add_gap(to_s, picks[own, column, s], values, plus)
                _note(lists, sizes, own, p, block, lanes.less(to_p, radii))
                _note(lists, sizes, own, q, block, lanes.less(to_q, radii))
                _note(lists, sizes, own, r, block, lanes.less(to_r, radii))
                _note(lists, sizes, own, s, block, lanes.less(to_s, radii))
        for lane in range(WIDTH):
            for entry in range(sizes[own, lane]):
                found[np.uint64(total)] = lists[lane, entry]
                total += 1


@helper
def _close_boxes(
    reach: Reach, picks: Floats, own: int, box: Floats, close: NDArray[np.uint32]
) -> int:
    """Fill `close` with blocks, and a bit for each pick that reaches their box; count them."""
    low, high, plus, count = reach.cloud.low, reach.cloud.high, reach.plus, 0
    for group in range(len(low)):
        limits = lanes.load(reach.to_boxes, group * WIDTH)
        bits = lanes.less(box_bounds(box, low, high, group, plus), limits)
        while bits:
            lane, bits = _next_lane(bits)
            block, bounds = np.uint32(group * WIDTH + lane), lanes.splat(0, picks)
            for column in range(picks.shape[1]):
                values = lanes.load(picks, (own, column, 0))
                above, below = values - high[group, column, lane], low[group, column, lane] - values
                bounds = add_box_gap(bounds, above, below, plus)
            mask = lanes.less(bounds, reach.to_boxes[block])
            close[np.uint64(count), 0], close[np.uint64(count), 1] = block, mask
            count += mask != 0
    return count


@helper
def _next_lane(bits: int) -> tuple[np.uint32, int]:
    return np.uint32(lanes.lowest_bit(bits)), bits & (bits - 1)


@helper
def _note(
    lists: NDArray[np.uint32], sizes: Ints, own: int, lane: np.uint32, block: int, inside: int
) -> None:
    """Append `block` to a pick's list if any bit of `inside` is set, without a branch."""
    lists[lane, np.uint64(sizes[own, lane])] = block
    sizes[own, lane] += inside != 0
