"""Running stages of annealing: on the whole matrix for few points, and else on neighbourhoods."""

from collections.abc import Sequence

import numpy as np

from paretoid.arrays import Ints
from paretoid.geometry.blocks import Cloud
from paretoid.geometry.lanes import padded
from paretoid.geometry.nearest import Nearest, nearest_in_order
from paretoid.selection.auto import swaps
from paretoid.selection.auto.annealing import Stage, anneal, typical
from paretoid.selection.auto.neighbourhoods import everywhere, neighbourhoods
from paretoid.selection.problem import Problem

_CAP_BEYOND_RADIUS = 0.5  # in margins
_MIN_CONTENDERS = 128


def improved(
    problem: Problem,
    cloud: Cloud,
    picks: Ints,
    stages: Sequence[Stage],
    contenders: Ints | None = None,
) -> tuple[Ints, float]:
    """Return the best of two or more `picks` and what each stage makes of them, and its cost.

    Stages draw their contenders from all points, unless some are given.
    """
    workers, best, least = problem.workers, picks, np.inf
    for stage in workers.track([*stages, None], "annealing"):
        served = nearest_in_order(cloud.blocks, cloud.points[picks], workers, plus=problem.plus)
        served = Nearest(served.labels, np.sqrt(served.first), np.sqrt(served.second))
        cost = float((cloud.weights * served.first).sum(dtype=np.float64))
        if cost < least:
            best, least = picks, cost
        if stage is None or cost == 0:
            break
        pool = problem.rng.permutation(len(cloud.points) if contenders is None else contenders)
        pool = pool[: max(stage.contenders * len(picks), _MIN_CONTENDERS)]
        picks = _run(problem, cloud, picks, served, pool, stage)
    return best, least


def _run(
    problem: Problem, cloud: Cloud, picks: Ints, served: Nearest, contenders: Ints, stage: Stage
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
    return anneal(state, stage, usual, problem.rng)


def on_whole_matrix(problem: Problem, stage: Stage, starts: int) -> Ints:
    """Return the best picks that a stage makes of several random starts. O(n²) memory."""
    points, weights, k, fixed, plus, rng, _ = problem
    near = everywhere(points, weights, plus)
    caps = np.full(padded(len(points)), 2 * near.distances.max() or 1)
    best, least = fixed, np.inf
    for _ in range(starts):
        ranks = rng.random(len(points))
        ranks[fixed] = -1
        state = swaps.start(near, ranks.argsort()[:k], len(fixed), caps)
        picks = anneal(state, stage, typical(state.losses[len(fixed) : k]), rng)
        cost = swaps.cost(state) if starts > 1 else 0
        if cost < least:
            best, least = picks, cost
    return best
