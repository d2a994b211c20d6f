"""Greedy picks for hypervolume, and the swaps that improve on them."""

from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.selection.search.greedy import spread_out
from paretoid.selection.search.hypervolume.boxes import BoxGains
from paretoid.selection.search.hypervolume.gains import Gains
from paretoid.selection.search.hypervolume.measuring import is_exact
from paretoid.selection.search.hypervolume.rays import RayGains
from paretoid.selection.search.problem import SubsetProblem


class HypervolumeSettings(NamedTuple):
    """The search's tuned numbers. The first three depend on the effort."""

    sweeps: int  # how often each pick is replaced
    swaps: int  # the least number of replacements, since few picks are cheap
    rays: int  # for each pick, where volumes are estimated
    min_picks: int = 64  # fewer picks get the rays of this many, for the same reason
    max_rays: int = 2**19  # which bounds memory
    full_effort_points: int = 100_000  # more get fewer swaps, since each swap visits them all
    full_effort_picks: int = 400  # more get no more swaps, as greedy leaves them little to gain
    temperature: float = 0.1  # at first, as a share of greedy's last gain
    odds_cutoff: float = 8  # in temperatures: a gain this far below the best has odds of e⁻⁸
    shortlist: int = 1024  # the least number of points to keep, and of rays to judge them by
    shortlist_per_pick: int = 6  # so that each pick keeps some alternatives
    shortlist_rays_per_pick: int = 8  # fewer would leave the last picks no ray to win
    shortlist_shrink: int = 16  # one round on few rays is too noisy to rule out more


_GREEDY = HypervolumeSettings(0, 0, 512)
_EFFORTS = {
    "fast": HypervolumeSettings(1, 20, 128),
    "normal": HypervolumeSettings(4, 200, 512),
    "best": HypervolumeSettings(30, 3000, 2048, full_effort_picks=10_000),
}


def auto(problem: SubsetProblem) -> Ints:
    """Like `greedy`, then improve the picks that are not fixed by swaps."""
    return greedy(problem, _EFFORTS[problem.options.effort])


def greedy(problem: SubsetProblem, settings: HypervolumeSettings = _GREEDY) -> Ints:
    """Return the fixed picks, then the point that adds the most volume, k in all. Linear memory.

    Once no point adds any volume, the remaining picks are those farthest from the others.
    """
    points, k, fixed, ref = problem.points, problem.k, problem.fixed, problem.ref
    rows = np.flatnonzero((points < ref).all(axis=1))
    held = fixed[(points[fixed] < ref).all(axis=1)]
    wanted, picks = k - len(fixed), fixed
    if len(rows) > len(held) and wanted:
        # Volumes keep their ratios when an objective is scaled, and this way none overflows.
        _, exponents = np.frexp(ref / 2 - points[rows].min(axis=0) / 2)
        inside, ref = np.ldexp(points[rows], -exponents), np.ldexp(ref, -exponents)
        part = problem._replace(points=inside, k=len(held) + wanted, fixed=rows.searchsorted(held))
        part, order = part._replace(ref=ref).sorted()
        found = _improved(part, settings)
        picks = np.concatenate([fixed, rows[order[found[len(held) :]]]])
    picks = picks if len(picks) else (points - ref).max(axis=1).argmin(keepdims=True)
    return spread_out(problem, picks)


def _improved(problem: SubsetProblem, settings: HypervolumeSettings) -> Ints:
    """Return up to k picks, the fixed ones first, from points that all lie below `ref`."""
    rows, free = np.arange(len(problem.points)), problem.k - len(problem.fixed)
    ref, swaps = problem.ref, 0
    gains: Gains
    if is_exact(len(ref)):
        gains = BoxGains(problem.points, ref, problem.workers)
        share = min(1, settings.full_effort_points / len(rows))
        swaps = int(
            share * max(settings.sweeps * min(free, settings.full_effort_picks), settings.swaps)
        )
    else:  # only the sweep at temperature 0: a long search would fit the rays' noise
        n_rays = min(settings.rays * max(problem.k, settings.min_picks), settings.max_rays)
        rows = _shortlist(problem, settings, n_rays)
        problem = problem.restricted(rows)
        gains = RayGains(ref - problem.points, n_rays, problem.rng, problem.workers)
    last_gain = _grow(gains, problem)
    picks = gains.picks
    if last_gain > 0 and settings.sweeps and len(rows) > problem.k:
        picks = _anneal(gains, problem, settings, swaps, last_gain)
    return rows[picks]


def _grow(gains: Gains, problem: SubsetProblem, merits: Floats | None = None) -> float:
    """Pick greedily and return the last gain. `merits` gets each point's best gain ÷ the pick's."""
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


def _shortlist(problem: SubsetProblem, settings: HypervolumeSettings, n_rays: int) -> Ints:
    """Keep the points that came nearest to being picked along fewer rays, a round at a time."""
    rows, k, ref = np.arange(len(problem.points)), problem.k, problem.ref
    size = max(settings.shortlist, settings.shortlist_per_pick * k)
    fewest = max(settings.shortlist, min(n_rays, settings.shortlist_rays_per_pick * k))
    while len(rows) > 2 * size:
        part, merits = problem.restricted(rows), np.zeros(len(rows))
        fewer = max(n_rays * size // len(rows), fewest)
        _grow(RayGains(ref - part.points, fewer, part.rng, part.workers), part, merits)
        merits[part.fixed] = np.inf
        kept = max(size, len(rows) // settings.shortlist_shrink)
        rows = rows[np.sort(np.argsort(-merits, kind="stable")[:kept])]
    return rows


def _anneal(
    gains: Gains, problem: SubsetProblem, settings: HypervolumeSettings, swaps: int, gain: float
) -> list[int]:
    """Replace the oldest free pick again and again, and return the best picks that were seen.

    A point takes the place with odds exp(gain / temperature). The temperature falls to 0 over
    `swaps` steps, and a last sweep follows at 0.
    """
    first, rng = len(problem.fixed), problem.rng
    cooling = np.linspace(settings.temperature * gain, 0, swaps)
    temperatures = np.append(cooling, np.zeros(problem.k - first))
    best, lead = gains.picks.copy(), 0.0  # the current picks' volume less the best ones'
    for temperature in problem.workers.track(temperatures.tolist(), "Swapping picks"):
        old = gains.picks[first]
        gains.remove(old)
        new, values = gains.best(), gains.values
        if temperature:
            near = np.flatnonzero(values >= values[new] - settings.odds_cutoff * temperature)
            new = int(near[(values[near] + temperature * rng.gumbel(size=len(near))).argmax()])
        lead += values[new] - values[old]
        gains.add(new)
        if lead > 0:
            best, lead = gains.picks.copy(), 0.0
    return best
