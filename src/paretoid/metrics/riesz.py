"""The sum over pairs that the Riesz energy is."""

import numpy as np

from paretoid.arrays import Floats
from paretoid.geometry import lanes
from paretoid.geometry.blocks import squared_distances, to_blocks
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH, Lanes
from paretoid.workers import Workers


def pair_sum(points: Floats, exponent: int) -> float:
    """Return the sum of distance^−exponent over unordered pairs of rows.

    Nothing is rescaled: with an exponent of 2 or more, a term is out of range if a square is.
    """
    points, sums = np.array(points, order="C"), np.zeros(len(points))
    fill = Workers(1).sliced(_sum_earlier, points.size)
    fill(points, to_blocks(points), np.arange(float(WIDTH)), exponent, sums, 0, len(points))
    with np.errstate(over="ignore"):
        return float(sums.sum())


@helper
def inverse_powers(points: Floats, point: int, blocks: Floats, block: int, exponent: int) -> Lanes:
    """Return distance^−exponent from a point to each of a block."""
    inverse = 1.0 / squared_distances(points, point, blocks, block, False)
    result = lanes.sqrt(inverse) if exponent % 2 else inverse
    for _ in range((exponent - 1) // 2):
        result = result * inverse
    return result


@kernel
def _sum_earlier(
    points: Floats,
    blocks: Floats,
    places: Floats,
    exponent: int,
    sums: Floats,
    start: int,
    stop: int,
) -> None:
    for point in range(start, stop):
        own = inverse_powers(points, point, blocks, point // WIDTH, exponent)
        total = lanes.where_less(lanes.load(places, 0), point % WIDTH, own, 0)
        for block in range(point // WIDTH):
            total += inverse_powers(points, point, blocks, block, exponent)
        sums[point] = lanes.total(total)
