"""Euclidean and path distance on a set of rows, in linear memory."""

import numpy as np
from scipy.spatial.distance import cdist

from paretoid.arrays import Floats, Ints
from paretoid.geometry.diameter import diameter
from paretoid.geometry.kdtree import kdtree
from paretoid.geometry.magnitude import rescaled
from paretoid.geometry.paths import path_rows
from paretoid.geometry.points import distinct_rows
from paretoid.geometry.spanning_tree import Tree, leaf_order, spanning_tree
from paretoid.workers import Workers

# Euclidean distance, path distance, their sum, and their sum once each is divided by its maximum.
COMBINATIONS = ("ED", "PD", "EPD", "NEPD")

_FAR = 1e100  # beyond this from the data, a new row is equally far from all of it


class Space:
    """The distinct rows of X as weighted points, numbered in single-linkage leaf order.

    That numbering makes a point's path distances two running maxima of `gaps`, gives nearby
    numbers to nearby points, and does not depend on the order of the rows.
    """

    def __init__(self, X: Floats, workers: Workers, *, standardise: bool = False) -> None:
        first, inverse = distinct_rows(X)
        weights = np.bincount(inverse).astype(np.float64)
        distinct = X.take(first, axis=0)
        self._spread = _deviations(distinct, weights) if standardise else np.ones(X.shape[1])
        points, self._unit = rescaled(distinct / self._spread)
        index = kdtree(points)
        tree = spanning_tree(points, workers, index=index)
        order, self.gaps = leaf_order(tree)
        number = np.empty_like(order)
        number[order] = np.arange(len(order))
        self.points: Floats = points.take(order, axis=0)
        self.weights: Floats = weights[order]
        self.row_of: Ints = first[order]  # each point's first row in X
        self.point_of: Ints = number[inverse]  # each row's point
        self.tree = Tree(number[tree.edges], tree.lengths)
        self.index = index._replace(order=number[index.order])
        self.longest_euclidean = diameter(self.index, self.points, workers) or 1.0
        self.longest_path = float(self.gaps.max(initial=0)) or 1.0

    def __len__(self) -> int:
        return len(self.points)

    def place(self, X: Floats) -> Floats:
        """Return new rows in the coordinates of the points."""
        with np.errstate(over="ignore"):
            points = X / self._spread / self._unit
        return np.clip(points, self.points[0] - _FAR, self.points[0] + _FAR, out=points)

    def distances(self, sources: Ints, targets: Ints | None = None) -> tuple[Floats, Floats]:
        """Return the Euclidean and the path distances from sources to targets, or to all points."""
        if targets is None:
            return cdist(self.points[sources], self.points), path_rows(self.gaps, sources)
        # Path distances among some points need only the longest gap between each and the next.
        involved, positions = np.unique(np.append(sources, targets), return_inverse=True)
        gaps = np.maximum.reduceat(self.gaps[: involved[-1]], involved[:-1])
        path = path_rows(gaps, positions[: len(sources)]).take(positions[len(sources) :], axis=1)
        return cdist(self.points[sources], self.points.take(targets, axis=0)), path

    def combine(self, name: str, euclidean: Floats, path: Floats) -> Floats:
        """Return the one of `COMBINATIONS` that is named."""
        if name == "EPD":
            return euclidean + path
        if name == "NEPD":
            return euclidean / self.longest_euclidean + path / self.longest_path
        return euclidean if name == "ED" else path

    def sample(self, size: int, rng: np.random.Generator) -> Ints:
        """Return `size` points in order, drawn by weight, or all of them if there are no more."""
        if len(self) <= size:
            return np.arange(len(self))
        keys = rng.exponential(size=len(self)) / self.weights
        return np.sort(np.argpartition(keys, size)[:size])


def _deviations(points: Floats, weights: Floats) -> Floats:
    """Return each column's standard deviation, or its size if it is constant."""
    units = np.ldexp(0.5, np.frexp(np.abs(points).max(axis=0))[1])
    offsets = points / units - points[0] / units
    offsets -= np.average(offsets, axis=0, weights=weights)
    deviations = np.sqrt(np.average(offsets**2, axis=0, weights=weights)) * units
    return np.where(deviations > 0, deviations, units)
