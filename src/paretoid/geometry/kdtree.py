"""A k-d tree with sixteen branches to a node, and exact nearest neighbours on it.

The tree is an array of blocks. A leaf block holds 16 points and any other block the bounding boxes
of 16 blocks, so one pass over the lanes measures them all. Entry `16 * block + lane` is one point
or box; the points come first, and the root is the last block.
"""

from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.blocks import squared_distances, to_blocks
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH, Lanes
from paretoid.workers import Workers

MAX_DEPTH = 10  # enough for 16 ** 10 points
NO_GROUP = -1


class KDTree(NamedTuple):
    order: Ints  # the row of each point entry
    low: Floats  # (blocks, dimensions, 16): points, then lower corners; inf in unused lanes
    high: Floats  # upper corners, for the blocks after the leaves
    children: Ints  # the block inside each box entry
    parents: Ints  # the entry that bounds each block but the root


def kdtree(points: Floats) -> KDTree:
    """Build the tree of C-ordered float64 points, in O(n d log n) time and O(n d) memory."""
    count, dimensions = points.shape
    order = np.arange(count)
    _arrange(points, order, np.empty(count), np.empty((WIDTH * MAX_DEPTH, 2), np.int64))
    lows, highs = (
        [_blocks(points.take(order, axis=0), np.inf)],
        [np.empty((0, dimensions, WIDTH))],
    )
    parents, blocks = [np.empty(0, np.int64)], len(lows[0])
    high = _blocks(points.take(order, axis=0), -np.inf)
    while len(high) > 1:
        parents.append(WIDTH * blocks + np.arange(len(high)))
        lows.append(_blocks(lows[-1].min(axis=2), np.inf))
        highs.append(high := _blocks(high.max(axis=2), -np.inf))
        blocks += len(high)
    children = np.zeros(WIDTH * blocks, np.int64)
    children[np.concatenate(parents)] = np.arange(blocks - 1)
    return KDTree(
        order, np.concatenate(lows), np.concatenate(highs), children, np.concatenate(parents)
    )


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

    def search_chunk(start: int, stop: int) -> None:
        part = slice(start, stop)
        _search_all(tree, floors, groups, queries[part], entries[part], squared[part], *scratch())

    workers.run(search_chunk, total=len(queries), chunk=max(16, 8192 // queries.shape[1]))
    return entries


def share_searched(tree: KDTree, points: Floats, k: int) -> float:
    """Estimate the share of the blocks that a search for a point's k neighbours measures."""
    sample = points[tree.order[:: -(-len(points) // 16)]]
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


def _blocks(rows: Floats, padding: float) -> Floats:
    blocks = to_blocks(rows)
    blocks[-1, :, len(rows) - WIDTH * (len(blocks) - 1) :] = padding
    return blocks


@kernel
def _arrange(points: Floats, order: Ints, keys: Floats, stack: Ints) -> None:
    """Order the rows so that each aligned run of 16, 256, ... is a cell of a k-d tree."""
    stack[0, 0], stack[0, 1] = 0, len(order)
    size = 1
    while size:
        size -= 1
        start, stop = stack[size, 0], stack[size, 1]
        while stop - start > WIDTH:
            cell = WIDTH
            while cell * WIDTH < stop - start:
                cell *= WIDTH
            middle = start + (stop - start + cell) // (2 * cell) * cell
            axis = _widest_axis(points, order, start, stop)
            for i in range(start, stop):
                keys[i] = points[order[i], axis]
            _partition(keys, order, start, stop, middle)
            stack[size, 0], stack[size, 1] = middle, stop
            size += 1
            stop = middle


@helper
def _widest_axis(points: Floats, order: Ints, start: int, stop: int) -> int:
    """Return the axis along which a sample of the rows varies most."""
    step = 1 + (stop - start) // 64
    widest, most = 0, -1.0
    for axis in range(points.shape[1]):
        origin = points[order[start], axis]
        total, squares, count = 0.0, 0.0, 0
        for i in range(start, stop, step):
            offset = points[order[i], axis] - origin
            total += offset
            squares += offset * offset
            count += 1
        spread = squares * count - total * total
        if spread > most:
            widest, most = axis, spread
    return widest


@helper
def _partition(keys: Floats, order: Ints, start: int, stop: int, middle: int) -> None:
    """Quickselect: leave no key before `middle` larger than one from there on."""
    draw = start + stop
    while start < middle < stop:
        draw = (draw * 48271 + 1) % 2147483647  # no order of the input makes the pivots poor
        pivot = keys[start + draw % (stop - start)]
        split = _move_forward(keys, order, start, stop, pivot, False)
        if split == start:  # the pivot is the least key, and may be most of them
            start = _move_forward(keys, order, start, stop, pivot, True)
        elif split > middle:
            stop = split
        else:
            start = split


@helper
def _move_forward(
    keys: Floats, order: Ints, start: int, stop: int, pivot: float, ties: bool
) -> int:
    """Move the keys below `pivot` to the front, without a branch, and return where they end."""
    split = start
    for i in range(start, stop):
        key, row = keys[i], order[i]
        keys[i], order[i] = keys[split], order[split]
        keys[split], order[split] = key, row
        split += int(key <= pivot if ties else key < pivot)
    return split
