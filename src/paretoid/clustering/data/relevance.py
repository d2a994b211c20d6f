"""Find the flags, counts and categories that are independent of every other column.

Each value of such a column would look like a cluster, and yet it says nothing about the rest.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from paretoid.arrays import Bools, Floats, Ints

BINS = 5  # a column of numbers is cut at its quantiles into this many
SIGNIFICANCE = 0.002  # the chance that an independent column is kept
MOST_ROWS = 3000  # with more rows, the test would notice associations too weak to matter


def unrelated(cells: Floats, categorical: Bools, weights: Floats, count: float) -> Bools:
    """Tell for each column whether a G-test finds it independent of each of the others.

    The rows, with their `weights`, stand for `count` observations. Pairs skip their empty cells.
    """
    codes = [
        _codes(column, is_category, weights)
        for column, is_category in zip(cells.T, categorical, strict=True)
    ]
    levels = np.array([column.max() + 1 for column in codes])
    indicators = np.hstack([column[:, None] == np.arange(column.max() + 1) for column in codes])
    owner = np.repeat(np.arange(len(codes)), levels)
    blocks = (owner[:, None] == np.arange(len(codes))).astype(float)
    shares = weights * min(count, MOST_ROWS) / weights.sum()
    observed = (indicators.T * shares) @ indicators  # every pair's contingency table, as a block
    from scipy.special import chdtrc, xlogy  # here, so that a saved model starts without it

    margins = observed @ blocks
    totals = (blocks.T @ margins)[np.ix_(owner, owner)]
    expected = margins[:, owner] * margins[:, owner].T / np.maximum(totals, 1e-300)
    terms = xlogy(observed, observed) - xlogy(observed, np.maximum(expected, 1e-300))
    freedom = np.maximum(np.outer(levels - 1, levels - 1), 1)
    p = chdtrc(freedom, np.maximum(2 * blocks.T @ terms @ blocks, 0))
    np.fill_diagonal(p, 1)
    independent: Bools = p.min(axis=1) * len(codes) > SIGNIFICANCE
    return independent


def quantiles(values: Floats, weights: Floats, shares: Floats | list[float]) -> Floats:
    """Return weighted quantiles, each of which is one of the values."""
    found: Floats = np.quantile(values, shares, weights=weights, method="inverted_cdf")
    return found


def _codes(column: Floats, is_category: bool, weights: Floats) -> Ints:
    filled = ~np.isnan(column)
    values: NDArray[Any] = column[filled]
    if not is_category:
        edges = quantiles(values, weights[filled], np.arange(1, BINS) / BINS)
        # Both sides, so that a value that fills whole bins, as 0 often does, stands alone.
        repeated = edges[1:][edges[1:] == edges[:-1]]
        values = np.searchsorted(edges, values) + np.searchsorted(repeated, values, "right")
    codes = np.full(len(column), -1)
    codes[filled] = np.unique(values, return_inverse=True)[1]
    return codes
