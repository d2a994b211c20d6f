"""MOECDM's objectives, which are sums over all pairs of rows, in O(n (d + k)) time."""

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.clustering.evolution.separation import over_separation
from paretoid.clustering.evolution.space import Space
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.pairs import squared_between
from paretoid.geometry.paths import walls_of
from paretoid.workers import Workers

_MIN_TASK_PARTITIONS, _CELLS_PER_TASK = 4, 2**17  # enough to repay a task's working memory


class PartitionCost:
    """Within-cluster scatter under Euclidean and path distance, each as a share of its longest.

    A cluster's scatter is the sum of its pairs' squared distances, over its size. With `ratio`,
    the total is divided by the rows and by the least separation of two clusters: their mean
    squared distance, less each one's scatter per row.
    """

    def __init__(self, space: Space, slots: int, workers: Workers, *, ratio: bool) -> None:
        self._space, self._slots, self._workers, self._ratio = space, slots, workers, ratio
        self._points = (space.points - space.points[0]) / space.longest_euclidean
        self._walls, self._higher = walls_of((space.gaps / space.longest_path) ** 2)

    def __call__(self, partitions: Ints) -> Floats:
        """Return (partitions, 2) values for rows of labels below `slots`."""
        (count, width), slots = self._points.shape, self._slots
        scatter, apart = np.zeros((len(partitions), 2)), np.full((len(partitions), 2), np.inf)
        data = self._points, self._space.weights, self._walls, self._higher[0]

        def some(start: int, stop: int) -> None:
            part, each = slice(start, stop), (stop - start, slots)
            sums = np.zeros(each), np.zeros((*each, width)), np.zeros((*each, slots))
            sweep = np.zeros((2, count + 1, slots))
            _measure(*data, partitions[part], *sums, sweep, scatter[part], apart[part])

        chunk = max(_MIN_TASK_PARTITIONS, _CELLS_PER_TASK // (count * slots))
        self._workers.run(some, total=len(partitions), chunk=chunk)
        rows = len(self._space.point_of)
        return over_separation(scatter, apart, rows) if self._ratio else scatter


@kernel
def _measure(
    points: Floats,
    weights: Floats,
    walls: Floats,
    higher: Ints,
    partitions: Ints,
    all_sizes: Floats,
    all_means: Floats,
    all_cross: Floats,
    sweep: Floats,
    scatter: Floats,
    apart: Floats,
) -> None:
    for i in range(len(partitions)):
        sizes, means, cross = all_sizes[i], all_means[i], all_cross[i]
        scatter[i, 0] = _centre(points, weights, partitions[i], sizes, means)
        _cross_sums(weights, walls, higher, partitions[i], sweep[0], sweep[1], cross)
        for a in range(len(sizes)):
            if sizes[a]:
                scatter[i, 1] += cross[a, a] / sizes[a]
                for b in range(a):
                    if sizes[b]:
                        between = (cross[a, b] + cross[b, a]) / (sizes[a] * sizes[b])
                        within = cross[a, a] / sizes[a] ** 2 + cross[b, b] / sizes[b] ** 2
                        apart[i, 0] = min(apart[i, 0], squared_between(means, a, b))
                        apart[i, 1] = min(apart[i, 1], between - within)


@helper
def _centre(points: Floats, weights: Floats, labels: Ints, sizes: Floats, means: Floats) -> float:
    """Find each cluster's size and mean, and return the total squared distance to the means."""
    for j in range(len(points)):
        sizes[labels[j]] += weights[j]
        for axis in range(points.shape[1]):
            means[labels[j], axis] += weights[j] * points[j, axis]
    for c in range(len(sizes)):
        for axis in range(points.shape[1]):
            means[c, axis] /= sizes[c]
    total = 0.0
    for j in range(len(points)):
        for axis in range(points.shape[1]):
            total += weights[j] * (points[j, axis] - means[labels[j], axis]) ** 2
    return total


@helper
def _cross_sums(
    weights: Floats,
    walls: Floats,
    higher: Ints,
    labels: Ints,
    before: Floats,
    behind: Floats,
    cross: Floats,
) -> None:
    """Sum into cross[a, b] the squared path distances from points of a to earlier points of b.

    `before[j]` weighs each cluster's points before j, and `behind[j]` sums their distances to j.
    Those back to the nearest higher wall h are walls[j] away, and the rest are as far as from h.
    """
    for j in range(1, len(labels)):
        h = higher[j]
        for c in range(len(cross)):
            before[j, c] = before[j - 1, c] + (weights[j - 1] if c == labels[j - 1] else 0.0)
            behind[j, c] = behind[h, c] + walls[j] * (before[j, c] - before[h, c])
            cross[labels[j], c] += weights[j] * behind[j, c]
