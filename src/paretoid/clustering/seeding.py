"""Starting solutions from k-medoids, under each combination of distances."""

from collections.abc import Callable
from itertools import cycle, islice, product

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.clustering.space import COMBINATIONS, Space, mixed
from paretoid.geometry.jit import kernel
from paretoid.geometry.kmedoids import kmedoids
from paretoid.geometry.paths import path_rows

SAMPLE = 320  # points that k-medoids sees, or
SAMPLE_PER_CLUSTER = 8


def seed_medoids(
    space: Space, low: int, high: int, count: int, rng: np.random.Generator
) -> list[tuple[str, Ints]]:
    """Run k-medoids `count` times from random starts, in turn on each distance and each k."""
    sample = space.sample(max(SAMPLE, min(SAMPLE_PER_CLUSTER * high, 2000), high), rng)
    weights = space.weights
    if len(sample) < len(space):
        # A random sample misses small, remote clusters, which these draws are likely to hit.
        remote = spread_draws(
            lambda point: path_rows(space.gaps, np.array([point]))[0], weights, high, rng
        )
        sample = np.union1d(sample, remote)
        weights = np.ones(len(sample))
    both = space.distances(sample, sample)
    matrices = {name: mixed(space.mixture(name), *both) for name in COMBINATIONS}
    seeds = []
    for k, name in islice(cycle(product(range(low, high + 1), COMBINATIONS)), count):
        start = spread_draws(matrices[name].__getitem__, weights, k, rng)
        seeds.append((name, sample[matrix_kmedoids(matrices[name], weights, start)]))
    return seeds


def spread_draws(
    row: Callable[[int], Floats], weights: Floats, k: int, rng: np.random.Generator
) -> Ints:
    """Draw k different points, each with odds of its squared distance from the earlier ones."""
    picks, odds = np.empty(k, np.int64), weights
    nearest = np.full(len(weights), np.inf)
    for i, draw in enumerate(rng.random(k)):
        totals = np.cumsum(odds)
        picks[i] = pick = int(np.searchsorted(totals, (1 - draw) * totals[-1]))
        nearest = np.minimum(nearest, row(pick) ** 2 + 1e-280)  # no other point's odds reach 0
        nearest[pick] = 0
        odds = nearest * weights
    return picks


def matrix_kmedoids(matrix: Floats, weights: Floats, start: Ints) -> Ints:
    """Return the medoids that k-medoids reaches from `start` on a matrix of distances."""

    def repick(labels: Ints, medoids: Ints) -> Ints:
        members = np.argsort(labels, kind="stable")
        central = medoids.copy()
        _centralise(matrix, weights[members], members, np.bincount(labels), central)
        return central

    return kmedoids(start, lambda medoids: matrix[medoids].argmin(axis=0), repick)


@kernel
def _centralise(matrix: Floats, weights: Floats, members: Ints, sizes: Ints, medoids: Ints) -> None:
    """Move each medoid to the member with the least weighted distance to the others."""
    stop = 0
    for cluster in range(len(medoids)):
        start, stop = stop, stop + sizes[cluster]
        current, least = medoids[cluster], np.inf
        for i in range(start, stop):
            total = 0.0
            for j in range(start, stop):
                total += weights[j] * matrix[members[i], members[j]]
            if total < least or (total == least and members[i] == current):
                medoids[cluster], least = members[i], total
