"""The plan of the search: seed and anneal, on a sample first if each pick has many rows."""

from functools import partial
from operator import attrgetter

import numpy as np

from paretoid.arrays import Ints
from paretoid.geometry.medoids import overall_medoid
from paretoid.geometry.seeds import seeds
from paretoid.selection.search.auto.annealing import improved, on_whole_matrix
from paretoid.selection.search.auto.refining import affordable_trials, refined
from paretoid.selection.search.auto.service import service
from paretoid.selection.search.auto.settings import economy, settings_of
from paretoid.selection.search.problem import SubsetProblem, float32_suffices
from paretoid.selection.search.sampling import MIN_REDUCTION, importance, sample


def search(problem: SubsetProblem) -> Ints:
    """Return k picks with a low IGD or IGD+, in time and memory about linear in the points."""
    points, weights, k = problem[:3]
    if k == 1:
        limits = {"plus": problem.plus, "trials": affordable_trials(problem)}
        return np.array([overall_medoid(points, weights, problem.workers, **limits)])
    settings = settings_of(problem)
    planned, starts = max(k, settings.min_picks), max(1, settings.starts // k)
    if len(points) <= settings.matrix_points:
        problem, order = problem.sorted()
        return order[on_whole_matrix(problem, starts * (1 + (len(points) <= settings.tiny_points)))]
    if len(points) <= MIN_REDUCTION * settings.sample_rows * planned:
        return _annealed(problem, starts)[0]
    if k < settings.sorting_picks:
        return _sampled(problem, planned, starts)
    problem, order = problem.sorted()
    return order[_sampled(problem, planned, starts)]


def _sampled(problem: SubsetProblem, planned: int, starts: int) -> Ints:
    settings, shares = settings_of(problem), importance(problem)
    size = int(planned * settings.sample_rows * economy(problem))
    rows, weights = sample(problem, shares, size, problem.fixed)
    picks, dtype = _annealed(problem.restricted(rows, weights), starts)
    per_pick = max(settings.larger_rows, settings.larger_cells // problem.points.shape[1])
    larger = sample(problem, shares, per_pick * planned, rows[picks])
    return refined(problem, rows[picks], *larger, dtype)


def _annealed(problem: SubsetProblem, starts: int) -> tuple[Ints, type]:
    """Return the picks, and the precision that it took to find them."""
    problem, order = problem.sorted()
    k, fixed, rng, plus = problem.k, problem.fixed, problem.rng, problem.plus
    settings = settings_of(problem)
    trials = settings.plus_trials if plus else 1
    for dtype in np.float32, np.float64:
        cloud, _ = problem.centred(dtype)
        seed = partial(seeds, cloud, k, fixed, rng, trials=trials, squared=False, plus=plus)
        seeded = (service(problem, cloud, seed()) for _ in range(starts))
        rough = (improved(problem, cloud, start, [settings.descent]) for start in seeded)
        best = improved(problem, cloud, min(rough, key=attrgetter("cost")), settings.coolings)
        if float32_suffices(cloud, best.cost):
            break
    return order[best.picks], dtype
