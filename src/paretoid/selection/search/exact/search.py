"""Whether a problem lies along a front of two objectives, and its best picks if it does."""

from collections.abc import Callable

import numpy as np

from paretoid.arrays import Ints
from paretoid.selection.search.exact import links
from paretoid.selection.search.exact.links import Front, link_costs, to_front
from paretoid.selection.search.exact.programme import cheapest_chain
from paretoid.selection.search.greedy import spread_out
from paretoid.selection.search.picking import along_front
from paretoid.selection.search.problem import SubsetProblem
from paretoid.workers import Workers

MAX_IGD_POINTS = 5000  # a link of IGD sums its rows one by one, so time grows as their square
# Points, beyond which annealing takes less time. So does the medoid, which is one pick.
_QUICKER_UP_TO = {"igd": 1000, "igd+": 2000}


def optimum(problem: SubsetProblem) -> Ints | None:
    """Return the best k picks, or None if they cannot be had, or not in the effort's time."""
    return _picked(problem, cheapest_chain) if _is_affordable(problem) else None


def greedy_along_front(problem: SubsetProblem) -> Ints | None:
    """Return greedy's picks for an indicator that sums its links, or None if there is no front."""
    return _picked(problem, _greedy_chain)


def _is_affordable(problem: SubsetProblem) -> bool:
    count, name = len(problem.points), problem.options.goal.name
    if problem.options.effort == "best":
        return name != "igd" or count <= MAX_IGD_POINTS
    return name not in _QUICKER_UP_TO or (problem.k > 1 and count <= _QUICKER_UP_TO[name])


def _picked(problem: SubsetProblem, search: Callable[[Front, int, Workers], Ints]) -> Ints | None:
    """Search the points that can count. If those are too few, spread the other picks out."""
    kind = links.KINDS.get(problem.options.goal.name)
    if kind is None or problem.points.shape[1] != 2 or (rows := _in_order(problem, kind)) is None:
        return None
    if not len(rows):  # a group with nothing inside the reference point
        return None
    held = np.flatnonzero(np.isin(rows, problem.fixed))
    k = problem.k - len(problem.fixed) + len(held)
    if len(rows) > k:
        points, weights = problem.points.take(rows, axis=0), problem.weights[rows]
        rows = rows[search(to_front(kind, points, weights, held, problem.ref), k, problem.workers)]
    return spread_out(problem, np.append(problem.fixed, rows[~np.isin(rows, problem.fixed)]))


def _in_order(problem: SubsetProblem, kind: int) -> Ints | None:
    """Return the points that can count, along the front; or None if one of them lies behind it."""
    points = problem.points
    rows = along_front(points * [1, -1])
    if kind == links.HYPERVOLUME:
        rows = rows[((points[:, 0] < problem.ref[0]) & (points[:, 1] < problem.ref[1]))[rows]]
    y = points[:, 1][rows]
    if kind not in (links.IGD, links.IGD_PLUS):  # which alone sum over dominated rows too
        rows = rows[(y == np.minimum.accumulate(y)) | np.isin(rows, problem.fixed)]
        y = points[:, 1][rows]
    return rows if (y[1:] <= y[:-1]).all() else None


def _greedy_chain(front: Front, k: int, workers: Workers) -> Ints:
    """Return k points in greedy's order. A pick changes the gains only between its neighbours."""
    nodes = np.append(0, np.unique(front.stops))
    picks, changes = nodes[1:-1].tolist(), np.full(len(front.stops), np.inf)

    def weigh(left: int, right: int) -> None:
        between = np.arange(left + 1, right)
        lefts, rights = np.full_like(between, left), np.full_like(between, right)
        split = link_costs(front, lefts, between) + link_costs(front, between, rights)
        changes[between] = split - (links.link(front, left, right) if picks else 0)

    for left, right in zip(nodes[:-1].tolist(), nodes[1:].tolist(), strict=True):
        weigh(left, right)
    for _ in workers.track(range(len(picks), k), "greedy"):
        picks.append(pick := int(changes.argmin()))
        changes[pick], at = np.inf, nodes.searchsorted(pick)
        weigh(int(nodes[at - 1]), pick)
        weigh(pick, int(nodes[at]))
        nodes = np.concatenate([nodes[:at], [pick], nodes[at:]])
    return np.array([node - 1 for node in picks])
