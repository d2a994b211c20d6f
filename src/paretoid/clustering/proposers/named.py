"""The `distances` option, and the usual distances that it takes by name."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse
from scipy.spatial.distance import cdist
from sklearn.preprocessing import normalize

from paretoid.arrays import Bools, Floats
from paretoid.checks import one_of
from paretoid.clustering.choice.criteria import FEATURES
from paretoid.clustering.data.rows import Dense, Rows
from paretoid.clustering.proposers.built_in import NAMES
from paretoid.geometry.points import require_finite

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
    rows: Floats = normalize(normalize(X, "max"), copy=False)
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


METRICS = {
    "cosine": Metric(lambda _: _cosine, directions),
    "manhattan": Metric(lambda _: partial(cdist, metric="cityblock")),
    "haversine": Metric(lambda _: _haversine, on_sphere),
    "gower": Metric(_gower, takes_tables=True),
}


def named(distances: Any) -> dict[str, Any]:
    """Return the option by name: None if built in, or else a `Metric`, function or matrix."""
    if distances is None:
        return dict.fromkeys(NAMES)
    entries = list(distances) if isinstance(distances, list | tuple) else [distances]
    if not entries:
        raise ValueError("distances must hold at least one distance, got none")
    result: dict[str, Any] = {}
    for position, entry in enumerate(entries):
        if isinstance(entry, str):
            name = one_of("each name in distances", entry, (*NAMES, *METRICS, PRECOMPUTED))
            entry = METRICS.get(name)
            if name == PRECOMPUTED and len(entries) > 1:
                raise ValueError(
                    "'precomputed' makes X the matrix, so it stands alone: "
                    "to mix a matrix with other distances, put the matrix itself in the list"
                )
        else:
            name = getattr(entry, "__name__", "") if callable(entry) else "matrix"
            name = name if name.isidentifier() else "custom"
            if name in (*result, *NAMES, PRECOMPUTED, FEATURES):
                name = f"{name} {position}"
        result[name] = entry
    return result


def require_numbers(name: str, rows: Rows, columns: list[Hashable]) -> None:
    """Refuse rows that a distance on plain numbers cannot measure."""
    if issparse(rows.features):
        raise ValueError(f"{name} distance needs a dense X; sparse rows are compared by cosine")
    if isinstance(rows, Dense) and rows.categorical.any():
        column = columns[rows.categorical.argmax()]
        raise ValueError(f"{name} distance needs numbers, but {column!r} holds text: use 'gower'")
    require_finite("X", rows.features, columns)
