"""The kinds of data, behind one protocol for a batch of rows."""

from dataclasses import dataclass, replace
from typing import Any, Protocol, Self

import numpy as np
from scipy.sparse import csr_array

from paretoid.arrays import Bools, Floats, Ints
from paretoid.clustering.data.coordinates import (
    MOST_AXES,
    Coordinates,
    Preparation,
    dense_coordinates,
    sparse_coordinates,
)
from paretoid.geometry.points import distinct_rows

_CELLS_AT_ONCE = 1_000_000


class Rows(Protocol):
    """A batch of rows, as the sample, the search and the predictors handle it."""

    @property
    def features(self) -> Any:
        """What a scaling turns into coordinates: a matrix with a row for each row."""

    @property
    def size(self) -> int:
        """How many numbers the rows hold."""

    def __getitem__(self, rows: Ints | slice) -> Self: ...

    def distinct(self) -> tuple[Ints, Ints]:
        """Return the first position of each distinct row, and which of those each row equals.

        The order of the distinct rows must not depend on the order of the input.
        """

    def coordinates(self, weights: Floats, count: float, how: Preparation) -> Coordinates:
        """Fit coordinates to these distinct rows, which stand for `count` observations."""


@dataclass(frozen=True)
class Dense:
    """Numbers of any precision and codes of categories, with NaN for an empty cell."""

    features: Floats
    categorical: Bools

    @property
    def size(self) -> int:
        return self.features.size

    def __getitem__(self, rows: Ints | slice) -> Self:
        return replace(self, features=self.features[rows])

    def distinct(self) -> tuple[Ints, Ints]:
        X = self.features
        if X.shape[1] > MOST_AXES and (found := _distinct_by_projection(X)):
            return found
        return distinct_rows(_comparable(X))

    def coordinates(self, weights: Floats, count: float, how: Preparation) -> Coordinates:
        return dense_coordinates(self.features, self.categorical, weights, count, how)


@dataclass(frozen=True)
class Precomputed(Dense):
    """Rows with named matrices of their distances to the training rows, and any features."""

    matrices: dict[str, Floats]

    @property
    def size(self) -> int:
        return self.features.size + sum(matrix.size for matrix in self.matrices.values())

    def __getitem__(self, rows: Ints | slice) -> Self:
        matrices = {name: matrix[rows] for name, matrix in self.matrices.items()}
        return replace(self, features=self.features[rows], matrices=matrices)

    def distinct(self) -> tuple[Ints, Ints]:
        parts = [_comparable(self.features), *self.matrices.values()]
        X = np.hstack(parts) if self.features.size else parts[1]
        first, inverse = distinct_rows(X)
        if self.features.size:
            return first, inverse
        # A matrix's columns move with its rows, so order them by their maximum and their sum.
        totals = (X.sum(axis=1) / (X.max() or 1)).astype(np.float32)
        order = np.lexsort((totals[first], X.max(axis=1)[first]))
        return first[order], order.argsort()[inverse]


@dataclass(frozen=True)
class Sparse:
    """The rows of a sparse matrix, with sorted indices."""

    features: csr_array

    @property
    def size(self) -> int:
        return self.features.nnz

    def __getitem__(self, rows: Ints | slice) -> Self:
        return replace(self, features=self.features[rows])

    def distinct(self) -> tuple[Ints, Ints]:
        """Rows count as equal if two random projections of them are."""
        directions = np.random.default_rng(0).random((self.features.shape[1], 2))
        return distinct_rows(self.features @ directions)

    def coordinates(self, weights: Floats, count: float, how: Preparation) -> Coordinates:
        return sparse_coordinates(self.features)


def _comparable(X: Floats) -> Floats:
    """Return X with infinity, which is equal to itself, in place of NaN."""
    return np.where(np.isnan(X), np.inf, X) if X.size and np.isnan(X.min()) else X


def _distinct_by_projection(X: Floats) -> tuple[Ints, Ints] | None:
    """Sort wide rows by one random projection, or return None if that confuses any."""
    direction = np.random.default_rng(0).random(X.shape[1]) / X.shape[1]
    parts = X.size // _CELLS_AT_ONCE + 1
    keys = [
        np.einsum("ij,j", np.where(np.isnan(part), 0, part).astype(np.float64, "C"), direction)
        for part in np.array_split(X, parts)
    ]
    _, first, inverse = np.unique(np.concatenate(keys), return_index=True, return_inverse=True)
    for rows in np.array_split(np.flatnonzero(first[inverse] != np.arange(len(X))), parts):
        if not np.array_equal(X[rows], X[first[inverse[rows]]], equal_nan=True):
            return None
    return first, inverse
