"""Compare partitions of the same rows."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from paretoid.arrays import Floats, Ints
from paretoid.metrics.partitions import pair_counts

ALIKE = 0.9  # partitions that agree on this share of their pairs are versions of one answer


def canonical(labels: Ints) -> Ints:
    """Number the clusters from 0 in order of their last row."""
    last = np.full(labels.max() + 1, len(labels))
    last[labels] = np.arange(len(labels))
    return np.argsort(np.argsort(last))[labels]


def agreement(a: Ints, b: Ints) -> float:
    """Return the share of the pairs that one partition joins which the other joins too."""
    both, in_a, in_b = pair_counts(a, b)
    return 2 * both / (in_a + in_b) if in_a + in_b else 1.0


def adjusted_rand(a: Ints, b: Ints) -> float:
    """Return the adjusted Rand index: 1 for equal partitions, and 0 for what chance gives."""
    both, in_a, in_b = pair_counts(a, b)
    chance = in_a * in_b / max(math.comb(len(a), 2), 1)
    most = (in_a + in_b) / 2 - chance
    return (both - chance) / most if most > 1e-6 else 1.0


def matched(
    labels: Ints, k: int, chosen: Ints, weights: Floats | None = None
) -> tuple[Ints, float]:
    """Pair each of k clusters with a `chosen` one, and give the share of rows that then move."""
    width = max(k, chosen.max() + 1) + 1  # the first row and column are for noise
    shared = np.bincount((labels + 1) * width + chosen + 1, weights, (k + 1) * width)
    shared = shared.reshape(k + 1, width)
    pairs = linear_sum_assignment(shared[1:, 1:], maximize=True)
    return pairs[1], float(1 - (shared[1:, 1:][pairs].sum() + shared[0, 0]) / shared.sum())


def ranked(scores: Floats, partitions: Sequence[Ints], most: int) -> list[int]:
    """Return up to `most` positions, least score first, without versions of an earlier answer."""
    kept: list[int] = []
    for position in np.argsort(scores, kind="stable").tolist():
        if len(kept) < most and all(
            agreement(partitions[position], partitions[i]) < ALIKE for i in kept
        ):
            kept.append(position)
    return kept
