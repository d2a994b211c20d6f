"""What a fitted model keeps to label any row: plain arrays, and nothing of the search.

No row's result depends on what else is in its batch.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from paretoid.arrays import Floats, Ints
from paretoid.clustering.base.blas import one_blas_thread
from paretoid.clustering.base.memberships import break_ties, memberships
from paretoid.clustering.data.coordinates import Scale
from paretoid.clustering.data.rows import Rows
from paretoid.clustering.prediction.balls import (
    WORTH_BALLS,
    Balls,
    ManhattanShortcut,
    balls_of_neighbours,
)
from paretoid.clustering.prediction.measures import PLAIN, Function
from paretoid.clustering.structure.gaussians import Mixture, cluster_sizes
from paretoid.clustering.structure.graph import CORE, NEIGHBOURS, diffuse, nearest_columns
from paretoid.clustering.structure.neighbours import DenseIndex, Index, SparseIndex
from paretoid.geometry.distances import cdist
from paretoid.workers import Workers

WALK_STEPS = 10
_ROWS_PER_TASK, _FEWEST_ROWS, _CELLS_PER_TASK = 4096, 1024, 32_768

# From rows, and positions in the sample, to the distances between the two.
Measure: TypeAlias = Callable[[Rows, Ints], Floats]


class Predictor:
    """Gives rows a cost in each cluster, and a label, whose cost counts as the least."""

    # Ratios of distances tend to 1 far from the data. Odds and votes do not.
    is_sure_far_away: ClassVar[bool] = False

    def __call__(self, rows: Rows) -> tuple[Floats, Ints]:
        costs = self.costs(rows)
        return costs, costs.argmin(axis=1)

    def costs(self, rows: Rows) -> Floats:
        """Return the (rows, clusters) costs. With m = 2, memberships are inverse to them."""
        raise NotImplementedError

    def labels(self, rows: Rows) -> Ints:
        """Return the labels alone, which may be quicker."""
        return self(rows)[1]

    def memberships(self, rows: Rows, m: float) -> Floats:
        """Return the memberships under fuzzifier m, with no tie for the largest."""
        costs, labels = self(rows)
        return break_ties(memberships(costs, m), labels)


def in_chunks(
    function: Callable[[Rows], NDArray[Any]], data: Rows, workers: Workers, rows: Ints | None = None
) -> NDArray[Any]:
    """Return `function(data)` or `function(data)[rows]`. Nothing but the result is large."""
    first, count = function(data[:1]), data.features.shape[0] if rows is None else len(rows)
    result = np.empty((count, *first.shape[1:]), first.dtype)
    order = None if rows is None else np.argsort(rows, kind="stable")
    size = max(_ROWS_PER_TASK, _CELLS_PER_TASK // max(data.features.shape[1], first.size, 2))
    size = min(size, max(-(-count // 2), _FEWEST_ROWS))  # so that two threads have work

    def fill(start: int) -> None:
        if rows is None or order is None:
            result[start : start + size] = function(data[start : start + size])
        else:
            wanted = rows[places := order[start : start + size]]
            result[places] = function(data[wanted[0] : wanted[-1] + 1])[wanted - wanted[0]]

    starts, batch = range(0, count, size), 8 * workers.threads
    with one_blas_thread():
        for at in workers.track(range(0, len(starts), batch), "Labelling every row"):
            workers.map(fill, starts[at : at + batch])
    return result


@dataclass(frozen=True)
class ByCentres(Predictor):
    """The cost is the squared distance to a cluster's mean."""

    scaling: Scale
    centres: Floats

    def costs(self, rows: Rows) -> Floats:
        return cdist(self.centres, self.scaling(rows.features), "sqeuclidean").T


@dataclass(frozen=True)
class ByPrototypes(Predictor):
    """The cost is the squared distance to the nearest of a cluster's several means."""

    scaling: Scale
    means: Floats  # in float32, and in order of their clusters
    owners: Ints

    def __call__(self, rows: Rows) -> tuple[Floats, Ints]:
        squared = cdist(self.scaling(rows.features), self.means, "sqeuclidean")
        starts = np.unique(self.owners, return_index=True)[1]
        return np.minimum.reduceat(squared, starts, axis=1), self.labels(rows)

    def labels(self, rows: Rows) -> Ints:
        near, _ = DenseIndex(self.means)(self.scaling(rows.features), 1, Workers(1))
        return self.owners[near[:, 0]]


@dataclass(frozen=True)
class ByMedoids(Predictor):
    """The cost is the squared distance to a cluster's medoid."""

    measure: Measure
    medoids: Ints

    def costs(self, rows: Rows) -> Floats:
        return self.measure(rows, self.medoids) ** 2


