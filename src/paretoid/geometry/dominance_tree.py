"""A Pareto filter for many rows and objectives, which searches a k-d tree for dominating rows.

A box can hold a row that dominates q only if its ideal corner is nowhere worse than q. Rows are
only ever compared, so the result is exact and does not depend on the objectives' units.
"""

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.columns import column_range
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.kdtree import MAX_DEPTH, KDTree, kdtree
from paretoid.geometry.lanes import ALL, WIDTH, less, load, lowest_bit, padded
from paretoid.workers import Workers

_LEAVES_PER_TASK = 256
_DOMINATED = -1


def tree_front(points: Floats, workers: Workers) -> Ints:
    """Return the ascending positions of the non-dominated rows, the first of each repeat.

    Memory is linear, and time about n^1.5 when every row is on the front.
    """
    count, points = len(points), np.require(points, np.float64, ["C", "W"])
    varies = np.less(*column_range(points, workers))  # a constant column would separate nothing
    if not varies.all() and varies.any():
        points = np.ascontiguousarray(points[:, varies])
    tree, leaders = kdtree(points, workers, cyclic=True), np.arange(count)
    find_leaders = workers.sliced(_find_leaders, points.size * WIDTH)

    def search(start: int, stop: int) -> None:
        scratch = np.empty(points.shape[1]), np.empty((MAX_DEPTH, 2), np.int64)
        find_leaders(tree, leaders, *scratch, start, stop)

    workers.run(search, total=padded(count) // WIDTH, chunk=_LEAVES_PER_TASK)
    leads, firsts = leaders == np.arange(count), tree.order.copy()
    repeats = np.flatnonzero(~leads & (leaders != _DOMINATED))
    np.minimum.at(firsts, leaders[repeats], tree.order[repeats])
    is_kept = np.zeros(count, bool)
    is_kept[firsts[leads]] = True
    return np.flatnonzero(is_kept)


@kernel
def _find_leaders(
    tree: KDTree, leaders: Ints, worst: Floats, path: Ints, start: int, stop: int
) -> None:
    """Give each entry the first entry that equals it (its leader), or mark it dominated.

    A leaf's entries search together, each until it meets such an entry, whose fate it then shares.
    `path` holds each block on the way from the root, with a bit for each child not yet visited.
    """
    low, leaves = tree.low, len(tree.low) - len(tree.high)
    for own in range(start, stop):
        for m in range(len(worst)):
            values = load(low, (own, m, 0))
            worst[m] = lanes.greatest(lanes.where_equal(values, np.inf, -np.inf, values))
        searching, depth, block = less(load(low, (own, 0, 0)), np.inf), 0, len(low) - 1
        while searching:
            hopeless = bits = 0
            for m in range(len(worst)):
                hopeless |= less(worst[m], load(low, (block, m, 0)))
            children = hopeless ^ ALL
            while children:
                child = lowest_bit(children) & WIDTH - 1  # known not to be negative
                children &= children - 1
                threatened = searching
                for m in range(len(worst)):
                    threatened &= ~less(load(low, (own, m, 0)), low[block, m, child])
                if block >= leaves:
                    bits |= (threatened != 0) << child
                elif threatened:
                    searching ^= _settle(low, leaders, own, threatened, block * WIDTH + child)
            while depth > 0 and not bits:
                depth -= 1
                block, bits = path[depth, 0], path[depth, 1]
            if not bits:
                break
            path[depth, 0], path[depth, 1] = block, bits & (bits - 1)
            depth, block = depth + 1, tree.children[block * WIDTH + lowest_bit(bits)]


@helper
def _settle(low: Floats, leaders: Ints, own: int, bits: int, other: int) -> int:
    """Of a leaf's entries that `other` is nowhere worse than, mark those that it beats or leads."""
    beaten = settled = 0
    for m in range(low.shape[1]):
        beaten |= less(low[other // WIDTH, m, other % WIDTH], load(low, (own, m, 0)))
    while bits:
        lane = lowest_bit(bits)
        bits &= bits - 1
        if beaten >> lane & 1 or other < own * WIDTH + lane:
            leaders[own * WIDTH + lane] = _DOMINATED if beaten >> lane & 1 else other
            settled |= 1 << lane
    return settled
