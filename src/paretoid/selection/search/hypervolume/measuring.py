"""The hypervolume of a set of points."""

import moocore
import numpy as np

from paretoid.arrays import Floats
from paretoid.selection.search.hypervolume.rays import estimate

_MAX_EXACT_OBJECTIVES = 5


def is_exact(n_objectives: int) -> bool:
    """Say whether volumes are computed exactly, or estimated."""
    return n_objectives <= _MAX_EXACT_OBJECTIVES


def measure(points: Floats, ref: Floats) -> float:
    """Return the volume that minimised `points` dominate up to `ref`, the same on every call."""
    points = points[(points < ref).all(axis=1)]
    if not len(points):
        return 0.0
    if is_exact(points.shape[1]):
        return float(moocore.hypervolume(points, ref))
    return estimate(np.ascontiguousarray(ref - points))
