"""Compactness over separation, the form in which different numbers of clusters compare."""

import numpy as np

from paretoid.arrays import Floats


def over_separation(compactness: Floats, separation: Floats, rows: int) -> Floats:
    """Return Xie and Beni's ratio, which is infinite where clusters coincide."""
    ratios = np.full_like(compactness, np.inf)
    with np.errstate(over="ignore"):
        return np.divide(compactness, rows * separation, out=ratios, where=separation > 0)


def require_separation(low: int, high: int) -> None:
    """Refuse a range from 1, for a method that compares numbers of clusters by that ratio."""
    if low == 1 < high:
        raise ValueError(
            f"a range for n_clusters must start at 2 or more here, got ({low}, {high}): "
            "one cluster has no separation to compare"
        )
