"""Greedy picks for hypervolume, and the swaps that improve on them."""

from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry.magnitude import rescaled
from paretoid.geometry.spatial_order import spatial_order
from paretoid.selection.search.greedy import farthest
from paretoid.selection.search.hypervolume.boxes import BoxGains
from paretoid.selection.search.hypervolume.gains import Gains
from paretoid.selection.search.hypervolume.measuring import is_exact
from paretoid.selection.search.hypervolume.rays import RayGains
from paretoid.selection.search.problem import SubsetProblem
from paretoid.workers import Workers


class Effort(NamedTuple):
    sweeps: int  # how often each pick is replaced
    swaps: int  # the least number of replacements, since few picks are cheap
    rays: int  # for each pick, where volumes are estimated


_GREEDY = Effort(0, 0, 512)
_EFFORTS = {
    "fast": Effort(1, 20, 128),
    "normal": Effort(4, 200, 512),
    "best": Effort(30, 3000, 2048),
}
_RAYS = (2**13, 2**19)
_POINTS_AT_FULL_EFFORT = 100_000
_HEAT = 0.1  # the first temperature, as a share of greedy's last gain


def greedy(
    points: Floats, k: int, ref: Floats, fixed: Ints, rng: np.random.Generator, workers: Workers
) -> Ints:
    """Return `fixed`, then the point that adds the most volume, until there are k picks.

    `points` are more than k, distinct and minimised. Memory is linear. Once no point adds any
    volume, the remaining picks are those farthest from the others.
    """
    return _select(
        SubsetProblem(points, np.ones(len(points)), k, fixed, False, rng, workers), ref, _GREEDY
    )


def search(
    points: Floats,
    k: int,
    ref: Floats,
    fixed: Ints,
    effort: str,
    rng: np.random.Generator,
    workers: Workers,
) -> Ints:
    """Like `greedy`, then improve the picks that are not fixed by swaps."""
    problem = SubsetProblem(points, np.ones(len(points)), k, fixed, False, rng, workers)
    return _select(problem, ref, _EFFORTS[effort])


def _select(problem: SubsetProblem, ref: Floats, effort: Effort) -> Ints:
    points, k, fixed = problem.points, problem.k, problem.fixed
    rows = np.flatnonzero((points < ref).all(axis=1))
    held = fixed[(points[fixed] < ref).all(axis=1)]
    wanted, picks = k - len(fixed), fixed
    if len(rows) > len(held) and wanted:
        # Volumes keep their ratios when an objective is scaled, and this way none overflows.
        _, exponents = np.frexp(ref / 2 - points[rows].min(axis=0) / 2)
        inside, ref = np.ldexp(points[rows], -exponents), np.ldexp(ref, -exponents)
        order = spatial_order(inside, problem.workers)
        part = problem._replace(points=inside, k=len(held) + wanted, fixed=rows.searchsorted(held))
        found = _improved(part.restricted(order, part.weights[order]), ref, effort)
        picks = np.concatenate([fixed, rows[order[found[len(held) :]]]])
    if len(picks) < k:
        picks = picks if len(picks) else (points - ref).max(axis=1).argmin(keepdims=True)
        picks = farthest(problem._replace(points=rescaled(points)[0], fixed=picks))
    return picks


def _improved(problem: SubsetProblem, ref: Floats, effort: Effort) -> Ints:
    """Return up to k picks, the fixed ones first, from points that all lie below `ref`."""
    rows, free = np.arange(len(problem.points)), problem.k - len(problem.fixed)
    gains: Gains
    if is_exact(len(ref)):
        gains = BoxGains(problem.points, ref, problem.workers)
        share = min(1, _POINTS_AT_FULL_EFFORT / len(rows))
        swaps, heat = int(share * max(effort.sweeps * free, effort.swaps)), _HEAT
    else:
        n_rays = int(np.clip(effort.rays * max(problem.k, 64), *_RAYS))
        rows = _shortlist(problem, ref, n_rays)
        problem = problem.restricted(rows, problem.weights[rows])
        gains = RayGains(ref - problem.points, n_rays, problem.rng, problem.workers)
        swaps, heat = 0, 0.0  # a long search would only fit the rays' noise
    last_gain = _grow(gains, problem)
    picks = gains.picks
    if last_gain > 0 and effort.sweeps and len(rows) > problem.k:
        picks = _anneal(gains, problem, swaps, heat * last_gain)
    return rows[picks]


def _grow(gains: Gains, problem: SubsetProblem, merits: Floats | None = None) -> float:
    """Pick greedily and return the last gain. `merits` records how near each point came."""
    for point in problem.fixed.tolist():
        gains.add(point)
    gain = 0.0
    for _ in problem.workers.track(range(problem.k - len(problem.fixed)), "Adding picks"):
        point = gains.best()
        if (gain := gains.values[point]) <= 0:
            break
        if merits is not None:
            np.maximum(merits, gains.values[: len(merits)] / gain, out=merits)
        gains.add(point)
    return gain


def _shortlist(problem: SubsetProblem, ref: Floats, n_rays: int) -> Ints:
    """Keep the points that came nearest to being picked along fewer rays, a round at a time."""
    rows, size = np.arange(len(problem.points)), max(1024, 6 * problem.k)
    while len(rows) > 2 * size:
        part, merits = problem.restricted(rows, problem.weights[rows]), np.zeros(len(rows))
        fewer = max(n_rays * size // len(rows), min(n_rays, 8 * problem.k), 1024)
        _grow(RayGains(ref - part.points, fewer, part.rng, part.workers), part, merits)
        merits[part.fixed] = np.inf
        rows = rows[np.sort(np.argsort(-merits, kind="stable")[: max(size, len(rows) // 16)])]
    return rows


def _anneal(gains: Gains, problem: SubsetProblem, swaps: int, heat: float) -> list[int]:
    """Replace the oldest free pick again and again, and return the best picks that were seen.

    A point takes the place with odds exp(gain / temperature). The temperature falls to 0 over
    `swaps` steps, and a last sweep follows at 0.
    """
    first, rng = len(problem.fixed), problem.rng
    temperatures = np.append(np.linspace(heat, 0, swaps), np.zeros(problem.k - first))
    best, lead = gains.picks.copy(), 0.0  # the current picks' volume less the best ones'
    for temperature in problem.workers.track(temperatures.tolist(), "Swapping picks"):
        old = gains.picks[first]
        gains.remove(old)
        new, values = gains.best(), gains.values
        if temperature:
            near = np.flatnonzero(values >= values[new] - 8 * temperature)
            new = int(near[(values[near] + temperature * rng.gumbel(size=len(near))).argmax()])
        lead += values[new] - values[old]
        gains.add(new)
        if lead > 0:
            best, lead = gains.picks.copy(), 0.0
    return best
