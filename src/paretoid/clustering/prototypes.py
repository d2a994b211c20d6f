"""Medoids in a space, and the labels and memberships that they give to its points and new rows."""

from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

from paretoid.arrays import Floats, Ints
from paretoid.clustering.memberships import give_last_bit, memberships
from paretoid.clustering.space import Space
from paretoid.geometry.kdtree import entry_floors, nearest_entries
from paretoid.geometry.paths import path_rows
from paretoid.geometry.spanning_tree import grow
from paretoid.workers import Workers


class Prototypes:
    """Distinct medoids. Distances here are (medoids, rows), which NumPy reduces fastest.

    The tie rule: of a row's nearest medoids, the winner is the one whose cluster reaches the row
    first when all grow along the spanning tree, or else the first. A new row stands on the tree
    where its nearest point does.
    """

    def __init__(self, space: Space, medoids: Ints) -> None:
        self.space = space
        self.medoids = medoids
        self.grown = grow(space.tree, medoids)

    def labels(self, distances: Floats, points: Ints) -> Ints:
        """Return the nearest medoid of rows that stand at `points`."""
        labels = self.grown[points]
        beaten = np.flatnonzero(distances[labels, np.arange(len(points))] > distances.min(axis=0))
        labels[beaten] = distances[:, beaten].argmin(axis=0)
        return labels

    def memberships(self, distances: Floats, points: Ints, m: float, power: float) -> Floats:
        """Return (rows, medoids) memberships whose largest is the label."""
        return give_last_bit(memberships(distances.T, m, power), self.labels(distances, points))

    def reach(
        self, queries: Floats, workers: Workers, *, path: bool
    ) -> tuple[Floats, Floats, Ints]:
        """Return placed rows' Euclidean and path distances, and the point that each stands at.

        Without `path`, the path distances are only upper bounds.
        """
        tree = self.space.index
        step = np.full((len(queries), 1), np.inf)
        entries = nearest_entries(tree, self._no_floors, queries, step, workers)[:, 0]
        # path(z, medoid) = min over points x of max(|z - x|, path(x, medoid)): a neighbour search
        # with floors, in which the way through the nearest point is the one to beat.
        squared = np.maximum(self._floors.take(entries, axis=1), step.T)
        if path:
            for floors, row in zip(self._floors, squared, strict=True):
                nearest_entries(tree, floors, queries, row.reshape(-1, 1), workers)
        euclidean = cdist(self.space.points[self.medoids], queries)
        return euclidean, np.sqrt(squared, out=squared), tree.order[entries]

    @cached_property
    def _floors(self) -> Floats:
        rows = path_rows(self.space.gaps, self.medoids)
        return np.array([entry_floors(self.space.index, row) for row in rows])

    @cached_property
    def _no_floors(self) -> Floats:
        return entry_floors(self.space.index, None)
