"""The fuzzy medoid objective under Euclidean distance, in O(n k d) time for a medoid set."""

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.clustering.space import Space
from paretoid.geometry import lanes
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.kdtree import as_blocks, squared_to
from paretoid.geometry.lanes import WIDTH
from paretoid.geometry.powers import power
from paretoid.workers import Workers

_TILE_CELLS = 16384  # coordinates that stay in the cache while every medoid set passes over them


class EuclideanCost:
    """Sums (Σ_i w_i^(-1/(m-1)))^(1-m) over the points, with w_i = (distance to medoid i)^p.

    Distances count as shares of the longest.
    """

    def __init__(self, space: Space, m: float, p: float) -> None:
        self._points = space.points
        self._unit = space.longest_euclidean**p
        self._blocks = as_blocks(self._points, self._points[0])
        self._weights = as_blocks(space.weights[:, None], 0.0).ravel()
        self._m, self._p = m, p

    def totals(self, medoids: Ints, sizes: Ints, workers: Workers) -> Floats:
        """Return the objective of the first `sizes[i]` medoids of each row i."""
        data = self._blocks, self._weights, self._points, medoids, sizes

        def tile(start: int, stop: int) -> Floats:
            totals = np.empty(len(sizes))
            if self._m == self._p == 2:
                _harmonic_totals(*data, totals, start, stop)
            else:
                squared = np.empty((medoids.shape[1], WIDTH))
                _power_totals(*data, self._m, self._p, squared, totals, start, stop)
            return totals

        blocks, dimensions, _ = self._blocks.shape
        pieces = max(min(2, blocks // 32), -(-blocks * WIDTH * dimensions // _TILE_CELLS))
        totals: Floats = np.sum(workers.run(tile, total=blocks, chunk=-(-blocks // pieces)), axis=0)
        return totals / self._unit

    def separations(self, medoids: Ints, sizes: Ints) -> Floats:
        """Return the least w between two medoids of each set."""
        squared = np.full(len(sizes), np.inf)
        _closest_pairs(self._points, medoids, sizes, squared)
        return squared ** (self._p / 2) / self._unit


@kernel
def _harmonic_totals(
    blocks: Floats,
    weights: Floats,
    points: Floats,
    medoids: Ints,
    sizes: Ints,
    totals: Floats,
    start: int,
    stop: int,
) -> None:
    """The usual case, m = p = 2. A point on a medoid adds 1 / inf."""
    for i in range(len(totals)):
        total = lanes.splat(0.0, totals)
        for block in range(start, stop):
            closeness = lanes.splat(0.0, totals)
            for slot in range(sizes[i]):
                closeness += 1.0 / squared_to(blocks, block, points[medoids[i, slot]])
            total += lanes.load(weights, WIDTH * block) / closeness
        totals[i] = lanes.total(total)


@kernel
def _power_totals(
    blocks: Floats,
    weights: Floats,
    points: Floats,
    medoids: Ints,
    sizes: Ints,
    m: float,
    p: float,
    squared: Floats,
    totals: Floats,
    start: int,
    stop: int,
) -> None:
    """Any m and p, with distances as ratios to the least so that no power overflows."""
    for i in range(len(totals)):
        total = lanes.splat(0.0, totals)
        for block in range(start, stop):
            least = lanes.splat(np.inf, totals)
            for slot in range(sizes[i]):
                to_medoid = squared_to(blocks, block, points[medoids[i, slot]])
                lanes.store(squared, (slot, 0), to_medoid)
                least = lanes.minimum(least, to_medoid)
            closeness = lanes.splat(0.0, totals)
            for slot in range(sizes[i]):
                ratio = lanes.minimum(least / lanes.load(squared, (slot, 0)), 1.0)  # 0 / 0 is 1
                closeness += power(ratio, p / 2 / (m - 1))
            cost = power(least, p / 2) * power(closeness, 1 - m)
            total += lanes.load(weights, WIDTH * block) * cost
        totals[i] = lanes.total(total)


@kernel
def _closest_pairs(points: Floats, medoids: Ints, sizes: Ints, squared: Floats) -> None:
    for i in range(len(sizes)):
        for a in range(sizes[i]):
            for b in range(a):
                squared[i] = min(squared[i], _between(points, medoids[i, a], medoids[i, b]))


@helper
def _between(points: Floats, a: int, b: int) -> float:
    total = 0.0
    for axis in range(points.shape[1]):
        gap = points[a, axis] - points[b, axis]
        total += gap * gap
    return total
