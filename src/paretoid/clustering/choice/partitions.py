"""Compare partitions of the same rows."""

import numpy as np

from paretoid.arrays import Ints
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
