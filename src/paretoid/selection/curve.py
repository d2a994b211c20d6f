"""Help in choosing k: the indicator for every number of picks at once."""

from typing import Any

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.catalogue import INDICATORS
from paretoid.checks import Seed, generator, whole_number
from paretoid.geometry.blocks import to_cloud
from paretoid.geometry.coverage import add, covered_by
from paretoid.geometry.seeds import filled
from paretoid.selection.candidates.archive import Archive, Pool
from paretoid.selection.candidates.reading import read_archive
from paretoid.selection.options import Options
from paretoid.selection.search.greedy import greedy_on_sample
from paretoid.selection.search.picking import load
from paretoid.selection.search.problem import SubsetProblem
from paretoid.workers import Workers

REFUSED = {"max_error", "include", "keep_extremes", "previous"}
REFUSED |= {"method", "effort", "representative"}


def indicator_curve(
    data: Any,
    max_k: int,
    *,
    indicator: str = "igd",
    random_state: Seed = 0,
    n_jobs: int | None = None,
    **options: Any,
) -> Floats:
    """Return the indicator for k = 1 to `max_k`, at position k − 1, from one greedy run.

    The values are those of real picks, measured on all candidates, and `select` mostly does a few
    per cent better, or more by epsilon and energy. On a large archive, IGD and IGD+ make those
    picks from a sample.

    Args:
        data: As for `select`.
        max_k: The largest number of picks.
        indicator: As for `select`. `"auto"` gives the regret of picks that also cover the front.
        random_state: As for `select`.
        n_jobs: As for `select`.
        **options: Those of `select` that describe the archive, such as `objectives` and `where`.

    Examples:
        >>> paretoid.indicator_curve([[0, 4], [1, 2], [4, 0]], 3).round(2).tolist()
        [0.49, 0.19, 0.0]
    """
    max_k, rng = whole_number("max_k", max_k), generator(random_state)
    if others := options.keys() - (set(Options._fields) - REFUSED - {"k"}):
        raise ValueError(f"indicator_curve cannot honour {', '.join(sorted(others))}")
    plan = Options(max_k, indicator=indicator, **options).checked()
    with Workers(n_jobs, progress=plan.progress) as workers:
        archive = read_archive(data, plan, workers)
        orders = [
            _greedy_order(SubsetProblem.of(archive, pool, plan, rng, workers))
            for pool in archive.pools
        ]
        if module := INDICATORS[indicator].module:
            return _measured(module, archive, orders, max_k, workers)
    pairs = zip(archive.pools, orders, strict=True)
    costs = [_total_distances(pool, order, max_k, plan.goal.plus) for pool, order in pairs]
    candidates = sum(len(pool.members) for pool in archive.pools)
    return np.asarray(np.sum(costs, axis=0) * archive.scale.factor / candidates)


def _greedy_order(problem: SubsetProblem) -> Ints:
    """Return up to k points in the order that greedy picks them."""
    count, k = len(problem.points), problem.k
    if count == 1:
        return np.arange(1)
    problem = problem._replace(k=min(k, count - 1))
    module = problem.options.goal.module
    order = load(f"{module}.greedy")(problem) if module else greedy_on_sample(problem)
    return filled(order, min(k, count), count)


def _measured(
    module: str, archive: Archive, orders: list[Ints], max_k: int, workers: Workers
) -> Floats:
    """Return an indicator's own curve, or else its measure of the first 1 to `max_k` picks."""
    try:
        curve = load(f"{module}.curve")
    except AttributeError:
        measure, sizes = load(f"{module}.measure"), workers.track(range(1, max_k + 1), "measuring")
        return np.array([measure(archive, [order[:k] for order in orders], workers) for k in sizes])
    return np.asarray(curve(archive, orders, max_k, workers))


def _total_distances(pool: Pool, order: Ints, max_k: int, plus: bool) -> Floats:
    """Return the summed distance to the nearest pick, after each pick of `order` is added."""
    coverage = covered_by(order[:1], to_cloud(pool.points, pool.weights), plus=plus)
    costs = np.zeros(max_k)
    for at, pick in enumerate(order):
        add(coverage, pick)
        costs[at] = coverage.costs.sum()
    return costs
