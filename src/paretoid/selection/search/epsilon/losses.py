"""The loss of a pick at a row: the most by which it is worse in any objective."""

import numpy as np

from paretoid.arrays import Floats
from paretoid.geometry import lanes
from paretoid.geometry.jit import helper
from paretoid.geometry.lanes import Lanes


@helper
def excess(points: Floats, point: int, blocks: Floats, block: int, sign: float) -> Lanes:
    """Return max(point − row) for each row of a block, or with a sign of −1 max(row − point)."""
    most = lanes.splat(-np.inf, blocks)
    for column in range(blocks.shape[1]):
        values = lanes.load(blocks, (block, column, 0))
        gaps = points[point, column] - values if sign > 0 else values - points[point, column]
        most = lanes.maximum(most, gaps)
    return most
