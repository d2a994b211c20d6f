"""Setting up coolings: on the whole matrix for few points, and else on neighbourhoods."""

from collections.abc import Sequence
from operator import itemgetter

import numpy as np

from paretoid.arrays import Ints
from paretoid.geometry.blocks import Cloud
from paretoid.geometry.lanes import padded
from paretoid.geometry.nearest import Nearest, nearest_in_order
from paretoid.selection.search.auto import swaps
from paretoid.selection.search.auto.annealing import anneal, typical
from paretoid.selection.search.auto.neighbourhoods import everywhere, neighbourhoods
from paretoid.selection.search.auto.settings import Cooling, settings_of
from paretoid.selection.search.problem import SubsetProblem


def improved(
    problem: SubsetProblem,
    cloud: Cloud,
    picks: Ints,
    coolings: Sequence[Cooling],
    candidates: Ints | None = None,
) -> tuple[Ints, float]:
    """Return the best of two or more `picks` and what each cooling makes of them, and its cost.

    Coolings draw their swap candidates from all points, unless some are given.
    """
    served, cost = _served(problem, cloud, picks)
    best, settings = (picks, cost), settings_of(problem)
    for cooling in problem.workers.track(coolings, "annealing"):
        before = np.inf
        # After a large fall in cost, the temperature and the neighbourhoods no longer fit.
        while 0 < cost < settings.large_fall * before:
            pool = problem.rng.permutation(len(cloud.points) if candidates is None else candidates)
            if cooling.sweeps == 0 or not problem.plus:  # IGD+ can hinge on one row at a knee
                pool = pool[: max(cooling.candidates * len(picks), settings.min_candidates)]
            before, picks = cost, _run(problem, cloud, picks, served, pool, cooling)
            served, cost = _served(problem, cloud, picks)
            best = min(best, (picks, cost), key=itemgetter(1))
            if cooling.sweeps == 0:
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
    candidates: Ints,
    cooling: Cooling,
) -> Ints:
    labels, first, second = served
    losses = np.bincount(labels, cloud.weights * (second - first), len(picks))
    sizes = np.bincount(labels, cloud.weights, len(picks))
    sizes[sizes == 0] = 1
    usual = typical(losses.astype(float))
    radii = second + (cooling.slack * losses / sizes).astype(second.dtype)[labels]
    # Abandoning a cluster altogether must never look cheap, however crowded its picks are now.
    caps = radii + (settings_of(problem).cap * np.maximum(losses, usual) / sizes)[labels]
    near = neighbourhoods(cloud, radii, picks, candidates, problem.plus, problem.workers)
    state = swaps.start(near, picks, len(problem.fixed), cloud.weights * caps)
    return anneal(problem, state, cooling, usual)


def on_whole_matrix(problem: SubsetProblem, starts: int) -> Ints:
    """Return the best picks that a cooling makes of several random starts. O(n²) memory."""
    points, weights, k, fixed, rng = problem[:5]
    settings = settings_of(problem)
    room = min(len(points) // k, settings.matrix_rows)
    temperature, sweeps = settings.matrix_temperature * room**0.5, max(room - 1, 1)
    cooling = Cooling(0, 0, temperature, sweeps * settings.matrix_sweeps, settings.matrix_patience)
    near = everywhere(points, weights, problem.plus)
    caps = np.full(padded(len(points)), 2 * near.distances.max() or 1, np.float32)
    best, least = fixed, np.inf
    for _ in range(starts):
        ranks = rng.random(len(points))
        ranks[fixed] = -1
        state = swaps.start(near, ranks.argsort()[:k], len(fixed), caps)
        picks = anneal(problem, state, cooling, typical(state.losses[len(fixed) : k]))
        cost = swaps.cost(state) if starts > 1 else 0
        if cost < least:
            best, least = picks, cost
    return best
