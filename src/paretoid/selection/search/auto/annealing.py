"""Improving picks by annealing, on neighbourhoods or on a whole matrix."""

from collections.abc import Callable, Sequence
from operator import attrgetter

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry.blocks import Cloud
from paretoid.selection.search.auto import swaps
from paretoid.selection.search.auto.neighbourhoods import (
    distance_matrix,
    everywhere,
    neighbourhoods,
    with_clients,
)
from paretoid.selection.search.auto.offers import swap_candidates
from paretoid.selection.search.auto.reach import reach_of
from paretoid.selection.search.auto.service import Service, service
from paretoid.selection.search.auto.settings import Cooling, settings_of, trim_of
from paretoid.selection.search.auto.sweeps import annealed, typical
from paretoid.selection.search.problem import SubsetProblem

Bills = Callable[[Ints], Floats]  # for some rows, what further clients would pay each as their pick


def improved(
    problem: SubsetProblem,
    cloud: Cloud,
    start: Service,
    coolings: Sequence[Cooling],
    candidates: Ints | None = None,
) -> Service:
    """Return the best of two or more picks and what each cooling makes of them.

    Coolings choose their swap candidates among all points, unless some are given.
    """
    best = served = start
    for cooling in problem.workers.track(coolings, "annealing"):
        before = np.inf
        # After a large fall in cost, the temperature and the neighbourhoods no longer fit.
        while 0 < served.cost < settings_of(problem).large_fall * before:
            pool = (
                swap_candidates(problem, cloud, served, cooling)
                if candidates is None
                else candidates
            )
            before = served.cost
            served = service(problem, cloud, _cooled(problem, cloud, served, pool, cooling))
            best = min(best, served, key=attrgetter("cost"))
            if cooling.sweeps == 0:
                break
    return best


def descended(problem: SubsetProblem, picks: Ints, candidates: Ints, bills: Bills) -> Ints:
    """Swap `candidates` in for as long as that gains, counting further clients too."""
    cloud, _ = problem.centred(np.float32)
    served = service(problem, cloud, picks)
    return _cooled(problem, cloud, served, candidates, Cooling(slack=0.5, trim=0), bills)


def _cooled(
    problem: SubsetProblem,
    cloud: Cloud,
    served: Service,
    pool: Ints,
    cooling: Cooling,
    bills: Bills | None = None,
) -> Ints:
    """List the neighbourhoods of the swap candidates in `pool`, and anneal on them."""
    picks, labels, first, second, _ = served
    losses = np.bincount(labels, cloud.weights * (second - first), len(picks)).astype(float)
    sizes = np.bincount(labels, cloud.weights, len(picks))
    sizes[sizes == 0] = 1
    usual = typical(losses)
    radii = second + (cooling.slack * losses / sizes).astype(second.dtype).take(labels)
    # Abandoning a cluster altogether must never look cheap, however crowded its picks are now.
    beyond = settings_of(problem).cap * np.maximum(losses, usual) / sizes
    caps = (cloud.weights * (radii + beyond.take(labels))).astype(np.float32)
    reach = reach_of(cloud, radii, plus=problem.plus, trim=trim_of(problem, cooling))
    sure = picks
    if bills is None:  # the dearest rows, since no sample of candidates can stand for an outlier
        paid = (cloud.weights * first)[: len(cloud.points)]
        sure = np.append(picks, paid.argpartition(-len(picks))[-len(picks) :])
    near = neighbourhoods(reach, sure, pool, problem.workers)
    if bills is not None:
        near = with_clients(near, bills(near.rows))
        caps = np.append(caps, np.full_like(near.bills[0], 2 * near.bills.max()))
    is_fixed = swaps.first_fixed(len(problem.fixed), len(picks))
    state = swaps.start(near, near.rows.searchsorted(picks), is_fixed, caps)
    return annealed(problem, state, cooling, usual)


def on_whole_matrix(
    problem: SubsetProblem, starts: int, candidates: Ints | None = None, bills: Bills | None = None
) -> Ints:
    """Return the best picks that a cooling makes of several random starts. O(n²) memory."""
    points, weights, k, fixed, rng = problem[:5]
    settings = settings_of(problem)
    rows = np.arange(len(points)) if candidates is None else candidates
    room = min(len(rows) // k, settings.matrix_rows)
    temperature, sweeps = settings.matrix_temperature * room**0.5, max(room - 1, 1)
    cooling = Cooling(0, 0, temperature, sweeps * settings.matrix_sweeps, settings.matrix_patience)
    paid = distance_matrix(points, weights, rows, problem.plus)
    near = everywhere(rows, paid if bills is None else np.hstack([paid, bills(rows)]), problem.plus)
    caps = np.full(near.bills.shape[1], 2 * near.bills.max() or 1, np.float32)
    best, least = fixed, np.inf
    for _ in range(starts):
        ranks = rng.random(len(rows))
        ranks[rows.searchsorted(fixed)] = -1
        state = swaps.start(near, ranks.argsort()[:k], swaps.first_fixed(len(fixed), k), caps)
        picks = annealed(problem, state, cooling, typical(state.losses[len(fixed) : k]))
        cost = swaps.cost(state) if starts > 1 else 0
        if cost < least:
            best, least = picks, cost
    return best
