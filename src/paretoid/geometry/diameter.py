"""The greatest distance between two points, by pruning a k-d tree."""

import math

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.blocks import squared_distances
from paretoid.geometry.jit import kernel
from paretoid.geometry.kdtree import MAX_DEPTH, KDTree, queries_per_task
from paretoid.geometry.lanes import WIDTH
from paretoid.workers import Workers

_PROBES = 64  # points searched first, so that every task starts with a bound that prunes


def diameter(tree: KDTree, points: Floats, workers: Workers) -> float:
    """Return the exact diameter of the tree's points: near O(n) time in few dimensions."""
    points = points.take(tree.order, axis=0)
    farthest = workers.sliced(_farthest, points.size)

    def longest(known: float, entries: Ints, start: int, stop: int) -> float:
        best, stack = np.array([known]), np.empty(WIDTH * MAX_DEPTH, np.int64)
        farthest(tree, points, entries, stack, best, start, stop)
        return float(best[0])

    every, chunk = np.arange(len(points)), 2 * queries_per_task(tree)
    probes = every[:: 1 + len(points) // _PROBES].copy()
    estimate = longest(0.0, probes, 0, len(probes))
    return math.sqrt(max(workers.run(longest, estimate, every, total=len(points), chunk=chunk)))


@kernel
def _farthest(
    tree: KDTree, points: Floats, entries: Ints, stack: Ints, known: Floats, start: int, stop: int
) -> None:
    """Raise `known[0]` to the greatest squared distance from some entries to any after them."""
    leaves, best = len(tree.low) - len(tree.high), known[0]
    for at in range(start, stop):
        entry = entries[at]
        point = points[entry]
        stack[0], size = len(tree.low) - 1, 1
        while size:
            size -= 1
            block = stack[size]
            if block >= leaves:
                corner = lanes.splat(0.0, point)
                for axis in range(len(point)):
                    below = point[axis] - lanes.load(tree.low, (block, axis, 0))
                    above = lanes.load(tree.high, (block - leaves, axis, 0)) - point[axis]
                    gap = lanes.maximum(lanes.maximum(below, above), 0.0)
                    corner = lanes.multiply_add(gap, gap, corner)
                promising = lanes.less(best, corner)
                while promising:
                    stack[size] = tree.children[WIDTH * block + lanes.lowest_bit(promising)]
                    size += 1
                    promising &= promising - 1
            elif block >= entry // WIDTH:
                squared = squared_distances(points, entry, tree.low, block, False)
                best = max(best, lanes.greatest(lanes.where_less(squared, np.inf, squared, 0.0)))
    known[0] = best
