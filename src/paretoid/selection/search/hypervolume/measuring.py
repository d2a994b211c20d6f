"""The hypervolume of a set of points."""

from functools import partial

import moocore
import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.selection.candidates.archive import Archive
from paretoid.selection.search.hypervolume.rays import estimate
from paretoid.workers import Workers, interruptible

_MAX_EXACT_OBJECTIVES = 5
_QUICK_POINTS = 1000  # moocore measures fewer before anyone reaches for Ctrl-C


def is_exact(n_objectives: int) -> bool:
    """Say whether volumes are computed exactly, or estimated."""
    return n_objectives <= _MAX_EXACT_OBJECTIVES


def measure(archive: Archive, picks: list[Ints], _: Workers) -> float:
    """Return the hypervolume of the picks of all pools together, in the input's units.

    An objective on a log scale counts by its natural logarithm.
    """
    rows = np.concatenate([pool.rows[at] for pool, at in zip(archive.pools, picks, strict=True)])
    minimised = archive.objectives.minimised
    return volume(minimised(archive.values[rows]), minimised(archive.reference()))


def volume(points: Floats, ref: Floats) -> float:
    """Return the volume that minimised `points` dominate up to `ref`, the same on every call."""
    points = points[(points < ref).all(axis=1)]
    if not len(points):
        return 0.0
    if is_exact(points.shape[1]):
        exact = partial(moocore.hypervolume, points, ref)
        return float(exact() if len(points) < _QUICK_POINTS else interruptible(exact))
    return estimate(np.ascontiguousarray(ref - points))
