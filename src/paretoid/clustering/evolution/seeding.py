"""Starting solutions from k-medoids, under each combination of distances."""

from itertools import cycle, islice, product

import numpy as np

from paretoid.arrays import Ints
from paretoid.clustering.evolution.space import COMBINATIONS, Space, mixed
from paretoid.clustering.structure.kmedoids import matrix_kmedoids, spread_draws
from paretoid.geometry.paths import path_rows

# k-medoids sees a sample, since it takes a matrix of all pairs for each distance.
MIN_SAMPLE, SAMPLE_PER_CLUSTER, MAX_SAMPLE = 320, 8, 2000


def seed_medoids(
    space: Space, low: int, high: int, count: int, rng: np.random.Generator
) -> list[tuple[str, Ints]]:
    """Run k-medoids `count` times from random starts, in turn on each distance and each k."""
    sample = space.sample(max(MIN_SAMPLE, min(SAMPLE_PER_CLUSTER * high, MAX_SAMPLE), high), rng)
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
