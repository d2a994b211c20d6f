"""Distances within small sets of points, such as the centres of each individual in a population."""

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry.jit import helper, kernel


def closest_pairs(points: Floats, members: Ints, sizes: Ints) -> Floats:
    """Return the least squared distance among the first `sizes[i]` points of each `members[i]`."""
    squared = np.full(len(sizes), np.inf)
    _closest_pairs(points, members, sizes, squared)
    return squared


@helper
def squared_between(points: Floats, a: int, b: int) -> float:
    """Return the squared distance between rows a and b."""
    total = 0.0
    for axis in range(points.shape[1]):
        gap = points[a, axis] - points[b, axis]
        total += gap * gap
    return total


@kernel
def _closest_pairs(points: Floats, members: Ints, sizes: Ints, squared: Floats) -> None:
    for i in range(len(sizes)):
        for a in range(sizes[i]):
            for b in range(a):
                squared[i] = min(squared[i], squared_between(points, members[i, a], members[i, b]))
