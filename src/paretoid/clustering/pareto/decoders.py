"""How a clustering of the sample gives memberships to any row, whatever else is in the batch."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from scipy.spatial.distance import cdist

from paretoid.arrays import Floats, Ints
from paretoid.clustering.gaussians import Mixture
from paretoid.clustering.memberships import give_last_bit, memberships
from paretoid.clustering.neighbourhood import CORE, Neighbourhood
from paretoid.clustering.scaling import Scaling
from paretoid.workers import Workers

WALK_STEPS = 10
_ROWS_PER_TASK = 4096

# From rows to their cost in each cluster, and each row's label, which has the least cost.
Decoder: TypeAlias = Callable[[Floats], tuple[Floats, Ints]]
# From rows, and positions in the sample, to the distances between the two.
Measure: TypeAlias = Callable[[Floats, Ints], Floats]


def decode(
    decoder: Decoder, X: Floats, k: int, m: float, workers: Workers, rows: Ints | None = None
) -> Floats:
    """Return the memberships of X, or of `X[rows]`, with no tie for the largest.

    With m = 2 they are inverse to the costs. Repeats cost little, and nothing but the result grows
    with both the rows and k.
    """
    rows = np.arange(len(X)) if rows is None else rows
    order, result = np.argsort(rows), np.empty((len(rows), k))

    def fill(start: int, stop: int) -> None:
        wanted = rows[order[start:stop]]
        costs, labels = decoder(X[wanted[0] : wanted[-1] + 1])
        shares = give_last_bit(memberships(costs, m), labels)
        result[order[start:stop]] = shares[wanted - wanted[0]]

    workers.run(fill, total=len(rows), chunk=_ROWS_PER_TASK)
    return result


@dataclass(frozen=True)
class ByCentres:
    """The cost is the squared distance to a cluster's mean."""

    scaling: Scaling
    centres: Floats

    def __call__(self, X: Floats) -> tuple[Floats, Ints]:
        return _cheapest(cdist(self.centres, self.scaling(X), "sqeuclidean").T)


@dataclass(frozen=True)
class ByMedoids:
    """The cost is the squared distance to a cluster's medoid."""

    measure: Measure
    medoids: Ints

    def __call__(self, X: Floats) -> tuple[Floats, Ints]:
        return _cheapest(self.measure(X, self.medoids) ** 2)


@dataclass(frozen=True)
class ByMixture:
    """The cost is the odds against a cluster, so memberships are posterior probabilities."""

    scaling: Scaling
    mixture: Mixture

    def __call__(self, X: Floats) -> tuple[Floats, Ints]:
        densities = self.mixture.log_densities(self.scaling(X)[:, : self.mixture.means.shape[1]])
        with np.errstate(over="ignore"):
            return _cheapest(np.exp(densities.max(axis=0) - densities).T)


@dataclass(frozen=True)
class ByNeighbours:
    """The nearest row of the sample gives the label, and the rows around it the memberships.

    Half comes from a vote of the nearest rows, and half from where random walks from there end.
    """

    nearest: Callable[[Floats], tuple[Ints, Floats]]
    graph: Neighbourhood
    labels: Ints

    def __call__(self, X: Floats) -> tuple[Floats, Ints]:
        near, distances = self.nearest(X)
        reach = distances[:, min(CORE, near.shape[1] - 1), None] + 1e-150
        strengths = np.exp(-((distances / reach).clip(max=10) ** 2))
        strengths /= strengths.sum(axis=1, keepdims=True)
        k, rows, voters = self._walks.shape[1], np.arange(len(X)), self.labels[near]
        votes = np.bincount(
            (voters * len(X) + rows[:, None]).ravel(), strengths.ravel(), k * len(X)
        )
        with np.errstate(divide="ignore"):
            costs = 1 / (votes.reshape(k, -1) + self._walks[near[:, 0]].T).T
        costs[rows, voters[:, 0]] = costs.min(axis=1)
        return costs, voters[:, 0]

    @cached_property
    def _walks(self) -> Floats:
        return self.graph.diffuse(self.labels, WALK_STEPS)


def whole(X: Floats) -> tuple[Floats, Ints]:
    """Put every row in one cluster."""
    return _cheapest(np.zeros((len(X), 1)))


def _cheapest(costs: Floats) -> tuple[Floats, Ints]:
    return costs, costs.argmin(axis=1)
