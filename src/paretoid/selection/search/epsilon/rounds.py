"""Improving picks by rounds of assigning the points and re-picking.

A pick's worst loss over some rows is its loss at their corner, the best value of each objective. So
one pass over the points finds the best pick for a whole cluster.
"""

from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.blocks import Cloud
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH
from paretoid.selection.search.epsilon.losses import excess
from paretoid.selection.search.problem import SubsetProblem

_MOST_MOVED = 5  # picks at once, since one alone is mostly drawn back to where it was
_PICKS_THAT_DOUBLE = 100  # the time of a round


class EpsilonSettings(NamedTuple):
    """The defaults are the normal effort."""

    work: int = 5_000_000  # rounds times points times objectives, for few picks,
    min_rounds: int = 30  # within these bounds
    max_rounds: int = 30_000
    roomy: int = 12  # points for each pick; with fewer, rounds seldom gain, so none is assured
    pull: float = 0.5  # the share of its excess radius that a cluster adds to its handicap
    memory: float = 0.97  # the share of its handicap that it keeps
    patience: int = 8  # rounds without a gain, before some picks are moved at random


SETTINGS = {
    "fast": EpsilonSettings(1_000_000, 10, 500),
    "normal": EpsilonSettings(),
    "best": EpsilonSettings(100_000_000, 300, 300_000),
}


class _Clusters(NamedTuple):
    picks: Ints
    handicaps: Floats  # added to a pick's losses, so that a wide cluster sheds rows
    corners: Floats
    radii: Floats  # each pick's loss at its corner
    losses: Floats  # each point's least, with the handicap
    labels: Floats  # and the pick that gives it


def improved(problem: SubsetProblem, cloud: Cloud, picks: Ints, epsilon: float) -> Ints:
    """Return the best picks that the rounds meet, which may repeat, given the first's epsilon."""
    count, k, settings = len(problem.points), problem.k, SETTINGS[problem.options.effort]
    rounds = int(settings.work / cloud.points.size / (1 + k / _PICKS_THAT_DOUBLE))
    least = settings.min_rounds if count >= settings.roomy * k else 0
    rounds = min(max(rounds, least), settings.max_rounds)
    by_pick = np.zeros(k), np.empty((k, cloud.points.shape[1])), np.full(k, np.inf)
    state = _Clusters(picks.copy(), *by_pick, *np.zeros((2, len(cloud.weights))))
    moves = problem.rng.integers([len(problem.fixed), 0], [k, count], (rounds, 2))
    best, record = picks.copy(), np.array([epsilon, np.inf, 0])
    run = problem.workers.sliced(_rounds, 2 * k * cloud.points.size)
    run(cloud, len(problem.fixed), settings, moves, state, best, record, 0, rounds)
    return best


@kernel
def _rounds(
    cloud: Cloud,
    fixed: int,
    settings: EpsilonSettings,
    moves: Ints,
    state: _Clusters,
    best: Ints,
    record: Floats,
    start: int,
    stop: int,
) -> None:
    """`record` holds the epsilon of the best picks, the least since the last move, and its age."""
    picks, handicaps, radii = state.picks, state.handicaps, state.radii
    for turn in range(start, stop):
        _assign(cloud, state)
        widest, mean = 0.0, 0.0
        for slot in range(len(picks)):
            _repick(cloud, state, slot, slot >= fixed)
            widest, mean = max(widest, radii[slot]), mean + radii[slot] / len(picks)
        if widest < record[0]:
            record[0] = widest
            for slot in range(len(picks)):
                best[slot] = picks[slot]
        record[1], record[2] = min(record[1], widest), 0 if widest < record[1] else record[2] + 1
        is_stuck = record[2] >= settings.patience
        for slot in range(len(picks)):
            handicap = settings.memory * handicaps[slot] + settings.pull * (radii[slot] - mean)
            handicaps[slot] = 0 if is_stuck else handicap
        for move in range(turn - turn % _MOST_MOVED, turn + 1 if is_stuck else 0):
            slot, record[1] = moves[move, 0], np.inf
            picks[slot], radii[slot] = moves[move, 1], np.inf


@helper
def _assign(cloud: Cloud, state: _Clusters) -> None:
    """Give each point to the pick with the least loss and handicap, and find the corners."""
    points, losses, labels, corners = cloud.points, state.losses, state.labels, state.corners
    reach = -np.inf  # no point fares worse than with the pick that it has
    for slot in range(len(corners)):
        reach = max(reach, state.radii[slot] + state.handicaps[slot])
    for at in range(0, len(losses), WIDTH):
        lanes.store(losses, at, lanes.splat(np.inf, losses))
    for slot in range(len(corners)):
        pick, handicap = state.picks[slot], state.handicaps[slot]
        for column in range(points.shape[1]):
            corners[slot, column] = np.inf
        for group in range(len(cloud.high)):
            bounds = excess(points, pick, cloud.high, group, 1.0)
            close = lanes.less(bounds + handicap, reach) | lanes.equal(bounds + handicap, reach)
            while close:
                block = group * WIDTH + lanes.lowest_bit(close)
                if block >= len(cloud.blocks):
                    break
                close &= close - 1
                at = block * WIDTH
                new = excess(points, pick, cloud.blocks, block, 1.0) + handicap
                old = lanes.load(losses, at)
                lanes.store(labels, at, lanes.where_less(new, old, slot, lanes.load(labels, at)))
                lanes.store(losses, at, lanes.minimum(new, old))
    for point in range(len(points)):
        own = np.uint32(labels[point])
        for column in range(points.shape[1]):
            corners[own, column] = min(corners[own, column], points[point, column])


@helper
def _repick(cloud: Cloud, state: _Clusters, slot: int, is_free: bool) -> None:
    """Find a cluster's radius; if it is free, with the pick that makes that least."""
    radius = 0.0
    for column in range(cloud.points.shape[1]):
        radius = max(radius, cloud.points[state.picks[slot], column] - state.corners[slot, column])
    for group in range(len(cloud.low) if is_free and radius > 0 else 0):
        close = lanes.less(excess(state.corners, slot, cloud.low, group, -1.0), radius)
        while close:
            block = group * WIDTH + lanes.lowest_bit(close)
            close &= close - 1
            losses = excess(state.corners, slot, cloud.blocks, block, -1.0)
            if lanes.less(losses, radius):
                radius = lanes.least(losses)
                state.picks[slot] = block * WIDTH + lanes.lowest_bit(lanes.equal(losses, radius))
    state.radii[slot] = radius
