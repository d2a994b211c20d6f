"""Simulated annealing over swaps: sweeps of the swap candidates at falling temperatures."""

from typing import NamedTuple

import numpy as np

from paretoid.arrays import Bools, Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH
from paretoid.selection.search.auto import swaps
from paretoid.selection.search.auto.neighbourhoods import Neighbourhoods
from paretoid.selection.search.auto.settings import AutoSettings, Cooling, settings_of
from paretoid.selection.search.auto.swaps import NEAREST, SwapState
from paretoid.selection.search.problem import SubsetProblem

_STRIDE = 64  # from one turn to the next: near enough to share the cache, too far to share a pick
_WINDOW = 512  # slots searched for the cheapest one
_FRESH_OFFERS = 64  # between two such searches
_ROUNDING = 3e-7  # of a slot's loss: what float32 sums may be off by


class _Sweep(NamedTuple):
    """One pass over the swap candidates. One whose best swap costs c rests until `clock` + c."""

    turns: Ints  # the candidates, in the order of every pass
    wakes: Floats  # for each turn, when its rest ends
    clock: float
    temperature: float
    noise: Floats  # −log(uniform), for each turn


def annealed(
    problem: SubsetProblem, state: SwapState, cooling: Cooling, typical_loss: float
) -> Ints:
    """Sweep at falling temperatures, then at 0, and return the picks' rows."""
    rng, settings, near, picks = problem.rng, settings_of(problem), state.near, state.picks
    k, count, total = len(picks), len(near.rows), swaps.cost(state)
    unit = min(typical_loss, settings.max_loss * total / k) * (k / len(state.caps)) ** 0.5
    turns = np.argsort(rng.random(_STRIDE))[:, None] + np.arange(0, count, _STRIDE)
    turns, wakes, noise = turns[turns < count], np.zeros(count), rng.standard_exponential(2 * count)
    is_halved, slots = _suits_halves(settings, near, k), np.ones(k + 1, bool)
    for left in range(cooling.sweeps, -settings.max_cold_sweeps, -1):
        temperature = cooling.temperature * unit * left / cooling.sweeps if left > 0 else 0.0
        clock = (cooling.sweeps - left) * cooling.patience * unit
        sweep = _Sweep(turns, wakes, clock, temperature, noise[int(rng.random() * count) :])
        if is_halved:
            picks, change = _in_halves(problem, state, picks, sweep)
        else:
            state = swaps.with_room(state)
            picks, change = state.picks, _swept(state, sweep, slots)
        total += change
        if left < 0 and -change <= cooling.settled * total:
            break
    return near.rows[picks]


def _suits_halves(settings: AutoSettings, near: Neighbourhoods, k: int) -> bool:
    is_large = len(near.listed) >= settings.halving_entries and k >= settings.halving_picks
    return is_large and near.points.shape[1] >= settings.halving_objectives and not near.plus


def typical(losses: Floats) -> float:
    """Return the median loss, which outliers do not sway, or the mean if that is 0."""
    return float(np.sort(losses)[len(losses) // 2] or losses.mean())


def _in_halves(
    problem: SubsetProblem, first: SwapState, picks: Ints, sweep: _Sweep
) -> tuple[Ints, float]:
    """Sweep the picks on each side of a random plane at once, with the other side's held still.

    Each side has its own state, and only the candidates that its picks serve, so the two threads
    never meet. The next plane lets the picks along this one settle.
    """
    near, k = first.near, len(picks)
    places = near.points.take(near.rows[picks], axis=0)
    a, b = (places[int(k * draw)] for draw in problem.rng.random(2))
    sides = np.zeros(k + 1, bool)
    sides[np.einsum("ij,j", places, a - b).argsort()[: k // 2]] = True

    def moved(own: Bools) -> tuple[Ints, float]:
        state = swaps.start(near, picks, ~own | np.isinf(first.losses), first.caps)
        return state.picks, _swept(state, sweep, own)

    (below, one), (above, other) = problem.workers.map(moved, [sides, ~sides])
    return np.where(sides[:k], below, above), one + other


def _swept(state: SwapState, sweep: _Sweep, slots: Bools) -> float:
    """Sweep the candidates that one of `slots` serves; return the change in cost."""
    scratch = np.zeros((len(state.picks) + 2, 2)) if state.near.plus else None
    count = len(sweep.turns)
    return _sweep(state, sweep, slots, np.zeros(count, bool), np.empty(count + 1, int), scratch)


@kernel
def _sweep(
    state: SwapState, sweep: _Sweep, slots: Bools, taken: Bools, due: Ints, scratch: Floats | None
) -> float:
    """Try the best swap of each candidate that is awake and is served by one of `slots`."""
    near, turns, noise = state.near, sweep.turns, sweep.noise
    for slot in range(len(state.picks)):
        taken[state.picks[slot]] = True
    count = 0
    for turn in range(len(turns)):
        row = np.uint32(near.rows[np.uint64(turns[turn])])
        due[np.uint64(count)] = turn
        is_own = slots[np.uint32(state.servers[row // WIDTH, NEAREST, row % WIDTH])]
        count += is_own & (sweep.wakes[turn] <= sweep.clock)

    total, cheapest, is_stale = 0.0, 0, True
    for at in range(count):
        turn = due[at]
        candidate = turns[turn]
        if at + 1 < count:
            lanes.prefetch(near.listed, near.starts[turns[due[at + 1]]])
        if taken[candidate]:
            continue
        if is_stale or at % _FRESH_OFFERS == 0:
            cheapest, is_stale = _cheapest(state.losses, noise[turn]), False
        if scratch is None:
            slot, change = swaps.best_swap(state, candidate, cheapest)
        else:
            slot, change = swaps.best_of_all(state, candidate, cheapest, scratch)
        # Metropolis. Rounding alone must not look like a gain.
        is_accepted = change + _ROUNDING * state.losses[slot] < sweep.temperature * noise[turn]
        if is_accepted and swaps.has_room(state, candidate):
            taken[state.picks[slot]], taken[candidate] = False, True
            swaps.swap(state, slot, candidate)
            total, is_stale = total + change, slot == cheapest
        else:
            sweep.wakes[turn] = sweep.clock + change
    return total


@helper
def _cheapest(losses: Floats, noise: float) -> int:
    """Return the slot with the least loss; if there are very many, among a random run of them."""
    last = len(losses) - _WINDOW
    start = int(noise * 2**30) % len(losses) // _WINDOW * _WINDOW
    start = 0 if last < 0 else last if last < start else start
    found, least = start, np.inf
    for slot in range(start, len(losses) if last < 0 else start + _WINDOW):
        if losses[np.uint64(slot)] < least:
            found, least = slot, losses[np.uint64(slot)]
    return found
