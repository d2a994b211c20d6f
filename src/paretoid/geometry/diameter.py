"""The greatest distance between two points, by pruning a k-d tree."""

import math

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.blocks import squared_distances
from paretoid.geometry.jit import kernel
from paretoid.geometry.kdtree import MAX_DEPTH, KDTree
from paretoid.geometry.lanes import WIDTH
from paretoid.workers import Workers


def diameter(tree: KDTree, points: Floats, workers: Workers) -> float:
    """Return the exact diameter of the tree's points: near O(n) time in few dimensions."""
    points = points.take(tree.order, axis=0)

    def farthest(known: float, step: int, start: int, stop: int) -> float:
        stack = np.empty(WIDTH * MAX_DEPTH, np.int64)
        return _farthest(tree, points, stack, known, start, stop, step)

    estimate = farthest(0.0, 1 + len(points) // 64, 0, len(points))
    chunk = max(16, 16384 // points.shape[1])
    return math.sqrt(max(workers.run(farthest, estimate, 1, total=len(points), chunk=chunk)))


@kernel
def _farthest(
    tree: KDTree, points: Floats, stack: Ints, best: float, start: int, stop: int, step: int
) -> float:
    """Raise the squared distance `best` by the pairs of some points and those after them."""
    leaves = len(tree.low) - len(tree.high)
    for entry in range(start, stop, step):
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
    return best
