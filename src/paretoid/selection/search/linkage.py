"""Hierarchical clustering, cut at k clusters.

Ward's, weighted and complete linkage follow chains of nearest neighbours: a chain ends in two
clusters that are each other's nearest, and merging them at once gives the same tree as always
merging the closest pair. Single linkage is the minimum spanning tree.
"""

import os
from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.blocks import Cloud, squared_bounds, squared_distances, to_cloud
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH, Lanes
from paretoid.geometry.spanning_tree import Tree, cut, spanning_tree
from paretoid.selection.search.problem import SubsetProblem

MAX_MATRIX_POINTS = 40_000  # 12.8 GB at worst
_WORK_PER_CALL = 20_000_000


class _Chain(NamedTuple):
    """The nearest-neighbour chain and the merges so far. A cluster's number is its first point."""

    links: Ints  # the chain itself
    counts: Ints  # the chain's length, the merges so far, and the matrix rows in use
    alive: Floats  # 0 for a cluster, infinite for a point merged away and for the padding
    edges: Ints  # for each merge, the cluster that stays and the one that goes
    heights: Floats


class _Matrix(NamedTuple):
    """Rows of distances, made when first needed and brought up to date only when read.

    That spares the writes down a column which slow the textbook method, and most of the memory.
    """

    rows: Floats
    places: Ints  # for each cluster, its row or -1
    ages: Ints  # for each cluster, how many merges its row knows of
    free: Ints  # the unused rows, after as many as are in use


def single_clusters(problem: SubsetProblem) -> Ints:
    """Label the points by single linkage, in linear memory."""
    return cut(spanning_tree(problem.points, problem.workers), problem.k).astype(np.int32)


def chained_clusters(problem: SubsetProblem) -> Ints:
    """Label the points by "ward" (linear memory), "weighted" or "complete" linkage. O(n²) time."""
    count, linkage = len(problem.points), problem.options.method
    cloud = to_cloud(problem.points.copy(), problem.weights)
    alive = np.where(np.arange(len(cloud.weights)) < count, 0, np.inf)
    edges, heights = np.empty((count - 1, 2), np.int64), np.empty(count - 1)
    chain = _Chain(np.empty(count + 1, np.int64), np.zeros(3, np.int64), alive, edges, heights)
    rows = 0 if linkage == "ward" else _affordable(count, linkage)
    places, ages = np.full(count, -1), np.zeros(count, np.int64)
    matrix = _Matrix(np.empty((rows, len(alive))), places, ages, np.arange(rows))
    step = _WORK_PER_CALL // count + 1
    merge = problem.workers.sliced(_merge, 3 * cloud.points.size)  # three searches for a merge
    for done in problem.workers.track(range(0, count - 1, step), f"{linkage} linkage"):
        merge(chain, cloud, matrix, linkage == "complete", done, min(done + step, count - 1))
    order = np.argsort(heights, kind="stable")
    return cut(Tree(edges[order], heights[order]), problem.k).astype(np.int32)


def _affordable(count: int, linkage: str) -> int:
    limit = MAX_MATRIX_POINTS
    if hasattr(os, "sysconf"):
        memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        limit = min(limit, int((memory / 8) ** 0.5))
    if count > limit:
        raise ValueError(
            f"method {linkage!r} may need {8e-9 * count**2:.0f} GB for {count} candidates, and "
            f"takes at most {limit} here; 'auto' and 'ward' need only linear memory"
        )
    return count


@kernel
def _merge(
    chain: _Chain, cloud: Cloud, matrix: _Matrix, complete: bool, _: int, until: int
) -> None:
    links, counts, is_ward = chain.links, chain.counts, len(matrix.rows) == 0
    while counts[1] < until:
        tip = links[counts[0] - 1] if counts[0] > 0 else -1
        last = links[counts[0] - 2] if counts[0] > 1 else -1
        # Rounding can let a tied cluster into the chain twice, and it may be gone by its turn.
        if (
            tip < 0
            or chain.alive[tip]
            or (last >= 0 and chain.alive[last])
            or counts[0] == len(links)
        ):
            tip, last, links[0], counts[0] = 0, -1, 0, 1  # cluster 0 stays in every merge
        chain.alive[tip] = np.inf
        if is_ward:
            other, height = _nearest_ward(chain, cloud, tip, last)
        else:
            row = matrix.rows[_current_row(chain, cloud, matrix, complete, tip)]
            other, height = _nearest_in_row(chain, row, last)
        chain.alive[tip] = 0
        if other != last:
            links[counts[0]] = other
            counts[0] += 1
            continue
        stays, goes = (tip, last) if tip < last else (last, tip)
        if is_ward:
            _join_centroids(cloud, stays, goes)
        else:
            _join_rows(chain, cloud, matrix, complete, stays, goes)
        chain.edges[counts[1], 0], chain.edges[counts[1], 1] = stays, goes
        chain.heights[counts[1]], chain.alive[goes] = height, np.inf
        counts[0] -= 2
        counts[1] += 1


