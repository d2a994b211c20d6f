"""Fitting picks that were made on a small sample to all the points."""

from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry.centres import kmedians, towards_medians
from paretoid.geometry.jit import kernel
from paretoid.geometry.medoids import cluster_medoids
from paretoid.geometry.nearest import nearest
from paretoid.geometry.seeds import filled
from paretoid.selection.search.auto.annealing import Stage
from paretoid.selection.search.auto.stages import improved
from paretoid.selection.search.partitioning import kmedoids_picks
from paretoid.selection.search.problem import SubsetProblem

_TOKEN_WEIGHT = 1e-6
_MIN_TRIALS, _CELL_VISITS = 24, 200_000_000


class Refining(NamedTuple):
    rows: int  # for each pick, in the larger sample
    rounds: int  # of k-medians
    options: int  # how many of the points nearest to each centre may become its pick
    polish: Stage | None  # swaps among those options


def refined(
    problem: SubsetProblem, picks: Ints, rows: Ints, weights: Floats, plan: Refining, dtype: type
) -> Ints:
    """Move the picks with the help of a weighted sample, whose ascending `rows` hold them."""
    points, workers, fixed, k = problem.points, problem.workers, problem.fixed, problem.k
    sample, start = problem.restricted(rows, weights), rows.searchsorted(picks)
    if problem.plus:  # a free centre would run off to the ideal point
        picks = _repicked(problem, rows[kmedoids_picks(sample, start)])
        centres = points[picks]
    else:
        cloud, origin = sample.centred(dtype)
        centres = origin + kmedians(cloud, cloud.points[start], len(fixed), plan.rounds, workers)

    labels, squared = nearest(points, centres, workers)
    options = picks[:, None].repeat(plan.options, axis=1)
    _keep_closest(labels, squared, options, np.full(options.shape, np.inf))
    if not problem.plus:  # a last step, on all the points, rids the centres of the sample's noise
        centres = towards_medians(points, problem.weights, labels, squared, centres, workers)
    best = np.square(points[options] - centres[:, None]).sum(axis=2).argmin(axis=1)
    picks = np.concatenate([fixed, options[np.arange(k), best][len(fixed) :]])
    picks = filled(picks[np.sort(np.unique(picks, return_index=True)[1])], k, len(points))
    if plan.polish is None:
        return picks

    # The options join the sample. Without a token weight they would have no nearest pick.
    joined = np.zeros(len(points))
    joined[options] = joined[picks] = _TOKEN_WEIGHT
    joined[rows] = weights + _TOKEN_WEIGHT
    rows = np.flatnonzero(joined > 0)
    part = problem.restricted(rows, joined[rows])
    start, contenders = rows.searchsorted(picks), rows.searchsorted(options.ravel())
    result: Ints = rows[improved(part, part.centred(dtype)[0], start, [plan.polish], contenders)[0]]
    return result


def affordable_trials(cells: int) -> int:
    """Return how many rows a search for a medoid may measure. The most promising come first."""
    return max(_MIN_TRIALS, _CELL_VISITS // cells)


def _repicked(problem: SubsetProblem, picks: Ints) -> Ints:
    """Return the medoids of the picks' clusters: a knee may be a row that no sample holds."""
    points, weights, k, fixed, plus, _, workers = problem
    labels, _squared = nearest(points, points[picks], workers, plus=plus)
    labels[picks] = np.arange(k)
    medoids = cluster_medoids(
        points,
        weights,
        labels,
        k,
        workers,
        plus=plus,
        current=picks,
        trials=affordable_trials(points.size),
    )
    return np.concatenate([fixed, medoids[len(fixed) :]])


@kernel
def _keep_closest(labels: Ints, distances: Floats, closest: Ints, kept: Floats) -> None:
    """Fill each cluster's row of `closest` with its nearest points, nearest first."""
    for point in range(len(labels)):
        cluster, at = np.uint32(labels[point]), closest.shape[1] - 1
        if distances[point] < kept[cluster, at]:
            while at > 0 and distances[point] < kept[cluster, at - 1]:
                closest[cluster, at] = closest[cluster, at - 1]
                kept[cluster, at] = kept[cluster, at - 1]
                at -= 1
            closest[cluster, at], kept[cluster, at] = point, distances[point]
