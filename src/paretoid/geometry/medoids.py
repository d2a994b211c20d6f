"""Exact cluster medoids, by cutting planes that rule out most rows without measuring them."""

import sys
from typing import Any

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.blocks import squared_distances
from paretoid.geometry.centres import means
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH, padded
from paretoid.workers import CELLS_PER_CALL, Workers

_ROWS_PER_TASK = 2048  # small clusters go to a thread in batches of about this size
_PASSES = 4  # over its cluster, for each trial
# After this many trials the mean of the remaining rows hardly moves, so it is updated less often.
_EARLY_TRIALS, _LATE_INTERVAL = 24, 16
TIE = 1e-12  # sums that differ by less than this share differ by rounding alone


def off_centre(points: Floats, weights: Floats, labels: Ints, k: int, workers: Workers) -> Floats:
    """Return each row's squared distance to the mean of its cluster."""
    gaps = points - means(points, weights, labels, np.zeros((k, points.shape[1])), workers)[labels]
    result: Floats = np.einsum("ij,ij->i", gaps, gaps)
    return result


def least_in_cluster(scores: Floats, labels: Ints, k: int) -> Ints:
    """Return each cluster's first row with the least score, or `len(scores)` if it is empty."""
    least = np.full(k, np.inf, scores.dtype)
    np.minimum.at(least, labels, scores)
    ties = np.flatnonzero(scores <= (least * (1 + TIE))[labels])
    rows = np.full(k, len(scores))
    np.minimum.at(rows, labels[ties], ties)
    return rows


def overall_medoid(points: Floats, weights: Floats, workers: Workers, **options: Any) -> int:
    """Return the row with the least weighted distance to all rows, as `cluster_medoids` does."""
    labels = np.zeros(len(points), np.int32)
    return int(cluster_medoids(points, weights, labels, 1, workers, **options)[0])


