"""The fuzzy medoid objective under Euclidean distance, in O(n k d) time for a medoid set."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.clustering.evolution.space import Space
from paretoid.geometry import lanes
from paretoid.geometry.blocks import pad, squared_distances, to_blocks
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH, Lanes
from paretoid.geometry.pairs import closest_pairs
from paretoid.geometry.powers import power
from paretoid.workers import Workers

_TILE_CELLS = 16384  # coordinates that stay in the cache while every medoid set passes over them
_MIN_SHARED_BLOCKS = 32  # fewer do not repay a second thread
# From 16 features on, a distance is read from memory sooner than it is computed. Storing some pays
# while a search's tens of thousands of medoids use each point more than once.
_STORED_FEATURES = 16
_STORED_POINTS = 20_000
_STORED_CELLS = 2**25  # 256 MiB


class _Data(NamedTuple):
    points: Floats
    blocks: Floats
    weights: Floats
    stored: Floats  # (points, first few blocks, WIDTH) squared distances


class EuclideanCost:
    """Sums (Σ_i w_i^(-1/(m-1)))^(1-m) over the points, with w_i = (distance to medoid i)^p.

    Distances count as shares of the longest.
    """

    def __init__(self, space: Space, m: float, p: float, workers: Workers) -> None:
        (count, features), blocks = space.points.shape, to_blocks(space.points)
        stored = 0
        if features >= _STORED_FEATURES and count <= _STORED_POINTS:
            stored = min(len(blocks), _STORED_CELLS // (count * WIDTH))
        weights = pad(space.weights, np.float64)
        self._data = _Data(space.points, blocks, weights, np.empty((count, stored, WIDTH)))
        workers.run(_store, self._data, total=stored, chunk=4)
        self._tiles = _tiles(0, stored, _STORED_FEATURES) + _tiles(stored, len(blocks), features)
        self._unit: float = space.longest_euclidean**p
        self._m, self._p, self._workers = m, p, workers

    def measure(self, medoids: Ints, sizes: Ints) -> Floats:
        """Return the objective of the first `sizes[i]` medoids of each row i."""

        def over(tile: tuple[int, int]) -> Floats:
            totals = np.empty(len(sizes))
            if self._m == self._p == 2:
                _harmonic_totals(self._data, medoids, sizes, totals, *tile)
            else:
                squared = np.empty((medoids.shape[1], WIDTH))
                _power_totals(self._data, medoids, sizes, self._m, self._p, squared, totals, *tile)
            return totals

        totals: Floats = np.sum(self._workers.map(over, self._tiles), axis=0)
        return totals / self._unit

    def separations(self, medoids: Ints, sizes: Ints) -> Floats:
        """Return the least w between two medoids of each set."""
        return closest_pairs(self._data.points, medoids, sizes) ** (self._p / 2) / self._unit


def _tiles(start: int, stop: int, features: int) -> list[tuple[int, int]]:
    """Cut a range of blocks into pieces that fit the cache, and two if they are worth sharing."""
    blocks = stop - start
    pieces = max(min(2, blocks // _MIN_SHARED_BLOCKS), -(-blocks * WIDTH * features // _TILE_CELLS))
    return list(pairwise(np.linspace(start, stop, min(pieces, blocks) + 1, dtype=int).tolist()))


@helper
def _squared(data: _Data, medoid: int, block: int) -> Lanes:
    if block < data.stored.shape[1]:
        return lanes.load(data.stored, (medoid, block, 0))
    return squared_distances(data.points, medoid, data.blocks, block, False)


@kernel
def _store(data: _Data, start: int, stop: int) -> None:
    for point in range(len(data.points)):
        for block in range(start, stop):
            squared = squared_distances(data.points, point, data.blocks, block, False)
            lanes.store(data.stored, (point, block, 0), squared)


@kernel
def _harmonic_totals(
    data: _Data, medoids: Ints, sizes: Ints, totals: Floats, start: int, stop: int
) -> None:
    """The usual case, m = p = 2. A point on a medoid adds 1 / inf."""
    for i in range(len(totals)):
        total, k = lanes.splat(0.0, totals), sizes[i]
        for block in range(start, stop):
            closeness = lanes.splat(0.0, totals)
            for slot in range(k):
                closeness += 1.0 / _squared(data, medoids[i, slot], block)
            total += lanes.load(data.weights, WIDTH * block) / closeness
        totals[i] = lanes.total(total)


@kernel
def _power_totals(
    data: _Data,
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
                to_medoid = _squared(data, medoids[i, slot], block)
                lanes.store(squared, (slot, 0), to_medoid)
                least = lanes.minimum(least, to_medoid)
            closeness = lanes.splat(0.0, totals)
            for slot in range(sizes[i]):
                ratio = lanes.minimum(least / lanes.load(squared, (slot, 0)), 1.0)  # 0 / 0 is 1
                closeness += power(ratio, p / 2 / (m - 1))
            cost = power(least, p / 2) * power(closeness, 1 - m)
            total += lanes.load(data.weights, WIDTH * block) * cost
        totals[i] = lanes.total(total)
