"""Say in plain words what was found, and how clear the choice was."""

import math

from paretoid.arrays import Ints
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


def reason(labels: Ints, kind: str, rival: tuple[Ints, float] | None) -> str:
    """State an answer whose clusters are of this `kind`, beside a `rival` and its margin."""
    found = f"Found {_clusters(labels)}, {kind}."
    if rival is None:
        return f"{found} Every way of clustering that was tried gives much the same."
    other, margin = rival
    moved = max(matched(other, int(other.max()) + 1, labels)[1], 0.01)  # of those searched
    another = f"has {_clusters(other)} and places about {moved:.0%} of the rows differently"
    if margin < CLOSE:
        return f"{found} This is a close call: an answer that fits about as well {another}."
    worse = "far worse" if margin > CLEAR else "worse"
    return f"{found} The runner-up, which {another}, fits {worse}."


def _clusters(labels: Ints) -> str:
    k = int(labels.max()) + 1
    return f"{k:,} cluster{'s' * (k > 1)}"
