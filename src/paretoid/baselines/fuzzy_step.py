"""One round of fuzzy c-means, for many sets of centres at once."""

from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.blocks import Cloud, squared_distances
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH, Lanes, aligned
from paretoid.geometry.powers import power
from paretoid.workers import Workers

_BATCH = 16  # blocks whose pulls are added up in registers
_MIN_TASK_BLOCKS, _CELLS_PER_TASK = 32, 2**16  # fixed, since they decide how sums are rounded


class Step(NamedTuple):
    moved: Floats  # the centres that the memberships imply
    objectives: Floats  # J of the given centres, with their best memberships
    change: float  # the most that any of `shares` changed


def no_shares(cloud: Cloud, k: int) -> Floats:
    """Return room for the memberships that `fuzzy_step` leaves behind."""
    shares: Floats = aligned((len(cloud.blocks), k, WIDTH), np.float64)
    shares[:] = np.inf
    return shares


def fuzzy_step(
    cloud: Cloud, centres: Floats, sizes: Ints, m: float, shares: Floats, workers: Workers
) -> Step:
    """Take the first `sizes[i]` of each set `centres[i]` through a round, in O(n k d) time."""
    sets, slots, dimensions = centres.shape

    def tile(start: int, stop: int) -> tuple[Floats, Floats, float]:
        sums, costs = np.zeros((sets, slots, dimensions + 1)), np.zeros(sets)
        pulls = aligned((slots, _BATCH + 1, WIDTH), np.float64)  # with a spare row
        change = _sweep(cloud, centres, sizes, m, shares, pulls, sums, costs, start, stop)
        return sums, costs, change

    chunk = max(_MIN_TASK_BLOCKS, _CELLS_PER_TASK // centres.size)
    parts, costs, changes = zip(*workers.run(tile, total=len(shares), chunk=chunk), strict=True)
    sums = sum(parts[1:], parts[0])
    weights = sums[..., -1:]
    moved = np.divide(sums[..., :-1], weights, out=centres.copy(), where=weights > 0)
    return Step(moved, sum(costs[1:], costs[0]), max(changes))


@kernel
def _sweep(
    cloud: Cloud,
    centres: Floats,
    sizes: Ints,
    m: float,
    shares: Floats,
    pulls: Floats,
    sums: Floats,
    costs: Floats,
    start: int,
    stop: int,
) -> float:
    """Add up, for each centre, the points weighted by their pulls u^m, and last those pulls."""
    blocks, dimensions = cloud.blocks, centres.shape[2]
    change = lanes.splat(0.0, costs)
    for i in range(len(sizes)):
        own, cost = centres[i][: sizes[i]], lanes.splat(0.0, costs)
        for first in range(start, stop, _BATCH):
            batch = min(_BATCH, stop - first)
            for at in range(batch):
                added, moved = _share(cloud, own, m, first + at, shares, pulls, at)
                cost, change = cost + added, lanes.maximum(change, moved)
            for c in range(len(own)):
                for axis in range(dimensions + 1):
                    total = lanes.splat(0.0, costs)
                    for at in range(batch):
                        pull = lanes.load(pulls, (c, at, 0))
                        if axis < dimensions:
                            pull *= lanes.load(blocks, (first + at, axis, 0))
                        total += pull
                    sums[i, c, axis] += lanes.total(total)
        costs[i] = lanes.total(cost)
    return float(lanes.greatest(change))


@helper
def _share(
    cloud: Cloud, centres: Floats, m: float, block: int, shares: Floats, pulls: Floats, at: int
) -> tuple[Lanes, Lanes]:
    """Update a block's memberships and pulls; return its points' costs and greatest changes."""
    least = lanes.splat(np.inf, pulls)
    for c in range(len(centres)):
        squared = squared_distances(centres, c, cloud.blocks, block, False)
        lanes.store(pulls, (c, at, 0), squared)
        least = lanes.minimum(least, squared)
    total = change = lanes.splat(0.0, pulls)
    for c in range(len(centres)):
        ratio = lanes.minimum(least / lanes.load(pulls, (c, at, 0)), 1.0)  # 0 / 0 is 1
        closeness = ratio if m == 2 else power(ratio, 1 / (m - 1))
        lanes.store(pulls, (c, at, 0), closeness * ratio)  # that is closeness^m
        lanes.store(pulls, (c, _BATCH, 0), closeness)
        total += closeness
    top = 1.0 / total
    scale = lanes.load(cloud.weights, WIDTH * block) * (top if m == 2 else power(top, m - 1))
    for c in range(len(centres)):
        share = lanes.load(pulls, (c, _BATCH, 0)) * top
        rise = share - lanes.load(shares, (block, c, 0))
        change = lanes.maximum(change, lanes.maximum(rise, 0.0 - rise))
        lanes.store(shares, (block, c, 0), share)
        lanes.store(pulls, (c, at, 0), lanes.load(pulls, (c, at, 0)) * (scale * top))
    return scale * least, change
