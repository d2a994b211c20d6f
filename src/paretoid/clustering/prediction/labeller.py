"""All that a fitted model needs for new rows, and nothing of its search."""

from collections.abc import Collection, Hashable, Mapping
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

from paretoid.arrays import Bools, Floats, Ints
from paretoid.clustering.base.memberships import break_ties
from paretoid.clustering.data.reader import Reader
from paretoid.clustering.data.rows import Dense, Rows, Sparse
from paretoid.clustering.evolution.prototypes import ByPaths
from paretoid.clustering.outliers import NOISE, Outliers, blank_rows
from paretoid.clustering.prediction.measures import (
    METRICS,
    PRECOMPUTED,
    require_numbers,
    with_matrices,
)
from paretoid.clustering.predictors import OneCluster, Predictor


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

    def read(self, estimator: Any, X: Any, precomputed: Any, idle: Collection[Hashable]) -> Rows:
        """Read new rows. `precomputed` is one matrix or a list, if `distances` held any."""
        given = [] if precomputed is None else [precomputed]
        if isinstance(precomputed, list | tuple) and all(np.ndim(m) == 2 for m in precomputed):
            given = list(precomputed)
        if len(given) != (count := len(set(self.matrices) - {PRECOMPUTED})):
            raise ValueError(
                "precomputed needs the distances from the new rows to the training rows for each "
                f"matrix in distances: {count}, got {len(given)}"
            )
        rows = self.reader.read(estimator, X, idle)
        return self.prepare(rows, dict(zip_longest(self.matrices, given)))


def faded_memberships(
    predictor: Predictor, outliers: Outliers | None, m: float, rows: Rows
) -> Floats:
    """Return the memberships, which are even for a row unlike any training row."""
    shares = predictor.memberships(rows, m)
    if outliers is None:
        return shares
    if predictor.is_sure_far_away:
        doubts = outliers.doubts(rows)
    else:
        doubts = np.bincount(blank_rows(rows), minlength=len(shares)).astype(float)
    far = np.flatnonzero(doubts > 0)
    doubt = doubts[far, None].clip(max=1)
    faded = (1 - doubt) * shares[far] + doubt / shares.shape[1]
    shares[far] = break_ties(faded, shares[far].argmax(axis=1))
    return shares


class Labeller(NamedTuple):
    """Gives rows their labels, memberships and outlier scores."""

    intake: Intake
    predictor: Predictor
    outliers: Outliers | None  # None if the predictor has its own, or the rows were all alike
    m: float
    noise: bool

    @property
    def rating(self) -> Outliers | None:
        """What rates rows against the training rows, unless those were all alike."""
        if self.outliers is None and isinstance(self.predictor, ByPaths):
            return self.predictor.outliers
        return self.outliers

    @property
    def idle(self) -> set[Hashable]:
        """The columns that are read, but that the fit left out, as it does constant ones."""
        if self.intake.strict is not None or self.intake.embedding is not None:
            return set()
        used = self.intake.reader.used
        idle = set() if isinstance(used, range) else set(used)
        for part in self.predictor, self.outliers:
            if idle and not isinstance(part, OneCluster | None):
                scaling = getattr(getattr(part, "search", part), "scaling", None)
                if (encoder := getattr(scaling, "encoder", None)) is None:
                    return set()  # it measures all the columns
                idle -= {used[j] for j in (*encoder.numbers, *encoder.owners)}
        return idle if len(idle) < len(used) else set()

    def read(self, estimator: Any, X: Any, precomputed: Any) -> Rows:
        return self.intake.read(estimator, X, precomputed, self.idle)

    def labels(self, rows: Rows) -> Ints:
        labels = self.predictor.labels(rows)
        return np.where(self.outlier_scores(rows) > NOISE, -1, labels) if self.noise else labels

    def memberships(self, rows: Rows) -> Floats:
        return faded_memberships(self.predictor, self.outliers, self.m, rows)

    def unfamiliar(self, rows: Rows) -> Bools:
        """Tell whether each row is unlike any training row."""
        if self.rating is None:
            return np.zeros(rows.features.shape[0], bool)
        return self.rating.doubts(rows) > 1

    def outlier_scores(self, rows: Rows) -> Floats:
        return np.zeros(rows.features.shape[0]) if self.rating is None else self.rating(rows)


class Model(NamedTuple):
    """A fit without its search: what a file holds, and what travels to a partition.

    Attributes:
        by_name: Whether the columns of a new table are found by their names.
    """

    labeller: Labeller
    clusters: int
    distance: str
    by_name: bool
