"""The user's own distances: reading the `distances` option, and searching on a matrix."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.checks import one_of
from paretoid.clustering.choice import Evidence
from paretoid.clustering.estimator import Problem
from paretoid.clustering.neighbourhood import Neighbourhood, nearest_columns
from paretoid.clustering.pareto.decoders import ByMedoids, ByNeighbours, Decoder, Measure
from paretoid.clustering.pareto.distances import NAMES, Proposal, grown, path_cuts, spread
from paretoid.clustering.pareto.sample import Labelled, Sample
from paretoid.clustering.seeding import matrix_kmedoids
from paretoid.clustering.terrain import Terrain
from paretoid.geometry.points import as_points
from paretoid.geometry.spanning_tree import matrix_spanning_tree
from paretoid.workers import Workers

PRECOMPUTED = "precomputed"


def named(distances: Any) -> dict[str, Any]:
    """Return the `distances` option by name: None for a built-in one, else a function or matrix."""
    if distances is None:
        return dict.fromkeys(NAMES)
    entries = list(distances) if isinstance(distances, list | tuple) else [distances]
    if not entries:
        raise ValueError("distances must hold at least one distance, got none")
    result: dict[str, Any] = {}
    for position, entry in enumerate(entries):
        if isinstance(entry, str):
            name, entry = one_of("each name in distances", entry, (*NAMES, PRECOMPUTED)), None
            if name == PRECOMPUTED and len(entries) > 1:
                raise ValueError(
                    "'precomputed' makes X the matrix, so it stands alone: "
                    "to mix a matrix with other distances, put the matrix itself in the list"
                )
        else:
            name = getattr(entry, "__name__", "") if callable(entry) else "matrix"
            name = name if name.isidentifier() else "custom"
            name = f"{name} {position}" if name in (*result, *NAMES, PRECOMPUTED) else name
        result[name] = entry
    return result


def checked_distances(name: str, values: Any, shape: tuple[int, int]) -> Floats:
    """Return `values` as a matrix of finite distances that has the given shape."""
    if np.shape(values) != shape:
        raise ValueError(
            f"the {name} distances must have shape {shape}, one for each pair of a row and a "
            f"training row, got {np.shape(values)}"
        )
    matrix = as_points(f"the {name} distances", values)
    if matrix.min() < -1e-9 * matrix.max():  # more than rounding
        raise ValueError(f"the {name} distances must not be negative, got {matrix.min():g}")
    return np.maximum(matrix, 0)


@dataclass(frozen=True)
class Function:
    """Measures with the user's function, from any rows to rows of the sample."""

    name: str
    function: Callable[[Floats, Floats], Any]
    sample: Floats

    def __call__(self, X: Floats, targets: Ints) -> Floats:
        rows, others = X[:, : self.sample.shape[1]].copy(), self.sample[targets]
        try:
            return checked_distances(self.name, self.function(rows, others), (len(X), len(targets)))
        except ValueError as error:
            error.add_note(
                "a distance f(A, B) takes two arrays of rows and returns a matrix, as cdist does"
            )
            raise


@dataclass(frozen=True)
class Columns:
    """Looks distances up in the columns that stand for the rows of the sample."""

    columns: Ints

    def __call__(self, X: Floats, targets: Ints) -> Floats:
        return X.take(self.columns[targets], axis=1)


class Custom:
    """Any dissimilarity. It proposes tree cuts and k-medoids; the objective is diffusion's.

    It holds the matrix of the sample until `release`.
    """

    def __init__(
        self, name: str, measure: Measure, sample: Sample, column: int, problem: Problem
    ) -> None:
        """`column` is the place of this distance's graph in the evidence."""
        self._measure, self._weights, self._column = measure, sample.weights, column
        self._rng = problem.rng
        self._everyone = np.arange(len(sample.rows))
        matrix = measure(sample.rows, self._everyone)
        self._unit = matrix.max() or 1.0
        self._matrix = matrix / self._unit
        if max(np.abs(self._matrix - self._matrix.T).max(), self._matrix.diagonal().max()) > 1e-3:
            raise ValueError(
                f"the {name} distances must be symmetric, and 0 from a row to itself: "
                "is it a similarity?"
            )
        self.neighbourhood = Neighbourhood.of_matrix(self._matrix, problem.low)

    def propose(self, low: int, high: int, workers: Workers) -> Iterator[Proposal]:
        plain = Terrain(matrix_spanning_tree(self._matrix), self.neighbourhood.gaps)
        cuts = list(path_cuts(self.neighbourhood, plain, low, high))
        for k in sorted({int(labels.max()) + 1 for labels in cuts}):
            yield self._kmedoids(k)
        for labels in cuts:
            yield Proposal(labels, self.decoder(labels))

    def learn(self, known: Labelled, workers: Workers) -> Iterator[Proposal]:
        for labels in grown(self.neighbourhood, known), spread(self.neighbourhood, known):
            yield Proposal(labels, self.decoder(labels))

    def objective(self, partitions: list[Ints], evidence: Evidence) -> Floats:
        return np.exp(evidence.leaks[:, self._column])

    def decoder(self, labels: Ints) -> Decoder:
        return ByNeighbours(self._nearest, self.neighbourhood, labels)

    def release(self) -> None:
        """Free the matrix, which labelling rows does not need."""
        del self._matrix

    def _kmedoids(self, k: int) -> Proposal:
        """Return the best of a few runs from starts that are drawn as for k-means++."""
        runs = []
        for _ in range(5):
            start: list[int] = []
            costs = np.ones(len(self._matrix))
            for _ in range(k):
                chances = self._weights * costs**2 + 1e-300
                chances[start] = 0
                start.append(self._rng.choice(len(costs), p=chances / chances.sum()))
                costs = np.minimum(costs, self._matrix[start[-1]])
            runs.append(matrix_kmedoids(self._matrix, self._weights, np.array(start)))
        best = min(runs, key=lambda medoids: self._weights @ self._matrix[medoids].min(axis=0))
        return Proposal(self._matrix[:, best].argmin(axis=1), ByMedoids(self._distances, best))

    def _distances(self, X: Floats, targets: Ints) -> Floats:
        return self._measure(X, targets) / self._unit

    def _nearest(self, X: Floats) -> tuple[Ints, Floats]:
        return nearest_columns(self._distances(X, self._everyone))


def custom_distances(
    wanted: dict[str, Any], sample: Sample, column: int, problem: Problem
) -> dict[str, Custom]:
    """Set up the user's own among the `named` distances, with graphs numbered from `column`."""
    count, width = problem.X.shape
    offsets = iter(range(0 if PRECOMPUTED in wanted else width, sample.rows.shape[1], count))
    result: dict[str, Custom] = {}
    for name, entry in wanted.items():
        if name not in NAMES:
            measure: Measure = (
                Function(name, entry, sample.rows[:, :width])
                if callable(entry)
                else Columns(next(offsets) + sample.positions)
            )
            result[name] = Custom(name, measure, sample, column + len(result), problem)
    return result


def with_matrices(X: Floats, matrices: Sequence[Any], training_rows: int) -> Floats:
    """Append each row's distances to the training rows to its features, as more columns."""
    checked = [checked_distances(PRECOMPUTED, m, (len(X), training_rows)) for m in matrices]
    return np.hstack([X, *checked]) if checked else X
