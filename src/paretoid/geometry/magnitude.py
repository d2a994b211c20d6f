"""Exact rescaling, so that squared distances neither overflow nor vanish."""

import math

import numpy as np

from paretoid.arrays import Floats

ROUNDING = 2.0**-50  # values that differ by less than this share are the same but for rounding
_NARROW = 16  # NumPy reduces fewer columns than this ten times as fast once each is contiguous
_MAX_EXPONENT = 900  # of a rescaled value: far enough below 1023 that sums do not overflow


def rescaled(points: Floats) -> tuple[Floats, float]:
    """Return `points / unit` as a new C-ordered float64 array, and `unit`.

    The unit is the power of two that brings the widest column's range into [1, 2). Dividing by it
    changes no digit, so data that differ by a power of two become the same array.
    """
    columns = np.asarray(points.T, np.float64, "C" if points.shape[1] < _NARROW else "K")
    unit = power_of_two(columns.min(axis=1), columns.max(axis=1))
    return np.divide(points, unit, dtype=np.float64, order="C"), unit


def power_of_two(low: Floats, high: Floats) -> float:
    """Return the unit of `rescaled` for columns with these least and greatest values."""
    lows, highs = low.tolist(), high.tolist()
    half_range = max(top / 2 - bottom / 2 for bottom, top in zip(lows, highs, strict=True))
    size = max(-min(lows), max(highs))
    # A constant column far beyond the others' range must not overflow, nor must its sum.
    exponent = max(math.frexp(half_range or size)[1], math.frexp(size)[1] - _MAX_EXPONENT)
    return math.ldexp(1.0, min(exponent, 1023))
