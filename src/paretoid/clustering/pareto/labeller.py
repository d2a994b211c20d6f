"""All that a fitted `ParetoClustering` needs for new rows, and nothing of its search."""

from collections.abc import Mapping
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.clustering.data.reader import Reader
from paretoid.clustering.data.rows import Dense, Rows, Sparse
from paretoid.clustering.outliers import NOISE, Outliers
from paretoid.clustering.predictors import Predictor
from paretoid.clustering.proposers.built_in import NAMES
from paretoid.clustering.proposers.custom import with_matrices
from paretoid.clustering.proposers.named import METRICS, PRECOMPUTED, Metric, require_numbers


class Intake(NamedTuple):
    """Turns what the caller passes into the rows that the distances measure.

    Attributes:
        embedding: A named distance that stands alone, and by which rows are placed.
        strict: A distance that takes only complete rows of numbers, if there is one.
        matrices: The names of the distances that were given as matrices.
    """

    reader: Reader
    embedding: str | None
    strict: str | None
    matrices: list[str]
    training_rows: int

    def prepare(self, rows: Rows, matrices: Mapping[str, Any]) -> Rows:
        """Return rows that the reader has read, embedded or with their matrices."""
        if isinstance(rows, Sparse) and self.embedding == "cosine":
            return rows
        if self.strict is not None:
            require_numbers(self.strict, rows, self.reader.used)
        if self.embedding is not None and (embed := METRICS[self.embedding].embed):
            points = embed(rows.features)
            return Dense(points, np.zeros(points.shape[1], bool))
        if self.matrices and isinstance(rows, Dense):
            return with_matrices(rows, dict(matrices), self.training_rows)
        return rows

    def read(self, estimator: Any, X: Any, precomputed: Any) -> Rows:
        """Read new rows. `precomputed` is one matrix or a list, if `distances` held any."""
        given = [] if precomputed is None else [precomputed]
        if isinstance(precomputed, list | tuple) and all(np.ndim(m) == 2 for m in precomputed):
            given = list(precomputed)
        if len(given) != (count := len(set(self.matrices) - {PRECOMPUTED})):
            raise ValueError(
                "precomputed needs the distances from the new rows to the training rows for each "
                f"matrix in distances: {count}, got {len(given)}"
            )
        return self.prepare(self.reader.read(estimator, X), dict(zip_longest(self.matrices, given)))


def intake_for(reader: Reader, wanted: Mapping[str, Any], training_rows: int) -> Intake:
    """Set up the intake for the `named` distances."""
    own = {name: entry for name, entry in wanted.items() if name not in NAMES}
    metrics = {name: entry for name, entry in own.items() if isinstance(entry, Metric)}
    embedding = next(
        (n for n, metric in metrics.items() if metric.embed and len(wanted) == 1), None
    )
    strict = next((n for n in own if n not in metrics or not metrics[n].takes_tables), None)
    matrices = [n for n, entry in own.items() if n not in metrics and not callable(entry)]
    return Intake(reader, embedding, strict, matrices, training_rows)


class Labeller(NamedTuple):
    """Gives rows their labels, memberships and outlier scores."""

    intake: Intake
    predictor: Predictor
    outliers: Outliers | None  # None if the training rows were all alike
    m: float
    noise: bool

    def labels(self, rows: Rows) -> Ints:
        labels = self.predictor.labels(rows)
        return np.where(self.outlier_scores(rows) > NOISE, -1, labels) if self.noise else labels

    def memberships(self, rows: Rows) -> Floats:
        return self.predictor.memberships(rows, self.m)

    def outlier_scores(self, rows: Rows) -> Floats:
        return np.zeros(rows.features.shape[0]) if self.outliers is None else self.outliers(rows)
