"""The fuzzy medoid objective under path distance, without visiting the points.

In leaf order, the longest gap between two neighbouring medoids divides the points between them.
A point on medoid a's side, at path distance L from it, is at max(L, path(a, i)) from any medoid i.
L changes only at a gap longer than all before it, so the sum needs one term for each such record.
"""

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.clustering.evolution.space import Space
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.paths import walls_of
from paretoid.workers import Workers

_MIN_TASK_SETS, _WALLS_PER_TASK = 8, 2**19  # enough to repay handing them to a thread


class PathCost:
    """Sums `EuclideanCost`'s terms on path distance. Wall j is (the gap before point j)^p."""

    def __init__(self, space: Space, m: float, p: float, workers: Workers) -> None:
        self._walls, self._higher = walls_of((space.gaps / space.longest_path) ** p)
        self._weight_before = np.append(0.0, np.cumsum(space.weights))
        self._m, self._workers = m, workers

    def measure(self, medoids: Ints, sizes: Ints) -> tuple[Floats, Floats]:
        """Return the objective of each row of ascending medoids, and their least separation."""
        totals, separations = np.zeros(len(sizes)), np.full(len(sizes), np.inf)
        data = self._walls, self._higher, self._weight_before, self._m

        def some(start: int, stop: int) -> None:
            scratch = np.empty(medoids.shape[1] + 1, np.int64), np.empty(medoids.shape[1])
            _measure(*data, medoids, sizes, *scratch, totals, separations, start, stop)

        chunk = max(_MIN_TASK_SETS, _WALLS_PER_TASK // len(self._walls))
        self._workers.run(some, total=len(sizes), chunk=chunk)
        return totals, separations


@kernel
def _measure(
    walls: Floats,
    higher: Ints,
    weight_before: Floats,
    m: float,
    medoids: Ints,
    sizes: Ints,
    borders: Ints,
    apart: Floats,
    totals: Floats,
    separations: Floats,
    start: int,
    stop: int,
) -> None:
    for i in range(start, stop):
        k = sizes[i]
        borders[0], borders[k] = 0, len(walls) - 1
        for a in range(1, k):
            wall = medoids[i, a - 1] + 1
            while higher[1, wall] <= medoids[i, a]:
                wall = higher[1, wall]
            borders[a] = wall
            separations[i] = min(separations[i], walls[wall])
        total = 0.0
        for a in range(k):
            apart[a] = 0.0
            for b in range(a + 1, k):
                apart[b] = max(apart[b - 1], walls[borders[b]])
            for b in range(a - 1, -1, -1):
                apart[b] = max(apart[b + 1], walls[borders[b + 1]])
            for side in range(2):
                first, border = medoids[i, a] + side, borders[a + side]
                total += _walk(walls, higher[side], weight_before, m, apart[:k], first, border)
        totals[i] = total


@helper
def _walk(
    walls: Floats,
    higher: Ints,
    weight_before: Floats,
    m: float,
    apart: Floats,
    wall: int,
    border: int,
) -> float:
    """Sum the cost of the points from a medoid's `wall` out to its `border`."""
    low, high = min(wall, border), max(wall, border)
    total = tied = beyond = nearness = rest = 0.0
    while wall != border:
        level = walls[wall]
        if level >= beyond:
            # Count the medoids within `level`; sum the others' closeness relative to the nearest.
            tied, beyond, rest = 0.0, np.inf, 0.0
            for b in range(len(apart)):
                if apart[b] > level:
                    beyond = min(beyond, apart[b])
            for b in range(len(apart)):
                if apart[b] > level:
                    rest += _to_the(beyond / apart[b], 1 / (m - 1))
                else:
                    tied += 1.0
            nearness = min(1 / beyond, 1e308)
        following = min(max(higher[wall], low), high)
        cost = level / _to_the(tied + rest * _to_the(level * nearness, 1 / (m - 1)), m - 1)
        total += abs(weight_before[following] - weight_before[wall]) * cost
        wall = following
    return total


@helper
def _to_the(base: float, exponent: float) -> float:
    return base if exponent == 1 else float(base**exponent)
