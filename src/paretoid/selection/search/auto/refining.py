"""Fitting picks that were made on a small sample to all the points."""

import math

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry.centres import kmedians, towards_medians
from paretoid.geometry.jit import kernel
from paretoid.geometry.nearest import nearest, nearest_in_order
from paretoid.geometry.screening import MAX_CENTRES
from paretoid.geometry.seeds import filled
from paretoid.selection.search.auto.annealing import improved
from paretoid.selection.search.auto.service import service
from paretoid.selection.search.auto.settings import economy, settings_of
from paretoid.selection.search.partitioning import kmedoids_picks, repicked
from paretoid.selection.search.problem import SubsetProblem
from paretoid.selection.search.sampling import thin_front

_TOKEN_WEIGHT = 1e-6  # a row without weight would have no nearest pick


def refined(problem: SubsetProblem, picks: Ints, rows: Ints, weights: Floats, dtype: type) -> Ints:
    """Move the picks with the help of a weighted sample, whose ascending `rows` hold them."""
    points, workers, fixed, k = problem.points, problem.workers, problem.fixed, problem.k
    plan = settings_of(problem)
    sample, start = _part(problem, rows, weights), rows.searchsorted(picks)
    if problem.plus:  # a free centre would run off to the ideal point
        picks = rows[kmedoids_picks(sample, start)]
        labels, _ = nearest(points, points[picks], workers, plus=True)
        labels[picks] = np.arange(k)
        # A last step on all the points, since a knee may be a row that no sample holds.
        picks = repicked(problem, labels, picks, trials=affordable_trials(problem))
        centres = points[picks]
    else:
        cloud, origin = sample.centred(dtype)
        rounds = math.ceil(plan.median_rounds * economy(problem) ** 2)
        medians = kmedians(cloud, cloud.points[start], len(fixed), rounds, workers)
        centres = origin + medians

    if k < max(plan.sorting_picks, MAX_CENTRES):
        labels, squared = nearest(points, centres, workers)
    else:  # which would sort them again
        labels, squared, _ = nearest_in_order(points, centres, workers, both=False)
    closest = picks[:, None].repeat(math.ceil(plan.nearest_rows * economy(problem)), axis=1)
    _keep_closest(labels, squared, closest, np.full(closest.shape, np.inf))
    if not problem.plus:  # a last step, on all the points, rids the centres of the sample's noise
        centres = towards_medians(points, problem.weights, labels, squared, centres, workers)
    best = np.square(points[closest] - centres[:, None]).sum(axis=2).argmin(axis=1)
    picks = np.concatenate([fixed, closest[np.arange(k), best][len(fixed) :]])
    picks = filled(picks[np.sort(np.unique(picks, return_index=True)[1])], k, len(points))
    if plan.polish is None:
        return picks
    if (front := thin_front(sample)) is not None:  # where a better pick may lie anywhere
        closest = np.append(closest, rows[front])

    # The closest rows join the sample, as the swap candidates.
    joined = np.zeros(len(points))
    joined[closest] = joined[picks] = _TOKEN_WEIGHT
    joined[rows] = weights + _TOKEN_WEIGHT
    rows = np.flatnonzero(joined > 0)
    part = _part(problem, rows, joined[rows])
    cloud, candidates = part.centred(dtype)[0], rows.searchsorted(closest.ravel())
    served = service(part, cloud, rows.searchsorted(picks))
    return rows[improved(part, cloud, served, [plan.polish], candidates).picks]


def _part(problem: SubsetProblem, rows: Ints, weights: Floats) -> SubsetProblem:
    """Restrict the problem to ascending rows, without a copy if those are all."""
    is_all = len(rows) == len(problem.points)
    return problem._replace(weights=weights) if is_all else problem.restricted(rows, weights)


def affordable_trials(problem: SubsetProblem) -> int:
    """Return how many rows a search for a medoid may measure."""
    settings = settings_of(problem)
    return max(settings.min_medoid_trials, settings.medoid_cells // problem.points.size)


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
