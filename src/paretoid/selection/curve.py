"""Help in choosing k: the indicator for every number of picks at once."""

from typing import Any

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.checks import Seed, generator, one_of, whole_number
from paretoid.geometry.blocks import to_cloud
from paretoid.geometry.coverage import add, covered_by
from paretoid.geometry.seeds import filled
from paretoid.selection import methods
from paretoid.selection.candidates.archive import Archive, Pool, read_archive
from paretoid.selection.methods import INDICATORS, Plan
from paretoid.selection.search.problem import SubsetProblem
from paretoid.selection.search.sampling import importance, sample
from paretoid.workers import Workers

_OPTIONS = {"objectives", "maximise", "scale", "pareto_filter", "ref", "by"}
_OPTIONS |= {"feasible", "constraints", "tolerance", "where"}
_MIN_SAMPLE = 4000
_SAMPLE_PER_PICK = 20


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
    per cent better. On a large archive, IGD and IGD+ make those picks from a sample.

    Args:
        data: As for `select`.
        max_k: The largest number of picks.
        indicator: `"igd"`, `"igd+"` or `"hypervolume"`.
        random_state: As for `select`.
        n_jobs: As for `select`.
        **options: `objectives`, `maximise`, `scale`, `pareto_filter`, `ref`, `feasible`,
            `constraints`, `tolerance`, `where` and `by`, as for `select`.
    """
    max_k, rng = whole_number("max_k", max_k), generator(random_state)
    plan = Plan("greedy", one_of("indicator", indicator, INDICATORS))
    if others := options.keys() - _OPTIONS:
        raise ValueError(f"indicator_curve cannot honour {', '.join(sorted(others))}")
    with Workers(n_jobs) as workers:
        archive = read_archive(data, workers, linear=indicator == "hypervolume", **options)
        if indicator == "hypervolume":
            archive.check_reference()
        orders = [_greedy_order(archive, pool, max_k, plan, rng, workers) for pool in archive.pools]
        if indicator == "hypervolume":
            return _hypervolumes(archive, orders, max_k)
        pairs = zip(archive.pools, orders, strict=True)
        costs = [_costs(pool, order, max_k, indicator == "igd+") for pool, order in pairs]
    candidates = sum(len(pool.members) for pool in archive.pools)
    return np.asarray(np.sum(costs, axis=0) * archive.scale.factor / candidates)


def _greedy_order(
    archive: Archive, pool: Pool, max_k: int, plan: Plan, rng: np.random.Generator, workers: Workers
) -> Ints:
    rows, size = np.arange(len(pool.rows)), max(_MIN_SAMPLE, _SAMPLE_PER_PICK * max_k)
    k = min(max_k, len(rows) - 1)
    if k == 0:
        return rows
    problem = SubsetProblem(
        pool.points, pool.weights, k, rows[:0], plan.indicator == "igd+", rng, workers
    )
    if len(rows) > size and plan.indicator != "hypervolume":
        rows, weights = sample(problem, importance(problem), size, rows[:0])
        problem = problem.restricted(rows, weights)
    return filled(
        rows[methods.run(plan, problem, archive.scaled_ref(), 0).picks],
        min(max_k, len(pool.rows)),
        len(pool.rows),
    )


def _costs(pool: Pool, order: Ints, max_k: int, plus: bool) -> Floats:
    coverage = covered_by(order[:1], to_cloud(pool.points, pool.weights), plus=plus)
    costs = np.zeros(max_k)
    for at, pick in enumerate(order):
        add(coverage, pick)
        costs[at] = coverage.costs.sum()
    return costs


def _hypervolumes(archive: Archive, orders: list[Ints], max_k: int) -> Floats:
    from paretoid.selection.search.hypervolume import measure

    signs, pairs = archive.objectives.signs, list(zip(archive.pools, orders, strict=True))
    ref = archive.reference() * signs
    prefixes = (
        np.concatenate([pool.rows[order[:k]] for pool, order in pairs]) for k in range(1, max_k + 1)
    )
    return np.array([measure(archive.values[rows] * signs, ref) for rows in prefixes])
