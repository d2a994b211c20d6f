"""The plan of the search: grow the picks, swap among a shortlist, and re-pick."""

from typing import NamedTuple

import numpy as np

from paretoid import metrics
from paretoid.arrays import Floats, Ints
from paretoid.geometry.blocks import to_blocks
from paretoid.geometry.lanes import WIDTH
from paretoid.metrics.indicators import R2_WEIGHTS, r2_weights, weighted_worst
from paretoid.selection.candidates.archive import Archive
from paretoid.selection.search.auto.annealing import descended, on_whole_matrix
from paretoid.selection.search.balance.regret import best_rows
from paretoid.selection.search.exact import greedy_along_front
from paretoid.selection.search.greedy import spread_out
from paretoid.selection.search.problem import SubsetProblem
from paretoid.selection.search.r2.savings import Savings
from paretoid.workers import Workers

_TOKEN_WEIGHT = 1e-7  # rows pay next to nothing, but tell a swap which picks are near them


class R2Settings(NamedTuple):
    """The defaults are the normal effort."""

    favourites: int = 192  # of the weights' best rows, so many are swap candidates,
    others: int = 64  # and so many other rows, or
    per_pick: int = 3  # in all this many for each pick
    starts: int = 12  # random ones, divided by k
    small_starts: int = 1000  # or this divided by the rows
    rounds: int = 2  # of re-picking among all the rows
    max_picks: int = 160  # more serve so few weights each that one round of that is enough


SETTINGS = {
    "fast": R2Settings(64, 32, 2, 0, 100, 1),
    "normal": R2Settings(),
    "best": R2Settings(1024, 512, 8, 200, 10_000, 10, R2_WEIGHTS),
}


def measure(archive: Archive, picks: list[Ints], workers: Workers) -> float:
    """Return R2 from the archive's ideal. Each group counts in proportion to its candidates."""
    ideal, pools = archive.scaled_ideal(workers), archive.pools
    values = [metrics.r2(pool.points[at], ideal) for pool, at in zip(pools, picks, strict=True)]
    sizes = [pool.reference_size for pool in pools]
    return float(np.average(values, weights=sizes)) * archive.scale.factor


def greedy(problem: SubsetProblem) -> Ints:
    """Add the point that lowers R2 most, in time and memory about linear in the points."""
    if (picks := greedy_along_front(problem)) is not None:
        return picks
    part, order = problem.sorted()
    return spread_out(problem, order[Savings(part).grown()])


def auto(problem: SubsetProblem) -> Ints:
    """Improve greedy's picks by swaps on a shortlist, and then re-pick among all the points."""
    part, order = problem.sorted()
    savings, settings = Savings(part), SETTINGS[problem.options.effort]
    picks = savings.grown()
    if len(picks) == problem.k > len(problem.fixed) + 1:  # or else greedy's are the best
        if are_few := problem.k <= settings.max_picks:
            picks = min([picks, *_swapped(part, savings.gaps, picks)], key=savings.cost)
        for _ in problem.workers.track(range(settings.rounds if are_few else 1), "re-picking"):
            if savings.cost(new := savings.repicked(picks)) >= savings.cost(picks):
                break
            picks = new
    return spread_out(problem, order[picks])


def _swapped(problem: SubsetProblem, gaps: Floats, picks: Ints) -> list[Ints]:
    """Return what swaps make of the picks, and of random starts."""
    settings, k, count = SETTINGS[problem.options.effort], problem.k, len(gaps)
    weights = r2_weights(gaps.shape[1]).astype(np.float32)
    gaps = (gaps / gaps[picks].max()).clip(max=1e6).astype(np.float32)
    tastes = to_blocks(weights).repeat(2, axis=0)
    tastes[::2] = 0  # the blocks that regret keeps for weighted sums
    best = np.unique(best_rows(gaps, tastes, problem.workers)[1].reshape(-1, 2, WIDTH)[:, 1])
    favourites = problem.rng.permutation(best)[: max(settings.favourites, settings.per_pick * k)]
    others = np.arange(0, count, max(count // settings.others, 1))
    rows = np.unique(np.concatenate([picks, favourites, others]))
    part = problem._replace(points=gaps.astype(float)).restricted(
        rows, np.full(len(rows), _TOKEN_WEIGHT)
    )
    bills = weighted_worst(gaps[rows], weights)
    bills -= bills.min(axis=0)
    found = [descended(part, rows.searchsorted(picks), np.arange(len(rows)), bills.__getitem__)]
    if starts := max(settings.starts // k, settings.small_starts // count):
        found.append(on_whole_matrix(part, starts, None, bills.__getitem__))
    return [rows[each] for each in found]
