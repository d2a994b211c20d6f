"""The Pareto filter."""

import moocore
import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.workers import Workers


def distinct_front(points: Floats, workers: Workers) -> Ints:
    """Return the ascending positions of the non-dominated rows, the first of each repeat."""
    return np.flatnonzero(moocore.is_nondominated(points))
