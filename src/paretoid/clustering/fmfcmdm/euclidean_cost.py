"""The fuzzy medoid objective under Euclidean distance, in O(n k d) time for a medoid set."""

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.clustering.space import Space
from paretoid.geometry import lanes
from paretoid.geometry.blocks import pad, squared_distances, to_blocks
from paretoid.geometry.jit import kernel
from paretoid.geometry.lanes import WIDTH
from paretoid.geometry.pairs import closest_pairs
from paretoid.geometry.powers import power
from paretoid.workers import Workers

_TILE_CELLS = 16384  # coordinates that stay in the cache while every medoid set passes over them
_LIFT = 2.0**200  # a product of four squared distances then holds for distances down to 1e-68


class EuclideanCost:
    """Sums (Σ_i w_i^(-1/(m-1)))^(1-m) over the points, with w_i = (distance to medoid i)^p.

    Distances count as shares of the longest.
    """

    def __init__(self, space: Space, m: float, p: float) -> None:
        self._points = space.points
        self._unit = space.longest_euclidean**p
        self._blocks = to_blocks(space.points)
        self._weights = pad(space.weights, np.float64)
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
        return closest_pairs(self._points, medoids, sizes) ** (self._p / 2) / self._unit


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
    """The usual case, m = p = 2. Dividing is the slow step, so Σ 1 / w is kept as a fraction."""
    for i in range(len(totals)):
        total = lanes.splat(0.0, totals)
        for block in range(start, stop):
            cost = squared_distances(points, medoids[i, 0], blocks, block, False) * _LIFT
            for first in range(1, sizes[i], 3):
                above, below = lanes.splat(1.0, totals), cost
                for slot in range(first, min(first + 3, sizes[i])):
                    w = squared_distances(points, medoids[i, slot], blocks, block, False) * _LIFT
                    above, below = lanes.multiply_add(above, w, below), below * w
                cost = lanes.maximum(below / above, 0.0)  # 0 / 0 is 0
            total = lanes.multiply_add(lanes.load(weights, WIDTH * block), cost, total)
        totals[i] = lanes.total(total) / _LIFT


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
                to_medoid = squared_distances(points, medoids[i, slot], blocks, block, False)
                lanes.store(squared, (slot, 0), to_medoid)
                least = lanes.minimum(least, to_medoid)
            closeness = lanes.splat(0.0, totals)
            for slot in range(sizes[i]):
                ratio = lanes.minimum(least / lanes.load(squared, (slot, 0)), 1.0)  # 0 / 0 is 1
                closeness += power(ratio, p / 2 / (m - 1))
            cost = power(least, p / 2) * power(closeness, 1 - m)
            total += lanes.load(weights, WIDTH * block) * cost
        totals[i] = lanes.total(total)
