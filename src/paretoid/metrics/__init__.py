"""Scores for fronts and partitions. For the Rand index, use scikit-learn's."""

from paretoid.metrics.fronts import coverage, distribution
from paretoid.metrics.indicators import energy, epsilon, r2, r2_weights
from paretoid.metrics.partitions import minkowski_score, pairwise_f_measure

__all__ = [
    "coverage",
    "distribution",
    "energy",
    "epsilon",
    "minkowski_score",
    "pairwise_f_measure",
    "r2",
    "r2_weights",
]
