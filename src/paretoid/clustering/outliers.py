"""Rate rows by how much farther from their neighbours they lie than their cluster's rows do."""

from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.clustering.data.rows import Rows
from paretoid.clustering.predictors import Search
from paretoid.clustering.structure.graph import mean_reach

NOISE = 0.5  # the score above which a row is background noise
# Only a cluster's denser rows are trusted to describe it, since the others may all be noise.
DENSE, TYPICAL = 0.05, 0.3  # quantiles of its rows' log reach
LIMIT = 4.0  # times the gap between the two, above the typical; few rows of a Gaussian lie beyond
LEAST_LIMIT = 0.4  # in log reach and over the root of the columns, for rows as even as a lattice's
LEAST_HORIZON, MOST_HORIZON = 2.0, 4.0  # times the reach of a row of the sample
SPARSE = 0.95  # the quantile of all rows' reach that counts as the least, for a horizon


class Outliers(NamedTuple):
    """A row's reach is its mean distance to its ten nearest rows of the sample.

    Attributes:
        typical: For each row of the sample, the typical log reach in its cluster.
        limit: How far above that a row's log reach is when it scores `NOISE`.
        horizons: For each row of the sample, the distance beyond which a row is unlike it.
    """

    search: Search
    typical: Floats
    limit: float
    horizons: Floats

    def __call__(self, rows: Rows) -> Floats:
        """Return each row's score, from 0 for the densest to 1."""
        near, distances = self.search(rows)
        excess = (np.log(mean_reach(distances) + 1e-300) - self.typical[near[:, 0]]).clip(min=0)
        scores: Floats = excess / (excess + self.limit)
        return scores

    def remoteness(self, rows: Rows) -> Floats:
        """Return the distance to the nearest row of the sample, as a share of its horizon."""
        near, distances = self.search(rows, 1)
        with np.errstate(over="ignore"):
            return distances[:, 0] / self.horizons[near[:, 0]]


def fit_outliers(search: Search, reach: Floats, labels: Ints, columns: int) -> Outliers:
    """Describe each cluster of the sample, whose rows have this `reach`."""
    logs, sizes = np.log(reach + 1e-300), np.bincount(labels)
    ordered, starts = logs[np.lexsort((logs, labels))], sizes.cumsum() - sizes
    dense, typical = (ordered[starts + (share * sizes).astype(int)] for share in (DENSE, TYPICAL))
    least = LEAST_LIMIT / max(columns, 2) ** 0.5
    limit = max(LIMIT * float(np.median((typical - dense)[labels])), least)
    # The floor holds where rows coincide, as counts do, and their own reach says nothing.
    floor = LEAST_HORIZON * float(np.quantile(reach, SPARSE)) or 1.0
    factor = np.clip(np.exp(min(limit, 100)), LEAST_HORIZON, MOST_HORIZON)
    horizons = np.maximum(factor * np.maximum(reach, np.exp(typical[labels])), floor)
    return Outliers(search, typical[labels], limit, horizons)
