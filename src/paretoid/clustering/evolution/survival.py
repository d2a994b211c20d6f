"""Which solutions live on: by non-dominated rank, then by crowding distance, as in NSGA-II."""

import moocore
import numpy as np

from paretoid.arrays import Floats, Ints


def survivors(objectives: Floats, count: int) -> Ints:
    """Return the positions of the best `count` rows, best first.

    Rows that repeat an earlier one come after all distinct rows. Infinity is the worst value.
    """
    order = np.lexsort(objectives.T[::-1])
    ordered = objectives[order]
    fresh = np.append(True, (ordered[1:] != ordered[:-1]).any(axis=1))
    distinct = ordered[fresh]
    ranks = moocore.pareto_rank(np.minimum(distinct, 1e300))
    best = np.lexsort((-_crowding(distinct, ranks), ranks))
    return np.concatenate([order[fresh][best], order[~fresh]])[:count]


def _crowding(objectives: Floats, ranks: Ints) -> Floats:
    """Sum the gaps between each row's neighbours in its front, over the front's finite ranges."""
    crowding = np.zeros(len(ranks))
    sizes = np.bincount(ranks - ranks.min())
    lasts = np.cumsum(sizes) - 1
    firsts = lasts - sizes + 1
    for column in objectives.T:
        order = np.lexsort((column, ranks))
        values = np.minimum(column[order], column.max(initial=0, where=column < np.inf))
        spans = np.repeat(values[lasts] - values[firsts], sizes)
        gaps = np.zeros(len(values))
        np.divide(values[2:] - values[:-2], spans[1:-1], out=gaps[1:-1], where=spans[1:-1] > 0)
        gaps[firsts] = gaps[lasts] = np.inf
        crowding[order] += gaps
    return crowding
