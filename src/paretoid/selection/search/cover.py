"""Few picks that leave every point within a given distance of one."""

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.blocks import Cloud, squared_bounds, squared_distances, to_cloud
from paretoid.geometry.jit import kernel
from paretoid.geometry.lanes import WIDTH
from paretoid.selection.search.problem import SubsetProblem

_TRIALS = 256  # points weighed for each pick; to weigh all within reach would take quadratic time


def cover(problem: SubsetProblem) -> Ints:
    """Return the picks, fixed ones first; `problem.k` plays no part. Linear memory.

    A sweep along the first objective meets the uncovered points in turn. Of the points that would
    cover the one at hand, it picks that which covers the most others too, so that picks pack
    against those before them. Then it drops any pick that later ones made needless.
    """
    points, picks = problem.points, problem.fixed.tolist()
    cloud = to_cloud(points, np.ones(len(points)))
    limit = np.nextafter(problem.radius * problem.radius, np.inf)
    covers = np.zeros(len(points), np.int64)  # how many picks cover each point
    uncovered = cloud.weights  # 1 or 0 for each point
    found = np.empty(len(uncovered), np.int64)

    def around(point: int) -> Ints:
        rows = found[: _list_within(cloud, limit, point, found)]
        return rows[rows < len(points)]

    def add_pick(pick: int) -> None:
        rows = around(pick)
        covers[rows] += 1
        uncovered[rows] = 0

    for pick in picks:
        add_pick(pick)
    sweep = np.argsort(points[:, 0], kind="stable").tolist()
    for point in problem.workers.track(sweep, "covering"):
        if uncovered[point]:
            options = around(point)
            options = options[:: len(options) // _TRIALS + 1].copy()
            totals = np.zeros(len(options))
            _weigh_within(cloud, limit, point, options, totals)
            picks.append(int(options[totals.argmax()]))
            add_pick(picks[-1])

    kept = picks[: len(problem.fixed)]
    for pick in picks[len(problem.fixed) :]:
        if covers[rows := around(pick)].min() > 1:
            covers[rows] -= 1
        else:
            kept.append(pick)
    return np.array(kept)


@kernel
def _list_within(cloud: Cloud, limit: float, point: int, found: Ints) -> int:
    count = 0
    for group in range(len(cloud.low)):
        close = lanes.less(squared_bounds(cloud.points, point, cloud, group, False), limit)
        while close:
            block = group * WIDTH + lanes.lowest_bit(close)
            close &= close - 1
            inside = lanes.less(
                squared_distances(cloud.points, point, cloud.blocks, block, False), limit
            )
            while inside:
                found[count] = block * WIDTH + lanes.lowest_bit(inside)
                inside &= inside - 1
                count += 1
    return count


@kernel
def _weigh_within(cloud: Cloud, limit: float, point: int, options: Ints, totals: Floats) -> None:
    """Add up the weight within the limit of each option, which are within the limit of `point`."""
    for group in range(len(cloud.low)):
        # An option reaches at most twice as far from the point as the point does.
        if not lanes.less(squared_bounds(cloud.points, point, cloud, group, False), 4 * limit):
            continue
        for at in range(len(options)):
            option, total = options[at], lanes.splat(0, cloud.weights)
            close = lanes.less(squared_bounds(cloud.points, option, cloud, group, False), limit)
            while close:
                block = group * WIDTH + lanes.lowest_bit(close)
                close &= close - 1
                squared = squared_distances(cloud.points, option, cloud.blocks, block, False)
                weights = lanes.load(cloud.weights, block * WIDTH)
                total += lanes.where_less(squared, limit, weights, 0)
            totals[at] += lanes.total(total)
