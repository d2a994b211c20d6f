"""Search by any distance, on the matrix of the sample."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.clustering.choice.criteria import Criteria
from paretoid.clustering.data.rows import Dense
from paretoid.clustering.data.sample import Labelled, Sample
from paretoid.clustering.data.scaling import principal_axes
from paretoid.clustering.prediction.measures import Function, Lookup, Metric
from paretoid.clustering.predictors import ByMedoids, ByNeighbours, FullSearch, Predictor
from paretoid.clustering.proposers.connected import grown, path_cuts, spread
from paretoid.clustering.proposers.protocol import Proposal
from paretoid.clustering.structure.graph import NeighbourGraph
from paretoid.clustering.structure.kmedoids import matrix_kmedoids, spread_draws
from paretoid.clustering.structure.reachability import ReachabilityTree
from paretoid.geometry.spanning_tree import matrix_spanning_tree
from paretoid.workers import Workers


class Custom:
    """Any dissimilarity. It proposes tree cuts and k-medoids; the objective is the normalised cut.

    It holds the matrix of the sample until `release`.
    """

    def __init__(
        self, measure: Function | Lookup, sample: Sample, k: int, rng: np.random.Generator
    ) -> None:
        self._weights, self._rng = sample.weights, rng
        matrix = measure(sample.rows, np.arange(len(sample.weights)))
        self._measure = replace(measure, unit=matrix.max() or 1.0)
        self._matrix = matrix / self._measure.unit
        if max(np.abs(self._matrix - self._matrix.T).max(), self._matrix.diagonal().max()) > 1e-3:
            raise ValueError(
                f"the {measure.name} distances must be symmetric, and 0 from a row to itself: "
                "is it a similarity?"
            )
        self.search = FullSearch(self._measure, len(matrix))
        self.graph = NeighbourGraph.of_matrix(self._matrix, k)

    def propose(self, low: int, high: int, workers: Workers) -> Iterator[Proposal]:
        plain = ReachabilityTree(matrix_spanning_tree(self._matrix), self.graph.gaps)
        cuts = list(path_cuts(self.graph, plain, low, high))
        for k in sorted({int(labels.max()) + 1 for labels in cuts}):
            yield self._kmedoids(k)
        for labels in cuts:
            yield Proposal(labels, self.predictor(labels))

    def learn(self, known: Labelled, workers: Workers) -> Iterator[Proposal]:
        for labels in grown(self.graph, known), spread(self.graph, known):
            yield Proposal(labels, self.predictor(labels))

    def objective(self, partitions: list[Ints], criteria: Criteria) -> Floats:
        return np.exp(criteria[self._measure.name]["normalised cut"])

    def predictor(self, labels: Ints) -> Predictor:
        return ByNeighbours(self.search, self.graph.walk, labels)

    def coordinates(self, count: int) -> Floats:
        """Return the rows' places on `count` axes, by classical multidimensional scaling."""
        products = -0.5 * self._matrix**2
        products -= products.mean(axis=0)
        products -= products.mean(axis=1, keepdims=True)
        axes = principal_axes(products, count)
        spreads = np.sqrt(np.maximum(np.einsum("ij,ij->j", axes, products @ axes), 0))
        places: Floats = (axes * spreads)[:, spreads > 0.1 * spreads.max()]
        return places

    def release(self) -> None:
        """Free the matrix, which labelling rows does not need."""
        del self._matrix

    def _kmedoids(self, k: int) -> Proposal:
        """Return the best of a few runs from starts that are drawn as for k-means++."""
        matrix, weights = self._matrix, self._weights
        starts = [spread_draws(matrix.__getitem__, weights, k, self._rng) for _ in range(5)]
        runs = [matrix_kmedoids(matrix, weights, start) for start in starts]
        best = min(runs, key=lambda medoids: weights @ matrix[medoids].min(axis=0))
        return Proposal(matrix[:, best].argmin(axis=1), ByMedoids(self._measure, best))


def measure_of(name: str, entry: Any, sample: Sample) -> Function | Lookup:
    """Return what measures with one of the `named` distances that is not built in."""
    if isinstance(entry, Metric):
        assert isinstance(sample.rows, Dense)
        entry = entry.pairwise(sample.rows)
    return (
        Function(name, entry, sample.rows.features)
        if callable(entry)
        else Lookup(name, sample.positions)
    )
