"""Medoids in a space, and the labels and memberships that they give to its points and new rows."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.clustering.base.memberships import break_ties, memberships
from paretoid.clustering.data.rows import Dense, Rows
from paretoid.clustering.evolution.space import Space, mixed
from paretoid.clustering.evolution.weighted import Placement
from paretoid.clustering.outliers import Outliers, fit_outliers
from paretoid.clustering.prediction.balls import WORTH_BALLS, Balls, candidates, covering
from paretoid.clustering.predictors import IndexSearch, Predictor, in_chunks
from paretoid.clustering.structure.graph import NEIGHBOURS, mean_reach
from paretoid.clustering.structure.neighbours import TreeIndex
from paretoid.geometry.distances import cdist
from paretoid.geometry.kdtree import entry_floors, kdtree, nearest_entries
from paretoid.geometry.paths import path_rows
from paretoid.geometry.spanning_tree import grow
from paretoid.workers import Workers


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
        predictor = self.predictor
        shares = predictor.shares(*self.space.distances(self.medoids), predictor.grown, self.m)
        return shares.take(self.space.point_of, axis=0)

    def memberships(self, X: Floats, workers: Workers) -> Floats:
        """Return the memberships of any rows."""
        rows = Dense(X, np.zeros(X.shape[1], bool))
        return in_chunks(partial(self.predictor.memberships, m=self.m), rows, workers)

    @cached_property
    def predictor(self) -> "ByPaths":
        space, grown = self.space, grow(self.space.tree, self.medoids)
        return ByPaths(
            space.placement, space.points, space.gaps, grown, self.medoids, self.mixture, self.power
        )


@dataclass(frozen=True, eq=False)
class ByPaths(Predictor):
    """The cost is a power of the mixed distance to a medoid. A row's nearest point settles ties.

    Attributes:
        points, gaps: The training rows in single-linkage leaf order, and the gap after each.
        grown: For each point, the medoid whose cluster reaches it first along the spanning tree.
    """

    placement: Placement
    points: Floats
    gaps: Floats
    grown: Ints
    medoids: Ints
    mixture: Floats
    power: float

    def memberships(self, rows: Rows, m: float) -> Floats:
        return self.shares(*self._distances(self.placement(rows.features)), m)

    def labels(self, rows: Rows) -> Ints:
        queries = self.placement(rows.features)
        is_long = len(queries) >= WORTH_BALLS
        labels = self._balls.labels(queries) if is_long else np.full(len(queries), -1)
        if not self.mixture[..., 0].any() and not np.ptp(self.mixture[..., 1]):
            labels[labels < 0] = self._by_nearest_point(queries[labels < 0])
        euclidean, path, grown = self._distances(queries[unsure := labels < 0])
        labels[unsure] = nearest_medoid(mixed(self.mixture, euclidean, path), grown)
        return labels

    def shares(self, euclidean: Floats, path: Floats, grown: Ints, m: float) -> Floats:
        """Return the memberships of rows at these (medoids, rows) distances."""
        distances = mixed(self.mixture, euclidean, path)
        return break_ties(memberships(distances.T, m, self.power), nearest_medoid(distances, grown))

    def paths_to(self, queries: Floats, workers: Workers) -> tuple[Floats, Ints]:
        """Return the medoids' path distances to placed rows, and each row's nearest point."""
        tree, (no_floors, *floors) = self._index.tree, self._floors
        step = np.full((len(queries), 1), np.inf)
        entries = nearest_entries(tree, no_floors, queries, step, workers)[:, 0]
        # path(z, medoid) = min over points x of max(|z - x|, path(x, medoid)): a neighbour search
        # with floors, in which the way through the nearest point is the one to beat.
        squared = np.maximum(self._floors[1:].take(entries, axis=1), step.T)
        for floor, row in zip(floors, squared, strict=True):
            nearest_entries(tree, floor, queries, row.reshape(-1, 1), workers)
        return np.sqrt(squared, out=squared), tree.order[entries]

    @property
    def search(self) -> IndexSearch:
        return IndexSearch(self.placement, self._index)

    @cached_property
    def outliers(self) -> Outliers | None:
        """What rates rows against the points. It takes a neighbour search for each of those."""
        if len(self.points) == 1:
            return None
        reach = mean_reach(self._index(self.points, NEIGHBOURS + 1, Workers(1))[1])
        return fit_outliers(self.search, reach, self.grown, self.points.shape[1])

    def _by_nearest_point(self, queries: Floats) -> Ints:
        """Return the label of each row's nearest point, or -1 if another medoid may be nearer."""
        tree, workers = self._index.tree, Workers(1)
        step = np.full((len(queries), 1), np.inf)
        entries = nearest_entries(tree, self._floors[0], queries, step, workers)[:, 0]
        labels: Ints = self.grown[tree.order[entries]]
        known = self._floors[1 + labels, entries]
        asking = np.flatnonzero(known > step[:, 0])  # no path is shorter than its first step
        # One search serves all the medoids, with each point's floor from the nearest of them.
        shortest = known[asking, None]
        others = nearest_entries(tree, self._least_floors, queries[asking], shortest, workers)
        is_beaten = shortest[:, 0] < known[asking]
        beaten, others = asking[is_beaten], others[is_beaten, 0]
        is_own = self._floors[1 + labels[beaten], others] <= shortest[is_beaten, 0]
        labels[beaten[~is_own]] = -1
        return labels

    def _distances(self, queries: Floats) -> tuple[Floats, Floats, Ints]:
        euclidean = cdist(self.points[self.medoids], queries)
        path, grown = np.zeros_like(euclidean), euclidean.argmin(axis=0)
        asking = np.arange(len(queries))
        if not self.mixture[..., 1].any():  # the tree matters only to ties
            asking = np.flatnonzero((euclidean == euclidean.min(axis=0)).sum(axis=0) > 1)
        if len(asking):
            path[:, asking], nearest = self.paths_to(queries[asking], Workers(1))
            grown[asking] = self.grown[nearest]
        return euclidean, path, grown

    @cached_property
    def _index(self) -> TreeIndex:
        return TreeIndex(kdtree(self.points))

    @cached_property
    def _floors(self) -> Floats:
        rows = None, *path_rows(self.gaps, self.medoids)
        return np.array([entry_floors(self._index.tree, row) for row in rows])

    @cached_property
    def _least_floors(self) -> Floats:
        floors: Floats = self._floors[1:].min(axis=0)
        return floors

    @cached_property
    def _balls(self) -> Balls:
        """A step of length t changes neither distance to a medoid by more than t."""
        centres = self.points[candidates(len(self.points))]
        euclidean, path, _ = self._distances(centres)
        distances = mixed(self.mixture, euclidean, path)
        least, second = np.sort(np.vstack([distances, np.full(len(centres), np.inf)]), axis=0)[:2]
        radii = (second - least) / (2 * self.mixture.sum(axis=-1).max())
        return covering(centres, radii, distances.argmin(axis=0))
