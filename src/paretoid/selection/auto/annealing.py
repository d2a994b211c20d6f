"""Simulated annealing over swaps of a pick for another row."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from paretoid.arrays import Floats, Ints
from paretoid.geometry.blocks import Cloud
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.nearest import Nearest, nearest_in_order
from paretoid.selection.auto import swaps
from paretoid.selection.auto.neighbourhoods import neighbourhoods
from paretoid.selection.auto.swaps import State, best_swap, swap
from paretoid.selection.problem import Problem

_COLD_SWEEPS = 2
_CAP_BEYOND_RADIUS = 0.5  # in margins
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


def improved(
    problem: Problem,
    cloud: Cloud,
    picks: Ints,
    stages: Sequence[Stage],
    contenders: Ints | None = None,
) -> tuple[Ints, float]:
    """Return the best of two or more `picks` and what each stage makes of them, and its cost.

    Stages draw their contenders at random unless these are given.
    """
    count = len(cloud.points)
    best, least = picks, np.inf
    for stage in problem.workers.track([*stages, None], "annealing"):
        served = nearest_in_order(
            cloud.blocks, cloud.points[picks], problem.workers, plus=problem.plus
        )
        served = Nearest(served.labels, np.sqrt(served.first), np.sqrt(served.second))
        if (cost := float((cloud.weights * served.first).sum(dtype=np.float64))) < least:
            best, least = picks, cost
        if stage is None or cost == 0:
            break
        pool = problem.rng.permutation(count if contenders is None else contenders)
        picks = _anneal(problem, cloud, picks, served, pool[: stage.contenders * len(picks)], stage)
    return best, least


def _anneal(
    problem: Problem, cloud: Cloud, picks: Ints, served: Nearest, contenders: Ints, stage: Stage
) -> Ints:
    k, rng = len(picks), problem.rng
    losses = np.bincount(served.labels, cloud.weights * (served.second - served.first), k)
    sizes = np.bincount(served.labels, cloud.weights, k)
    sizes[sizes == 0] = 1
    typical = float(np.sort(losses)[k // 2] or losses.mean())
    radii = (
        served.second + (stage.slack * losses / sizes).astype(served.second.dtype)[served.labels]
    )
    # Abandoning a cluster altogether must never look cheap, however crowded its picks are now.
    caps = radii + (_CAP_BEYOND_RADIUS * np.maximum(losses, typical) / sizes)[served.labels]
    near = neighbourhoods(cloud, radii, picks, contenders, problem.plus, problem.workers)
    state = swaps.start(near, picks, len(problem.fixed), cloud.weights, caps)

    unit = typical / (len(cloud.points) / k) ** 0.5
    cooling = np.arange(stage.sweeps, -_COLD_SWEEPS, -1) / max(stage.sweeps, 1)
    temperatures = np.maximum(cooling, 0) * (stage.heat * unit)
    turns, rests = rng.permutation(len(near.rows)), np.zeros(len(near.rows))
    luck = rng.standard_exponential(min(len(turns), 4096) + 1)
    work = np.zeros(len(turns), bool), np.empty(len(turns) + 1, np.int64)
    step = _ENTRY_VISITS_PER_CALL // (len(near.blocks) + 1) + 1
    for first in range(0, len(temperatures), step):
        some = temperatures[first : first + step]
        _sweep(state, some, stage.patience * unit, luck, turns, rests, *work)
    result: Ints = near.rows[state.picks]
    return result


@kernel
def _sweep(
    state: State,
    temperatures: Floats,
    patience: float,
    luck: Floats,
    turns: Ints,
    rests: Floats,
    taken: NDArray[np.bool_],
    due: Ints,
) -> None:
    """Offer each rested contender its best swap, once at each temperature."""
    for slot in range(len(state.picks)):
        taken[state.picks[slot]] = True
    cheapest, draw = _cheapest(state.losses), 0
    for sweep in range(len(temperatures)):
        count = 0
        for turn in range(len(turns)):
            rests[turn] -= patience
            due[np.uint64(count)] = turn
            count += rests[turn] <= 0
        for at in range(count):
            turn = due[at]
            contender, rests[turn] = turns[turn], 0
            if taken[contender]:
                continue
            slot, change = best_swap(state, contender, cheapest)
            draw = draw + 1 if draw + 1 < len(luck) else 0
            if change < temperatures[sweep] * luck[draw]:  # Metropolis: luck is −log(uniform)
                taken[state.picks[slot]], taken[contender] = False, True
                swap(state, slot, contender)
                cheapest = _cheapest(state.losses)
            else:
                rests[turn] = change


@helper
def _cheapest(losses: Floats) -> int:
    found, least = 0, np.inf
    for slot in range(len(losses)):
        if losses[slot] < least:
            found, least = slot, losses[slot]
    return found
