"""Judge partitions by the few labels that are known."""

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.metrics.partitions import pair_counts


def minkowski_scores(classes: Ints, partitions: Ints) -> Floats:
    """Return the Minkowski score of each row of `partitions` against the same rows' `classes`.

    Where no two rows share a class the score has no denominator, and 1 stands in for it.
    """
    both, in_class, in_cluster = np.array([pair_counts(classes, row) for row in partitions]).T
    scores: Floats = np.sqrt((in_class + in_cluster - 2 * both) / np.maximum(in_class, 1))
    return scores
