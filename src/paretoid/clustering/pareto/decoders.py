"""How a clustering of the sample gives memberships to any row, whatever else is in the batch."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy.spatial.distance import cdist

from paretoid.arrays import Floats, Ints
from paretoid.clustering.gaussians import Mixture
from paretoid.clustering.memberships import give_last_bit, memberships
from paretoid.clustering.neighbourhood import CORE
from paretoid.clustering.scaling import Scaling

# From rows to their cost in each cluster, and each row's label, which has the least cost.
Decoder: TypeAlias = Callable[[Floats], tuple[Floats, Ints]]
# From rows, and positions in the sample, to the distances between the two.
Measure: TypeAlias = Callable[[Floats, Ints], Floats]


def decode(decoder: Decoder, X: Floats, m: float) -> Floats:
    """Return memberships with no tie for the largest. If m is 2, they are inverse to the costs."""
    costs, labels = decoder(X)
    return give_last_bit(memberships(costs, m), labels)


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
    """The nearest row of the sample gives the label, and the next ones vote on the memberships."""

    nearest: Callable[[Floats], tuple[Ints, Floats]]
    labels: Ints

    def __call__(self, X: Floats) -> tuple[Floats, Ints]:
        near, distances = self.nearest(X)
        reach = distances[:, min(CORE, near.shape[1] - 1), None] + 1e-150
        k, rows, voters = self.labels.max() + 1, np.arange(len(X)), self.labels[near]
        with np.errstate(over="ignore", divide="ignore"):
            strengths = np.exp(-((distances / reach) ** 2))
            cells = (voters * len(X) + rows[:, None]).ravel()
            costs = 1 / np.bincount(cells, strengths.ravel(), k * len(X)).reshape(k, -1).T
        costs[rows, voters[:, 0]] = costs.min(axis=1)
        return costs, voters[:, 0]


def whole(X: Floats) -> tuple[Floats, Ints]:
    """Put every row in one cluster."""
    return _cheapest(np.zeros((len(X), 1)))


def _cheapest(costs: Floats) -> tuple[Floats, Ints]:
    return costs, costs.argmin(axis=1)
