"""One round of fuzzy c-means, for many sets of centres at once."""

from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.blocks import Cloud, squared_distances
from paretoid.geometry.jit import kernel
from paretoid.geometry.lanes import WIDTH
from paretoid.geometry.powers import power
from paretoid.workers import Workers


class Step(NamedTuple):
    moved: Floats  # the centres that the memberships imply
    objectives: Floats  # J of the given centres, with their best memberships
    change: float  # the most that any of `shares` changed


def no_shares(cloud: Cloud, k: int) -> Floats:
    """Return room for the memberships that `fuzzy_step` leaves behind."""
    return np.full((len(cloud.blocks), k, WIDTH), np.inf)


def fuzzy_step(
    cloud: Cloud, centres: Floats, sizes: Ints, m: float, shares: Floats, workers: Workers
) -> Step:
    """Take the first `sizes[i]` of each set `centres[i]` through a round, in O(n k d) time."""
    sets, slots, dimensions = centres.shape

    def tile(start: int, stop: int) -> tuple[Floats, Floats, float]:
        sums, costs = np.zeros((sets, slots, dimensions + 1)), np.empty(sets)
        scratch = np.empty((slots, WIDTH)), np.zeros((slots, dimensions + 1, WIDTH))
        change = _sweep(cloud, centres, sizes, m, shares, *scratch, sums, costs, start, stop)
        return sums, costs, change

    chunk = max(32, 2**16 // centres.size)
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
    closeness: Floats,
    running: Floats,
    sums: Floats,
    costs: Floats,
    start: int,
    stop: int,
) -> float:
    """Add up, for each centre, the points weighted by u^m, and last those weights."""
    blocks, dimensions = cloud.blocks, centres.shape[2]
    change = lanes.splat(0.0, costs)
    for i in range(len(sizes)):
        own, cost = centres[i], lanes.splat(0.0, costs)
        for block in range(start, stop):
            least = lanes.splat(np.inf, costs)
            for c in range(sizes[i]):
                squared = squared_distances(own, c, blocks, block, False)
                lanes.store(closeness, (c, 0), squared)
                least = lanes.minimum(least, squared)
            total = lanes.splat(0.0, costs)
            for c in range(sizes[i]):
                ratio = lanes.minimum(least / lanes.load(closeness, (c, 0)), 1.0)  # 0 / 0 is 1
                if m != 2:
                    ratio = power(ratio, 1 / (m - 1))
                lanes.store(closeness, (c, 0), ratio)
                total += ratio
            weight, top = lanes.load(cloud.weights, WIDTH * block), 1.0 / total
            cost += weight * least * (top if m == 2 else power(top, m - 1))
            for c in range(sizes[i]):
                share = lanes.load(closeness, (c, 0)) * top
                rise = share - lanes.load(shares, (block, c, 0))
                change = lanes.maximum(change, lanes.maximum(rise, 0.0 - rise))
                lanes.store(shares, (block, c, 0), share)
                pull = weight * (share * share if m == 2 else power(share, m))
                for axis in range(dimensions):
                    at, values = (c, axis, 0), lanes.load(blocks, (block, axis, 0))
                    lanes.store(
                        running, at, lanes.multiply_add(pull, values, lanes.load(running, at))
                    )
                at = (c, dimensions, 0)
                lanes.store(running, at, pull + lanes.load(running, at))
        costs[i] = lanes.total(cost)
        for c in range(sizes[i]):
            for axis in range(dimensions + 1):
                sums[i, c, axis] = lanes.total(lanes.load(running, (c, axis, 0)))
                lanes.store(running, (c, axis, 0), lanes.splat(0.0, costs))
    return float(lanes.greatest(change))
