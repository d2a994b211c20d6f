"""Simulated annealing over swaps of a pick for another row, on neighbourhoods or a whole matrix."""

from collections.abc import Callable, Sequence
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from paretoid.arrays import Floats, Ints
from paretoid.geometry.blocks import Cloud
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH, padded
from paretoid.geometry.nearest import Nearest, nearest_in_order
from paretoid.selection.search.auto import swaps
from paretoid.selection.search.auto.neighbourhoods import (
    Neighbourhoods,
    everywhere,
    neighbourhoods,
    with_clients,
)
from paretoid.selection.search.auto.settings import Cooling, settings_of
from paretoid.selection.search.auto.swaps import SwapState
from paretoid.selection.search.problem import SubsetProblem

_WINDOW = 512  # slots searched for the cheapest one, and offers between two such searches
_ROUNDING = 3e-7  # of a slot's loss: what float32 sums may be off by

Bills = Callable[[Ints], Floats]  # for some rows, what further clients would pay each as their pick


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
            before, picks = cost, _cooled(problem, cloud, picks, served, pool, cooling)
            served, cost = _served(problem, cloud, picks)
            best = min(best, (picks, cost), key=itemgetter(1))
            if cooling.sweeps == 0:
                break
    return best


def descended(problem: SubsetProblem, picks: Ints, candidates: Ints, bills: Bills) -> Ints:
    """Swap `candidates` in for as long as that gains, counting further clients too."""
    cloud, _ = problem.centred(np.float32)
    served, _ = _served(problem, cloud, picks)
    return _cooled(problem, cloud, picks, served, candidates, Cooling(slack=0.5), bills)


def _served(problem: SubsetProblem, cloud: Cloud, picks: Ints) -> tuple[Nearest, float]:
    """Return each row's nearest picks, with plain distances, and the total cost."""
    found = nearest_in_order(cloud.blocks, cloud.points[picks], problem.workers, plus=problem.plus)
    served = Nearest(found.labels, np.sqrt(found.first), np.sqrt(found.second))
    return served, float((cloud.weights * served.first).sum(dtype=np.float64))


def _cooled(
    problem: SubsetProblem,
    cloud: Cloud,
    picks: Ints,
    served: Nearest,
    pool: Ints,
    cooling: Cooling,
    bills: Bills | None = None,
) -> Ints:
    """List the neighbourhoods of the swap candidates in `pool`, and anneal on them."""
    labels, first, second = served
    losses = np.bincount(labels, cloud.weights * (second - first), len(picks))
    sizes = np.bincount(labels, cloud.weights, len(picks))
    sizes[sizes == 0] = 1
    usual = _typical(losses.astype(float))
    radii = second + (cooling.slack * losses / sizes).astype(second.dtype)[labels]
    # Abandoning a cluster altogether must never look cheap, however crowded its picks are now.
    caps = radii + (settings_of(problem).cap * np.maximum(losses, usual) / sizes)[labels]
    near = neighbourhoods(cloud, radii, picks, pool, problem.plus, problem.workers)
    near, weighted = _joined(near, cloud.weights * caps, bills)
    return _anneal(problem, swaps.start(near, picks, len(problem.fixed), weighted), cooling, usual)


def _joined(
    near: Neighbourhoods, caps: Floats, bills: Bills | None
) -> tuple[Neighbourhoods, Floats]:
    """Add any further clients to the neighbourhoods and the caps."""
    if bills is None:
        return near, caps
    paid = bills(near.rows)
    near = with_clients(near, len(caps) // WIDTH, paid)
    return near, np.append(caps, np.full_like(paid[0], 2 * paid.max()))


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
    near = everywhere(points, weights, rows, problem.plus)
    caps = np.full(padded(len(points)), 2 * near.distances.max() or 1, np.float32)
    near, caps = _joined(near, caps, bills)
    best, least = fixed, np.inf
    for _ in range(starts):
        ranks = rng.random(len(rows))
        ranks[rows.searchsorted(fixed)] = -1
        state = swaps.start(near, rows[ranks.argsort()[:k]], len(fixed), caps)
        picks = _anneal(problem, state, cooling, _typical(state.losses[len(fixed) : k]))
        cost = swaps.cost(state) if starts > 1 else 0
        if cost < least:
            best, least = picks, cost
    return best


def _anneal(
    problem: SubsetProblem, state: SwapState, cooling: Cooling, typical_loss: float
) -> Ints:
    """Sweep at falling temperatures, then at 0, and return the rows that the state ends on."""
    near, rng, settings = state.near, problem.rng, settings_of(problem)
    k, count, total = len(state.picks), len(near.rows), swaps.cost(state)
    unit = min(typical_loss, settings.max_loss * total / k) * (k / (len(state.rows) * WIDTH)) ** 0.5
    turns, due = rng.permutation(count), np.empty(count + 1, np.int64)
    work = turns, np.zeros(count), np.zeros(count, bool), due
    scratch = np.zeros((k + 2, 2)) if problem.plus else None
    for left in range(cooling.sweeps, -settings.max_cold_sweeps, -1):
        temperature = cooling.temperature * unit * left / cooling.sweeps if left > 0 else 0.0
        noise = rng.standard_exponential(count)
        change = _sweep(state, temperature, cooling.patience * unit, noise, *work, scratch)
        total += change
        if left < 0 and -change <= settings.settled * total:
            break
    return near.rows[state.picks]


def _typical(losses: Floats) -> float:
    """Return the median loss, which outliers do not sway, or the mean if that is 0."""
    return float(np.sort(losses)[len(losses) // 2] or losses.mean())


@kernel
def _sweep(
    state: SwapState,
    temperature: float,
    patience: float,
    noise: Floats,
    turns: Ints,
    rests: Floats,
    taken: NDArray[np.bool_],
    due: Ints,
    scratch: Floats | None,
) -> float:
    """Try the best swap of each swap candidate that is not resting; return the change in cost."""
    for slot in range(len(state.picks)):
        taken[state.picks[slot]] = True
    count = 0
    for turn in range(len(turns)):
        rests[turn] -= patience
        due[np.uint64(count)] = turn
        count += rests[turn] <= 0

    total, cheapest, is_stale = 0.0, 0, True
    for at in range(count):
        turn = due[at]
        candidate, rests[turn] = turns[turn], 0
        if at + 1 < count:
            swaps.prefetch(state, turns[due[at + 1]])
        if taken[candidate]:
            continue
        if is_stale or at % _WINDOW == 0:
            cheapest, is_stale = _cheapest(state.losses, noise[at]), False
        if scratch is None:
            slot, change = swaps.best_swap(state, candidate, cheapest)
        else:
            slot, change = swaps.best_of_all(state, candidate, cheapest, scratch)
        # Metropolis, where noise is −log(uniform). Rounding alone must not look like a gain.
        if change + _ROUNDING * state.losses[slot] < temperature * noise[at]:
            taken[state.picks[slot]], taken[candidate] = False, True
            swaps.swap(state, slot, candidate)
            total, is_stale = total + change, True
        else:
            rests[turn] = change
    return total


@helper
def _cheapest(losses: Floats, noise: float) -> int:
    """Return the slot with the least loss; if there are very many, among a random run of them."""
    last = len(losses) - _WINDOW
    start = int(noise * 2**30) % len(losses) // _WINDOW * _WINDOW
    start = 0 if last < 0 else last if last < start else start
    window, found, least = losses[start : start + _WINDOW], 0, np.inf
    for slot in range(len(window)):
        if window[slot] < least:
            found, least = slot, window[slot]
    return start + found
