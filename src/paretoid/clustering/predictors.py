"""What a fitted model keeps to label any row: plain arrays, and nothing of the search.

No row's result depends on what else is in its batch.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

from paretoid.arrays import Floats, Ints
from paretoid.clustering.base.memberships import break_ties, memberships
from paretoid.clustering.data.rows import Rows
from paretoid.clustering.data.scaling import Scaling
from paretoid.clustering.structure.gaussians import Mixture
from paretoid.clustering.structure.graph import CORE, NEIGHBOURS, diffuse, nearest_columns
from paretoid.geometry.kdtree import KDTree, neighbours
from paretoid.workers import Workers

WALK_STEPS = 10
_ROWS_PER_TASK = 4096

# From rows to their cost in each cluster, and each row's label, which has the least cost.
Predictor: TypeAlias = Callable[[Rows], tuple[Floats, Ints]]
# From rows, and positions in the sample, to the distances between the two.
Measure: TypeAlias = Callable[[Rows, Ints], Floats]


def predict_memberships(
    predictor: Predictor, data: Rows, k: int, m: float, workers: Workers, rows: Ints | None = None
) -> Floats:
    """Return the memberships of `data`, or of `data[rows]`, with no tie for the largest.

    With m = 2 they are inverse to the costs. Repeats cost little, and nothing but the result grows
    with both the rows and k.
    """
    rows = np.arange(len(data.features)) if rows is None else rows
    order, result = np.argsort(rows), np.empty((len(rows), k))

    def fill(start: int, stop: int) -> None:
        wanted = rows[order[start:stop]]
        costs, labels = predictor(data[wanted[0] : wanted[-1] + 1])
        shares = break_ties(memberships(costs, m), labels)
        result[order[start:stop]] = shares[wanted - wanted[0]]

    workers.run(fill, total=len(rows), chunk=_ROWS_PER_TASK)
    return result


@dataclass(frozen=True)
class ByCentres:
    """The cost is the squared distance to a cluster's mean."""

    scaling: Scaling
    centres: Floats

    def __call__(self, rows: Rows) -> tuple[Floats, Ints]:
        return _cheapest(cdist(self.centres, self.scaling(rows.features), "sqeuclidean").T)


@dataclass(frozen=True)
class ByMedoids:
    """The cost is the squared distance to a cluster's medoid."""

    measure: Measure
    medoids: Ints

    def __call__(self, rows: Rows) -> tuple[Floats, Ints]:
        return _cheapest(self.measure(rows, self.medoids) ** 2)


@dataclass(frozen=True)
class ByMixture:
    """The cost is the odds against a cluster, so memberships are posterior probabilities."""

    scaling: Scaling
    mixture: Mixture

    def __call__(self, rows: Rows) -> tuple[Floats, Ints]:
        points = self.scaling(rows.features)[:, : self.mixture.means.shape[1]]
        densities = self.mixture.log_densities(points)
        with np.errstate(over="ignore"):
            return _cheapest(np.exp(densities.max(axis=0) - densities).T)


@dataclass(frozen=True)
class TreeSearch:
    """Finds each row's nearest rows of the sample, and the distances, in a k-d tree."""

    scaling: Scaling
    tree: KDTree

    def __call__(self, rows: Rows) -> tuple[Ints, Floats]:
        count = min(NEIGHBOURS + 1, len(self.tree.order))
        return neighbours(self.tree, self.scaling(rows.features), count, Workers(1))


@dataclass(frozen=True)
class FullSearch:
    """Finds them by measuring the distance to all `count` rows of the sample."""

    measure: Measure
    count: int

    def __call__(self, rows: Rows) -> tuple[Ints, Floats]:
        return nearest_columns(self.measure(rows, np.arange(self.count)))


@dataclass(frozen=True)
class ByNeighbours:
    """The nearest row of the sample gives the label, and the rows around it the memberships.

    Half comes from a vote of the nearest rows, and half from where random walks from there end.
    """

    search: TreeSearch | FullSearch
    walk: csr_array
    labels: Ints

    def __call__(self, rows: Rows) -> tuple[Floats, Ints]:
        near, distances = self.search(rows)
        reach = distances[:, min(CORE, near.shape[1] - 1), None] + 1e-150
        strengths = np.exp(-((distances / reach).clip(max=10) ** 2))
        strengths /= strengths.sum(axis=1, keepdims=True)
        k, count, voters = self._ends.shape[1], len(near), self.labels[near]
        each = np.arange(count)
        votes = np.bincount((voters * count + each[:, None]).ravel(), strengths.ravel(), k * count)
        with np.errstate(divide="ignore"):
            costs = 1 / (votes.reshape(k, -1) + self._ends[near[:, 0]].T).T
        costs[each, voters[:, 0]] = costs.min(axis=1)
        return costs, voters[:, 0]

    @cached_property
    def _ends(self) -> Floats:
        return diffuse(self.walk, self.labels, WALK_STEPS)


def one_cluster(rows: Rows) -> tuple[Floats, Ints]:
    """Put every row in one cluster."""
    return _cheapest(np.zeros((len(rows.features), 1)))


def _cheapest(costs: Floats) -> tuple[Floats, Ints]:
    return costs, costs.argmin(axis=1)
