"""The graphs and mixtures of a set of rows, built once for all proposers and criteria."""

import math
from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.clustering.data.scaling import WIDE, Scaling, resolution, scalings
from paretoid.clustering.structure.gaussians import Fit, Gaussians
from paretoid.clustering.structure.graph import NeighbourGraph
from paretoid.clustering.structure.micro_clusters import compact, merge_gaussian, micro_clusters
from paretoid.geometry.kdtree import KDTree, kdtree
from paretoid.workers import Workers


class ScaledView(NamedTuple):
    """The rows under one scaling."""

    scaling: Scaling
    points: Floats
    lookup: KDTree
    graph: NeighbourGraph


class Survey:
    """Neighbour graphs of weighted rows, and mixtures with more Gaussians than there are clusters.

    Attributes:
        views: One for each credible scaling.
        micro_clusters: A label for each row, among about three times `high` compact groups.
        components: The same, after EM has shaped them into Gaussians.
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
        self.scalings = scalings(X)
        self.views = [_view(X, scaling, low, rng, workers) for scaling in self.scalings.credible]
        standardised = self.views[-1].points
        # A Gaussian has about d² parameters, so it sees only as many axes as the rows can support.
        axes = min(max(math.isqrt(len(X) // 3), WIDE), 2 * WIDE)
        self.gaussians = Gaussians(standardised[:, :axes], weights, self.views[0].lookup.order)
        self.micro_clusters = micro_clusters(standardised, weights, high, rng, workers)
        finest = self.gaussians.fit(self.gaussians.moments(self.micro_clusters), rounds=12)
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


def _view(
    X: Floats, scaling: Scaling, k: int, rng: np.random.Generator, workers: Workers
) -> ScaledView:
    points = scaling(X)
    lookup = kdtree(points)
    # Rounding, as of a count or a rating, leaves gaps that are no valleys, so the graph is built
    # with each value spread over its step. Two levels, or lines in a plane, may be real clusters.
    steps, levels = resolution(points)
    steps[(levels < 3) | (levels > len(points) / 10) | (points.shape[1] < 3)] = 0
    if not steps.any():
        return ScaledView(
            scaling, points, lookup, NeighbourGraph.of_points(points, lookup, k, workers)
        )
    spread = points + steps * rng.uniform(-0.5, 0.5, points.shape)
    return ScaledView(
        scaling, points, lookup, NeighbourGraph.of_points(spread, kdtree(spread), k, workers)
    )
