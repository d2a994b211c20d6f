"""Exact hypervolume gains, from regions cut into disjoint boxes.

A box is a column: its lower corner, then its upper corner.
"""

from functools import partial

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.blocks import to_blocks
from paretoid.geometry.jit import kernel
from paretoid.geometry.lanes import WIDTH
from paretoid.selection.search.hypervolume.gains import Gains
from paretoid.workers import CELLS_PER_CALL, Workers


class BoxGains(Gains):
    """Gains for points below `ref`. It is fastest when they come in spatial order."""

    def __init__(self, points: Floats, ref: Floats, workers: Workers) -> None:
        blocks = to_blocks(points)
        self._points, self._ref, self._corners = points, ref, blocks.min(axis=2)
        super().__init__(len(points), partial(_share, blocks, self._corners), workers)
        self._boxes = np.empty((256, 2 * len(ref)))

    def _claim(self, point: int) -> Floats:
        return self._undominated(self._points[point])

    _release = _claim

    def _unclaimed(self) -> Floats:
        return self._undominated(self._corners.min(axis=0))

    def _undominated(self, corner: Floats) -> Floats:
        """Return what the picks leave undominated between `corner` and the reference point."""
        others = np.maximum(self._points.take(self.picks, axis=0), corner)
        # Taking the largest overlaps out first leaves the fewest splinters.
        order = (self._ref - others).prod(axis=1).argsort(kind="stable")[::-1].copy()
        self._boxes[0, : len(corner)], self._boxes[0, len(corner) :] = corner, self._ref
        count, done = 1, 0
        while done < len(order):
            turns = order[done : done + CELLS_PER_CALL // self._boxes.size + 1]
            count, done = _carve(others, turns, self._boxes, count), done + len(turns)
            if count < 0:
                self._boxes = np.empty((4 * len(self._boxes), self._boxes.shape[1]))
                return self._undominated(corner)
        return self._boxes[:count].T


@kernel
def _carve(others: Floats, order: Ints, boxes: Floats, count: int) -> int:
    """Cut what `others` dominate out of `count` boxes. Return the new count, or -1 if no room."""
    width = others.shape[1]
    for turn in range(len(order)):
        other = order[turn]
        for box in range(count - 1, -1, -1):
            touched = True
            for m in range(width):
                touched &= others[other, m] < boxes[box, width + m]
            if not touched:
                continue
            if count + width > len(boxes):
                return -1
            for m in range(width):  # peel off the slab that is better in objective m
                if boxes[box, m] < others[other, m]:
                    for j in range(2 * width):
                        boxes[count, j] = boxes[box, j]
                    boxes[count, width + m] = boxes[box, m] = others[other, m]
                    count += 1
            count -= 1  # the rest is dominated
            for j in range(2 * width):
                boxes[box, j] = boxes[count, j]
    return count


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
    width = blocks.shape[1]
    for block in range(start, stop):
        share = lanes.splat(0, gains)
        for first in range(0, boxes.shape[1], WIDTH):
            # A block reaches only the boxes that its ideal corner reaches.
            room = lanes.load(boxes, (width, first)) - lanes.load(boxes, (0, first))
            for m in range(width):
                room = lanes.minimum(
                    room, lanes.load(boxes, (width + m, first)) - corners[block, m]
                )
            reached = lanes.less(0, room)
            while reached:
                box = first + lanes.lowest_bit(reached)
                reached &= reached - 1
                volume = lanes.splat(sign, gains)
                for m in range(width):
                    low = lanes.maximum(lanes.load(blocks, (block, m, 0)), boxes[m, box])
                    volume *= lanes.maximum(boxes[width + m, box] - low, 0)
                share += volume
        lanes.store(gains, block * WIDTH, lanes.load(gains, block * WIDTH) + share)
