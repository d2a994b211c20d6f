"""Simulated annealing over swaps of a pick for another row."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from paretoid.arrays import Floats, Ints
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH
from paretoid.selection.search.auto.swaps import State, best_of_all, best_swap, cost, expect, swap
from paretoid.selection.search.problem import SubsetProblem

_MAX_COLD_SWEEPS = 20
_SETTLED = 0.005  # of the cost: a cold sweep that gains no more is the last
_MAX_LOSS_PER_COST = 3
_WINDOW = 512
_ROUNDING = 3e-7


class Stage(NamedTuple):
    """One cooling, on neighbourhoods drawn around the picks that it starts from.

    A row's margin is how much farther its second pick is than its first, averaged over its
    cluster. Costs are in units of a typical cluster's summed margin over the root of its size,
    which is how much neighbouring rows differ as its pick.
    """

    contenders: int  # for each pick
    slack: float  # how many margins the neighbourhoods reach beyond the second pick
    heat: float  # the first temperature, as a cost; it falls evenly to 0
    sweeps: int
    patience: float  # a contender whose best swap costs c rests for c / patience sweeps


def anneal(problem: SubsetProblem, state: State, stage: Stage, typical_loss: float) -> Ints:
    """Cool the state from the stage's heat to 0, and return the rows that it ends on."""
    near, rng = state.near, problem.rng
    k, count, total = len(state.picks), len(near.rows), cost(state)
    # Picks that are far apart for what they cost, as at the knees of a front, need no more heat.
    unit = (
        min(typical_loss, _MAX_LOSS_PER_COST * total / k) * (k / (len(state.rows) * WIDTH)) ** 0.5
    )
    work = (
        rng.permutation(count),
        np.zeros(count),
        np.zeros(count, bool),
        np.empty(count + 1, np.int64),
    )
    backs = np.zeros((k + 2, 2)) if problem.plus else None
    for left in range(stage.sweeps, -_MAX_COLD_SWEEPS, -1):
        temperature = stage.heat * unit * left / stage.sweeps if left > 0 else 0.0
        change = _sweep(
            state, temperature, stage.patience * unit, rng.standard_exponential(count), *work, backs
        )
        total += change
        if left < 0 and -change <= _SETTLED * total:
            break
    result: Ints = near.rows[state.picks]
    return result


def typical(losses: Floats) -> float:
    """Return the median loss, which outliers do not sway, or the mean if that is 0."""
    return float(np.sort(losses)[len(losses) // 2] or losses.mean())


@kernel
def _sweep(
    state: State,
    temperature: float,
    patience: float,
    luck: Floats,
    turns: Ints,
    rests: Floats,
    taken: NDArray[np.bool_],
    due: Ints,
    backs: Floats | None,
) -> float:
    """Offer each rested contender its best swap, and return the change in cost."""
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
        contender, rests[turn] = turns[turn], 0
        if at + 1 < count:
            expect(state, turns[due[at + 1]])
        if taken[contender]:
            continue
        if is_stale or at % _WINDOW == 0:
            cheapest, is_stale = _cheapest(state.losses, luck[at]), False
        if backs is None:
            slot, change = best_swap(state, contender, cheapest)
        else:
            slot, change = best_of_all(state, contender, cheapest, backs)
        # Metropolis, where luck is −log(uniform). Rounding alone must not look like a gain.
        if change + _ROUNDING * state.losses[slot] < temperature * luck[at]:
            taken[state.picks[slot]], taken[contender] = False, True
            swap(state, slot, contender)
            total, is_stale = total + change, True
        else:
            rests[turn] = change
    return total


@helper
def _cheapest(losses: Floats, luck: float) -> int:
    """Return the slot with the least loss; if there are very many, among a random run of them."""
    last = len(losses) - _WINDOW
    start = int(luck * 2**30) % len(losses) // _WINDOW * _WINDOW
    start = 0 if last < 0 else last if last < start else start
    window, found, least = losses[start : start + _WINDOW], 0, np.inf
    for slot in range(len(window)):
        if window[slot] < least:
            found, least = slot, window[slot]
    return start + found