@helper
def _nearest_ward(chain: _Chain, cloud: Cloud, tip: int, last: int) -> tuple[int, float]:
    """Return the cluster that adds the least variance with `tip`; `last` wins a tie."""
    size = cloud.weights[tip]
    found, least = last, np.inf
    if last >= 0:
        least = lanes.lane(_ward(chain, cloud, tip, last // WIDTH), last % WIDTH)
    for turn in range(len(cloud.low)):
        group = tip // WIDTH**2 + turn
        group -= len(cloud.low) if group >= len(cloud.low) else 0
        # No cluster weighs less than 1.
        bounds = squared_bounds(cloud.points, tip, cloud, group, False) * (size / (size + 1))
        close = lanes.less(bounds, least)
        while close:
            block = group * WIDTH + lanes.lowest_bit(close)
            close &= close - 1
            costs = _ward(chain, cloud, tip, block)
            if lanes.less(costs, least):
                least = lanes.least(costs)
                found = block * WIDTH + lanes.lowest_bit(lanes.equal(costs, least))
                close &= lanes.less(bounds, least)
    return found, least


@helper
def _ward(chain: _Chain, cloud: Cloud, tip: int, block: int) -> Lanes:
    size, sizes = cloud.weights[tip], lanes.load(cloud.weights, block * WIDTH)
    squared = squared_distances(cloud.points, tip, cloud.blocks, block, False)
    return squared * (sizes * size / (sizes + size)) + lanes.load(chain.alive, block * WIDTH)


@helper
def _join_centroids(cloud: Cloud, stays: int, goes: int) -> None:
    cloud.weights[stays] += cloud.weights[goes]
    share, block = cloud.weights[goes] / cloud.weights[stays], stays // WIDTH
    for column in range(cloud.points.shape[1]):
        value = cloud.points[stays, column]
        value += share * (cloud.points[goes, column] - value)
        cloud.points[stays, column] = cloud.blocks[block, column, stays % WIDTH] = value
        box = (block // WIDTH, column, block % WIDTH)
        cloud.low[box], cloud.high[box] = min(cloud.low[box], value), max(cloud.high[box], value)


@helper
def _current_row(chain: _Chain, cloud: Cloud, matrix: _Matrix, complete: bool, cluster: int) -> int:
    """Bring a cluster's distances to all others up to date, and return their row."""
    if matrix.places[cluster] < 0:
        matrix.places[cluster] = matrix.free[chain.counts[2]]
        chain.counts[2] += 1
        for block in range(len(cloud.blocks)):
            squared = squared_distances(cloud.points, cluster, cloud.blocks, block, False)
            lanes.store(matrix.rows, (matrix.places[cluster], block * WIDTH), lanes.sqrt(squared))
    place: int = matrix.places[cluster]
    row = matrix.rows[place]
    for merge in range(np.uint64(matrix.ages[cluster]), np.uint64(chain.counts[1])):
        stays, goes = np.uint64(chain.edges[merge, 0]), np.uint64(chain.edges[merge, 1])
        row[stays] = _joined(row[stays], row[goes], complete)
    matrix.ages[cluster] = chain.counts[1]
    return place


@helper
def _joined(a: float, b: float, complete: bool) -> float:
    return (a if a > b else b) if complete else (a + b) / 2


@helper
def _nearest_in_row(chain: _Chain, row: Floats, last: int) -> tuple[int, float]:
    """Return the nearest cluster; `last` wins a tie."""
    found, least = last, row[last] if last >= 0 else np.inf
    for start in range(0, len(row), WIDTH):
        distances = lanes.load(row, start) + lanes.load(chain.alive, start)
        if lanes.less(distances, least):
            least = lanes.least(distances)
            found = start + lanes.lowest_bit(lanes.equal(distances, least))
    return found, least


@helper
def _join_rows(
    chain: _Chain, cloud: Cloud, matrix: _Matrix, complete: bool, stays: int, goes: int
) -> None:
    kept = matrix.rows[_current_row(chain, cloud, matrix, complete, stays)]
    lost = matrix.rows[_current_row(chain, cloud, matrix, complete, goes)]
    for at in range(len(kept)):
        kept[at] = _joined(kept[at], lost[at], complete)
    chain.counts[2] -= 1
    matrix.free[chain.counts[2]] = matrix.places[goes]
