"""Picking from each pool of an archive."""

from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry.nearest import nearest
from paretoid.selection import methods
from paretoid.selection.candidates.archive import Archive, Pool
from paretoid.selection.methods import NESTED, Plan
from paretoid.selection.search.problem import Subset, SubsetProblem
from paretoid.workers import Workers


class Picked(NamedTuple):
    pool: Pool
    picks: Ints  # among the pool's points
    labels: Ints  # for each point, the position in `picks` of its representative
    squared: Floats | None  # each point's distance to that, if it is also its nearest pick


def pick(
    archive: Archive,
    pool: Pool,
    k: int | None,
    plan: Plan,
    keep_extremes: bool,
    rng: np.random.Generator,
    workers: Workers,
) -> Picked:
    """Pick k points of a pool, or all of them if there are no more."""
    points, plus = pool.points, plan.indicator == "igd+"
    fixed = np.union1d(pool.included, extremes(archive, pool)) if keep_extremes else pool.included
    if k is not None and len(fixed) > k:
        raise ValueError(f"include and keep_extremes fix {len(fixed)} picks, more than k={k}")
    if k is not None and len(points) <= k:
        choice = Subset(np.arange(len(points)))
    elif len(fixed) == k:
        choice = Subset(fixed)
    else:
        problem = SubsetProblem(points, pool.weights, k or len(points), fixed, plus, rng, workers)
        radius = (plan.max_error or 0) / archive.scale.factor
        ref = archive.scaled_ref() if plan.indicator == "hypervolume" else points[0]
        choice = methods.run(plan, problem, ref, radius)
    if plan.method not in NESTED:
        choice = _in_row_order(pool, choice)
    return labelled(pool, choice, plus, workers)


def labelled(pool: Pool, choice: Subset, plus: bool, workers: Workers) -> Picked:
    """Give each point its cluster's pick if the method made clusters, or else its nearest."""
    if choice.clusters is not None:
        return Picked(pool, choice.picks, choice.clusters, None)
    labels, squared = nearest(pool.points, pool.points[choice.picks], workers, plus=plus)
    labels[choice.picks] = np.arange(len(choice.picks))  # a pick stands for itself, even in a tie
    return Picked(pool, choice.picks, labels, None if plus else squared)


def row_labels(picked: list[Picked], count: int) -> Ints:
    """Return the position of each input row's representative among all the picks, or -1."""
    if len(picked[0].labels) == count:  # every row is a point of its own
        return picked[0].labels.astype(np.int64)
    result, first = np.full(count, -1), 0
    for pool, picks, labels, _ in picked:
        result[pool.members] = (labels + first)[pool.owners]
        first += len(picks)
    return result


def _in_row_order(pool: Pool, choice: Subset) -> Subset:
    order = pool.rows[choice.picks].argsort()
    clusters = None if choice.clusters is None else order.argsort()[choice.clusters]
    return Subset(choice.picks[order], clusters)


def extremes(archive: Archive, pool: Pool) -> Ints:
    """Return the best point in each objective. Of several, that with the best sum of the others."""
    totals = pool.points.sum(axis=1)
    minimised = archive.values[pool.rows] * archive.objectives.signs
    scores = np.where(minimised == minimised.min(axis=0), totals[:, None], np.inf)
    return np.asarray(scores.argmin(axis=0))
