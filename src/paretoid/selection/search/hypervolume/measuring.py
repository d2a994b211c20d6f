"""The hypervolume of a set of points."""

from functools import partial

import moocore
import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.selection.candidates.archive import Archive
from paretoid.selection.search.hypervolume.rays import estimate
from paretoid.workers import Workers, interruptible

_MAX_EXACT_OBJECTIVES = 5
# With more objectives, moocore takes up to about a quarter of a second for so many points.
_AFFORDABLE_POINTS = {6: 500, 7: 150, 8: 80, 9: 50, 10: 35, 11: 25, 12: 20}
_AFFORDABLE_POINTS |= dict.fromkeys(range(13, 31), 12)
_QUICK_POINTS = 1000  # moocore measures fewer before anyone reaches for Ctrl-C


def is_exact(n_objectives: int) -> bool:
    """Say whether volumes are computed exactly, or estimated."""
    return n_objectives <= _MAX_EXACT_OBJECTIVES


def is_affordable(n_objectives: int, n_points: int) -> bool:
    """Say whether one exact volume of so many points is quick, though a search's many are not."""
    return is_exact(n_objectives) or n_points <= _AFFORDABLE_POINTS.get(n_objectives, 0)


def measure(archive: Archive, picks: list[Ints], _: Workers) -> float:
    """Return the hypervolume of the picks of all pools together, in the input's units.

    An objective on a log scale counts by its natural logarithm.
    """
    rows = np.concatenate([pool.rows[at] for pool, at in zip(archive.pools, picks, strict=True)])
    minimised = archive.objectives.minimised
    return volume(minimised(archive.values[rows]), minimised(archive.reference()))


def volume(points: Floats, ref: Floats, *, exactly: bool = False) -> float:
    """Return the volume that minimised `points` dominate up to `ref`, the same on every call."""
    points = points[(points < ref).all(axis=1)]
    if not len(points):
        return 0.0
    if exactly or is_exact(points.shape[1]):
        exact = partial(moocore.hypervolume, points, ref)
        return float(exact() if len(points) < _QUICK_POINTS else interruptible(exact))
    return estimate(np.ascontiguousarray(ref - points))
