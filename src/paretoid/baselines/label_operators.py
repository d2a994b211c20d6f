"""Genetic operators on individuals that hold one label for each point."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from paretoid.arrays import Floats, Ints


def crossover(first: Ints, second: Ints, slots: int, rate: float, rng: np.random.Generator) -> Ints:
    """Rename each second parent's clusters to match the first's, then mix them uniformly."""
    children = first.copy()
    coins = rng.integers(2, size=first.shape, dtype=bool)
    for i in np.flatnonzero(rng.random(len(first)) < rate):
        overlap = np.bincount(second[i] * slots + first[i], minlength=slots * slots)
        renamed = linear_sum_assignment(overlap.reshape(slots, slots), maximize=True)[1]
        children[i] += coins[i] * (renamed.take(second[i]) - first[i])
    return children


def mutate(partitions: Ints, near: Ints, rng: np.random.Generator) -> None:
    """With chance 1 / n, give each point the label of one of its `near` neighbours."""
    count, points = partitions.shape
    mutations = rng.binomial(partitions.size, 1 / points)
    owner, point, which = rng.integers([count, points, near.shape[1]], size=(mutations, 3)).T
    partitions[owner, point] = partitions[owner, near[point, which]]


def refill(partitions: Ints, slots: int, least: int, rng: np.random.Generator) -> None:
    """Move random points to empty clusters until each partition has `least` clusters."""
    for labels in partitions:
        sizes = np.bincount(labels, minlength=slots)
        while np.count_nonzero(sizes) < least:
            labels[rng.choice(np.flatnonzero(sizes[labels] > 1))] = sizes.argmin()
            sizes = np.bincount(labels, minlength=slots)


def merge_or_split(
    labels: Ints, points: Floats, low: int, high: int, rng: np.random.Generator
) -> None:
    """Merge two clusters, or part one between two of its points, staying within low and high."""
    sizes = np.bincount(labels, minlength=high)
    used = np.flatnonzero(sizes)
    if len(used) == high or (len(used) > low and rng.random() < 0.5):
        kept, absorbed = rng.choice(used, 2, replace=False)
        labels[labels == absorbed] = kept
    else:
        members = np.flatnonzero(labels == rng.choice(np.flatnonzero(sizes > 1)))
        a, b = points[rng.choice(members, 2, replace=False)]
        nearer_b = ((points[members] - (a + b) / 2) * (b - a)).sum(axis=1) > 0
        labels[members[nearer_b]] = sizes.argmin()
