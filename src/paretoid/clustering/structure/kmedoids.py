"""k-medoids on a matrix of distances, and k-means++ starts for any distance."""

from collections.abc import Callable

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry.jit import kernel
from paretoid.geometry.kmedoids import kmedoids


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
