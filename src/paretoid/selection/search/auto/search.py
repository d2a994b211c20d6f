"""The plan of the search: seed and anneal, on a sample first if each pick has many rows."""

from operator import itemgetter
from typing import NamedTuple

import numpy as np

from paretoid.arrays import Ints
from paretoid.geometry.medoids import overall_medoid
from paretoid.geometry.seeds import seeds
from paretoid.selection.search.auto.annealing import Stage
from paretoid.selection.search.auto.refining import Refining, affordable_trials, refined
from paretoid.selection.search.auto.stages import improved, on_whole_matrix
from paretoid.selection.search.problem import SubsetProblem, float32_suffices
from paretoid.selection.search.sampling import importance, sample

EVERY = 1 << 30
_MAX_MATRIX_POINTS = 256
_PICKS_WORTH_SORTING = 300
_MIN_PICKS_PLANNED = 16  # few picks are cheap, so they get the samples of this many


class Effort(NamedTuple):
    stages: list[Stage]
    rows: int  # for each pick; with many more, the stages run on a sample of this size
    even: bool  # sort the points first, which makes samples even
    refining: Refining
    starts: int  # divided by k: few picks have few but deep local optima, and restarts are cheap
    thoroughness: int  # multiplies the sweeps on the whole matrix


_ROUGH = Stage(contenders=8, slack=0, heat=0, sweeps=0, patience=1)
_EFFORTS = {
    "fast": Effort(
        stages=[Stage(24, 0, 0.1, 4, 0.4)],
        rows=40,
        even=False,
        refining=Refining(300, 12, 16, None),
        starts=8,
        thoroughness=1,
    ),
    "normal": Effort(
        stages=[Stage(EVERY, 0.05, 0.22, 5, 0.5)],
        rows=100,
        even=True,
        refining=Refining(1500, 60, 24, Stage(EVERY, 0, 0, 1, 1)),
        starts=24,
        thoroughness=1,
    ),
    "best": Effort(
        stages=[Stage(EVERY, 0.3, 0.3, 60, 0.3), Stage(EVERY, 0.3, 0.15, 60, 0.2)],
        rows=200,
        even=True,
        refining=Refining(5000, 150, 48, Stage(EVERY, 0.2, 0.02, 20, 0.2)),
        starts=200,
        thoroughness=10,
    ),
}


def search(problem: SubsetProblem, effort: str) -> Ints:
    """Return k picks with a low IGD or IGD+, in time and memory about linear in the points."""
    points, weights, k = problem.points, problem.weights, problem.k
    if k == 1:
        trials = affordable_trials(points.size)
        return np.array(
            [overall_medoid(points, weights, problem.workers, plus=problem.plus, trials=trials)]
        )
    plan, planned = _EFFORTS[effort], max(k, _MIN_PICKS_PLANNED)
    starts = max(1, plan.starts // k)
    if len(points) <= _MAX_MATRIX_POINTS:
        room = min(len(points) // k, 16)  # crowded picks have little to choose from
        stage = Stage(EVERY, 0, 0.08 * room**0.5, max(room - 1, 1) * plan.thoroughness, 0.5)
        problem, order = problem.sorted()
        return order[on_whole_matrix(problem, stage, starts)]
    if len(points) <= 1.5 * plan.rows * planned:
        return _annealed(problem, plan.stages, starts)[0]

    if not plan.even and k < _PICKS_WORTH_SORTING:
        return _sampled(problem, plan, planned, starts)
    problem, order = problem.sorted()
    return order[_sampled(problem, plan, planned, starts)]


def _sampled(problem: SubsetProblem, plan: Effort, planned: int, starts: int) -> Ints:
    shares = importance(problem)
    rows, weights = sample(problem, shares, plan.rows * planned, problem.fixed)
    picks, dtype = _annealed(problem.restricted(rows, weights), plan.stages, starts)
    larger = sample(problem, shares, plan.refining.rows * planned, rows[picks])
    return refined(problem, rows[picks], *larger, plan.refining, dtype)


def _annealed(problem: SubsetProblem, stages: list[Stage], starts: int) -> tuple[Ints, type]:
    """Return the picks, and the precision that it took to find them."""
    problem, order = problem.sorted()
    k, fixed, rng = problem.k, problem.fixed, problem.rng
    trials = 8 if problem.plus else 1  # under IGD+ a costly row is seldom a good pick itself
    for dtype in np.float32, np.float64:
        cloud, _ = problem.centred(dtype)
        drawn = (
            seeds(cloud, k, fixed, rng, trials=trials, squared=False, plus=problem.plus)
            for _ in range(starts)
        )
        rough = min(
            (improved(problem, cloud, picks, [_ROUGH]) for picks in drawn), key=itemgetter(1)
        )
        picks, cost = improved(problem, cloud, rough[0], stages)
        if float32_suffices(cloud, cost):
            break
    return order[picks], dtype
