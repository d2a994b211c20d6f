"""Picks with little Riesz energy, which repel each other and so lie evenly, out to the rim.

A point's potential is the sum of distance^−s over the picks, and a pick's is that over the others.
"""

from operator import itemgetter
from typing import NamedTuple

import numpy as np

from paretoid import metrics
from paretoid.arrays import Bools, Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.blocks import pad, to_blocks
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH, Lanes
from paretoid.metrics.indicators import energy_exponent
from paretoid.metrics.riesz import inverse_powers
from paretoid.selection.candidates.archive import Archive
from paretoid.selection.search.problem import SubsetProblem
from paretoid.workers import Workers

_GREATEST_TERM = 1e290  # so that sums stay finite, however close two points are


class EnergySettings(NamedTuple):
    """The defaults are the normal effort."""

    sweeps: int = 15  # of a cooling, and at most as many more at temperature 0
    full_picks: int = 128  # more get fewer sweeps, since each offer visits them all
    work: int = 8000  # for each objective: starts times points times blocks of picks,
    max_starts: int = 80  # up to these
    temperature: float = 0.2  # at first, as a share of a pick's mean potential
    patience: float = 0.5  # a point whose swap costs c such potentials rests c / patience sweeps
    settled: float = 3e-4  # of the energy: a sweep at temperature 0 that gains no more is the last
    fineness: int = 32  # points for each pick along each direction of the front,
    points_per_pick: int = 1000  # up to these; of more, a sample is annealed, and then all descend


SETTINGS = {
    "fast": EnergySettings(sweeps=3, work=500, settled=3e-3, fineness=10, points_per_pick=100),
    "normal": EnergySettings(),
    "best": EnergySettings(200, 1024, 100_000, 100, settled=0, fineness=100, points_per_pick=5000),
}


class _State(NamedTuple):
    picks: Ints  # by slot
    is_taken: Bools  # by point
    blocks: Floats  # their points
    potentials: Floats  # by slot; −∞ if it may not change hands, and in the padding
    is_used: Floats  # by slot: 1, or 0 in the padding
    terms: Floats  # scratch, by slot


def measure(archive: Archive, picks: list[Ints], _: Workers) -> float:
    """Return the energy of the picks. Those of different groups do not repel each other."""
    pairs = zip(archive.pools, picks, strict=True)
    return sum(metrics.energy(pool.points[at] * archive.scale.factor) for pool, at in pairs)


def greedy(problem: SubsetProblem) -> Ints:
    """Start farthest from the mean, and add the point with the least potential. O(nk) time."""
    return _greedy(problem, *_normalised(problem.points))


