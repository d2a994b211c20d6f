"""Say in plain words what was found, and how clear the choice was."""

import math

import numpy as np

from paretoid.arrays import Bools, Floats, Ints
from paretoid.clustering.choice.partitions import matched

CLOSE, CLEAR = math.log(2), math.log(10)  # margins in log score

_COMPACT = "each a compact group around its centre"
_CONNECTED = "each a connected shape, parted from the others by sparse gaps"
_HOW = {
    "euclidean": _COMPACT,
    "standardised": _COMPACT,
    "mahalanobis": "each a cloud with its own centre and spread",
    "path": _CONNECTED,
    "diffusion": "each a group of rows whose near neighbours mostly lie within it",
    "ED": _COMPACT,
    "PD": _CONNECTED,
    "EPD": "each both compact and connected",
    "NEPD": "each both compact and connected",
}


def how(distance: str) -> str:
    """Describe the clusters that a distance proposes."""
    return _HOW.get(distance, f"each a group of rows that are close by {distance} distance")


def reason(
    labels: Ints,
    kind: str,
    rival: tuple[Ints, float] | None,
    weights: Floats | None = None,
    is_noise: Bools | bool = False,
) -> str:
    """State an answer whose clusters are of this `kind`, beside a `rival` and its margin.

    The labels are of the rows that were searched, each of which stands for its weight in rows.
    """
    found = f"Found {_clusters(labels)}, {kind}."
    if rival is None:
        return f"{found} Every way of clustering that was tried gives much the same."
    other, margin = rival
    theirs, ours = np.where(is_noise, -1, [other, labels])
    moved = max(matched(theirs, int(other.max()) + 1, ours, weights)[1], 0.01)
    another = f"has {_clusters(other)} and places about {moved:.0%} of the rows differently"
    if margin < CLOSE:
        return f"{found} This is a close call: an answer that fits about as well {another}."
    worse = "far worse" if margin > CLEAR else "worse"
    return f"{found} The runner-up, which {another}, fits {worse}."


def _clusters(labels: Ints) -> str:
    k = int(labels.max()) + 1
    return f"{k:,} cluster{'s' * (k > 1)}"