def cluster_medoids(
    points: Floats,
    weights: Floats,
    labels: Ints,
    k: int,
    workers: Workers,
    *,
    plus: bool = False,
    current: Ints | None = None,
    trials: int = sys.maxsize,
) -> Ints:
    """Return each cluster's row with the least weighted distance to the cluster's rows.

    No cluster may be empty. A tie goes to the `current` medoid. Memory is linear, and time is
    linear in a cluster's size while there are few columns. With many it tends to the square,
    unless `trials` limits how many rows are measured, which gives up exactness.
    """
    if current is None:
        current = least_in_cluster(off_centre(points, weights, labels, k, workers), labels, k)
    medoids = current.copy()
    members = np.argsort(labels.astype(np.min_scalar_type(k)), kind="stable")
    sizes = np.bincount(labels, minlength=k)
    ends = np.cumsum(sizes)

    def search(start: int, stop: int) -> None:
        room = padded(sizes[start:stop].max())
        blocks = np.empty((room // WIDTH, points.shape[1], WIDTH))
        work = np.empty((5, max(room, points.shape[1])))
        clusters = ends[start:stop], sizes[start:stop], medoids[start:stop]
        given = points, weights, members, *clusters, plus, trials, blocks, work
        state = 0, 0, 0, np.inf
        while state[0] < stop - start:
            workers.checkpoint()
            state = _search(*given, CELLS_PER_CALL, *state)

    workers.run(search, total=k, chunk=max(1, _ROWS_PER_TASK * k // len(points)))
    return medoids


@kernel
def _search(
    points: Floats,
    weights: Floats,
    members: Ints,
    ends: Ints,
    sizes: Ints,
    medoids: Ints,
    plus: bool,
    trials: int,
    blocks: Floats,
    work: Floats,
    budget: int,
    first: int,
    tried: int,
    trial: int,
    best: float,
) -> tuple[int, int, int, float]:
    """Try each cluster's rows one by one, until the rest are ruled out.

    It pauses once it has read `budget` numbers, and returns the last four arguments to go on with.
    """
    mass, bounds = work[0], work[1]
    for cluster in range(first, len(medoids)):
        rows = members[ends[cluster] - sizes[cluster] : ends[cluster]]
        used = blocks[: (len(rows) + WIDTH - 1) // WIDTH]
        for at in range(0 if tried else len(used) * WIDTH):
            row = rows[at if at < len(rows) else 0]
            for column in range(points.shape[1]):
                used[at // WIDTH, column, at % WIDTH] = points[row, column]
            mass[at], bounds[at] = 0.0, np.inf
            if at < len(rows):
                mass[at], bounds[at] = weights[row], -1.0
                trial = at if row == medoids[cluster] else trial
        while trial >= 0 and tried < trials:
            if budget < 0:
                return cluster, tried, trial, best
            budget -= _PASSES * used.size
            cost = _try(points, rows[trial], used, mass, plus, bounds, work[3:])
            if cost < best:
                best, medoids[cluster] = cost * (1 - TIE), rows[trial]
            bounds[trial] = np.inf
            if tried < _EARLY_TRIALS or tried % _LATE_INTERVAL == 0:
                _find_middle(used, bounds, best, work[2:])
            tried, trial = tried + 1, _next_trial(used, bounds, best, work[2:])
        tried, trial, best = 0, 0, np.inf
    return len(medoids), tried, trial, best


@helper
def _try(
    points: Floats, row: int, blocks: Floats, mass: Floats, plus: bool, bounds: Floats, work: Floats
) -> float:
    """Return the cost f(x) of a row as medoid, and raise the bound on every other row's.

    f is convex for both distances, so f(y) >= f(x) + slope(x) · (y − x).
    """
    pulls, slope = work[0], work[1]
    total = lanes.splat(0, blocks)
    for block in range(len(blocks)):
        distance = lanes.sqrt(squared_distances(points, row, blocks, block, plus))
        weight = lanes.load(mass, block * WIDTH)
        total = lanes.multiply_add(weight, distance, total)
        lanes.store(pulls, block * WIDTH, lanes.where_less(0, distance, weight / distance, 0))
    cost: float = lanes.total(total)
    for column in range(blocks.shape[1]):
        total = lanes.splat(0, blocks)
        for block in range(len(blocks)):
            gap = points[row, column] - lanes.load(blocks, (block, column, 0))
            gap = lanes.maximum(gap, 0) if plus else gap
            total = lanes.multiply_add(gap, lanes.load(pulls, block * WIDTH), total)
        slope[column] = lanes.total(total)
    for block in range(len(blocks)):
        plane = lanes.splat(cost, blocks)
        for column in range(blocks.shape[1]):
            gap = lanes.load(blocks, (block, column, 0)) - points[row, column]
            plane = lanes.multiply_add(gap, slope[column], plane)
        lanes.store(bounds, block * WIDTH, lanes.maximum(plane, lanes.load(bounds, block * WIDTH)))
    return cost


@helper
def _find_middle(blocks: Floats, bounds: Floats, best: float, middle: Floats) -> None:
    """Set `middle[0]` to the mean of the rows that might still beat `best`.

    A plane through there rules out a fixed share of them, however skewed they are.
    """
    for column in range(blocks.shape[1]):
        total = count = lanes.splat(0, blocks)
        for block in range(len(blocks)):
            bound = lanes.load(bounds, block * WIDTH)
            total += lanes.where_less(bound, best, lanes.load(blocks, (block, column, 0)), 0)
            count += lanes.where_less(bound, best, lanes.splat(1, blocks), 0)
        middle[0, column] = lanes.total(total) / lanes.total(count)


@helper
def _next_trial(blocks: Floats, bounds: Floats, best: float, middle: Floats) -> int:
    """Of the rows that might still beat `best`, return the one nearest to `middle[0]`, or -1."""
    found, least = -1, np.inf
    for block in range(len(blocks)):
        if lanes.less(lanes.load(bounds, block * WIDTH), best):
            gaps = squared_distances(middle, 0, blocks, block, False)
            gaps = lanes.where_less(lanes.load(bounds, block * WIDTH), best, gaps, np.inf)
            if lanes.less(gaps, least):
                least = lanes.least(gaps)
                found = block * WIDTH + lanes.lowest_bit(lanes.equal(gaps, least))
    return found
