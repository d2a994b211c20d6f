"""Greedy's picks, without trying every point as the next one.

What a point would leave is at least the loss that it would leave any one row. So a few such
witnesses bound every point, and only the lowest bound is checked against all the rows.
"""

from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.blocks import Cloud, pad
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH, Lanes
from paretoid.selection.search.epsilon.losses import excess
from paretoid.selection.search.problem import SubsetProblem
from paretoid.workers import CELLS_PER_CALL

_PASSES = 8  # over the points, that a pick may take


class _Growth(NamedTuple):
    cloud: Cloud
    ranks: Floats  # for each point: of several that tie, the least is taken
    losses: Floats  # each point's least among the picks
    peaks: Floats  # each block's greatest of those
    trial: Floats  # the same, with one more pick
    bounds: Floats  # for each point, on the epsilon that it would leave
    hopeful: Ints  # the blocks in which a point may lower epsilon


def grown(problem: SubsetProblem, cloud: Cloud, ranks: Ints) -> tuple[Ints, float]:
    """Return the picks, fixed ones first, and their epsilon; fewer than k if that is 0."""
    losses = pad(np.full(len(ranks), np.inf), float, -np.inf)
    peaks = pad(np.full(len(cloud.blocks), np.inf), float, -np.inf)
    scratch = np.empty_like(peaks), np.empty_like(losses), np.empty(len(peaks), int)
    growth = _Growth(cloud, pad(ranks, float, np.inf), losses, peaks, *scratch)
    picks, worst = np.full(problem.k, -1), 0
    picks[: len(problem.fixed)] = problem.fixed
    step = CELLS_PER_CALL // (_PASSES * cloud.points.size) + 1
    for start in problem.workers.track(range(0, problem.k, step), "greedy"):
        worst = _extend(growth, worst, picks[start : start + step])
    return picks[picks >= 0], max(losses[worst], 0)


@kernel
def _extend(growth: _Growth, worst: int, picks: Ints) -> int:
    """Add the picks, choosing those that are −1. Return the worst-served point after them."""
    for at in range(len(picks)):
        if picks[at] < 0:
            if growth.losses[worst] <= 0:
                break
            picks[at] = _next(growth, worst)
        worst, _ = _worst_served(growth, picks[at], True)
    return worst


@helper
def _next(growth: _Growth, worst: int) -> int:
    """Add witnesses until the lowest bound proves true."""
    cloud, epsilon, count = growth.cloud, growth.losses[worst], 0
    for group in range(len(cloud.low)):
        close = lanes.less(excess(cloud.points, worst, cloud.low, group, -1.0), epsilon)
        while close:
            growth.hopeful[count] = block = group * WIDTH + lanes.lowest_bit(close)
            lanes.store(growth.bounds, block * WIDTH, lanes.splat(-np.inf, growth.bounds))
            close, count = close & (close - 1), count + 1
    witness = worst
    while True:
        point, bound = _most_hopeful(growth, witness, count)
        if bound >= epsilon:
            return worst
        witness, left = _worst_served(growth, point, False)
        if left <= bound:
            return point


@helper
def _most_hopeful(growth: _Growth, witness: int, count: int) -> tuple[int, float]:
    """Raise each point's bound to the loss that it would leave a witness. Return the lowest."""
    cloud, bounds, least = growth.cloud, growth.bounds, lanes.splat(np.inf, growth.bounds)
    for at in range(count):
        block = growth.hopeful[at]
        loss = excess(cloud.points, witness, cloud.blocks, block, -1.0)
        new = lanes.minimum(loss, growth.losses[witness])
        new = lanes.maximum(new, lanes.load(bounds, block * WIDTH))
        lanes.store(bounds, block * WIDTH, new)
        least = lanes.minimum(least, new)
    point, bound = -1, lanes.least(least)
    for at in range(count):
        block = growth.hopeful[at]
        point = _first(growth, point, block, lanes.equal(lanes.load(bounds, block * WIDTH), bound))
    return point, bound


@helper
def _worst_served(growth: _Growth, pick: int, is_kept: bool) -> tuple[int, float]:
    """Return the point with the greatest loss if there were one more pick, and that loss."""
    cloud, peaks = growth.cloud, growth.peaks if is_kept else growth.trial
    most = lanes.splat(-np.inf, peaks)
    for group in range(len(cloud.high)):
        old = lanes.load(growth.peaks, group * WIDTH)
        lanes.store(peaks, group * WIDTH, old)
        close = lanes.less(excess(cloud.points, pick, cloud.high, group, 1.0), old)
        while close:
            block = group * WIDTH + lanes.lowest_bit(close)
            close &= close - 1
            new = _losses_with(growth, pick, block)
            peaks[block] = lanes.greatest(new)
            if is_kept:
                lanes.store(growth.losses, block * WIDTH, new)
        most = lanes.maximum(most, lanes.load(peaks, group * WIDTH))
    point, loss = -1, lanes.greatest(most)
    for group in range(len(cloud.high)):
        tied = lanes.equal(lanes.load(peaks, group * WIDTH), loss)
        while tied:
            block = group * WIDTH + lanes.lowest_bit(tied)
            tied &= tied - 1
            equal = lanes.equal(_losses_with(growth, pick, block), loss)
            point = _first(growth, point, block, equal)
    return point, loss


@helper
def _losses_with(growth: _Growth, pick: int, block: int) -> Lanes:
    new = excess(growth.cloud.points, pick, growth.cloud.blocks, block, 1.0)
    return lanes.minimum(new, lanes.load(growth.losses, block * WIDTH))


@helper
def _first(growth: _Growth, point: int, block: int, bits: int) -> int:
    """Return the least in rank of `point`, unless it is −1, and some lanes of a block."""
    while bits:
        other = block * WIDTH + lanes.lowest_bit(bits)
        bits &= bits - 1
        if point < 0 or growth.ranks[other] < growth.ranks[point]:
            point = other
    return point
