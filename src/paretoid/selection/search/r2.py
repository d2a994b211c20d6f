"""Picks with a low R2: facility location, where each weight vector pays its least loss."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from paretoid import metrics
from paretoid.arrays import Bools, Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.blocks import to_blocks, to_cloud
from paretoid.geometry.jit import kernel
from paretoid.geometry.lanes import WIDTH, padded
from paretoid.metrics.indicators import R2_WEIGHTS, least_losses, r2_weights, weighted_worst
from paretoid.selection.candidates.archive import Archive
from paretoid.selection.search.auto.annealing import descended, on_whole_matrix
from paretoid.selection.search.balance.regret import best_rows
from paretoid.selection.search.exact import greedy_along_front
from paretoid.selection.search.greedy import spread_out
from paretoid.selection.search.problem import SubsetProblem
from paretoid.workers import Workers

_TOKEN_WEIGHT = 1e-7  # rows pay next to nothing, but tell a swap which picks are near them
_TRUSTED = 1e-8  # a saving this far below the amounts taken from it has lost half its digits
_WORK_PER_TASK = 500_000  # blocks times the numbers of the weights


class R2Settings(NamedTuple):
    """The defaults are the normal effort."""

    favourites: int = 192  # of the weights' best rows, so many are swap candidates,
    others: int = 64  # and so many other rows, or
    per_pick: int = 3  # in all this many for each pick
    starts: int = 12  # random ones, divided by k
    small_starts: int = 1000  # or this divided by the rows
    rounds: int = 2  # of re-picking among all the rows
    max_picks: int = 160  # more serve so few weights each that re-picking is enough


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
    return spread_out(problem, order[_Savings(part).grown()])


def auto(problem: SubsetProblem) -> Ints:
    """Improve greedy's picks by swaps on a shortlist, and then re-pick among all the points."""
    part, order = problem.sorted()
    savings, settings = _Savings(part), SETTINGS[problem.options.effort]
    picks = savings.grown()
    if len(picks) == problem.k > len(problem.fixed) + 1:  # or else greedy's are the best
        if problem.k <= settings.max_picks:
            picks = min([picks, *_swapped(part, savings.gaps, picks)], key=savings.cost)
        for _ in problem.workers.track(range(settings.rounds), "re-picking"):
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


class _Savings:
    """What each point would save the weights, for points in spatial order."""

    def __init__(self, problem: SubsetProblem) -> None:
        self.gaps = np.maximum(problem.points - problem.ref, 0)
        self._problem, self._cloud = problem, to_cloud(self.gaps, problem.weights)
        self._weights = r2_weights(self.gaps.shape[1])

    def grown(self) -> Ints:
        """Return greedy's picks, the fixed ones first; fewer than k if no more would save."""
        picks = self._problem.fixed.tolist() or [self._first()]
        paid, peak = self._paid(picks), np.inf
        savings: Floats = np.zeros(1)
        for _ in self._problem.workers.track(range(len(picks), self._problem.k), "greedy"):
            if savings[point := int(savings.argmax())] < _TRUSTED * peak:
                savings = self._between(0 * paid, paid, paid > 0)
                savings[picks] = -np.inf
                peak = savings[point := int(savings.argmax())]
            if peak <= 0:
                break
            picks.append(point)
            if len(picks) < self._problem.k:
                old, paid = paid, np.minimum(paid, self._paid([point]))
                savings -= self._between(paid, old, paid < old)
                savings[point] = -np.inf
        return np.array(picks)

    def cost(self, picks: Ints) -> float:
        return float(self._paid(picks).sum())

    def repicked(self, picks: Ints) -> Ints:
        """Give the weights that each free pick serves the point that is best for them."""
        losses, result = weighted_worst(self.gaps[picks], self._weights), picks.copy()
        servers = losses.argmin(axis=0)
        losses[servers, np.arange(R2_WEIGHTS)] = np.inf
        none, second = np.zeros(R2_WEIGHTS), losses.min(axis=0)
        for slot in range(len(self._problem.fixed), len(picks)):
            savings = self._between(none, second, servers == slot)
            savings[result[:slot]] = savings[result[slot + 1 :]] = -np.inf
            result[slot] = savings.argmax()
        return result

    def _first(self) -> int:
        # The best point loses less than this under any weight, as each objective's mean weight is
        # about 1/M. Savings from the greatest loss would have no digits left beside a far outlier.
        cap = 4 * self.gaps.shape[1] * reduce(np.maximum, self.gaps.T).min()
        caps = np.full(R2_WEIGHTS, cap or np.finfo(float).tiny)
        return int(self._between(0 * caps, caps, caps > 0).argmax())

    def _paid(self, picks: Ints | list[int]) -> Floats:
        return least_losses(self.gaps[picks])

    def _between(self, low: Floats, high: Floats, counts: Bools) -> Floats:
        """Sum, over the weights that count, how far each point lowers the loss from high to low."""
        cloud, count = self._cloud, int(np.count_nonzero(counts))
        pieces = np.zeros((self.gaps.shape[1] + 2, padded(count) or WIDTH))
        pieces[:-2, :count] = self._weights[counts].T
        pieces[-2, :count], pieces[-1, :count] = low[counts], high[counts]
        savings, chunk = np.empty(len(cloud.weights)), _WORK_PER_TASK // pieces.size + 1
        given = cloud.blocks, cloud.low, pieces, savings
        self._problem.workers.run(_fill_savings, *given, total=len(cloud.blocks), chunk=chunk)
        return savings[: len(self.gaps)]


@kernel
def _fill_savings(
    blocks: Floats, lows: Floats, pieces: Floats, savings: Floats, start: int, stop: int
) -> None:
    """A piece is a column: a weight vector, then the low and the high loss."""
    width = blocks.shape[1]
    for block in range(start, stop):
        total = lanes.splat(0, savings)
        for at in range(0, pieces.shape[1], WIDTH):
            least = lanes.splat(0, pieces)  # no row of a block loses less than its best corner
            for column in range(width):
                low = lows[block // WIDTH, column, block % WIDTH]
                least = lanes.maximum(least, lanes.load(pieces, (column, at)) * low)
            hopeful = lanes.less(least, lanes.load(pieces, (width + 1, at)))
            while hopeful:
                piece = np.uint64(at + lanes.lowest_bit(hopeful))
                hopeful &= hopeful - 1
                loss = lanes.splat(pieces[width, piece], savings)
                for column in range(width):
                    part = lanes.load(blocks, (block, column, 0)) * pieces[column, piece]
                    loss = lanes.maximum(loss, part)
                total += lanes.maximum(pieces[width + 1, piece] - loss, 0)
        lanes.store(savings, block * WIDTH, total)
