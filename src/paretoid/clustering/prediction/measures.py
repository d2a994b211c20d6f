"""Distances that are not built in: the usual ones by name, functions and matrices."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from paretoid.arrays import Bools, Floats, Ints
from paretoid.clustering.data.rows import Dense, Precomputed, Rows, Sparse
from paretoid.geometry.distances import cdist
from paretoid.geometry.points import as_points, require_finite

PRECOMPUTED = "precomputed"

Pairwise = Callable[[Floats, Floats], Floats]


class Metric(NamedTuple):
    """A named distance.

    Attributes:
        pairwise: Given the sample, returns the function from two arrays of rows to their distances.
        embed: Places rows so that Euclidean distance orders them as this one does, if it can be
            done. Alone, such a distance gets the whole search, and needs no matrix.
        takes_tables: Whether it takes categories and empty cells.
    """

    pairwise: Callable[[Dense], Pairwise]
    embed: Callable[[Floats], Floats] | None = None
    takes_tables: bool = False


def directions(X: Floats) -> Floats:
    """Scale each row to unit length. A row of zeros stays."""
    rows: Floats = X.astype(np.float32 if X.dtype == np.float32 else np.float64, order="C")
    largest = np.abs(rows).max(axis=1, keepdims=True)
    rows /= np.where(largest, largest, 1)  # so that no square overflows
    rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows)).clip(min=1)[:, None]
    return rows


def on_sphere(X: Floats) -> Floats:
    """Return the unit vectors of latitudes and longitudes in degrees."""
    if X.shape[1] != 2 or np.abs(X[:, 0]).max() > 90:
        got = (
            f"{X.shape[1]} columns"
            if X.shape[1] != 2
            else f"a latitude of {np.abs(X[:, 0]).max():g}"
        )
        raise ValueError(f"haversine needs latitude and then longitude, in degrees, got {got}")
    up, around = np.radians(X, dtype=np.float64).T
    return np.column_stack([np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)])


def _cosine(A: Floats, B: Floats) -> Floats:
    return cdist(directions(A), directions(B), "sqeuclidean") / 2


def _manhattan(A: Floats, B: Floats) -> Floats:
    return cdist(A, B, "cityblock")


def _haversine(A: Floats, B: Floats) -> Floats:
    angles: Floats = 2 * np.arcsin((cdist(on_sphere(A), on_sphere(B)) / 2).clip(max=1))
    return angles


@dataclass(frozen=True)
class Gower:
    """The mean over shared columns of a mismatch, or of a difference as a share of the range."""

    ranges: Floats
    categorical: Bools

    def __call__(self, A: Floats, B: Floats) -> Floats:
        total = np.zeros((len(A), len(B)))
        for a, b, width, is_category in zip(A.T, B.T, self.ranges, self.categorical, strict=True):
            gaps = np.abs(a[:, None] - b)
            total += gaps > 0 if is_category else np.fmax(gaps / width, 0)  # NaN becomes 0
        shared = ~np.isnan(A) * 1.0 @ ~np.isnan(B).T
        return np.divide(total, shared, out=np.zeros_like(total), where=shared > 0)


def _gower(sample: Dense) -> Gower:
    X = sample.features
    ranges = np.fmax.reduce(X, dtype=np.float64) - np.fmin.reduce(X, dtype=np.float64)
    return Gower(np.where(ranges > 0, ranges, np.inf), sample.categorical)


# Those that depend on nothing but the two rows.
PLAIN = {"cosine": _cosine, "manhattan": _manhattan, "haversine": _haversine}
METRICS = {
    "cosine": Metric(lambda _: _cosine, directions),
    "manhattan": Metric(lambda _: _manhattan),
    "haversine": Metric(lambda _: _haversine, on_sphere),
    "gower": Metric(_gower, takes_tables=True),
}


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
    return np.maximum(matrix, 0) if matrix.min() < 0 else matrix


@dataclass(frozen=True)
class Function:
    """Measures with the user's function, from any rows to rows of the sample."""

    name: str
    function: Callable[[Floats, Floats], Any]
    sample: Floats
    unit: float = 1.0

    def __call__(self, rows: Rows, targets: Ints) -> Floats:
        A, B = rows.features.astype(np.float64), self.sample[targets].astype(np.float64)
        try:
            return checked_distances(self.name, self.function(A, B), (len(A), len(B))) / self.unit
        except ValueError as error:
            error.add_note(
                "a distance f(A, B) takes two arrays of rows and returns a matrix, as cdist does"
            )
            raise


@dataclass(frozen=True)
class Lookup:
    """Reads distances from a matrix, in the `columns` that stand for the rows of the sample."""

    name: str
    columns: Ints
    unit: float = 1.0

    def __call__(self, rows: Rows, targets: Ints) -> Floats:
        assert isinstance(rows, Precomputed)
        return rows.matrices[self.name].take(self.columns[targets], axis=1) / self.unit


def with_matrices(rows: Dense, matrices: dict[str, Any], training_rows: int) -> Precomputed:
    """Return rows with their checked matrices of distances. With "precomputed", they are one."""
    if PRECOMPUTED in matrices:
        rows, matrices = (
            Dense(rows.features[:, :0], rows.categorical[:0]),
            {PRECOMPUTED: rows.features},
        )
    shape = len(rows.features), training_rows
    checked = {name: checked_distances(PRECOMPUTED, m, shape) for name, m in matrices.items()}
    return Precomputed(rows.features, rows.categorical, checked)


def require_numbers(name: str, rows: Rows, columns: Sequence[Hashable]) -> None:
    """Refuse rows that a distance on plain numbers cannot measure."""
    if isinstance(rows, Sparse):
        raise ValueError(f"{name} distance needs a dense X; sparse rows are compared by cosine")
    if isinstance(rows, Dense) and rows.categorical.any():
        column = columns[int(rows.categorical.argmax())]
        raise ValueError(f"{name} distance needs numbers, but {column!r} holds text: use 'gower'")
    require_finite("X", rows.features, columns)
