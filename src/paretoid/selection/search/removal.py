"""Greedy removal: start from every point and drop the one whose loss raises IGD least."""

from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.kdtree import NO_GROUP, KDTree, entry_floors, kdtree, scratch, search
from paretoid.geometry.lanes import WIDTH
from paretoid.geometry.medoids import TIE
from paretoid.selection.search.problem import SubsetProblem

_STEPS_PER_CALL = 500


class _Removal(NamedTuple):
    """Each point's two nearest picks, which edges 2p and 2p + 1 lead to, and each pick's loss.

    Points are entries of a k-d tree, and `floors` and `losses` hold each box's least value too.
    """

    tree: KDTree
    points: Floats
    weights: Floats
    floors: Floats  # 0 for a pick and infinite once it is dropped, so that searches pass it by
    losses: Floats  # what dropping a pick would cost; infinite if it is fixed or dropped
    picks: Ints  # for each edge, its pick
    distances: Floats  # for each edge
    heads: Ints  # each pick's edges, as a list linked through `links` and ended by -1
    links: Ints


def greedy_removal(problem: SubsetProblem) -> Ints:
    """Return the k points that are left. Linear memory, and O(n log(n/k)) neighbour searches."""
    count, tree = len(problem.points), kdtree(problem.points)
    floors = entry_floors(tree, np.zeros(count))
    losses = entry_floors(tree, np.where(np.isin(np.arange(count), problem.fixed), np.inf, 0))
    edges = np.full(2 * count, -1), np.zeros(2 * count)
    lists = np.full(count, -1), np.empty(2 * count, np.int64)
    ordered = problem.points[tree.order], problem.weights[tree.order]
    state = _Removal(tree, *ordered, floors, losses, *edges, *lists)
    work = np.zeros(len(floors), np.int32), np.empty(2, np.int64), np.empty(2), *scratch()
    steps = 2 * count - problem.k
    advance = problem.workers.sliced(_advance, 2 * problem.points.size)
    for start in problem.workers.track(range(0, steps, _STEPS_PER_CALL), "greedy removal"):
        advance(state, *work, start, min(start + _STEPS_PER_CALL, steps))
    result: Ints = tree.order[floors[:count] == 0]
    return result


@kernel
def _advance(
    state: _Removal,
    groups: Ints,
    pair: Ints,
    squared: Floats,
    pending: Floats,
    path: Ints,
    start: int,
    stop: int,
) -> None:
    """Take steps: the first n each find a point's nearest picks, and the rest each drop a pick."""
    tree, floors, points = state.tree, state.floors, state.points
    for step in range(start, stop):
        if step < len(points):
            edge = 2 * step
            state.links[edge], state.links[edge + 1] = edge + 1, -1
        else:
            pick = _cheapest(state)
            _set(tree, floors, pick, np.inf)
            _set(tree, state.losses, pick, np.inf)
            edge = state.heads[pick]
        has_two_left = step < max(len(points), 2 * len(points) - 2)
        while edge >= 0 and has_two_left:
            point, following = edge // 2, state.links[edge]
            squared[0] = squared[1] = np.inf
            search(tree, floors, groups, points, point, NO_GROUP, pair, squared, pending, path)
            new = int(pair[0] == state.picks[edge ^ 1])
            _add_loss(state, point, -1.0)
            state.picks[edge], state.distances[edge] = pair[new], squared[new] ** 0.5
            state.links[edge], state.heads[pair[new]] = state.heads[pair[new]], edge
            _add_loss(state, point, 1.0)
            edge = following


@helper
def _add_loss(state: _Removal, point: int, sign: float) -> None:
    """Add to the nearest pick's loss, or take from it, what the point would lose with that pick."""
    a, b = state.distances[2 * point], state.distances[2 * point + 1]
    if state.picks[2 * point + 1] >= 0:
        pick = state.picks[2 * point + (b < a)]
        loss = state.losses[pick] + sign * state.weights[point] * abs(a - b)
        _set(state.tree, state.losses, pick, loss)


@helper
def _set(tree: KDTree, values: Floats, entry: int, value: float) -> None:
    values[entry] = value
    while entry // WIDTH < len(tree.parents):
        block, entry = entry // WIDTH, tree.parents[entry // WIDTH]
        values[entry] = lanes.least(lanes.load(values, block * WIDTH))


@helper
def _cheapest(state: _Removal) -> int:
    """Return the first pick with the least loss, give or take rounding."""
    tree, block = state.tree, len(state.tree.low) - 1
    least = lanes.least(lanes.load(state.losses, block * WIDTH))
    limit = least + abs(least) * TIE
    while True:
        costlier = lanes.less(limit, lanes.load(state.losses, block * WIDTH))
        entry: int = block * WIDTH + lanes.lowest_bit(lanes.ALL ^ costlier)
        if entry < len(state.points):
            return entry
        block = tree.children[entry]
