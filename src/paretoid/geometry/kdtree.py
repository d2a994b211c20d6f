"""A k-d tree with sixteen branches to a node, and exact nearest neighbours on it.

The tree is an array of blocks. A leaf block holds 16 points and any other block the bounding boxes
of 16 blocks, so one pass over the lanes measures them all. Entry `16 * block + lane` is one point
or box; the points come first, and the root is the last block.
"""

from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.blocks import squared_distances
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH, Lanes, padded
from paretoid.geometry.spatial_order import spatial_order
from paretoid.workers import Workers

MAX_DEPTH = 10  # enough for 16 ** 10 points
NO_GROUP = -1

_QUERY_CELLS_PER_TASK = 8192  # about a millisecond where the tree prunes well
_PROBES = 16  # searches that `share_searched` averages


class KDTree(NamedTuple):
    order: Ints  # the row of each point entry
    low: Floats  # (blocks, dimensions, 16): points, then lower corners; inf in unused lanes
    high: Floats  # upper corners, for the blocks after the leaves
    children: Ints  # the block inside each box entry
    parents: Ints  # the entry that bounds each block but the root


def kdtree(points: Floats, workers: Workers | None = None, *, cyclic: bool = False) -> KDTree:
    """Build the tree of C-ordered float64 points, in O(n d log n) time and O(n d) memory."""
    return tree_in_order(points, spatial_order(points, workers or Workers(1), cyclic=cyclic))


