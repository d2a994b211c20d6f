"""A Pareto filter for many rows and objectives: a tree of boxes, searched sixteen at a time.

A box can hold a row that dominates q only if its ideal corner is nowhere worse than q. Rows are
only ever compared, so the result is exact and does not depend on the objectives' units.
"""

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry.jit import allocating_kernel
from paretoid.geometry.lanes import ALL, WIDTH, less, load, lowest_bit, maximum, padded, splat
from paretoid.workers import Workers

_BLOCK = 2**15  # rows that one thread arranges within its cache
_DOMINATED = -1


def tree_front(points: Floats, workers: Workers) -> Ints:
    """Return the ascending positions of the non-dominated rows, the first of each repeat.

    Memory is linear, and time about n^1.5 when every row is on the front.
    """
    count = len(points)
    order = _tree_order(points, workers)
    nodes, levels = _nodes(points[order])
    leaders = np.empty(count, np.int64)
    workers.run(_find_leaders, nodes, levels, leaders, total=count, chunk=4096)
    firsts = order.copy()
    kept = leaders != _DOMINATED
    np.minimum.at(firsts, leaders[kept], order[kept])
    return np.sort(firsts[leaders == np.arange(count)])


def _tree_order(points: Floats, workers: Workers) -> Ints:
    """Order the rows as the leaves of a k-d tree whose subtrees hold a power of two."""
    varies = (points != points[0]).any(axis=0)
    columns = points.T[varies if varies.any() else [0]]  # splitting a constant separates nothing
    size = 1 << (len(points) - 1).bit_length()
    order = _halve(columns, size, _BLOCK)

    def arrange(start: int) -> Ints:
        block = order[start : start + _BLOCK]
        return block[_halve(columns[:, block], min(size, _BLOCK), WIDTH)]

    return np.concatenate(workers.map(arrange, range(0, len(order), _BLOCK)))


def _halve(columns: Floats, size: int, smallest: int) -> Ints:
    """Split runs of `size` rows at their median, on each column in turn, down to `smallest`."""
    count = columns.shape[1]
    order = np.arange(count)
    while size > smallest:
        keys = columns[size.bit_length() % len(columns)][order]
        whole = count - count % size
        for start, stop in (0, whole), (whole, count):
            if stop - start > size // 2:
                runs = keys[start:stop].reshape(-1, min(size, stop - start))
                moves = np.argpartition(runs, size // 2) + np.arange(start, stop, size)[:, None]
                order[start:stop] = order[moves.ravel()]
        size //= 2
    return order


def _nodes(corners: Floats) -> tuple[Floats, Ints]:
    """Return every node's children as (node, objective, child), and where each level starts.

    The children of the last level are the rows, and the others are their boxes' ideal corners.
    """
    levels: list[Floats] = []
    while not levels or len(corners) > 1:
        gap = padded(len(corners)) - len(corners)
        corners = np.pad(corners, ((0, gap), (0, 0)), constant_values=np.inf)
        children = corners.reshape(-1, WIDTH, corners.shape[1])
        levels.insert(0, children.transpose(0, 2, 1))
        corners = children.min(axis=1)
    starts = np.cumsum([0, *map(len, levels[:-1])])
    return np.ascontiguousarray(np.concatenate(levels)), starts


@allocating_kernel
def _find_leaders(nodes: Floats, levels: Ints, leaders: Ints, start: int, stop: int) -> None:
    """Give each row the first row in tree order that equals it, or mark it dominated.

    Only a leader searches to the end: its repeats stop when they meet it, and share its fate.
    """
    width, bottom = nodes.shape[1], len(levels) - 1
    unvisited = np.empty(len(levels), np.int64)  # a bit for each child, on the path from the root
    row = np.empty(width, np.float64)
    for slot in range(start, stop):
        for m in range(width):
            row[m] = nodes[levels[bottom] + slot // WIDTH, m, slot % WIDTH]
        leader, level, node = slot, 0, 0
        while level >= 0 and leader == slot:
            here = levels[level] + node
            excess = splat(0.0, nodes)
            for m in range(width):
                excess = maximum(load(nodes, (here, m, 0)) - row[m], excess)
            bits = less(0.0, excess) ^ ALL
            while level == bottom and bits and leader == slot:
                child = lowest_bit(bits)
                bits &= bits - 1
                leader = min(slot, node * WIDTH + child)
                for m in range(width):
                    if nodes[here, m, child] < row[m]:
                        leader = _DOMINATED
            while level >= 0 and not bits:
                level -= 1
                node //= WIDTH
                bits = unvisited[level]
            if level >= 0:
                unvisited[level] = bits & (bits - 1)
                node = node * WIDTH + lowest_bit(bits)
                level += 1
        leaders[slot] = leader
