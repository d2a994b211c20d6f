"""Weighted samples that stand in for a large archive."""

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry.dominance import distinct_front
from paretoid.geometry.jit import kernel
from paretoid.geometry.lanes import WIDTH
from paretoid.geometry.nearest import nearest
from paretoid.geometry.seeds import seeds
from paretoid.selection.search.problem import SubsetProblem

_PILOT_ROWS = 1024  # the rough picks come from this many rows, so they cost little
_PROBE_ROWS, _THIN = 256, 0.8  # of so few rows, most look non-dominated even where few are
MIN_REDUCTION = 1.5  # a sample that is not this many times smaller is not worth its noise


def thin_front(problem: SubsetProblem) -> Ints | None:
    """Return the non-dominated points, which alone IGD+ would pick, if they are few among all."""
    points, workers = problem.points, problem.workers
    if not problem.plus or problem.options.pareto_filter:
        return None
    some = np.ascontiguousarray(points[:: len(points) // _PROBE_ROWS + 1])
    is_thin = len(distinct_front(some, workers)) < _THIN * len(some)
    return distinct_front(points, workers) if is_thin else None


def importance(problem: SubsetProblem) -> Floats:
    """Return the running total of the points' shares of a sample, from 0.

    Half follows the cost under a few rough picks, and their clusters share a quarter equally, so
    that no far group is missed however small it is. The rest follows the weights. A `thin_front`
    gets half as much again.
    """
    points, weights, workers = problem.points, problem.weights, problem.workers
    pilot = problem.rng.integers(len(points), size=_PILOT_ROWS)
    if (front := thin_front(problem)) is not None:
        pilot = front[pilot % len(front)]
    cloud, _ = problem._replace(fixed=pilot[:0]).restricted(pilot).centred(np.float32)
    rough = pilot[seeds(cloud, WIDTH, pilot[:0], problem.rng, trials=1, squared=False)]
    labels, costs = nearest(points, points[rough], workers, plus=problem.plus)
    np.sqrt(costs, out=costs)
    costs *= weights
    ends = np.zeros(len(points) + 1)
    sizes = np.bincount(labels)
    floors = 0.25 / np.count_nonzero(sizes) / np.maximum(sizes, 1)
    if front is not None:
        labels[front] += len(floors)
        floors = np.append(floors, floors + 0.5 / len(front))
    _accumulate(
        costs, 0.5 / (costs.sum() or 1), weights, 0.25 / weights.sum(), labels, floors, ends
    )
    return ends


@kernel
def _accumulate(
    costs: Floats,
    per_cost: float,
    weights: Floats,
    per_weight: float,
    labels: Ints,
    floors: Floats,
    ends: Floats,
) -> None:
    total = 0.0
    for point in range(len(costs)):
        total += costs[point] * per_cost + weights[point] * per_weight + floors[labels[point]]
        ends[point + 1] = total


def sample(problem: SubsetProblem, ends: Floats, size: int, also: Ints) -> tuple[Ints, Floats]:
    """Draw about `size` points by `importance`, weighted so that sums over them are unbiased.

    One draw falls in each of `size` runs of points, so points in spatial order give an even sample,
    with far less noise than a random one. The fixed points and `also` are always there, without
    weight unless they were drawn. If `size` is most of the points, the sample is all of them.
    """
    if len(problem.points) <= MIN_REDUCTION * size:
        return np.arange(len(problem.points)), problem.weights
    step = ends[-1] / size
    drawn = ends[1:-1].searchsorted((np.arange(size) + problem.rng.random(size)) * step)
    forced = np.concatenate([also, problem.fixed])
    listed = np.sort(np.concatenate([drawn, forced]), kind="stable")
    firsts = np.flatnonzero(np.diff(listed, prepend=-1))
    rows, times = listed[firsts], np.diff(firsts, append=len(listed))
    np.subtract.at(times, rows.searchsorted(forced), 1)
    expected = (ends[rows + 1] - ends[rows]) / step
    # A point that spans two runs is sure to be drawn, and stands for itself alone.
    return rows, problem.weights[rows] * np.where(expected < 2, times / expected, 1)
