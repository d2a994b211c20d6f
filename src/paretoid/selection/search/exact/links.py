"""An indicator along a front of two objectives, as the costs of links between neighbouring picks.

The nodes are the points in order, between a start and an end that serve nobody. A row or a weight
fares worse the farther along the front its pick lies, so only the picks on either side of it
count. It follows that the costs are Monge: for a ≤ b < c ≤ d,
link(a, c) + link(b, d) ≤ link(a, d) + link(b, c).
"""

from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH

IGD, IGD_PLUS, EPSILON, HYPERVOLUME, R2 = range(5)
KINDS = {"igd": IGD, "igd+": IGD_PLUS, "epsilon": EPSILON, "hypervolume": HYPERVOLUME, "r2": R2}
X, Y, WEIGHT, NODE, SUM_W, SUM_WX, SUM_WY = range(7)  # the lines of `Front.table`


class Front(NamedTuple):
    """Nodes along which x never falls and y never rises."""

    kind: int
    table: Floats  # a column for each node, and a block of padding
    stops: Ints  # for each node but the end, the next that no link may pass: a fixed one or the end


def to_front(kind: int, points: Floats, weights: Floats, fixed: Ints, ref: Floats) -> Front:
    """Lay out ordered points. `ref` is the hypervolume's reference point, or R2's ideal."""
    end, middle = len(points) + 1, len(points) // 2
    table = np.zeros((SUM_WY + 1 if kind == IGD_PLUS else SUM_W, end + 1 + WIDTH))
    table[NODE] = np.arange(table.shape[1])
    xy = table[:WEIGHT, 1:end]
    xy[:], table[WEIGHT, 1:end] = points.T, weights
    table[Y, 0] = table[X, end] = np.inf
    if kind == HYPERVOLUME:  # in the unit square, where no area overflows
        ideal = xy.min(axis=1, keepdims=True)
        xy[:] = (xy - ideal) / (ref[:, None] - ideal)
        table[Y, 0] = table[X, end] = 1
    elif kind == R2:
        with np.errstate(divide="ignore", over="ignore"):
            xy[:] = 1 / np.abs(np.maximum(xy - ref[:, None], 0))
        table[Y, 0], table[X, end], table[Y, end] = 0, 0, np.inf
    elif kind == IGD_PLUS:  # running totals start from the middle, so that no outlier swamps them
        xy -= points[middle, :, None]
        terms = np.vstack([weights, weights * xy])
        table[SUM_W:, middle + 1 : end] = terms[:, middle:].cumsum(axis=1)
        table[SUM_W:, :middle] = -terms[:, :middle][:, ::-1].cumsum(axis=1)[:, ::-1]
    stops = np.append(np.sort(fixed) + 1, end)
    return Front(kind, table, stops.repeat(np.diff(stops, prepend=0)))


def link_costs(front: Front, lefts: Ints, rights: Ints) -> Floats:
    """Return the cost of each link."""
    costs = np.empty(len(lefts))
    _fill_costs(front, lefts, rights, costs)
    return costs


@kernel
def _fill_costs(front: Front, lefts: Ints, rights: Ints, costs: Floats) -> None:
    for at in range(len(costs)):
        costs[at] = link(front, lefts[at], rights[at])


@kernel
def link(front: Front, i: int, j: int) -> float:
    """Return the cost of the stretch between picks i and j: a sum, or for epsilon a maximum."""
    table = front.table
    if j - i == len(front.stops):  # a chain without picks
        return np.inf
    if front.kind == HYPERVOLUME:  # the area left undominated
        return float((table[X, j] - table[X, i]) * table[Y, i])
    if front.kind == R2:  # twice the integral, from the reciprocals of the gaps to the ideal
        return float(1 / (table[X, j] + table[Y, i]) - 1 / (table[X, j] + table[Y, j]))
    if front.kind == IGD:
        return _distances(table, i, j)
    # A row between two picks is beaten in y alone by the left one, and in x alone by the right one.
    last = _last_served(table, i, j)
    if front.kind == EPSILON:
        left = table[Y, i] - table[Y, last] if last > i else 0.0
        return float(max(left, table[X, j] - table[X, last + 1] if last + 1 < j else 0.0))
    total = 0.0
    if last > i:
        total += table[Y, i] * _sum(table, SUM_W, i, last) - _sum(table, SUM_WY, i, last)
    if last + 1 < j:
        total += table[X, j] * _sum(table, SUM_W, last, j - 1) - _sum(table, SUM_WX, last, j - 1)
    return total


@helper
def _sum(table: Floats, line: int, after: int, last: int) -> float:
    return float(table[line, last] - table[line, after])


@helper
def _last_served(table: Floats, i: int, j: int) -> int:
    """Return the last node before j that is better off with pick i, or i if there is none."""
    last, span, left, right = i, j - i, table[Y, i], table[X, j]
    while span > 1:
        half = span >> 1
        node = np.uint64(last + half)
        last += half * (left - table[Y, node] < right - table[X, node])
        span -= half
    return last


@helper
def _distances(table: Floats, i: int, j: int) -> float:
    """Sum the weighted distances from the nodes between two picks to the nearer one."""
    total = lanes.splat(0, table)
    for at in range(i + 1, j, WIDTH):
        x, y = lanes.load(table, (X, at)), lanes.load(table, (Y, at))
        dx, dy, ex, ey = x - table[X, i], y - table[Y, i], x - table[X, j], y - table[Y, j]
        nearer = lanes.sqrt(lanes.minimum(dx * dx + dy * dy, ex * ex + ey * ey))
        costs = nearer * lanes.load(table, (WEIGHT, at))
        total += lanes.where_less(lanes.load(table, (NODE, at)), j, costs, 0)
    return float(lanes.total(total))