@dataclass(frozen=True)
class ByMixture(Predictor):
    """The cost is the odds against a cluster, so memberships are posterior probabilities."""

    scaling: Scale
    mixture: Mixture
    is_sure_far_away = True

    def __call__(self, rows: Rows) -> tuple[Floats, Ints]:
        densities = self.mixture.log_densities(self.scaling(rows.features))
        with np.errstate(over="ignore"):
            labels = densities.argmax(axis=0)
            # Where background noise is likelier than any cluster, they share a row evenly.
            densities = np.logaddexp(densities, self.mixture.floor - np.log(len(densities)))
            return np.exp(densities.max(axis=0) - densities).T, labels

    def labels(self, rows: Rows) -> Ints:
        labels: Ints = self.mixture.log_densities(self.scaling(rows.features)).argmax(axis=0)
        return labels


@dataclass(frozen=True)
class IndexSearch:
    """Finds each row's `count` nearest rows of the sample, and the distances, in an index."""

    scaling: Scale
    index: Index

    def __call__(self, rows: Rows, count: int = NEIGHBOURS + 1) -> tuple[Ints, Floats]:
        return self.index(self.scaling(rows.features), count, Workers(1))


@dataclass(frozen=True)
class FullSearch:
    """Finds them by measuring the distance to each of the sample's `size` rows."""

    measure: Measure
    size: int

    def __call__(self, rows: Rows, count: int = NEIGHBOURS + 1) -> tuple[Ints, Floats]:
        return nearest_columns(self.measure(rows, np.arange(self.size)), count)


Search: TypeAlias = IndexSearch | FullSearch


@dataclass(frozen=True)
class ByNeighbours(Predictor):
    """The rows of the sample around a row give its label and its memberships.

    The label is the nearest one's or, with `by_vote`, the commonest among them, which is safer in
    many dimensions; a row of the sample keeps its own. Half of the memberships comes from that
    vote, and half from where random walks from the nearest one end.
    """

    search: Search
    walk: csr_array
    sample_labels: Ints
    by_vote: bool = False
    is_sure_far_away = True

    def __call__(self, rows: Rows) -> tuple[Floats, Ints]:
        votes, nearest, labels = self._vote(rows)
        with np.errstate(divide="ignore"):
            costs = 1 / (votes + self._ends[nearest].T).T
        costs[np.arange(len(labels)), labels] = costs.min(axis=1)
        return costs, labels

    def labels(self, rows: Rows) -> Ints:
        if rows.features.shape[0] < WORTH_BALLS or self._shortcut is None:
            return self._searched(rows)
        labels = self._shortcut(rows.features)
        if len(unsure := np.flatnonzero(labels < 0)):
            labels[unsure] = self._searched(rows[unsure])
        return labels

    def _searched(self, rows: Rows) -> Ints:
        if self.by_vote:
            return self._vote(rows)[2]
        return self.sample_labels[self.search(rows, 1)[0][:, 0]]

    def _vote(self, rows: Rows) -> tuple[Floats, Ints, Ints]:
        """Return the (clusters, rows) votes, and each row's nearest in the sample and label."""
        near, distances = self.search(rows)
        reach = distances[:, min(CORE, near.shape[1] - 1), None] + 1e-150
        strengths = np.exp(-((distances / reach).clip(max=10) ** 2))
        strengths /= strengths.sum(axis=1, keepdims=True)
        k, count, voters = self.sample_labels.max() + 1, len(near), self.sample_labels[near]
        cells = (voters * count + np.arange(count)[:, None]).ravel()
        votes = cluster_sizes(strengths.ravel(), cells, k * count).reshape(k, count)
        labels = voters[:, 0]
        if self.by_vote:
            labels = np.where(distances[:, 0] > 0, votes.argmax(axis=0), labels)
        return votes, near[:, 0], labels

    @cached_property
    def _shortcut(self) -> Callable[[Floats], Ints] | None:
        """Gives most rows their label with no search, and the others -1."""
        search, labels = self.search, self.sample_labels
        if isinstance(search, IndexSearch):
            if isinstance(search.index, SparseIndex):
                return None
            balls = balls_of_neighbours(search.index, labels, NEIGHBOURS + 1 if self.by_vote else 1)
            return partial(_in_balls, balls, search.scaling)
        measure = search.measure
        if isinstance(measure, Function) and measure.function is PLAIN["manhattan"]:
            return None if self.by_vote else ManhattanShortcut(measure.sample, labels, measure.unit)
        return None

    @cached_property
    def _ends(self) -> Floats:
        return diffuse(self.walk, self.sample_labels, WALK_STEPS)


def _in_balls(balls: Balls, scaling: Scale, X: Floats) -> Ints:
    return balls.labels(scaling(X))


class OneCluster(Predictor):
    """Every row is in the one cluster."""

    def costs(self, rows: Rows) -> Floats:
        return np.zeros((rows.features.shape[0], 1))
