"""What is learnt about a set of rows once, both to propose partitions and to judge them."""

from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.clustering.gaussians import Fit, Gaussians
from paretoid.clustering.neighbourhood import Neighbourhood
from paretoid.clustering.pieces import compact, merge_gaussian, pieces
from paretoid.clustering.scaling import GAUSSIAN_AXES, Scaling, scalings
from paretoid.geometry.kdtree import KDTree, kdtree
from paretoid.workers import Workers


class View(NamedTuple):
    """The rows under one scaling."""

    scaling: Scaling
    points: Floats
    lookup: KDTree
    neighbourhood: Neighbourhood


class Survey:
    """Neighbour graphs of weighted rows, and mixtures with more Gaussians than there are clusters.

    Attributes:
        views: One for each credible scaling.
        pieces: A label for each row, among about three times `high` compact pieces.
        components: The same, after EM has shaped the pieces into Gaussians.
        references: Mixtures that show how well Gaussians can explain the rows at best.
    """

    def __init__(
        self,
        X: Floats,
        weights: Floats,
        low: int,
        high: int,
        rng: np.random.Generator,
        workers: Workers,
    ) -> None:
        def view(scaling: Scaling) -> View:
            points = scaling(X)
            index = kdtree(points)
            return View(
                scaling, points, index, Neighbourhood.of_points(points, index, low, workers)
            )

        self.scalings = scalings(X)
        self.views = workers.map(view, self.scalings.credible)
        standardised = self.views[-1].points
        self.gaussians = Gaussians(
            standardised[:, :GAUSSIAN_AXES], weights, self.views[0].lookup.order
        )
        self.pieces = pieces(standardised, weights, high, rng, workers)
        finest = self.gaussians.fit(self.gaussians.moments(self.pieces), rounds=12)
        self.components: Ints = compact(finest.labels)
        self.references: list[Fit] = [finest]
        self.merges = merge_gaussian(
            self.gaussians.moments(self.components), self.gaussians.least, max(low - 1, 1)
        )
        k = 2 * low
        while low < high and k <= self.components.max():
            start = self.gaussians.moments(self.merges.labels(self.components, k))
            self.references.append(self.gaussians.fit(start, rounds=6))
            k *= 2
