"""The Pareto filter: moocore's, or our tree where that is faster."""

from collections.abc import Callable

import moocore
import numpy as np

from paretoid.arrays import Bools, Floats, Ints
from paretoid.workers import Workers, interruptible

_MOOCORE_MAX_OBJECTIVES = 255
_TREE_MIN_ROWS = 30_000  # below this the tree saves too little to repay its compiling
_ALWAYS_ROWS = 200_000  # from here on it wins on thin fronts too, and in three objectives
_PROBE_ROWS = 2000
_THICK_FRONT = 0.15  # of the probe's rows; from this share on the front, the tree wins
_QUICK_CELLS = 100_000  # moocore filters this many numbers before anyone reaches for Ctrl-C


def distinct_front(points: Floats, workers: Workers) -> Ints:
    """Return the ascending positions of the non-dominated rows, the first of each repeat.

    `points` are finite and minimised. Memory is linear in their number.
    """
    if not _suits_tree(points):
        return np.flatnonzero(_is_nondominated(points))
    from paretoid.geometry.dominance_tree import tree_front

    return tree_front(points, workers)


def _is_nondominated(points: Floats) -> Bools:
    call: Callable[[Floats], Bools] = moocore.is_nondominated
    return call(points) if points.size < _QUICK_CELLS else interruptible(call, points)


def _suits_tree(points: Floats) -> bool:
    """moocore sweeps two objectives in n log n, and is quick while the front is thin."""
    count, width = points.shape
    if width > _MOOCORE_MAX_OBJECTIVES:
        return len(points) > 0
    if width > 2 and count >= _ALWAYS_ROWS:
        return True
    if width <= 3 or count < _TREE_MIN_ROWS:
        return False
    probe = points[np.random.default_rng(0).integers(count, size=_PROBE_ROWS)]
    return bool(_is_nondominated(probe).mean() > _THICK_FRONT)
