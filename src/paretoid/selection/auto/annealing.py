"""Simulated annealing over swaps of a pick for another row."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from paretoid.arrays import Floats, Ints
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH
from paretoid.selection.auto.swaps import State, best_swap, expect, swap

_COLD_SWEEPS = 2
_WINDOW = 512
_ROUNDING = 1e-6
_ENTRY_VISITS_PER_CALL = 20_000_000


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


def anneal(state: State, stage: Stage, typical_loss: float, rng: np.random.Generator) -> Ints:
    """Cool the state from the stage's heat to 0, and return the rows that it ends on."""
    near = state.near
    unit = typical_loss * (len(state.picks) / (len(state.rows) * WIDTH)) ** 0.5
    count = len(near.rows)
    turns, luck = rng.permutation(count), rng.standard_exponential(min(count, 4096) + 1)
    work = np.zeros(count), np.zeros(count, bool), np.empty(count + 1, np.int64)
    cooling = stage.heat * unit / max(stage.sweeps, 1)
    step = _ENTRY_VISITS_PER_CALL // (len(near.blocks) + 1) + 1
    for left in range(stage.sweeps, -_COLD_SWEEPS, -step):
        last = max(left - step, -_COLD_SWEEPS)
        _sweep(state, left, last, cooling, stage.patience * unit, luck, turns, *work)
    result: Ints = near.rows[state.picks]
    return result


def typical(losses: Floats) -> float:
    """Return the median loss, which outliers do not sway, or the mean if that is 0."""
    return float(np.sort(losses)[len(losses) // 2] or losses.mean())


@kernel
def _sweep(
    state: State,
    first: int,
    last: int,
    cooling: float,
    patience: float,
    luck: Floats,
    turns: Ints,
    rests: Floats,
    taken: NDArray[np.bool_],
    due: Ints,
) -> None:
    """Offer each rested contender its best swap, in the sweeps from `first` down to `last`."""
    for slot in range(len(state.picks)):
        taken[state.picks[slot]] = True
    cheapest, is_stale, draw = 0, True, 0
    for left in range(first, last, -1):
        temperature, count = left * cooling if left > 0 else 0.0, 0
        for turn in range(len(turns)):
            rests[turn] -= patience
            due[np.uint64(count)] = turn
            count += rests[turn] <= 0
        for at in range(count):
            turn = due[at]
            contender, rests[turn] = turns[turn], 0
            if at + 1 < count:
                expect(state, turns[due[at + 1]])
            if taken[contender]:
                continue
            if is_stale or at % _WINDOW == 0:
                cheapest, is_stale = _cheapest(state.losses, luck[draw]), False
            slot, change = best_swap(state, contender, cheapest)
            draw = draw + 1 if draw + 1 < len(luck) else 0
            # Metropolis, where luck is −log(uniform). Rounding alone must not look like a gain.
            if change + _ROUNDING * state.losses[slot] < temperature * luck[draw]:
                taken[state.picks[slot]], taken[contender] = False, True
                swap(state, slot, contender)
                is_stale = True
            else:
                rests[turn] = change


@helper
def _cheapest(losses: Floats, luck: float) -> int:
    """Return the slot with the least loss; if there are very many, among a random run of them."""
    last = len(losses) - _WINDOW
    start = np.int64(luck * 2**30) % len(losses) // _WINDOW * _WINDOW
    start = 0 if last < 0 else last if last < start else start
    window, found, least = losses[start : start + _WINDOW], 0, np.inf
    for slot in range(len(window)):
        if window[slot] < least:
            found, least = slot, window[slot]
    return start + found