def tree_in_order(points: Floats, order: Ints) -> KDTree:
    """Build the tree whose leaves hold the points in this order. Any order gives exact answers."""
    sizes = [padded(len(points)) // WIDTH]  # how many blocks each level has
    while sizes[-1] > 1:
        sizes.append(padded(sizes[-1]) // WIDTH)
    ends = np.cumsum(sizes)
    above = [WIDTH * end + np.arange(size) for size, end in zip(sizes, ends, strict=True)]
    parents, children = np.concatenate(above)[:-1], np.zeros(WIDTH * ends[-1], np.int64)
    children[parents] = np.arange(len(parents))
    low = np.full((ends[-1], points.shape[1], WIDTH), np.inf)
    tree = KDTree(order, low, -low[sizes[0] :], children, parents)
    _fill(tree, points)
    return tree


@kernel
def _fill(tree: KDTree, points: Floats) -> None:
    """Put the points in the leaves, and each block's bounding box in its parent entry."""
    leaves = len(tree.low) - len(tree.high)
    for entry in range(len(points)):
        point = points[tree.order[entry]]
        for axis in range(len(point)):
            tree.low[entry // WIDTH, axis, entry % WIDTH] = point[axis]
    for block in range(len(tree.parents)):
        parent, lane = tree.parents[block] // WIDTH, tree.parents[block] % WIDTH
        for axis in range(points.shape[1]):
            low = lanes.load(tree.low, (block, axis, 0))
            if block < leaves:
                high = lanes.where_equal(low, np.inf, -np.inf, low)
            else:
                high = lanes.load(tree.high, (block - leaves, axis, 0))
            tree.low[parent, axis, lane] = lanes.least(low)
            tree.high[parent - leaves, axis, lane] = lanes.greatest(high)


def neighbours(
    tree: KDTree, queries: Floats, k: int, workers: Workers, floors: Floats | None = None
) -> tuple[Ints, Floats]:
    """Return the rows of each query's k nearest points, nearest first, and the distances.

    A query that is in the tree finds itself, or a repeat of itself, first. With `floors`, the
    distance to row i counts as at least `floors[i]`. There must be k points or more.
    """
    squared = np.full((len(queries), k), np.inf)
    entries = nearest_entries(tree, entry_floors(tree, floors), queries, squared, workers)
    return tree.order.take(entries), np.sqrt(squared, out=squared)


def nearest_entries(
    tree: KDTree, floors: Floats, queries: Floats, squared: Floats, workers: Workers
) -> Ints:
    """Lower each query's row of `squared` to its least squared distances; return their entries."""
    entries = np.zeros(squared.shape, np.int64)
    groups = np.zeros(len(floors), np.int32)

    def search_rows(start: int, stop: int) -> None:
        part = slice(start, stop)
        _search_all(tree, floors, groups, queries[part], entries[part], squared[part], *scratch())

    search_chunk = workers.sliced(search_rows, tree.low.size)
    workers.run(search_chunk, total=len(queries), chunk=queries_per_task(tree))
    return entries


def queries_per_task(tree: KDTree) -> int:
    """Return how many searches are worth handing to a thread."""
    dimensions: int = tree.low.shape[1]
    return max(WIDTH, _QUERY_CELLS_PER_TASK // dimensions)


def share_searched(tree: KDTree, points: Floats, k: int) -> float:
    """Estimate the share of the blocks that a search for a point's k neighbours measures."""
    sample = points[tree.order[:: -(-len(points) // _PROBES)]]
    found = np.zeros((len(sample), k), np.int64), np.full((len(sample), k), np.inf)
    floors = entry_floors(tree, None)
    visits = _search_all(tree, floors, floors.astype(np.int32), sample, *found, *scratch())
    return visits / len(sample) / len(tree.low)


def entry_floors(tree: KDTree, floors: Floats | None) -> Floats:
    """Return the least squared floor within each entry."""
    if floors is None:
        return np.zeros(len(tree.children))
    squared = np.full(len(tree.children), np.inf)
    squared[: len(floors)] = floors.take(tree.order) ** 2
    _raise_floors(tree.parents, squared)
    return squared


def scratch() -> tuple[Floats, Ints]:
    """Return the working memory that one thread needs for `search`."""
    return np.empty((MAX_DEPTH, WIDTH)), np.empty(MAX_DEPTH, np.int64)


@helper
def search(
    tree: KDTree,
    floors: Floats,
    groups: Ints,
    queries: Floats,
    query: int,
    group: int,
    entries: Ints,
    squared: Floats,
    pending: Floats,
    path: Ints,
) -> tuple[float, int]:
    """Insert the points nearest to `queries[query]` into the sorted `squared` and their `entries`.

    Entries of the query's own `group` are passed over. Returns a lower bound on the squared
    distance of every point that was too far to insert, and the number of blocks measured.
    """
    leaves = len(tree.low) - len(tree.high)
    last = len(squared) - 1
    beyond, visits = np.inf, 0
    depth, block = -1, len(tree.low) - 1
    while True:
        if block >= 0:
            reach = lanes.maximum(
                _measure(tree, block, leaves, queries, query), lanes.load(floors, WIDTH * block)
            )
            reach = lanes.where_equal(lanes.load(groups, WIDTH * block), group, np.inf, reach)
            depth += 1
            visits += 1
            lanes.store(pending, (depth, 0), reach)
            path[depth] = block
            block = -1
        else:
            reach = lanes.load(pending, (depth, 0))
        closest = lanes.least(reach)
        if closest >= squared[last]:
            beyond = min(beyond, closest)
            depth -= 1
            if depth < 0:
                return beyond, visits
            continue
        lane = lanes.lowest_bit(lanes.equal(reach, closest))
        pending[depth, lane] = np.inf
        entry = WIDTH * path[depth] + lane
        if path[depth] >= leaves:
            block = tree.children[entry]
            continue
        slot = last
        while slot > 0 and squared[slot - 1] > closest:
            squared[slot], entries[slot] = squared[slot - 1], entries[slot - 1]
            slot -= 1
        squared[slot], entries[slot] = closest, entry


@helper
def _measure(tree: KDTree, block: int, leaves: int, queries: Floats, query: int) -> Lanes:
    """Return the squared distances from a query to the points or boxes of a block."""
    if block < leaves:
        return squared_distances(queries, query, tree.low, block, False)
    total = lanes.splat(0.0, queries)
    for axis in range(queries.shape[1]):
        value = queries[query, axis]
        inside = lanes.minimum(lanes.load(tree.high, (block - leaves, axis, 0)), value)
        gap = lanes.maximum(lanes.load(tree.low, (block, axis, 0)), inside) - value
        total = lanes.multiply_add(gap, gap, total)
    return total


@kernel
def _search_all(
    tree: KDTree,
    floors: Floats,
    groups: Ints,
    queries: Floats,
    entries: Ints,
    squared: Floats,
    pending: Floats,
    path: Ints,
) -> int:
    visits = 0
    for i in range(len(queries)):
        visits += search(
            tree, floors, groups, queries, i, NO_GROUP, entries[i], squared[i], pending, path
        )[1]
    return visits


@kernel
def _raise_floors(parents: Ints, floors: Floats) -> None:
    for block in range(len(parents)):
        floors[parents[block]] = lanes.least(lanes.load(floors, WIDTH * block))