def auto(problem: SubsetProblem) -> Ints:
    """Anneal swaps, from greedy's picks and random ones. Time is about nk, and memory linear."""
    (points, outermost), settings = _normalised(problem.points), SETTINGS[problem.options.effort]
    picks, k, rng = _greedy(problem, points, outermost), problem.k, problem.rng
    if k == 1:
        return picks
    width, fixed = points.shape[1], problem.fixed
    size = min(settings.fineness ** max(width - 1, 1), settings.points_per_pick) * max(k, WIDTH)
    offers = rng.choice(len(points), min(size, len(points)), replace=False)
    share = min(settings.full_picks / k, 1)
    sweeps = min(int(share * settings.sweeps), len(offers) // k) + 1
    hottest = share * settings.temperature
    cooling, cold = np.linspace(hottest, 0, sweeps).tolist(), [0.0] * sweeps
    best = _annealed(problem, points, picks, offers, cooling + cold)
    starts = settings.work * width // (len(points) * -(-k // WIDTH))
    free = offers[~np.isin(offers, fixed)]
    for _ in range(1, min(starts, settings.max_starts)):
        picks = np.append(fixed, rng.choice(free, k - len(fixed), replace=False))
        best = min(
            best, _annealed(problem, points, picks, offers, cooling + cold), key=itemgetter(1)
        )
    if len(offers) < len(points):
        best = _annealed(problem, points, best[0], np.arange(len(points)), cold)
    return best[0]


def _normalised(points: Floats) -> tuple[Floats, int]:
    """Return the points within 1 of each other, so that no term vanishes, and the outermost."""
    gaps = points - np.einsum("ij->j", points) / len(points)
    squared = np.einsum("ij,ij->i", gaps, gaps)
    return np.ldexp(points, -np.frexp(2 * np.sqrt(squared.max()))[1]), int(squared.argmax())


def _greedy(problem: SubsetProblem, points: Floats, first: int) -> Ints:
    blocks, potentials = to_blocks(points), pad(np.zeros(len(points)), np.float64, np.inf)
    picks, exponent = problem.fixed.tolist() or [first], energy_exponent(points.shape[1])
    for at in problem.workers.track(range(problem.k - 1), "greedy"):
        _repel(points, picks[at], blocks, exponent, potentials)
        if at + 1 == len(picks):
            picks.append(int(potentials.argmin()))
    return np.array(picks)


def _annealed(
    problem: SubsetProblem, points: Floats, picks: Ints, offers: Ints, temperatures: list[float]
) -> tuple[Ints, float]:
    """Return the best picks seen and their energy. Sweeps at 0 go on only while they gain."""
    settings, k, fixed = SETTINGS[problem.options.effort], problem.k, len(problem.fixed)
    used, exponent = pad(np.ones(k), np.float64), energy_exponent(points.shape[1])
    is_taken = np.zeros(len(points), bool)
    is_taken[picks] = True
    state = _State(picks.copy(), is_taken, to_blocks(points[picks]), used.copy(), used, used.copy())
    sweep = problem.workers.sliced(_sweep, 8 * state.blocks.size)
    rests, noise = np.zeros(len(offers)), problem.rng.standard_exponential(2 * len(offers))
    refresh, least = problem.workers.sliced(_refresh, state.blocks.size), np.inf
    to_beat = np.inf
    for temperature in problem.workers.track([*temperatures, None], "annealing"):
        refresh(points, exponent, state, 0, k)
        total = state.potentials[:k].sum()
        if total < least:
            picks, least = state.picks.copy(), total
        if temperature is None or total >= to_beat:
            break
        to_beat, unit = np.inf if temperature else total * (1 - settings.settled), total / k
        state.potentials[:fixed] = state.potentials[k:] = -np.inf
        allowed = noise[problem.rng.integers(len(offers)) :]
        heat = temperature * unit, settings.patience * unit
        sweep(points, exponent, state, offers, rests, allowed, *heat, 0, len(offers))
    return picks, least


@helper
def _terms(points: Floats, point: int, blocks: Floats, block: int, exponent: int) -> Lanes:
    """Return distance^−exponent from a point to each of a block."""
    return lanes.minimum(inverse_powers(points, point, blocks, block, exponent), _GREATEST_TERM)


@kernel
def _repel(points: Floats, pick: int, blocks: Floats, exponent: int, potentials: Floats) -> None:
    for block in range(len(blocks)):
        terms = _terms(points, pick, blocks, block, exponent)
        lanes.store(potentials, block * WIDTH, lanes.load(potentials, block * WIDTH) + terms)
    potentials[pick] = np.inf


@helper
def _weigh(points: Floats, point: int, exponent: int, state: _State) -> None:
    """Put a point's term with each pick in `state.terms`."""
    for block in range(len(state.blocks)):
        terms = _terms(points, point, state.blocks, block, exponent)
        lanes.store(state.terms, block * WIDTH, terms * lanes.load(state.is_used, block * WIDTH))


@helper
def _sum_without(state: _State, slot: int) -> float:
    """Leave a term out of the sum, since taking it off afterwards could lose every digit."""
    state.terms[slot], total = 0, lanes.splat(0, state.terms)
    for at in range(0, len(state.terms), WIDTH):
        total += lanes.load(state.terms, at)
    return float(lanes.total(total))


@kernel
def _refresh(points: Floats, exponent: int, state: _State, start: int, stop: int) -> None:
    for slot in range(start, stop):
        _weigh(points, state.picks[slot], exponent, state)
        state.potentials[slot] = _sum_without(state, slot)


@helper
def _best_slot(state: _State) -> int:
    """Return the slot whose pick, with the point that was weighed, has the most potential."""
    most = lanes.splat(-np.inf, state.terms)
    where = lanes.splat(0, state.terms)
    for at in range(0, len(state.terms), WIDTH):
        relief = lanes.load(state.terms, at) + lanes.load(state.potentials, at)
        where, most = lanes.where_less(most, relief, at, where), lanes.maximum(most, relief)
    lane = lanes.lowest_bit(lanes.equal(most, lanes.greatest(most)))
    return int(lanes.lane(where, lane) + lane)


@helper
def _shift(state: _State, sign: float) -> None:
    for at in range(0, len(state.terms), WIDTH):
        terms = lanes.load(state.terms, at) * sign
        lanes.store(state.potentials, at, lanes.load(state.potentials, at) + terms)


@kernel
def _sweep(
    points: Floats,
    exponent: int,
    state: _State,
    offers: Ints,
    rests: Floats,
    noise: Floats,
    temperature: float,
    patience: float,
    start: int,
    stop: int,
) -> None:
    """Try the best swap of each offer that is not resting, by Metropolis's rule."""
    for turn in range(start, stop):
        rests[turn] -= 1
        point = offers[turn]
        if rests[turn] > 0 or state.is_taken[point]:
            continue
        _weigh(points, point, exponent, state)
        slot = _best_slot(state)
        potential = _sum_without(state, slot)
        change = potential - state.potentials[slot]
        rests[turn] = change / patience
        if change < temperature * noise[turn] and potential < _GREATEST_TERM:
            state.is_taken[state.picks[slot]], state.is_taken[point] = False, True
            _shift(state, 1.0)
            _weigh(points, state.picks[slot], exponent, state)
            _shift(state, -1.0)
            state.picks[slot], state.potentials[slot] = point, potential
            for column in range(points.shape[1]):
                state.blocks[slot // WIDTH, column, slot % WIDTH] = points[point, column]
