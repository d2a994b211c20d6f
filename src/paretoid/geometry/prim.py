"""Prim's algorithm, which measures every pair once: for data that a k-d tree cannot prune."""

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.blocks import squared_distances
from paretoid.geometry.jit import kernel
from paretoid.geometry.kdtree import KDTree
from paretoid.geometry.lanes import WIDTH, padded
from paretoid.workers import CELLS_PER_CALL


def prim(tree: KDTree, core: Floats | None) -> tuple[Ints, Floats]:
    """Return the edges of a minimum spanning tree of the tree's points, and squared lengths."""
    count, dimensions = len(tree.order), tree.low.shape[1]
    size = padded(count)
    blocks = tree.low[: size // WIDTH].copy()
    rows, sources = np.zeros(size, np.int32), np.zeros(size, np.int32)
    rows[:count] = tree.order
    floors, reach = np.zeros(size), np.full(size, np.inf)
    if core is not None:
        floors[:count] = core.take(tree.order) ** 2
    edges, lengths = np.empty((count, 2), np.int64), np.empty(count)
    state = blocks, rows, floors, reach, sources, np.empty((1, dimensions)), edges, lengths
    joining, step = 0, max(1, CELLS_PER_CALL // (count * dimensions))
    for outside in range(count, 0, -step):
        joining = _grow(*state, joining, outside, max(0, outside - step))
    return edges[:-1], lengths[:-1]


def prim_on_matrix(matrix: Floats) -> tuple[Ints, Floats]:
    """Return the edges of a minimum spanning tree of finite distances, and their lengths."""
    count = len(matrix)
    sources, reach = np.zeros(count, np.int64), np.full(count, np.inf)
    rows, matrix = np.arange(count), np.require(matrix, np.float64, ["C", "W"])
    joining, step = 0, max(1, CELLS_PER_CALL // count)
    for outside in range(count, 1, -step):
        until = max(1, outside - step)
        joining = _grow_on_matrix(matrix, rows, reach, sources, joining, outside, until)
    return np.column_stack([sources, rows])[:-1], reach[:-1]


@kernel
def _grow(
    blocks: Floats,
    rows: Ints,
    floors: Floats,
    reach: Floats,
    sources: Ints,
    point: Floats,
    edges: Ints,
    lengths: Floats,
    joining: int,
    outside: int,
    until: int,
) -> int:
    """Join points until only `until` are outside the tree, and return the next to join.

    The points outside stay packed at the front: the last one fills the place of each that joins.
    """
    for last in range(outside - 1, until - 1, -1):
        row, floor = rows[joining], floors[joining]
        edges[last, 0], edges[last, 1], lengths[last] = sources[joining], row, reach[joining]
        for axis in range(point.shape[1]):
            point[0, axis] = blocks[joining // WIDTH, axis, joining % WIDTH]
            blocks[joining // WIDTH, axis, joining % WIDTH] = blocks[
                last // WIDTH, axis, last % WIDTH
            ]
            blocks[last // WIDTH, axis, last % WIDTH] = np.inf
        rows[joining], sources[joining] = rows[last], sources[last]
        floors[joining], reach[joining] = floors[last], reach[last]
        reach[last] = shortest = np.inf
        for block in range((last + WIDTH - 1) // WIDTH):
            first = WIDTH * block
            squared = lanes.maximum(squared_distances(point, 0, blocks, block, False), floor)
            squared = lanes.maximum(squared, lanes.load(floors, first))
            known = lanes.load(reach, first)
            lanes.store(
                sources, first, lanes.where_less(squared, known, row, lanes.load(sources, first))
            )
            known = lanes.minimum(squared, known)
            lanes.store(reach, first, known)
            if lanes.less(known, shortest):
                shortest = lanes.least(known)
                joining = first + lanes.lowest_bit(lanes.equal(known, shortest))
    return joining


@kernel
def _grow_on_matrix(
    matrix: Floats, rows: Ints, reach: Floats, sources: Ints, joining: int, outside: int, until: int
) -> int:
    """Like `_grow`. A row that joins swaps to the back, with its source and its edge's length."""
    for last in range(outside - 1, until - 1, -1):
        rows[joining], rows[last] = rows[last], rows[joining]
        reach[joining], reach[last] = reach[last], reach[joining]
        sources[joining], sources[last] = sources[last], sources[joining]
        row, shortest, joining = rows[last], np.inf, 0
        for i in range(last):
            if matrix[row, rows[i]] < reach[i]:
                reach[i], sources[i] = matrix[row, rows[i]], row
            if reach[i] < shortest:
                shortest, joining = reach[i], i
    return joining
