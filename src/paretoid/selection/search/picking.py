"""Picking from each pool of an archive, by the search that the options name."""

from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.catalogue import METHODS, Method
from paretoid.selection.candidates.archive import Archive, Pool
from paretoid.selection.options import Options
from paretoid.selection.search.assignment import Assignment
from paretoid.selection.search.problem import SubsetProblem
from paretoid.workers import Workers

_COVER = Method("auto", "cover.cover")  # with `max_error` in place of k


def pick(
    archive: Archive, pool: Pool, options: Options, rng: np.random.Generator, workers: Workers
) -> Assignment:
    """Pick k points of a pool, or all of them if there are no more."""
    if options.keep_extremes:
        pool = pool._replace(included=np.union1d(pool.included, extremes(archive, pool)))
    k, fixed, clusters = options.k, pool.included, None
    if k is not None and len(fixed) > k:
        causes = " and ".join(options.changed("include", "previous", "keep_extremes"))
        raise ValueError(f"{causes} would fix {len(fixed)} picks, more than k={k}")
    is_optimal = True
    if is_all := k is not None and len(pool.points) <= k:
        picks = np.arange(len(pool.points))
    elif len(fixed) == k:
        picks = fixed
    else:
        problem = SubsetProblem.of(archive, pool, options, rng, workers)
        best = _optimum(problem)
        is_optimal = best is not None
        picks, clusters = solve(problem) if best is None else (best, None)
    if is_all or not METHODS[options.method].nested:
        values, aims = archive.values.take(pool.rows[picks], axis=0), archive.objectives
        order = along_front(values * aims.signs if any(aims.maximise) else values)
        picks, clusters = picks[order], None if clusters is None else order.argsort()[clusters]
    return Assignment(pool, picks, options.n_jobs, options.goal.plus, clusters, is_optimal)


def _optimum(problem: SubsetProblem) -> Ints | None:
    """Return the best picks there are, where `auto` can find them along a front."""
    options = problem.options
    is_sought = options.method == "auto" and options.k is not None and options.goal.name != "auto"
    return load("exact.optimum")(problem) if is_sought and problem.points.shape[1] == 2 else None


def solve(problem: SubsetProblem) -> tuple[Ints, Ints | None]:
    """Return the picks, and each point's cluster if the method partitions the points."""
    options = problem.options
    if module := options.goal.module:
        return load(f"{module}.{options.method}")(problem), None
    method = METHODS[options.method] if options.max_error is None else _COVER
    if not method.presort:
        return load(method.search)(problem), None
    problem, order = problem.sorted()
    found = load(method.search)(problem)
    if not method.partitions:
        return order[found], None
    picks = load("partitioning.representatives")(problem, found)
    found[order] = found.copy()
    return order[picks], found


def along_front(minimised: Floats) -> Ints:
    """Return the order of rows by the first objective, best first; in a tie, by the next."""
    order = minimised[:, 0].argsort()
    first = minimised[order, 0]
    return np.lexsort(minimised.T[::-1]) if np.count_nonzero(first[1:] == first[:-1]) else order


@cache
def load(function: str) -> Any:
    """Import a function of this package by its dotted name."""
    module, _, name = function.rpartition(".")
    return getattr(import_module(f"{__package__}.{module}"), name)


def extremes(archive: Archive, pool: Pool) -> Ints:
    """Return the best point in each objective. Of several, that with the best sum of the others."""
    totals = pool.points.sum(axis=1)
    minimised = archive.values[pool.rows] * archive.objectives.signs
    scores = np.where(minimised == minimised.min(axis=0), totals[:, None], np.inf)
    return np.asarray(scores.argmin(axis=0))
