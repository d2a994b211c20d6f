"""Each row's distance to the nearest of a growing set of picks, and the gain of one more pick."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats
from paretoid.geometry import lanes
from paretoid.geometry.blocks import Cloud, squared_bounds, squared_distances
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH, Lanes


class Coverage(NamedTuple):
    """A row's cost is its weight times its distance to the nearest pick, squared or not."""

    cloud: Cloud
    plus: bool
    squared: bool
    distances: Floats  # for each row, squared
    reach: Floats  # for each block, its largest squared distance
    costs: Floats  # for each block, the sum of its rows' costs


def covered_by(
    picks: Iterable[int], cloud: Cloud, *, plus: bool, squared: bool = False
) -> Coverage:
    """Return the coverage of at least one pick."""
    distances = np.full_like(cloud.weights, np.inf)
    reach, costs = np.zeros((2, len(cloud.low) * WIDTH), distances.dtype)
    reach[: len(cloud.blocks)] = np.inf
    coverage = Coverage(cloud, plus, squared, distances, reach, costs)
    for pick in picks:
        add(coverage, pick)
    return coverage


@helper
def _cost(coverage: Coverage, squared_distance: Lanes) -> Lanes:
    return squared_distance if coverage.squared else lanes.sqrt(squared_distance)


@helper
def blocks_in_reach(cloud: Cloud, reach: Floats, pick: int, group: int, plus: bool) -> int:
    """Return a bit for each block of a group whose box is nearer to `pick` than its `reach`."""
    bounds = squared_bounds(cloud.points, pick, cloud, group, plus)
    bits: int = lanes.less(bounds, lanes.load(reach, group * WIDTH))
    return bits


@kernel
def add(coverage: Coverage, pick: int) -> None:
    """Add a pick."""
    cloud, plus = coverage.cloud, coverage.plus
    for group in range(len(cloud.low)):
        close = blocks_in_reach(cloud, coverage.reach, pick, group, plus)
        while close:
            block = group * WIDTH + lanes.lowest_bit(close)
            close &= close - 1
            new = squared_distances(cloud.points, pick, cloud.blocks, block, plus)
            new = lanes.minimum(new, lanes.load(coverage.distances, block * WIDTH))
            lanes.store(coverage.distances, block * WIDTH, new)
            weights = lanes.load(cloud.weights, block * WIDTH)
            coverage.reach[block] = lanes.greatest(new)
            coverage.costs[block] = lanes.total(weights * _cost(coverage, new))


@helper
def gain(coverage: Coverage, pick: int) -> float:
    """Return how far the total cost would fall if `pick` were added."""
    cloud, plus = coverage.cloud, coverage.plus
    total = lanes.splat(0, cloud.blocks)
    for group in range(len(cloud.low)):
        close = blocks_in_reach(cloud, coverage.reach, pick, group, plus)
        while close:
            block = group * WIDTH + lanes.lowest_bit(close)
            close &= close - 1
            new = squared_distances(cloud.points, pick, cloud.blocks, block, plus)
            old = lanes.load(coverage.distances, block * WIDTH)
            if lanes.less(new, old):
                saved = lanes.maximum(_cost(coverage, old) - _cost(coverage, new), 0)
                total = lanes.multiply_add(lanes.load(cloud.weights, block * WIDTH), saved, total)
    result: float = lanes.total(total)
    return result


@helper
def draw(coverage: Coverage, uniform: float) -> int:
    """Draw a row with probability in proportion to its cost; -1 if all costs are 0."""
    costs = coverage.costs
    total = lanes.splat(0, costs)
    for start in range(0, len(costs), WIDTH):
        total += lanes.load(costs, start)
    # Walk down from groups to blocks to rows. Where rounding overshoots, the last row with a
    # cost is drawn.
    left, group = uniform * lanes.total(total), -1
    for start in range(0, len(costs), WIDTH):
        cost = lanes.total(lanes.load(costs, start))
        if cost > 0:
            group = start
            if left < cost:
                break
            left -= cost
    if group < 0:
        return -1
    block = row = -1
    for at in range(group, group + WIDTH):
        if costs[at] > 0:
            block = at
            if left < costs[at]:
                break
            left -= costs[at]
    for at in range(block * WIDTH, (block + 1) * WIDTH):
        distance = coverage.distances[at]
        cost = coverage.cloud.weights[at] * (distance if coverage.squared else distance**0.5)
        if cost > 0:
            row = at
            if left < cost:
                break
            left -= cost
    return row
