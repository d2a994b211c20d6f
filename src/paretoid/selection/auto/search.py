"""The plan of the search: seed and anneal, on a sample first if each pick has many rows."""

from typing import NamedTuple

import numpy as np

from paretoid.arrays import Ints
from paretoid.geometry.medoids import overall_medoid
from paretoid.geometry.seeds import seeds
from paretoid.selection.auto.annealing import Stage, improved
from paretoid.selection.auto.refining import Refining, refined
from paretoid.selection.problem import Problem, precision
from paretoid.selection.sampling import importance, sample

EVERY = 1 << 30
_MIN_PICKS_PLANNED = 16  # few picks are cheap, so they get the samples of this many


class Effort(NamedTuple):
    stages: list[Stage]
    rows: int  # for each pick; with many more, the stages run on a sample of this size
    refining: Refining


_ROUGH = Stage(contenders=8, slack=0, heat=0, sweeps=0, patience=1)
EFFORTS = {
    "fast": Effort([_ROUGH, Stage(24, 0, 0.1, 4, 0.4)], 60, Refining(500, 12, None)),
    "normal": Effort(
        [_ROUGH, Stage(EVERY, 0.1, 0.2, 12, 0.4)], 100, Refining(2000, 40, Stage(24, 0, 0, 1, 1))
    ),
    "best": Effort(
        [_ROUGH, Stage(EVERY, 0.3, 0.3, 60, 0.3), Stage(EVERY, 0.3, 0.15, 60, 0.2)],
        200,
        Refining(5000, 100, Stage(48, 0.2, 0.02, 20, 0.2)),
    ),
}


def search(problem: Problem, effort: str) -> Ints:
    """Return k picks with a low IGD or IGD+, in time and memory about linear in the points."""
    points, weights, k = problem.points, problem.weights, problem.k
    if k == 1:
        return np.array([overall_medoid(points, weights, problem.workers, plus=problem.plus)])
    plan, planned = EFFORTS[effort], max(k, _MIN_PICKS_PLANNED)
    if len(points) <= 1.5 * plan.rows * planned:
        return _annealed(problem, plan.stages)[0]

    shares = importance(problem)
    rows, weights = sample(problem, shares, plan.rows * planned, problem.fixed)
    picks, dtype = _annealed(problem.restricted(rows, weights), plan.stages)
    larger = sample(problem, shares, plan.refining.rows * planned, rows[picks])
    return refined(problem, rows[picks], *larger, plan.refining, dtype)


def _annealed(problem: Problem, stages: list[Stage]) -> tuple[Ints, type]:
    """Return the picks, and the precision that it took to find them."""
    problem, order = problem.sorted()
    k, fixed, rng = problem.k, problem.fixed, problem.rng
    for dtype in np.float32, np.float64:
        cloud, _ = problem.centred(dtype)
        start = seeds(cloud, k, fixed, rng, trials=1, squared=False, plus=problem.plus)
        picks, cost = improved(problem, cloud, start, stages)
        if precision(cloud, cost) is np.float32:
            break
    return order[picks], dtype
