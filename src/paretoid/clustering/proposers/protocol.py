"""What a distance does: propose partitions, score any partition, and label new rows."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.clustering.choice.criteria import Criteria
from paretoid.clustering.data.sample import Labelled
from paretoid.clustering.predictors import Predictor
from paretoid.clustering.structure.gaussians import (
    Fit,
)
from paretoid.workers import Workers

SHORTLIST = 4  # of a range, each hierarchy proposes this many numbers of clusters


class Proposal(NamedTuple):
    labels: Ints  # of the sample, as `predictor` gives them
    predictor: Predictor
    fit: Fit | None = None  # the mixture that the labels came from, if any


class Distance(Protocol):
    def propose(self, low: int, high: int, workers: Workers) -> Iterator[Proposal]:
        """Yield partitions that suit this distance, with about `low` to `high` clusters."""

    def learn(self, known: Labelled, workers: Workers) -> Iterator[Proposal]:
        """Yield partitions that start from the known classes: as many, whichever rows are known."""

    def objective(self, partitions: list[Ints], criteria: Criteria) -> Floats:
        """Return how badly each partition suits this distance, free of units."""

    def predictor(self, labels: Ints) -> Predictor:
        """Return what labels rows by this distance, given any partition of the sample."""


def shortlist(heights: Floats, low: int, high: int) -> list[int]:
    """Return the numbers of clusters at which a hierarchy's heights drop most.

    `heights[k - 1]` is the height of the split from k clusters to k + 1.
    """
    padded = np.maximum(np.concatenate([[np.inf], heights, heights[-1:], [1]]), 1e-300)
    counts = np.arange(low, min(high, len(heights) + 1) + 1)
    drops = np.log(padded[counts]) - np.log(padded[counts - 1])
    best: list[int] = counts[np.argsort(drops, kind="stable")[:SHORTLIST]].tolist()
    return best
