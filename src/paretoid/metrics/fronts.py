"""Compare Pareto fronts. Objectives are minimised."""

import numpy as np
from numpy.typing import ArrayLike

from paretoid.arrays import Floats


def coverage(a: ArrayLike, b: ArrayLike) -> float:
    """Return the share of the rows of `b` that some row of `a` dominates.

    Equal rows do not count, so a front covers none of itself. Report both directions.
    """
    first, second = _front("a", a), _front("b", b)
    if first.shape[1] != second.shape[1]:
        raise ValueError(f"a has {first.shape[1]} objectives and b has {second.shape[1]}")
    columns = first.T.copy()
    covered = [(first[(columns <= row[:, None]).all(axis=0)] < row).any() for row in second]
    return float(np.mean(covered))


def distribution(front: ArrayLike) -> float:
    """Return the standard deviation of the L1 gaps between neighbours along the first objective.

    0 is perfectly even, as are one or two rows. The value is in the objectives' units.
    """
    rows = _front("front", front)
    gaps = np.abs(np.diff(rows[np.lexsort(rows.T[::-1])], axis=0)).sum(axis=1)
    return float(gaps.std()) if len(gaps) else 0.0


def _front(name: str, values: ArrayLike) -> Floats:
    rows = np.asarray(values, dtype=np.float64)
    if rows.ndim != 2 or not rows.size:
        raise ValueError(f"{name} must have a row for each solution, got shape {rows.shape}")
    if not np.isfinite(rows).all():
        row, column = np.argwhere(~np.isfinite(rows))[0]
        raise ValueError(f"{name} has NaN or inf in row {row}, column {column}")
    return rows
