"""The distinct training rows, and the sample of them that a search sees."""

import math
from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.clustering.data.coordinates import MOST_AXES, Scale
from paretoid.clustering.data.rows import Rows
from paretoid.clustering.structure.micro_clusters import compact
from paretoid.geometry.nearest import nearest_in_order
from paretoid.workers import Workers

MOST_CELLS = 80_000  # rows times columns, within the bounds below
FEWEST_ROWS, MOST_ROWS = 10_000, 20_000
MATRIX_ROWS = 3_000  # where a distance needs the matrix of all pairs
ROWS_PER_CLUSTER = 30
GROWTH = 60  # wide rows, as of texts, hold the more clusters the more there are: this times √n
_COPIED_CELLS = 30_000_000  # larger input is kept by reference


class Labelled(NamedTuple):
    """Distinct rows of the sample, and their classes, numbered from 0 with none unused."""

    rows: Ints
    classes: Ints


class Sample(NamedTuple):
    """Some of the distinct rows.

    Attributes:
        chosen, positions: Where each stands among the distinct rows, and first in the input.
        weights: How much of the input each stands for, with a mean of 1.
        observations: How many they are, repeats included.
        known: Those that have a known class, if any labels were given.
    """

    rows: Rows
    chosen: Ints
    positions: Ints
    weights: Floats
    observations: float
    known: Labelled | None


class TrainingRows:
    """The input's distinct rows that have weight, in an order that does not depend on the input's.

    Attributes:
        data, inverse: Rows to label, and which of them each row of the input equals.
    """

    def __init__(self, data: Rows, weights: Floats | None, known: Ints | None) -> None:
        first, inverse = data.distinct()
        totals = np.bincount(inverse, weights).astype(np.float64)
        classes = np.full(len(first), -1)
        if known is not None:
            points, commonest = _commonest_classes(known, inverse)
            classes[points] = commonest
        used = np.flatnonzero(totals)
        self._first, self._classes, self._counts = first[used], classes[used], totals[used]
        # Whole weights are repeats. Others say nothing of how many observations there were.
        is_whole = not (totals % 1).any() and totals.max() < 2**53
        self._unit = np.gcd.reduce(totals.astype(np.int64)) if is_whole else self._counts.mean()
        if data.size <= _COPIED_CELLS:
            self.data, self.inverse, self._places = data[first], inverse, used
        else:
            self.data, self.inverse, self._places = data, np.arange(len(inverse)), self._first

    def __len__(self) -> int:
        return len(self._first)

    def sample_size(self, clusters: int, *, quadratic: bool) -> int:
        """Return how many rows a search for that many clusters sees."""
        if quadratic:
            return max(MATRIX_ROWS, 2 * clusters)
        width = self.data.features.shape[1]
        grown = int(GROWTH * math.sqrt(len(self))) if width > MOST_AXES else 0
        return max(
            min(MOST_CELLS // width, MOST_ROWS), FEWEST_ROWS, grown, ROWS_PER_CLUSTER * clusters
        )

    def draw(self, size: int, rng: np.random.Generator) -> Ints:
        """Draw `size` rows: one of each class, known ones up to a quarter, then by weight."""
        if len(self) <= size:
            return np.arange(len(self))
        keys = rng.random(len(self)) / self._counts
        known = rng.permutation(np.flatnonzero(self._classes >= 0))
        keys[known[: size // 4]] = -1
        keys[known[np.unique(self._classes[known], return_index=True)[1]]] = -2
        return np.sort(np.argpartition(keys, size)[:size])

    def sample(self, chosen: Ints) -> Sample:
        """Return these distinct rows, weighted to stand for all."""
        counts = self._counts[chosen]
        # As in priority sampling, the lighter rows stand for those that were not drawn too.
        least = 0.0
        for _ in range(20 * (len(chosen) < len(self))):
            heavy = counts > least if least else counts > self._counts.sum() / len(chosen)
            least = (self._counts.sum() - counts[heavy].sum()) / max((~heavy).sum(), 1)
        weights = np.maximum(counts, least)
        rows = np.flatnonzero(self._classes[chosen] >= 0)
        known = Labelled(rows, compact(self._classes[chosen[rows]])) if len(rows) else None
        return Sample(
            *(self.data[self._places[chosen]], chosen, self._first[chosen]),
            *(weights / weights.mean(), float(counts.sum() / self._unit), known),
        )

    def remote(
        self, chosen: Ints, scaling: Scale, rng: np.random.Generator, workers: Workers
    ) -> Ints:
        """Return some rows that lie far from those `chosen`, so that no tiny cluster is missed."""
        few, X = len(chosen) // 20, self.data.features
        anchors = scaling(X[self._places[rng.choice(chosen, min(few, 256), replace=False)]])

        def remoteness(start: int, stop: int) -> Floats:
            # To the second nearest anchor, since the nearest may be in the tiny cluster itself.
            return nearest_in_order(scaling(X[self._places[start:stop]]), anchors, workers).second

        squared = np.concatenate(workers.run(remoteness, total=len(self), chunk=16_384))
        remote = np.flatnonzero(squared > 2**2 * np.quantile(squared[chosen], 0.99))
        return rng.permutation(remote)[:few]


def _commonest_classes(known: Ints, inverse: Ints) -> tuple[Ints, Ints]:
    """Return the distinct rows that have a class, and the class that most of their repeats have."""
    rows, count = known >= 0, known.max() + 1
    pairs, votes = np.unique(inverse[rows] * count + known[rows], return_counts=True)
    points, classes = np.divmod(pairs[np.argsort(-votes, kind="stable")], count)
    points, first = np.unique(points, return_index=True)
    return points, classes[first]
