"""Quality indicators of a set of points: additive epsilon, R2 and Riesz energy.

Objectives are minimised, so negate any that is not. Lower is better for all three.
"""

from functools import lru_cache, reduce
from itertools import count, islice
from math import isqrt

import numpy as np
from numpy.typing import ArrayLike

from paretoid.arrays import Floats
from paretoid.checks import whole_number
from paretoid.geometry.points import as_points
from paretoid.workers import CELLS_PER_CALL, interruptible

R2_WEIGHTS = 1024
_PAIRS_AT_ONCE = 2**18  # which stay in the cache


def epsilon(points: ArrayLike, reference: ArrayLike) -> float:
    """Return the additive epsilon indicator, as moocore computes it.

    It is the least amount to take from every objective of `points` so that each row of `reference`
    is weakly dominated: the greatest, over rows z, of the least, over points s, of max(s − z).

    Examples:
        >>> epsilon([[1, 1]], [[0, 3], [1, 1], [3, 0.5]])
        1.0
    """
    import moocore  # which labelling new rows has no need to load

    ours, theirs = as_points("points", points), as_points("reference", reference)
    _same_objectives(ours, "reference", theirs)
    if ours.size * len(theirs) < CELLS_PER_CALL:
        return float(moocore.epsilon_additive(ours, theirs))
    return float(interruptible(moocore.epsilon_additive, ours, theirs))


def r2(points: ArrayLike, ideal: ArrayLike) -> float:
    """Return R2: the mean, over weights w, of the least, over points s, of max(w · (s − ideal)).

    The weights are uniform on the simplex. With two objectives the mean is moocore's exact
    integral, and with more it runs over `r2_weights`. A value beyond the ideal counts as the ideal.

    Examples:
        >>> r2([[0, 1], [1, 0]], [0, 0])
        0.25
    """
    import moocore

    ours, best = as_points("points", points), as_points("ideal", np.expand_dims(ideal, 0))
    _same_objectives(ours, "ideal", best)
    gaps = np.maximum(ours - best, 0)
    if gaps.shape[1] == 2:
        return float(moocore.r2_exact(gaps, np.zeros(2)))
    return float(least_losses(gaps).mean())


def least_losses(gaps: Floats) -> Floats:
    """Return, for each of `r2_weights`, the least loss among some gaps to the ideal."""
    weights = r2_weights(gaps.shape[1])
    least = (weighted_worst(some, weights).min(axis=0) for some in _batches(gaps, R2_WEIGHTS))
    return np.asarray(reduce(np.minimum, least))


def weighted_worst(gaps: Floats, weights: Floats) -> Floats:
    """Return max(w · gap), the Tchebycheff loss: a row for each gap, a column for each w."""
    columns = np.ascontiguousarray(weights.T)
    losses: Floats = gaps[:, :1] * columns[0]
    for at in range(1, len(columns)):
        np.maximum(losses, gaps[:, at, None] * columns[at], out=losses)
    return losses


@lru_cache(maxsize=16)
def r2_weights(objectives: int) -> Floats:
    """Return the 1,024 weight vectors of `r2`, which lie evenly on the simplex.

    Vector i, from 0, has the fractional parts u of (i + ½) × (1/1024, √2, √3, √5, √7, …). Of what
    the weights before it leave, weight j of M takes the share 1 − u_j^(1/(M − j)), and the last
    takes the rest. Unlike a simplex lattice, they fill the inside with many objectives too.
    """
    width = whole_number("objectives", objectives)
    primes = (n for n in count(2) if all(n % d for d in range(2, isqrt(n) + 1)))
    steps = [1 / R2_WEIGHTS, *np.sqrt(list(islice(primes, width)))][: width - 1]
    uniform = np.outer(np.arange(R2_WEIGHTS) + 0.5, steps) % 1
    left = np.cumprod(uniform ** (1 / np.arange(width - 1, 0, -1)), axis=1)
    weights = -np.diff(left, prepend=1, append=0) if width > 1 else np.ones((R2_WEIGHTS, 1))
    weights = np.asfortranarray(weights)
    weights.flags.writeable = False
    return weights


def energy(points: ArrayLike) -> float:
    """Return the Riesz s-energy: the sum of distance^−s over ordered pairs, with s = M + 1.

    M is the number of objectives. The more evenly points are spread, the lower it is; it says
    nothing of how good they are. One point has none, and a repeated one makes it infinite. Time is
    quadratic, and memory linear.

    Examples:
        >>> energy([[0, 0], [2, 0]])
        0.25
    """
    from paretoid.metrics.riesz import pair_sum

    ours = as_points("points", points)
    return 2 * pair_sum(ours, energy_exponent(ours.shape[1]))


def energy_exponent(objectives: int) -> int:
    """Return s, which exceeds the front's dimension so that points do not crowd at its rim."""
    return objectives + 1


def _batches(points: Floats, partners: int) -> list[Floats]:
    size = max(_PAIRS_AT_ONCE // partners, 16)
    return [points[start : start + size] for start in range(0, len(points), size)]


def _same_objectives(points: Floats, name: str, other: Floats) -> None:
    if points.shape[1] != other.shape[1]:
        raise ValueError(f"points has {points.shape[1]} objectives and {name} has {other.shape[1]}")
