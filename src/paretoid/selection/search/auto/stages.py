"""Running stages of annealing: on the whole matrix for few points, and else on neighbourhoods."""

from collections.abc import Sequence
from operator import itemgetter

import numpy as np

from paretoid.arrays import Ints
from paretoid.geometry.blocks import Cloud
from paretoid.geometry.lanes import padded
from paretoid.geometry.nearest import Nearest, nearest_in_order
from paretoid.selection.search.auto import swaps
from paretoid.selection.search.auto.annealing import Stage, anneal, typical
from paretoid.selection.search.auto.neighbourhoods import everywhere, neighbourhoods
from paretoid.selection.search.problem import SubsetProblem

_CAP_BEYOND_RADIUS = 0.5  # in margins
_MIN_CONTENDERS = 128
_LARGE_FALL = 0.85


def improved(
    problem: SubsetProblem,
    cloud: Cloud,
    picks: Ints,
    stages: Sequence[Stage],
    contenders: Ints | None = None,
) -> tuple[Ints, float]:
    """Return the best of two or more `picks` and what each stage makes of them, and its cost.

    Stages draw their contenders from all points, unless some are given.
    """
    served, cost = _served(problem, cloud, picks)
    best = picks, cost
    for stage in problem.workers.track(stages, "annealing"):
        before = np.inf
        # After a large fall in cost, the heat and the neighbourhoods were those of another problem.
        while 0 < cost < _LARGE_FALL * before:
            pool = problem.rng.permutation(len(cloud.points) if contenders is None else contenders)
            if stage.sweeps == 0 or not problem.plus:  # IGD+ can hinge on one row at a knee
                pool = pool[: max(stage.contenders * len(picks), _MIN_CONTENDERS)]
            before, picks = cost, _run(problem, cloud, picks, served, pool, stage)
            served, cost = _served(problem, cloud, picks)
            best = min(best, (picks, cost), key=itemgetter(1))
            if stage.sweeps == 0:
                break
    return best


def _served(problem: SubsetProblem, cloud: Cloud, picks: Ints) -> tuple[Nearest, float]:
    """Return each row's nearest picks, with plain distances, and the total cost."""
    found = nearest_in_order(cloud.blocks, cloud.points[picks], problem.workers, plus=problem.plus)
    served = Nearest(found.labels, np.sqrt(found.first), np.sqrt(found.second))
    return served, float((cloud.weights * served.first).sum(dtype=np.float64))


def _run(
    problem: SubsetProblem,
    cloud: Cloud,
    picks: Ints,
    served: Nearest,
    contenders: Ints,
    stage: Stage,
) -> Ints:
    labels, first, second = served
    losses = np.bincount(labels, cloud.weights * (second - first), len(picks))
    sizes = np.bincount(labels, cloud.weights, len(picks))
    sizes[sizes == 0] = 1
    usual = typical(losses.astype(float))
    radii = second + (stage.slack * losses / sizes).astype(second.dtype)[labels]
    # Abandoning a cluster altogether must never look cheap, however crowded its picks are now.
    caps = radii + (_CAP_BEYOND_RADIUS * np.maximum(losses, usual) / sizes)[labels]
    near = neighbourhoods(cloud, radii, picks, contenders, problem.plus, problem.workers)
    state = swaps.start(near, picks, len(problem.fixed), cloud.weights * caps)
    return anneal(problem, state, stage, usual)


def on_whole_matrix(problem: SubsetProblem, stage: Stage, starts: int) -> Ints:
    """Return the best picks that a stage makes of several random starts. O(n²) memory."""
    points, weights, k, fixed, plus, rng, _ = problem
    near = everywhere(points, weights, plus)
    caps = np.full(padded(len(points)), 2 * near.distances.max() or 1, np.float32)
    best, least = fixed, np.inf
    for _ in range(starts):
        ranks = rng.random(len(points))
        ranks[fixed] = -1
        state = swaps.start(near, ranks.argsort()[:k], len(fixed), caps)
        picks = anneal(problem, state, stage, typical(state.losses[len(fixed) : k]))
        cost = swaps.cost(state) if starts > 1 else 0
        if cost < least:
            best, least = picks, cost
    return best
