"""Exact hypervolume gains, from regions cut into disjoint boxes.

A box is a column: its lower corner, then its upper corner.
"""

from functools import partial

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.blocks import to_cloud
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH, Lanes
from paretoid.selection.search.hypervolume.gains import Gains
from paretoid.workers import Workers


class BoxGains(Gains):
    """Gains for points below `ref`. It is fastest when they come in spatial order."""

    def __init__(self, points: Floats, ref: Floats, workers: Workers) -> None:
        cloud = to_cloud(points, np.ones(len(points)))
        self._points, self._ref, self._ideal = points, ref, cloud.low.min(axis=(0, 2))
        super().__init__(len(points), partial(_share, cloud.blocks, cloud.low), workers)
        self._others = np.empty(len(points), np.int64)  # the picks, in any order
        self._make_room(256)

    def _claim(self, point: int) -> Floats:
        self._others[len(self.picks)] = point
        return self._undominated(self._points[point])

    def _release(self, point: int) -> Floats:
        others = self._others[: len(self.picks) + 1]
        others[(others == point).argmax()] = others[-1]
        return self._undominated(self._points[point])

    def _unclaimed(self) -> Floats:
        return self._undominated(self._ideal)

    def _undominated(self, corner: Floats) -> Floats:
        """Return what the picks leave undominated between `corner` and the reference point."""
        others = self._others[: len(self.picks)]
        while (count := _carve(self._points, others, corner, self._ref, *self._room)) < 0:
            self._make_room(4 * len(self._room[0]))
        return self._room[0][:count].T

    def _make_room(self, boxes: int) -> None:
        self._room = np.empty((boxes, 2 * len(self._ref))), np.empty((boxes, 2), np.int64)


@kernel
def _carve(
    points: Floats, others: Ints, corner: Floats, ref: Floats, boxes: Floats, cuts: Ints
) -> int:
    """Cut the undominated region into `boxes`, one a row. Return their count, or -1 if no room.

    As in quick hypervolume, the point that dominates most of a box cuts the rest of it into slabs.
    Slabs wait at the back of `boxes`. `cuts` has the objective in which each is thinner than its
    box, and how many points reach into that box: those stand first in `others`.
    """
    width, count, box = len(ref), 0, len(boxes) - 1
    for m in range(width):
        boxes[box, m], boxes[box, width + m] = corner[m], ref[m]
    cuts[box, 0], cuts[box, 1] = 0, len(others)
    while box < len(boxes):
        if count + width > box:
            return -1
        thin, reaching = cuts[box, 0], cuts[box, 1]
        reaching = _move_below(points, others, reaching, thin, boxes[box, width + thin])
        for j in range(2 * width):
            boxes[count, j] = boxes[box, j]
        box += 1
        if not reaching:
            count += 1
            continue
        pivot = _dominates_most(points, others, reaching, boxes, count)
        for m in range(width):
            if boxes[count, m] < points[pivot, m]:  # peel off the slab that is better in m
                box -= 1
                for j in range(2 * width):
                    boxes[box, j] = boxes[count, j]
                boxes[box, width + m] = boxes[count, m] = points[pivot, m]
                cuts[box, 0], cuts[box, 1] = m, reaching
    return count


@helper
def _move_below(points: Floats, others: Ints, count: int, m: int, limit: float) -> int:
    """Of the first `count` others, move those below `limit` in objective m first; count them."""
    below = np.uint64(0)
    for at in range(np.uint64(count)):
        other = others[at]
        others[at], others[below] = others[below], other
        below += np.uint64(points[np.uint64(other), np.uint64(m)] < limit)
    return np.int64(below)  # type: ignore[return-value]


@helper
def _dominates_most(points: Floats, others: Ints, count: int, boxes: Floats, box: int) -> int:
    width, best, most = points.shape[1], 0, -1.0
    for at in range(np.uint64(count)):
        volume = 1.0
        for m in range(width):
            volume *= boxes[box, width + m] - max(points[np.uint64(others[at]), m], boxes[box, m])
        if volume > most:
            best, most = others[at], volume
    return best


@kernel
def _share(
    blocks: Floats,
    corners: Floats,
    boxes: Floats,
    sign: float,
    gains: Floats,
    start: int,
    stop: int,
) -> None:
    """`corners` holds the blocks' ideal corners, sixteen to a group."""
    width = blocks.shape[1]
    for group in range(start // WIDTH, (stop + WIDTH - 1) // WIDTH):
        for first in range(0, boxes.shape[1], WIDTH):
            # Boxes that were cut in turn lie together, so most blocks reach none of the sixteen.
            near = lanes.ALL
            for m in range(width):
                farthest = lanes.greatest(lanes.load(boxes, (width + m, first)))
                near &= lanes.less(lanes.load(corners, (group, m, 0)), farthest)
            while near:
                block = group * WIDTH + lanes.lowest_bit(near)
                near &= near - 1
                if start <= block < stop:
                    share = sign * _block_share(blocks, corners, block, boxes, first)
                    lanes.store(gains, block * WIDTH, lanes.load(gains, block * WIDTH) + share)


@helper
def _block_share(blocks: Floats, corners: Floats, block: int, boxes: Floats, first: int) -> Lanes:
    """Return how much of sixteen boxes each point of a block dominates."""
    width = blocks.shape[1]
    reached = lanes.less(lanes.load(boxes, (0, first)), lanes.load(boxes, (width, first)))
    for m in range(width):
        corner = corners[block // WIDTH, m, block % WIDTH]
        reached &= lanes.less(corner, lanes.load(boxes, (width + m, first)))
    share = lanes.splat(0, blocks)
    while reached:
        box = first + lanes.lowest_bit(reached)
        reached &= reached - 1
        volume = lanes.splat(1, blocks)
        for m in range(width):
            low = lanes.maximum(lanes.load(blocks, (block, m, 0)), boxes[m, box])
            volume *= lanes.maximum(boxes[width + m, box] - low, 0)
        share += volume
    return share
