"""The terms that are typical of each cluster of sparse rows."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import rel_entr

from paretoid.arrays import Ints

MOST_TERMS = 10


def top_terms(X: Any, groups: Ints, k: int) -> list[list[int]]:
    """Return the columns that each group's rows hold more often than other rows, best first.

    They are ranked by the Kullback-Leibler divergence between the share of the group's rows that
    hold a term and the share of all rows, which passes over rare terms and common ones alike.
    """
    rows = len(groups)
    members = csr_array((np.ones(rows), (groups, np.arange(rows))), (k, rows))
    counts = csr_array(members @ (X != 0))
    overall, sizes = counts.sum(axis=0) / rows, np.bincount(groups, minlength=k)
    ranked = []
    for size, start, stop in zip(sizes, counts.indptr, counts.indptr[1:], strict=False):
        terms, own = counts.indices[start:stop], counts.data[start:stop] / max(size, 1)
        scores = rel_entr(own, overall[terms]) + rel_entr(1 - own, 1 - overall[terms])
        scores = own if size == rows else scores * (own > overall[terms])  # alone: the commonest
        best = np.lexsort((terms, -scores))[:MOST_TERMS]
        ranked.append(terms[best[scores[best] > 0]].tolist())
    return ranked
