"""Fitting picks that were made on a small sample to all the points."""

from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry.centres import kmedians
from paretoid.geometry.jit import kernel
from paretoid.geometry.nearest import nearest
from paretoid.geometry.seeds import filled
from paretoid.selection.auto.annealing import Stage
from paretoid.selection.auto.stages import improved
from paretoid.selection.partitioning import kmedoids_picks
from paretoid.selection.problem import Problem

_TOKEN_WEIGHT = 1e-6


class Refining(NamedTuple):
    rows: int  # for each pick, in the larger sample
    rounds: int  # of k-medians
    polish: Stage | None  # swaps among the points nearest to each centre


def refined(
    problem: Problem, picks: Ints, rows: Ints, weights: Floats, plan: Refining, dtype: type
) -> Ints:
    """Move the picks to where they serve the weighted sample `rows` best, which holds them."""
    fixed, k = problem.fixed, problem.k
    part, _ = problem._replace(fixed=picks).restricted(rows, weights).sorted()
    if problem.plus:  # a free centre would run off to the ideal point
        centres = part.points[
            kmedoids_picks(part._replace(fixed=part.fixed[: len(fixed)]), part.fixed)
        ]
    else:
        cloud, origin = part.centred(dtype)
        centres = origin + kmedians(
            cloud, cloud.points[part.fixed], len(fixed), plan.rounds, problem.workers
        )

    labels, squared, _ = nearest(problem.points, centres, problem.workers)
    closest = np.full((k, plan.polish.contenders if plan.polish else 1), -1)
    _keep_closest(labels, squared, closest, np.full(closest.shape, np.inf))
    picks = np.where(closest[:, 0] >= 0, closest[:, 0], picks)
    picks[: len(fixed)] = fixed
    picks = filled(picks[np.sort(np.unique(picks, return_index=True)[1])], k, len(labels))
    if plan.polish is None:
        return picks

    marked = np.concatenate([picks, closest[closest >= 0]])
    extra = np.setdiff1d(marked, rows, assume_unique=False)
    rows, weights = np.concatenate([rows, extra]), np.concatenate([weights, np.zeros(len(extra))])
    weights = np.maximum(weights, _TOKEN_WEIGHT)  # a row without weight has no nearest pick
    part, order = problem._replace(fixed=marked).restricted(rows, weights).sorted()
    cloud, _ = part.centred(dtype)
    found, _ = improved(problem, cloud, part.fixed[:k], [plan.polish], part.fixed[k:])
    result: Ints = rows[order[found]]
    return result


@kernel
def _keep_closest(labels: Ints, distances: Floats, closest: Ints, kept: Floats) -> None:
    """Fill each cluster's row of `closest` with its nearest points, nearest first."""
    for point in range(len(labels)):
        cluster, at = np.uint32(labels[point]), closest.shape[1] - 1
        if distances[point] < kept[cluster, at]:
            while at > 0 and distances[point] < kept[cluster, at - 1]:
                closest[cluster, at], kept[cluster, at] = (
                    closest[cluster, at - 1],
                    kept[cluster, at - 1],
                )
                at -= 1
            closest[cluster, at], kept[cluster, at] = point, distances[point]
