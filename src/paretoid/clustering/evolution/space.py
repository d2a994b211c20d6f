"""Euclidean and path distance on a set of rows, in linear memory."""

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.clustering.evolution.weighted import WeightedPoints
from paretoid.geometry.diameter import diameter
from paretoid.geometry.distances import cdist
from paretoid.geometry.kdtree import kdtree
from paretoid.geometry.paths import path_rows
from paretoid.geometry.spanning_tree import Tree, leaf_order, spanning_tree
from paretoid.workers import Workers

# Euclidean distance, path distance, their sum, and their sum once each is divided by its maximum.
COMBINATIONS = ("ED", "PD", "EPD", "NEPD")


class Space(WeightedPoints):
    """Weighted points, numbered in single-linkage leaf order.

    That numbering makes a point's path distances two running maxima of `gaps`, and gives nearby
    numbers to nearby points.
    """

    def __init__(self, X: Floats, workers: Workers, *, standardise: bool = False) -> None:
        super().__init__(X, standardise=standardise)
        index = kdtree(self.points, workers)
        tree = spanning_tree(self.points, workers, index=index)
        order, self.gaps = leaf_order(tree)
        number = np.empty_like(order)
        number[order] = np.arange(len(order))
        self.points, self.weights = self.points.take(order, axis=0), self.weights[order]
        self.row_of, self.point_of = self.row_of[order], number[self.point_of]
        self.tree = Tree(number[tree.edges], tree.lengths)
        self.index = index._replace(order=number[index.order])
        self.longest_euclidean = diameter(self.index, self.points, workers) or 1.0
        self.longest_path = float(self.gaps.max(initial=0)) or 1.0

    def distances(self, sources: Ints, targets: Ints | None = None) -> tuple[Floats, Floats]:
        """Return the Euclidean and the path distances from sources to targets, or to all points."""
        if targets is None:
            return cdist(self.points[sources], self.points), path_rows(self.gaps, sources)
        # Path distances among some points need only the longest gap between each and the next.
        involved, positions = np.unique(np.append(sources, targets), return_inverse=True)
        gaps = np.maximum.reduceat(self.gaps[: involved[-1]], involved[:-1])
        path = path_rows(gaps, positions[: len(sources)]).take(positions[len(sources) :], axis=1)
        return cdist(self.points[sources], self.points.take(targets, axis=0)), path

    def mixture(self, combination: str) -> Floats:
        """Return the weights of Euclidean and path distance in one of `COMBINATIONS`."""
        normalised = 1 / self.longest_euclidean, 1 / self.longest_path
        return np.array(
            [(1, 0), (0, 1), (1, 1), normalised][COMBINATIONS.index(combination)], float
        )


def mixed(mixture: Floats, euclidean: Floats, path: Floats) -> Floats:
    """Add up (sources, targets) distances with one pair of weights, or a pair for each source."""
    total = mixture[..., :1] * euclidean
    total += mixture[..., 1:] * path
    return total
