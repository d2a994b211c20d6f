"""GCUK: genetic clustering with an unknown number of clusters."""

from dataclasses import KW_ONLY, dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from paretoid.arrays import Bools, Floats, Ints
from paretoid.baselines.base import CentreClusterer, random_centres
from paretoid.checks import Seed, whole_number
from paretoid.clustering.base.inputs import ClusterCount, probability
from paretoid.clustering.evolution.separation import require_separation
from paretoid.clustering.evolution.weighted import WeightedPoints
from paretoid.geometry import lanes
from paretoid.geometry.blocks import Cloud, squared_distances
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH
from paretoid.geometry.pairs import squared_between
from paretoid.workers import Workers

_CELLS_PER_TASK = 2**15  # coordinates to pass over, enough to repay handing them to a thread


@dataclass(eq=False, repr=False)
class GCUK(CentreClusterer):
    """GCUK (Bandyopadhyay and Maulik, 2002), which minimises the Davies-Bouldin index.

    The encoding, operators and default values follow the source. The index is in its usual form,
    with root-mean-square scatter. Memberships are 0 or 1.

    Args:
        n_clusters: A number, a pair (least, most) from 2 up, or "auto": 2 to √rows, at most 100.
        population: The number of individuals.
        generations: The number of generations.
        crossover_rate: The chance that two parents swap their tails.
        mutation_rate: The chance that a centre mutates.

    Attributes:
        cluster_centers_: The centres that gave the best partition, `labels_`.
        davies_bouldin_: That partition's index; infinite for one cluster.

    Examples:
        >>> X, _ = paretoid.datasets.shape("separated1", 60)
        >>> GCUK((2, 5)).fit(X).n_clusters_
        3
    """

    n_clusters: ClusterCount = "auto"
    _: KW_ONLY
    population: int = 50
    generations: int = 100
    crossover_rate: float = 0.8
    mutation_rate: float = 0.001
    random_state: Seed = 0
    n_jobs: int | None = None
    progress: bool = False

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Cluster the rows of X. `y` is ignored."""
        size = whole_number("population", self.population, least=2)
        generations = whole_number("generations", self.generations, least=0)
        crossover_rate = probability("crossover_rate", self.crossover_rate)
        mutation_rate = probability("mutation_rate", self.mutation_rate)
        with self._problem(X) as (rows, low, high, _, workers, rng):
            require_separation(low, high)
            data = WeightedPoints(rows)
            centres = random_centres(data, size, high, rng)
            filled = rng.permuted(np.arange(high) < rng.integers(low, high + 1, (size, 1)), axis=1)
            least, answer = np.inf, centres[0, filled[0]]
            for _ in workers.track(range(generations + 1), "Evolving"):
                means, index = davies_bouldin(data.cloud, centres, filled, workers)
                index[filled.sum(axis=1) < low] = np.inf
                if index[best := index.argmin()] < least:
                    least, answer = index[best], centres[best, filled[best]]
                    elite = means[best], filled[best]
                fitness = 1 / index.clip(1e-12, 1e12)
                parents = rng.choice(size, (2, (size + 1) // 2), p=fitness / fitness.sum())
                sources = _crossover(parents, high, crossover_rate, rng)[:size], np.arange(high)
                centres, filled = means[sources], filled[sources]
                mutating = rng.random(filled.shape) < mutation_rate
                values = centres[mutating]
                steps = rng.uniform(-2, 2, (len(values), 1))
                centres[mutating] += steps * np.where(values == 0, 1, values)
                if least < np.inf:
                    centres[0], filled[0] = elite
            self.davies_bouldin_ = float(least)
            self._keep_centres(data, answer, None, workers)
        return self


def _crossover(parents: Ints, slots: int, rate: float, rng: np.random.Generator) -> Ints:
    """Return, for each child of the (2, pairs) parents, the parent that each slot comes from."""
    pairs = parents.shape[1], 1
    tail = (np.arange(slots) >= rng.integers(1, max(2, slots), pairs)) & (rng.random(pairs) < rate)
    return np.where(tail, parents[::-1, :, None], parents[:, :, None]).reshape(-1, slots)


def davies_bouldin(
    cloud: Cloud, centres: Floats, filled: Bools, workers: Workers
) -> tuple[Floats, Floats]:
    """Partition the points by each set of filled centres; return the means and the indices."""
    means, index = centres.copy(), np.empty(len(centres))

    def some(start: int, stop: int) -> None:
        nearest = np.empty(len(cloud.weights), np.int32), np.empty(len(cloud.weights))
        for i in range(start, stop):
            shifts, (sizes, scatter) = np.zeros_like(means[i]), np.zeros((2, centres.shape[1]))
            index[i] = _evaluate(cloud, means[i], filled[i], *nearest, shifts, sizes, scatter)

    workers.run(some, total=len(centres), chunk=max(1, _CELLS_PER_TASK // cloud.points.size))
    return means, index


@kernel
def _evaluate(
    cloud: Cloud,
    centres: Floats,
    filled: Bools,
    labels: Ints,
    costs: Floats,
    shifts: Floats,
    sizes: Floats,
    scatter: Floats,
) -> float:
    """Move the centres to their clusters' means, and return the index."""
    for block in range(len(cloud.blocks)):
        label, least = lanes.splat(0, labels), lanes.splat(np.inf, centres)
        for c in range(len(centres)):
            if filled[c]:
                squared = squared_distances(centres, c, cloud.blocks, block, False)
                label = lanes.where_less(squared, least, c, label)
                least = lanes.minimum(squared, least)
        lanes.store(labels, WIDTH * block, label)
        lanes.store(costs, WIDTH * block, least)
    for j in range(len(cloud.points)):
        c, weight = labels[j], cloud.weights[j]
        sizes[c] += weight
        scatter[c] += weight * costs[j]
        for axis in range(centres.shape[1]):
            shifts[c, axis] += weight * (cloud.points[j, axis] - centres[c, axis])
    for c in range(len(centres)):
        if sizes[c]:
            variance = scatter[c] / sizes[c]  # about the centre, and then about the mean
            for axis in range(centres.shape[1]):
                shift = shifts[c, axis] / sizes[c]
                centres[c, axis] += shift
                variance -= shift * shift
            scatter[c] = np.sqrt(max(variance, 0.0))
    return _index(centres, filled, sizes, scatter)


@helper
def _index(means: Floats, filled: Bools, sizes: Floats, scatter: Floats) -> float:
    """Return the Davies-Bouldin index, or infinity for an empty or a lone cluster."""
    total, count = 0.0, 0
    for a in range(len(means)):
        if filled[a]:
            if sizes[a] == 0:
                return np.inf
            worst = 0.0
            for b in range(len(means)):
                if filled[b] and b != a:
                    apart = np.sqrt(squared_between(means, a, b))
                    worst = max(worst, (scatter[a] + scatter[b]) / apart)
            total += worst
            count += 1
    return total / count if count > 1 else np.inf
