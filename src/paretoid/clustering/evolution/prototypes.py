"""Medoids in a space, and the labels and memberships that they give to its points and new rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

from paretoid.arrays import Floats, Ints
from paretoid.clustering.base.memberships import break_ties, memberships
from paretoid.clustering.evolution.space import Space, mixed
from paretoid.geometry.kdtree import entry_floors, nearest_entries
from paretoid.geometry.paths import path_rows
from paretoid.geometry.spanning_tree import grow
from paretoid.workers import Workers

_ROWS_PER_TASK = 4096  # their distances to the medoids stay in the cache


def nearest_medoid(distances: Floats, grown: Ints) -> Ints:
    """Label the columns of (medoids, rows) distances, by the one tie rule.

    Of a row's nearest medoids, the winner is the one whose cluster reaches the row first when all
    `grow` along the spanning tree, or else the first.
    """
    labels = grown.copy()
    beaten = np.flatnonzero(distances[grown, np.arange(len(grown))] > distances.min(axis=0))
    labels[beaten] = distances[:, beaten].argmin(axis=0)
    return labels


@dataclass(frozen=True, eq=False)
class Prototypes:
    """Distinct medoids, each with a mixture of Euclidean and path distance to judge rows by."""

    space: Space
    medoids: Ints
    mixture: Floats  # the two distances' weights: (2,), or (medoids, 2)
    m: float
    power: float

    def training_memberships(self) -> Floats:
        """Return the memberships of the rows that the space was built on."""
        shares = self._memberships(*self.space.distances(self.medoids), self._grown)
        return shares.take(self.space.point_of, axis=0)

    def memberships(self, X: Floats, workers: Workers) -> Floats:
        """Return the memberships of any rows. Their nearest points settle their ties."""
        shares = np.empty((len(X), len(self.medoids)))

        def some(start: int, stop: int) -> None:
            queries = self.space.placement(X[start:stop])
            euclidean = cdist(self.space.points[self.medoids], queries)
            path, grown = np.zeros_like(euclidean), euclidean.argmin(axis=0)
            asking: Ints | slice = slice(None)
            if not self.mixture[..., 1].any():  # the tree matters only to ties
                asking = np.flatnonzero((euclidean == euclidean.min(axis=0)).sum(axis=0) > 1)
            path[:, asking], nearest = self.paths_to(queries[asking], workers)
            grown[asking] = self._grown[nearest]
            shares[start:stop] = self._memberships(euclidean, path, grown)

        workers.run(some, total=len(X), chunk=_ROWS_PER_TASK)
        return shares

    def paths_to(self, queries: Floats, workers: Workers) -> tuple[Floats, Ints]:
        """Return the medoids' path distances to placed rows, and each row's nearest point."""
        tree, (no_floors, *floors) = self.space.index, self._floors
        step = np.full((len(queries), 1), np.inf)
        entries = nearest_entries(tree, no_floors, queries, step, workers)[:, 0]
        # path(z, medoid) = min over points x of max(|z - x|, path(x, medoid)): a neighbour search
        # with floors, in which the way through the nearest point is the one to beat.
        squared = np.maximum(self._floors[1:].take(entries, axis=1), step.T)
        for floor, row in zip(floors, squared, strict=True):
            nearest_entries(tree, floor, queries, row.reshape(-1, 1), workers)
        return np.sqrt(squared, out=squared), tree.order[entries]

    def _memberships(self, euclidean: Floats, path: Floats, grown: Ints) -> Floats:
        distances = mixed(self.mixture, euclidean, path)
        shares = memberships(distances.T, self.m, self.power)
        return break_ties(shares, nearest_medoid(distances, grown))

    @cached_property
    def _grown(self) -> Ints:
        return grow(self.space.tree, self.medoids)

    @cached_property
    def _floors(self) -> Floats:
        rows = None, *path_rows(self.space.gaps, self.medoids)
        return np.array([entry_floors(self.space.index, row) for row in rows])
