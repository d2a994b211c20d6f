"""The alternating k-medoids loop, for any distance."""

from collections.abc import Callable

import numpy as np

from paretoid.arrays import Ints

MAX_ROUNDS = 100  # a guard against slow convergence; the last rounds gain next to nothing


def kmedoids(
    medoids: Ints, assign: Callable[[Ints], Ints], repick: Callable[[Ints, Ints], Ints]
) -> Ints:
    """Improve the starting `medoids` until none moves, for at most `MAX_ROUNDS`.

    `assign(medoids)` labels each row with its nearest medoid. `repick(labels, medoids)` returns
    each cluster's most central member, and must keep the current one on a tie.
    """
    for _ in range(MAX_ROUNDS):
        labels = assign(medoids)
        labels[medoids] = np.arange(len(medoids))  # so that no tie can empty a cluster
        previous, medoids = medoids, repick(labels, medoids)
        if np.array_equal(previous, medoids):
            break
    return medoids
