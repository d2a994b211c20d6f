"""How well each cluster comes back in fits to resampled rows, as R's `clusterboot` measures it."""

import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd

from paretoid.arrays import Floats, Ints
from paretoid.workers import Workers

RESAMPLES = 20
# The least mean Jaccard index for each reading.
READINGS = {
    "dissolves": 0.0,
    "doubtful": 0.5,
    "a pattern": 0.6,
    "stable": 0.75,
    "highly stable": 0.85,
}


class Stability(pd.Series):  # type: ignore[type-arg,unused-ignore]
    """Each cluster's mean Jaccard index, from 0 to 1, which prints with its reading in words."""

    @property
    def reading(self) -> pd.Series:
        """From "dissolves" to "highly stable"."""
        steps = np.searchsorted(list(READINGS.values()), self.to_numpy().round(2), side="right") - 1
        return pd.Series(np.array(list(READINGS))[steps], self.index, name="reading")

    def __repr__(self) -> str:
        return repr(pd.DataFrame({"stability": self.round(2), "reading": self.reading}))


def stability(
    labels: Ints,
    k: int,
    refit: Callable[[Ints, int], Ints],
    rng: np.random.Generator,
    workers: Workers,
    at_once: int,
) -> Stability:
    """Compare `labels` with `refit(rows, seed)` on the distinct rows of bootstrap resamples.

    A resample that cannot be clustered, as when it has too few distinct rows, does not count.
    """
    seeds, refusals = rng.integers(2**31, size=RESAMPLES).tolist(), []

    def trial(seed: int) -> Floats:
        draws = np.random.default_rng(seed).integers(len(labels), size=len(labels))
        rows = np.flatnonzero(np.bincount(draws))
        try:
            return recovery(labels[rows], refit(rows, seed), k)
        except ValueError as refusal:
            refusals.append(refusal)
            return np.full(k, np.nan)

    trials = []
    with warnings.catch_warnings():  # the model's own fit has given its advice already
        warnings.simplefilter("ignore", UserWarning)
        for start in workers.track(range(0, RESAMPLES, at_once), "Clustering resamples"):
            trials += workers.map(trial, seeds[start : start + at_once])
    if 2 * len(refusals) > RESAMPLES:
        raise ValueError(f"most resamples of X cannot be clustered: {refusals[0]}")
    means = np.nansum(trials, axis=0) / np.maximum(np.isfinite(trials).sum(axis=0), 1)
    return Stability(means, pd.RangeIndex(k, name="cluster"), name="stability")


def recovery(labels: Ints, others: Ints, k: int) -> Floats:
    """Return each cluster's best Jaccard index with one of `others`, or NaN if it has no row.

    Noise, which is -1 in either, is no cluster.
    """
    sizes, other_sizes = np.bincount(labels + 1, minlength=k + 1)[1:], np.bincount(others + 1)[1:]
    both, width = (labels >= 0) & (others >= 0), max(len(other_sizes), 1)
    pairs, shared = np.unique(labels[both] * width + others[both], return_counts=True)
    own, other = np.divmod(pairs, width)
    best = np.zeros(k)
    np.maximum.at(best, own, shared / (sizes[own] + other_sizes[other] - shared))
    return np.where(sizes > 0, best, np.nan)
