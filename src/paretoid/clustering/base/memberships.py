"""Fuzzy memberships from distances, and the rule that makes the largest one the label."""

import numpy as np

from paretoid.arrays import Floats, Ints


def memberships(costs: Floats, m: float, power: float = 1) -> Floats:
    """Return the (rows, clusters) memberships u that minimise the sum of u^m costs^power.

    Costs are usually squared distances. A row is shared equally among the clusters that cost it
    nothing. Column-major costs are several times faster when clusters are few.
    """
    least = costs.min(axis=1, keepdims=True)
    # Ratios to the least cost lie in [0, 1], so no exponent can overflow.
    shares: Floats = np.divide(least, costs, out=np.ones_like(costs), where=costs > least)
    shares **= power / (m - 1)
    total = shares[:, 0].copy()
    for column in shares.T[1:]:  # in one order of adding, whatever the batch and its layout
        total += column
    shares /= total[:, None]
    return shares


def labels_of(shares: Floats) -> Ints:
    """Return the cluster of each row's largest membership."""
    labels: Ints = shares.argmax(axis=1)
    return labels


def crisp(labels: Ints, k: int) -> Floats:
    """Return memberships of 1 in each row's label and 0 elsewhere."""
    shares = np.zeros((len(labels), k))
    shares[np.arange(len(labels)), labels] = 1
    return shares


def break_ties(shares: Floats, labels: Ints) -> Floats:
    """Raise each row's share in its label just above any that ties with it, in place."""
    own = shares[np.arange(len(labels)), labels]
    tied = np.flatnonzero((shares >= own[:, None]).sum(axis=1) > 1)
    shares[tied, labels[tied]] = np.nextafter(shares[tied].max(axis=1), 2)
    return shares
