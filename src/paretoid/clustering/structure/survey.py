"""The graphs and mixtures of a set of rows, built once for all proposers and criteria."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse

from paretoid.arrays import Floats, Ints
from paretoid.clustering.data.coordinates import MOST_AXES, Coordinates, Scale
from paretoid.clustering.structure.gaussians import Fit, Gaussians, resolution
from paretoid.clustering.structure.graph import NEIGHBOURS, NeighbourGraph
from paretoid.clustering.structure.micro_clusters import (
    Merges,
    compact,
    merge_gaussian,
    micro_clusters,
)
from paretoid.clustering.structure.neighbours import Index, index_of
from paretoid.geometry.spatial_order import spatial_order
from paretoid.workers import Workers

PROBES = 200
NOISE_CONTRAST = 3.0  # how much farther from their neighbours noise rows are than clustered ones


class ScaledView(NamedTuple):
    """The rows under one scaling."""

    scaling: Scale
    points: Any
    search: Index
    graph: NeighbourGraph


class Hierarchy(NamedTuple):
    """More clusters than are wanted, to be merged.

    Attributes:
        micro: A label for each row, among compact micro-clusters.
        components: The same, after EM has shaped them into Gaussians, which `merges` joins.
        references: Mixtures that show how well Gaussians can explain the rows at best.
    """

    micro: Ints
    components: Ints
    merges: Merges
    references: list[Fit]


class Survey:
    """Weighted rows that hold at least k clusters, in each of their coordinates.

    Attributes:
        points: The standardised coordinates.
        views: The graphs in which gaps are judged.
        joint: The graphs of all the columns: the same ones, unless there are categories.
    """

    def __init__(
        self,
        features: Any,
        weights: Floats,
        coordinates: Coordinates,
        k: int,
        rng: np.random.Generator,
        workers: Workers,
    ) -> None:
        self.weights, self.coordinates, self._rng = weights, coordinates, rng
        self.points: Floats = coordinates.standardised(features)
        self.views = self.joint = [
            _view(features, scaling, k, rng, workers) for scaling in coordinates.measured
        ]
        if coordinates.joint[0] is not coordinates.measured[0]:
            self.joint = [_view(features, s, k, rng, workers) for s in coordinates.joint]
        order = spatial_order(np.ascontiguousarray(self.points[:, :8]), workers)
        noise = coordinates.form != "wide" and _has_background(self.views[-1], rng, workers)
        noise &= not len(coordinates.owners)
        points = coordinates.mixture(features)
        self.gaussians = Gaussians(
            points, weights, order, coordinates.least, coordinates.owners, noise=noise
        )
        self._hierarchies: dict[tuple[int, int], Hierarchy] = {}

    @property
    def has_categories(self) -> bool:
        return self.coordinates.columns is None

    def hierarchy(self, low: int, high: int, workers: Workers) -> Hierarchy:
        """Return about three times `high` clusters, merged down to `low`."""
        if (low, high) not in self._hierarchies:
            gaussians = self.gaussians
            micro = micro_clusters(self.points, self.weights, high, self._rng, workers)
            references = [gaussians.fit(gaussians.moments(micro), rounds=12)]
            components = compact(references[0].labels)
            merges = merge_gaussian(gaussians.moments(components), gaussians.least, max(low - 1, 1))
            k = 2 * low
            while low < high and k <= components.max():
                start = gaussians.moments(merges.labels(components, k))
                references.append(gaussians.fit(start, rounds=6))
                k *= 2
            self._hierarchies[low, high] = Hierarchy(micro, components, merges, references)
        return self._hierarchies[low, high]


def dequantised(points: Floats, rng: np.random.Generator) -> Floats:
    """Spread each value of a rounded column, such as a count or a rating, over its step.

    Rounding leaves gaps that are no valleys. Two levels may be real clusters, and stay as they are.
    """
    spread = points
    levels = resolution(points)[1]
    for j in np.flatnonzero((levels >= 3) & (levels <= len(points) / 10)):
        values, codes = np.unique(points[:, j], return_inverse=True)
        gaps = np.diff(values)
        steps = np.minimum(np.r_[gaps[0], gaps], np.r_[gaps, gaps[-1]])  # to the nearer value
        spread = points.copy() if spread is points else spread
        spread[:, j] += steps[codes] * rng.uniform(-0.5, 0.5, len(points))
    return spread


def _has_background(view: ScaledView, rng: np.random.Generator, workers: Workers) -> bool:
    """Tell whether rows are spread thinly all over the box that holds much denser clusters.

    If so, some are as far from their neighbours as random probes of the box are, whereas the tails
    of clusters thin out long before the emptiest probes.
    """
    points, reach = view.points, view.graph.reach
    probes = rng.uniform(points.min(axis=0), points.max(axis=0), (PROBES, points.shape[1]))
    around = view.search(probes, NEIGHBOURS, workers)[1].mean(axis=1)
    median, upper = np.quantile(around, [0.5, 0.75])
    sparse, sparser = np.count_nonzero(reach > median), np.count_nonzero(reach > upper)
    stands_out = median > NOISE_CONTRAST * np.quantile(reach, 0.25)
    return bool(stands_out and sparse >= max(8, len(points) / 200) and 5 * sparser >= sparse)


def _view(
    features: Any, scaling: Scale, k: int, rng: np.random.Generator, workers: Workers
) -> ScaledView:
    spread = points = scaling(features)
    search = index_of(points)
    if not issparse(points) and points.shape[1] < MOST_AXES:
        spread = dequantised(points, rng)
    index = search if spread is points else index_of(spread)
    return ScaledView(scaling, points, search, NeighbourGraph.of_points(spread, index, k, workers))
