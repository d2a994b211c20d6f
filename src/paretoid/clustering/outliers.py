"""Rate rows by how much farther from their neighbours they lie than their cluster's rows do."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.clustering.data.rows import Dense, Rows
from paretoid.clustering.prediction.balls import WORTH_BALLS, Balls, candidates, covering
from paretoid.clustering.predictors import IndexSearch, Search
from paretoid.clustering.structure.graph import mean_reach
from paretoid.clustering.structure.neighbours import SparseIndex

NOISE = 0.5  # the score above which a row is background noise
# Only a cluster's denser rows are trusted to describe it, since the others may all be noise.
DENSE, TYPICAL = 0.05, 0.3  # quantiles of its rows' log reach
LIMIT = 4.0  # times the gap between the two, above the typical; few rows of a Gaussian lie beyond
LEAST_LIMIT = 0.4  # in log reach and over the root of the columns, for rows as even as a lattice's
LEAST_HORIZON, MOST_HORIZON = 2.0, 4.0  # times the reach of a row of the sample
SPARSE = 0.95  # the quantile of all rows' reach that counts as the least, for a horizon
FAMILIAR = 0.7  # the share of a horizon within which a row is beyond doubt


@dataclass(frozen=True, eq=False)
class Outliers:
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

    def doubts(self, rows: Rows) -> Floats:
        """Return 0 for a row near the sample, rising to 1 at its nearest row's horizon and on.

        A row whose cells are all empty is like none, wherever filling them puts it.
        """
        doubts, search = np.zeros(rows.features.shape[0]), self.search
        unsure = np.arange(len(doubts))
        is_dense = isinstance(search, IndexSearch) and not isinstance(search.index, SparseIndex)
        if isinstance(search, IndexSearch) and is_dense and len(doubts) >= WORTH_BALLS:
            unsure = np.flatnonzero(self._balls.labels(search.scaling(rows.features)) < 0)
        if len(unsure):
            near, distances = search(rows[unsure], 1)
            with np.errstate(over="ignore"):
                shares = distances[:, 0] / self.horizons[near[:, 0]]
                doubts[unsure] = ((shares - FAMILIAR) / (1 - FAMILIAR)).clip(min=0)
        doubts[blank_rows(rows)] = np.inf
        return doubts

    @cached_property
    def _balls(self) -> Balls:
        """A row that is familiar to any row by the least horizon is so to its nearest one."""
        assert isinstance(self.search, IndexSearch)
        points = self.search.index.points
        centres = np.ascontiguousarray(points[candidates(len(points))], np.float64)
        radii = np.full(len(centres), FAMILIAR * min(self.horizons.min(), 1e100))
        return covering(centres, radii, np.zeros(len(centres), np.int64))


def blank_rows(rows: Rows) -> Ints:
    """Return the positions of the rows of which nothing is known."""
    if type(rows) is not Dense:  # sparse rows have no gaps, and matrices speak for their rows
        return np.empty(0, np.int64)
    suspects = np.flatnonzero(np.isnan(rows.features[:, 0]))
    blank: Ints = suspects[np.isnan(rows.features[suspects]).all(axis=1)]
    return blank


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
