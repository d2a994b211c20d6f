"""The distinct rows that the search sees."""

from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.clustering.base.estimator import Problem
from paretoid.clustering.data.rows import Rows
from paretoid.clustering.data.scaling import scalings
from paretoid.clustering.structure.micro_clusters import compact
from paretoid.geometry.nearest import nearest_in_order
from paretoid.workers import Workers

MOST_CELLS = 80_000  # rows times columns, within the bounds below
FEWEST_ROWS, MOST_ROWS = 3_000, 20_000
ROWS_PER_CLUSTER = 30


class Labelled(NamedTuple):
    """Distinct rows of the sample, and their classes, numbered from 0 with none unused."""

    rows: Ints
    classes: Ints


class Sample:
    """Up to `MOST_ROWS` distinct rows of X, in an order that does not depend on theirs.

    Attributes:
        distinct, inverse: All the distinct rows, and which of them each row of X equals.
        rows, positions: The rows of the sample, and where each first stands in X.
        weights: How often each is repeated, with a mean of 1.
        known: Those that have a known class, if any labels were given.
    """

    def __init__(self, data: Rows, problem: Problem, *, quadratic: bool) -> None:
        """The sample stays small if some distance needs a `quadratic` matrix of it."""
        first, self.inverse = data.distinct()
        self.distinct = data[first]
        classes = np.full(len(first), -1)
        if problem.known is not None:
            points, commonest = _commonest_classes(problem.known, self.inverse)
            classes[points] = commonest
        size = max(
            min(MOST_CELLS // problem.X.shape[1], MOST_ROWS), ROWS_PER_CLUSTER * problem.high
        )
        size = max(2 * problem.high if quadratic else size, FEWEST_ROWS)
        chosen = np.arange(len(first))
        if len(first) > size:
            chosen = _draw(classes, size, problem.rng)
            if not quadratic:
                remote = _remote(self.distinct.features, chosen, problem.rng, problem.workers)
                chosen = np.union1d(chosen, remote)
        self.rows, self.positions = self.distinct[chosen], first[chosen]
        repeats = np.bincount(self.inverse)[chosen]
        self.weights: Floats = repeats / repeats.mean()
        rows = np.flatnonzero(classes[chosen] >= 0)
        self.known = Labelled(rows, compact(classes[chosen[rows]])) if len(rows) else None


def _draw(classes: Ints, size: int, rng: np.random.Generator) -> Ints:
    """Draw `size` positions: one of each class, known ones up to a quarter, and then any."""
    keys = rng.random(len(classes))
    known = rng.permutation(np.flatnonzero(classes >= 0))
    keys[known[: size // 4]] = -1
    keys[known[np.unique(classes[known], return_index=True)[1]]] = -2
    return np.sort(np.argpartition(keys, size)[:size])


def _remote(X: Floats, chosen: Ints, rng: np.random.Generator, workers: Workers) -> Ints:
    """Return some of the rows that lie far from the rest, so that no tiny cluster is missed."""
    few = len(chosen) // 20
    scaling = scalings(X[chosen]).standardised
    anchors = scaling(X[rng.choice(chosen, min(few, 256), replace=False)])

    def remoteness(start: int, stop: int) -> Floats:
        # To the second nearest anchor, since the nearest may be in the tiny cluster itself.
        return nearest_in_order(scaling(X[start:stop]), anchors, workers).second

    squared = np.concatenate(workers.run(remoteness, total=len(X), chunk=16_384))
    remote = np.flatnonzero(squared > 2**2 * np.quantile(squared[chosen], 0.99))
    return rng.permutation(remote)[:few]


def _commonest_classes(known: Ints, inverse: Ints) -> tuple[Ints, Ints]:
    """Return the distinct rows that have a class, and the class that most of their repeats have."""
    rows, count = known >= 0, known.max() + 1
    pairs, votes = np.unique(inverse[rows] * count + known[rows], return_counts=True)
    points, classes = np.divmod(pairs[np.argsort(-votes, kind="stable")], count)
    points, first = np.unique(points, return_index=True)
    return points, classes[first]
