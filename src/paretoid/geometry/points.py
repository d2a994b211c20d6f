"""Rows of coordinates: reading them from a caller, and merging their repeats."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from paretoid.arrays import Floats, Ints


def as_points(name: str, values: ArrayLike) -> Floats:
    """Return `values` as a two-dimensional float64 array of finite numbers."""
    try:
        points = np.asarray(values).astype(np.float64, casting="same_kind", copy=False)
    except (TypeError, ValueError):
        try:
            points = np.asarray(values, dtype=object).astype(np.float64)
        except (TypeError, ValueError) as error:
            raise ValueError(f"{name} must hold real numbers in rows of one length") from error
    if points.ndim != 2 or not points.size:
        raise ValueError(f"{name} must have rows and columns, got shape {points.shape}")
    require_finite(name, points, getattr(values, "columns", None))
    return points


def require_finite(name: str, points: Floats, columns: Sequence[object] | None = None) -> None:
    """Refuse NaN and infinity, naming the first such cell."""
    if not np.isfinite(points).all():
        row, column = np.argwhere(~np.isfinite(points))[0].tolist()
        value = "NaN" if np.isnan(points[row, column]) else points[row, column]
        label = column if columns is None else columns[column]
        raise ValueError(f"{name} has {value} in row {row}, column {label!r}")


def distinct_rows(points: Floats) -> tuple[Ints, Ints]:
    """Return the first position of each distinct row, and which of those each row equals.

    The distinct rows come in lexicographic order, which the order of the input cannot change.
    """
    order = np.argsort(points[:, 0])
    leading = points[order, 0]
    starts = np.append(True, leading[1:] != leading[:-1])
    if not starts.all():
        tied = np.flatnonzero(~starts | np.append(~starts[1:], False))
        rows = np.sort(order[tied])
        order[tied] = rows[np.lexsort(points[rows].T[::-1])]
        alike = points[order[tied]]
        starts[tied[1:]] = (alike[1:] != alike[:-1]).any(axis=1)
    inverse = np.empty_like(order)
    inverse[order] = np.cumsum(starts) - 1
    return order[starts], inverse
