"""A Pareto filter for many rows and objectives, which searches a k-d tree for dominating rows.

A box can hold a row that dominates q only if its ideal corner is nowhere worse than q. Rows are
only ever compared, so the result is exact and does not depend on the objectives' units.
"""

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry.jit import kernel
from paretoid.geometry.kdtree import MAX_DEPTH, KDTree, kdtree
from paretoid.geometry.lanes import ALL, WIDTH, less, load, lowest_bit, maximum, splat
from paretoid.workers import Workers

_ROWS_PER_TASK = 4096
_DOMINATED = -1


def tree_front(points: Floats, workers: Workers) -> Ints:
    """Return the ascending positions of the non-dominated rows, the first of each repeat.

    Memory is linear, and time about n^1.5 when every row is on the front.
    """
    count = len(points)
    varies = (points != points[0]).any(axis=0)  # splitting a constant column separates nothing
    if not varies.all() and varies.any():
        points = points[:, varies]
    tree = kdtree(np.require(points, np.float64, ["C", "W"]), workers, cyclic=True)
    leaders = np.empty(count, np.int64)
    find_leaders = workers.sliced(_find_leaders, points.size)

    def search(start: int, stop: int) -> None:
        scratch = np.empty(points.shape[1]), np.empty((MAX_DEPTH, 2), np.int64)
        find_leaders(tree, leaders, *scratch, start, stop)

    workers.run(search, total=count, chunk=_ROWS_PER_TASK)
    firsts, kept = tree.order.copy(), leaders != _DOMINATED
    np.minimum.at(firsts, leaders[kept], tree.order[kept])
    return np.sort(firsts[leaders == np.arange(count)])


@kernel
def _find_leaders(
    tree: KDTree, leaders: Ints, row: Floats, path: Ints, start: int, stop: int
) -> None:
    """Give each entry the first entry that equals it (its leader), or mark it dominated.

    Only a leader searches to the end: its repeats stop when they meet it, and share its fate.
    `path` holds each block on the way from the root, with a bit for each child not yet visited.
    """
    low, leaves = tree.low, len(tree.low) - len(tree.high)
    for entry in range(start, stop):
        for m in range(len(row)):
            row[m] = low[entry // WIDTH, m, entry % WIDTH]
        leader, depth, block = entry, 0, len(low) - 1
        while leader == entry:
            excess = splat(0.0, low)
            for m in range(len(row)):
                excess = maximum(load(low, (block, m, 0)) - row[m], excess)
            bits = less(0.0, excess) ^ ALL
            while block < leaves and bits and leader == entry:
                child = lowest_bit(bits)
                bits &= bits - 1
                leader = min(entry, block * WIDTH + child)
                for m in range(len(row)):
                    if low[block, m, child] < row[m]:
                        leader = _DOMINATED
            while depth > 0 and not bits:
                depth -= 1
                block, bits = path[depth, 0], path[depth, 1]
            if not bits:
                break
            path[depth, 0], path[depth, 1] = block, bits & (bits - 1)
            depth, block = depth + 1, tree.children[block * WIDTH + lowest_bit(bits)]
        leaders[entry] = leader
