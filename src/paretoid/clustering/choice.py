"""Choose one of several partitions without labels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry.kdtree import kdtree, neighbours
from paretoid.workers import Workers

NEIGHBOURS = 10


class Choice(NamedTuple):
    position: int
    reason: str


def choose(X: Floats, partitions: Ints, names: Sequence[str], workers: Workers) -> Choice:
    """Choose the partition with the least normalised cut of the neighbour graph of rescaled X.

    `partitions` has a row of labels for each candidate, and `names` the distance it rests on.
    """
    near = neighbours(kdtree(X), X, min(NEIGHBOURS + 1, len(X)), workers)[0]
    cuts = []
    for labels in partitions:
        leaving = (labels[near] != labels[:, None]).mean(axis=1)
        sizes = np.bincount(labels)
        cuts.append(np.mean((np.bincount(labels, leaving) + 0.5) / (sizes + 0.5)))
    best = int(np.argmin(cuts))
    return Choice(best, f"{names[best]} parts the fewest near neighbours")
