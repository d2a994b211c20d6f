"""Fill a row's empty cells from the rows that are most like it in its other cells."""

from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats
from paretoid.geometry.brute_force import least_columns

DONORS = 1000  # rows that are kept to fill from
VOTERS = 5  # the median of this many nearest donors lies within one cluster, as a mean would not

_GRID = 64  # steps to a spread; on a grid, products are exact in any batch, and so are their ties
_REACH = 16  # spreads


class Imputer(NamedTuple):
    """Nearest-neighbour imputation. `donors` may have empty cells of their own."""

    donors: Floats
    medians: Floats
    spreads: Floats

    def fill(self, X: Floats) -> None:
        """Replace each NaN of X, in place."""
        if not (gaps := np.isnan(X)).any():
            return
        rows = np.flatnonzero(gaps.any(axis=1))
        donors = self._on_grid(self.donors)
        terms = np.hstack([donors**2, -2 * donors]).T
        for part in np.array_split(rows, len(rows) // 1024 + 1):
            empty = np.isnan(X[part])
            squared = np.hstack([~empty, self._on_grid(X[part])]) @ terms
            near = least_columns(squared, min(VOTERS, len(donors)))
            at, columns = np.nonzero(empty)
            votes = np.sort(self.donors[near[at], columns[:, None]], axis=1)  # NaN comes last
            middle = votes[np.arange(len(at)), (~np.isnan(votes)).sum(axis=1) // 2]
            X[part[at], columns] = np.where(np.isnan(middle), self.medians[columns], middle)

    def _on_grid(self, X: Floats) -> Floats:
        with np.errstate(over="ignore"):
            offsets = np.nan_to_num((X - self.medians) / self.spreads)
        steps: Floats = np.rint(offsets.clip(-_REACH, _REACH) * _GRID)
        return steps


def fit_imputer(X: Floats, numbers: int) -> Imputer:
    """Keep evenly spaced rows of X, whose first columns are `numbers` and the rest indicators."""
    step = -(-len(X) // DONORS)
    low, medians, high = np.zeros((3, X.shape[1]))
    for j, column in enumerate(X.T[:numbers]):
        ordered = np.sort(column[~np.isnan(column)])
        low[j], medians[j], high[j] = ordered[
            (np.array([0.05, 0.5, 0.95]) * len(ordered)).astype(int)
        ]
    spreads = high / 3 - low / 3  # about a standard deviation
    spreads[numbers:] = 1
    return Imputer(X[::step].copy(), medians, np.where(spreads > 0, spreads, np.inf))
