"""Picks with a low additive epsilon: the k-centre problem under the loss max(pick − row).

A pick's worst loss over some rows is its loss at their corner, the best value of each objective. So
one pass over the points finds the best pick for a whole cluster.
"""

from typing import NamedTuple

import numpy as np

from paretoid import metrics
from paretoid.arrays import Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.blocks import Cloud, pad, to_blocks, to_cloud
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH, Lanes
from paretoid.selection.candidates.archive import Archive
from paretoid.selection.search.greedy import spread_out
from paretoid.selection.search.problem import SubsetProblem
from paretoid.workers import Workers

_MOST_MOVED = 5  # picks at once, since one alone is mostly drawn back to where it was
_PICKS_THAT_DOUBLE = 100  # the time of a round


class EpsilonSettings(NamedTuple):
    """The defaults are the normal effort."""

    work: int = 5_000_000  # rounds times points times objectives, for few picks,
    min_rounds: int = 30  # within these bounds
    max_rounds: int = 30_000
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


def measure(archive: Archive, picks: list[Ints], _: Workers) -> float:
    """Return the worst loss of any candidate among the picks of its group."""
    pairs = zip(archive.pools, picks, strict=True)
    worst = max(metrics.epsilon(pool.points[at], pool.points) for pool, at in pairs)
    return worst * archive.scale.factor


def greedy(problem: SubsetProblem) -> Ints:
    """Add the first point that leaves the least epsilon; if none lowers it, the worst served."""
    return _greedy(problem)[0]


def auto(problem: SubsetProblem) -> Ints:
    """Improve greedy's picks by rounds of assigning and re-picking. Linear memory."""
    picks, epsilon = _greedy(problem)
    count, k, settings = len(problem.points), problem.k, SETTINGS[problem.options.effort]
    if k - len(problem.fixed) == 1 or epsilon == 0:
        return picks
    part, order = problem.sorted()
    cloud, best = to_cloud(part.points, part.weights), order.argsort()[picks]
    by_pick = np.zeros(k), np.empty((k, cloud.points.shape[1])), np.full(k, np.inf)
    state = _Clusters(best.copy(), *by_pick, *np.zeros((2, len(cloud.weights))))
    rounds = int(settings.work / part.points.size / (1 + k / _PICKS_THAT_DOUBLE))
    rounds = min(max(rounds, settings.min_rounds), settings.max_rounds)
    moves = problem.rng.integers([len(problem.fixed), 0], [k, count], (rounds, 2))
    record = np.array([epsilon, np.inf, 0])
    run = problem.workers.sliced(_rounds, 2 * k * cloud.points.size)
    run(cloud, len(problem.fixed), settings, moves, state, best, record, 0, rounds)
    return spread_out(problem, order[np.unique(best)])


def _greedy(problem: SubsetProblem) -> tuple[Ints, float]:
    points, fixed = problem.points, problem.fixed.tolist()
    blocks, picks = to_blocks(points), list[int]()
    losses = pad(np.full(len(points), np.inf), np.float64, -np.inf)
    worst = 0
    for at in problem.workers.track(range(problem.k), "greedy"):
        if at >= len(fixed) and losses[worst] <= 0:
            return spread_out(problem, np.array(picks)), 0
        picks.append(fixed[at] if at < len(fixed) else _next(points, blocks, losses, worst))
        worst, _ = _worst_served(points, picks[-1], blocks, losses, losses)
    return np.array(picks), losses[worst]


def _next(points: Floats, blocks: Floats, losses: Floats, worst: int) -> int:
    """Bound what each point would leave by a few witnesses, until the lowest bound proves true."""
    bounds, trial, witness = np.full_like(losses, -np.inf), np.empty_like(losses), worst
    while True:
        point, bound = _most_hopeful(points, witness, blocks, losses[witness], bounds)
        witness, epsilon = _worst_served(points, point, blocks, losses, trial)
        if epsilon <= bound:
            return point if epsilon < losses[worst] else worst


@helper
def _excess(points: Floats, point: int, blocks: Floats, block: int, sign: float) -> Lanes:
    """Return max(point − row) for each row of a block, or with a sign of −1 max(row − point)."""
    most = lanes.splat(-np.inf, blocks)
    for column in range(blocks.shape[1]):
        values = lanes.load(blocks, (block, column, 0))
        gaps = points[point, column] - values if sign > 0 else values - points[point, column]
        most = lanes.maximum(most, gaps)
    return most


@helper
def _first_equal(values: Floats, value: float) -> int:
    for at in range(0, len(values), WIDTH):
        found = lanes.equal(lanes.load(values, at), value)
        if found:
            return int(at + lanes.lowest_bit(found))
    return 0


@kernel
def _worst_served(
    points: Floats, pick: int, blocks: Floats, losses: Floats, result: Floats
) -> tuple[int, float]:
    """Put in `result` the losses with one more pick. Return the point with the most, and that."""
    most = lanes.splat(-np.inf, losses)
    for block in range(len(blocks)):
        excess = _excess(points, pick, blocks, block, 1.0)
        new = lanes.minimum(excess, lanes.load(losses, block * WIDTH))
        lanes.store(result, block * WIDTH, new)
        most = lanes.maximum(most, new)
    return _first_equal(result, lanes.greatest(most)), lanes.greatest(most)


@kernel
def _most_hopeful(
    points: Floats, witness: int, blocks: Floats, loss: float, bounds: Floats
) -> tuple[int, float]:
    """Raise each point's bound to the loss that it would leave a witness. Return the lowest."""
    least = lanes.splat(np.inf, bounds)
    for block in range(len(blocks)):
        left = lanes.minimum(_excess(points, witness, blocks, block, -1.0), loss)
        new = lanes.maximum(left, lanes.load(bounds, block * WIDTH))
        lanes.store(bounds, block * WIDTH, new)
        least = lanes.minimum(least, new)
    return _first_equal(bounds, lanes.least(least)), lanes.least(least)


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
            bounds = _excess(points, pick, cloud.high, group, 1.0)
            close = lanes.less(bounds + handicap, reach) | lanes.equal(bounds + handicap, reach)
            while close:
                block = group * WIDTH + lanes.lowest_bit(close)
                if block >= len(cloud.blocks):
                    break
                close &= close - 1
                at = block * WIDTH
                new = _excess(points, pick, cloud.blocks, block, 1.0) + handicap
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
        close = lanes.less(_excess(state.corners, slot, cloud.low, group, -1.0), radius)
        while close:
            block = group * WIDTH + lanes.lowest_bit(close)
            close &= close - 1
            excess = _excess(state.corners, slot, cloud.blocks, block, -1.0)
            if lanes.less(excess, radius):
                radius = lanes.least(excess)
                state.picks[slot] = block * WIDTH + lanes.lowest_bit(lanes.equal(excess, radius))
    state.radii[slot] = radius
