"""Simulated annealing over swaps of a pick for another row."""

import numpy as np
from numpy.typing import NDArray

from paretoid.arrays import Floats, Ints
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH
from paretoid.selection.search.auto.settings import Cooling, settings_of
from paretoid.selection.search.auto.swaps import (
    SwapState,
    best_of_all,
    best_swap,
    cost,
    prefetch,
    swap,
)
from paretoid.selection.search.problem import SubsetProblem

_WINDOW = 512  # slots searched for the cheapest one, and offers between two such searches
_ROUNDING = 3e-7  # of a slot's loss: what float32 sums may be off by


def anneal(problem: SubsetProblem, state: SwapState, cooling: Cooling, typical_loss: float) -> Ints:
    """Sweep at falling temperatures, then at 0, and return the rows that the state ends on."""
    near, rng, settings = state.near, problem.rng, settings_of(problem)
    k, count, total = len(state.picks), len(near.rows), cost(state)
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
    result: Ints = near.rows[state.picks]
    return result


def typical(losses: Floats) -> float:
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
            prefetch(state, turns[due[at + 1]])
        if taken[candidate]:
            continue
        if is_stale or at % _WINDOW == 0:
            cheapest, is_stale = _cheapest(state.losses, noise[at]), False
        if scratch is None:
            slot, change = best_swap(state, candidate, cheapest)
        else:
            slot, change = best_of_all(state, candidate, cheapest, scratch)
        # Metropolis, where noise is −log(uniform). Rounding alone must not look like a gain.
        if change + _ROUNDING * state.losses[slot] < temperature * noise[at]:
            taken[state.picks[slot]], taken[candidate] = False, True
            swap(state, slot, candidate)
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
