"""Compare Pareto fronts. Objectives are minimised."""

import numpy as np
from numpy.typing import ArrayLike

from paretoid.geometry.points import as_points


def coverage(a: ArrayLike, b: ArrayLike) -> float:
    """Return the share of the rows of `b` that some row of `a` dominates.

    Equal rows do not count, so a front covers none of itself. Report both directions.

    References:
        Zitzler and Thiele, "Multiobjective Evolutionary Algorithms: A Comparative Case Study and
        the Strength Pareto Approach" (1999), where equal rows do count.

    Examples:
        >>> coverage([[0, 0]], [[0, 0], [1, 1]])
        0.5
    """
    first, second = as_points("a", a), as_points("b", b)
    if first.shape[1] != second.shape[1]:
        raise ValueError(f"a has {first.shape[1]} objectives and b has {second.shape[1]}")
    columns = first.T.copy()
    covered = [(first[(columns <= row[:, None]).all(axis=0)] < row).any() for row in second]
    return float(np.mean(covered))


def distribution(front: ArrayLike) -> float:
    """Return the standard deviation of the L1 gaps between neighbours along the first objective.

    0 is perfectly even, as are one or two rows. The value is in the objectives' units.

    Examples:
        >>> distribution([[0, 3], [1, 2], [3, 0]])
        1.0
    """
    rows = as_points("front", front)
    gaps = np.abs(np.diff(rows[np.lexsort(rows.T[::-1])], axis=0)).sum(axis=1)
    return float(gaps.std()) if len(gaps) else 0.0
