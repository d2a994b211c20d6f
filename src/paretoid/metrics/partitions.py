"""How well a partition agrees with known classes, counted over pairs of rows."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from paretoid.arrays import Ints


def pairwise_f_measure(labels_true: ArrayLike, labels_pred: ArrayLike) -> float:
    """Return the harmonic mean of precision and recall over pairs of rows. 1 is perfect.

    Examples:
        >>> pairwise_f_measure([0, 0, 1, 1], [0, 0, 0, 1])
        0.4
    """
    both, in_class, in_cluster = _pairs(labels_true, labels_pred)
    return 2 * both / (in_class + in_cluster) if in_class + in_cluster else 1.0


def minkowski_score(labels_true: ArrayLike, labels_pred: ArrayLike) -> float:
    """Return sqrt(pairs on which the two disagree / pairs that share a class). 0 is perfect.

    The score is not symmetric, and can exceed 1.

    Examples:
        >>> minkowski_score([0, 0, 1, 1], [0, 1, 2, 3])
        1.0
    """
    both, in_class, in_cluster = _pairs(labels_true, labels_pred)
    if in_class == 0:
        raise ValueError("the Minkowski score needs two rows of one class in labels_true")
    return math.sqrt((in_class + in_cluster - 2 * both) / in_class)


def pair_counts(classes: Ints, clusters: Ints) -> tuple[int, int, int]:
    """Count the pairs that share a class and a cluster, a class, and a cluster, from codes >= 0."""
    codes = classes * (np.int64(clusters.max()) + 1) + clusters
    if codes.max() < 4 * len(codes):  # the whole table is small, and counting beats sorting
        cells = np.bincount(codes)
    else:
        cells = np.unique(codes, return_counts=True)[1]
    both, in_class, in_cluster = (
        int(sizes @ (sizes - 1)) // 2
        for sizes in (cells, np.bincount(classes), np.bincount(clusters))
    )
    return both, in_class, in_cluster


def _pairs(labels_true: ArrayLike, labels_pred: ArrayLike) -> tuple[int, int, int]:
    true, pred = np.asarray(labels_true), np.asarray(labels_pred)
    if true.ndim != 1 or true.shape != pred.shape or not len(true):
        raise ValueError(
            "labels_true and labels_pred must hold one label for each of the same rows, "
            f"got shapes {true.shape} and {pred.shape}"
        )
    return pair_counts(_codes("labels_true", true), _codes("labels_pred", pred))


def _codes(name: str, labels: NDArray[Any]) -> Ints:
    try:
        if (labels == labels).all():
            return np.unique(labels, return_inverse=True)[1]
    except TypeError:  # None or NA among the labels
        pass
    raise ValueError(f"{name} must be all numbers or all text, with none missing")
