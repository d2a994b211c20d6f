"""The methods that add one pick at a time: greedy inclusion and farthest point."""

from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry.blocks import to_cloud
from paretoid.geometry.coverage import Coverage, add, covered_by, gain
from paretoid.geometry.jit import kernel
from paretoid.geometry.lanes import WIDTH
from paretoid.geometry.magnitude import rescaled
from paretoid.geometry.medoids import TIE, overall_medoid
from paretoid.geometry.seeds import filled
from paretoid.selection.search.problem import SubsetProblem
from paretoid.selection.search.sampling import importance, sample
from paretoid.workers import Workers

_SMALLEST_ERROR = 1e-12  # below this, squared distances may vanish in float32
_BLOCK_VISITS_PER_TASK = 60_000


class GreedySettings(NamedTuple):
    batch: int = 16  # gains measured at first, since the best is mostly among the highest bounds
    growth: int = 4  # of each next batch, so that there are few
    screened_batch: int = 2  # at first, once float32 has all but decided
    screened_points: int = 500  # fewer do not repay a pass in float32
    sample_rows: int = 4000  # for a curve, since the time grows as the square of the rows
    sample_rows_per_pick: int = 20
    useful_error: float = 0.05  # of the last gain: beyond this, float32 would rule out too little


_SETTINGS = GreedySettings()


def greedy(problem: SubsetProblem) -> Ints:
    """Lazy greedy: k times, add the point that gains most. Linear memory, about O(n²) time.

    A point's gain only falls as picks are added, so an old gain bounds the new one, and only the
    points whose bound beats the best fresh gain are measured again.
    """
    points, weights, k, fixed = problem[:4]
    plus, workers = problem.plus, problem.workers
    picks = fixed.tolist() or [overall_medoid(points, weights, workers, plus=plus)]
    exact = covered_by(picks, to_cloud(points, weights), plus=plus)
    screen = _Screen(problem, picks) if len(points) >= _SETTINGS.screened_points else None
    bounds = np.full(len(points), np.inf)
    bounds[picks], best = -1, np.inf

    for _ in workers.track(range(len(picks), k), "greedy"):
        is_screened = screen is not None and screen.narrow(bounds, float(exact.costs.sum()), best)
        batch = _SETTINGS.screened_batch if is_screened else _SETTINGS.batch
        best = _refresh(bounds, exact, 0, batch, workers)
        if best == 0:
            break
        picks.append(int(np.argmax(bounds > best * (1 - TIE))))
        bounds[picks[-1]] = -1
        add(exact, picks[-1])
        if screen is not None:
            add(screen.coverage, picks[-1])
    return filled(np.array(picks), k, len(points))


def greedy_on_sample(problem: SubsetProblem) -> Ints:
    """Like `greedy`, for points in any order, and on a sample if they are many."""
    rows = np.arange(len(problem.points))
    size = max(_SETTINGS.sample_rows, _SETTINGS.sample_rows_per_pick * problem.k)
    if len(rows) > size:
        rows, weights = sample(problem, importance(problem), size, rows[:0])
        problem = problem.restricted(rows, weights)
    problem, order = problem.sorted()
    return rows[order[greedy(problem)]]


class _Screen:
    """Measures gains in float32, with room for its error, and leaves few for float64 to decide."""

    def __init__(self, problem: SubsetProblem, picks: list[int]) -> None:
        self._problem = problem
        cloud, _ = problem.centred(np.float32)
        self.coverage = covered_by(picks, cloud, plus=problem.plus)
        self._size = float((np.linalg.norm(cloud.points, axis=1) * problem.weights).sum())

    def narrow(self, bounds: Floats, cost: float, last_gain: float) -> bool:
        """Tighten the leading bounds, and tell whether float32 was fine enough to do that."""
        # Rounding moves each distance by a few parts in 2²⁴ of itself and of its point's length.
        # A sum of n terms, taken sixteen at a time, adds up to n/16 more such parts.
        count, width = self._problem.points.shape
        parts = 4 * self._size + (width + 8) * cost + count / WIDTH * min(cost, last_gain)
        is_fine = _SMALLEST_ERROR < (error := 2.0**-24 * parts) < _SETTINGS.useful_error * last_gain
        if is_fine:
            _refresh(bounds, self.coverage, error, _SETTINGS.batch, self._problem.workers)
        return bool(is_fine)


def _refresh(
    bounds: Floats, coverage: Coverage, error: float, batch: int, workers: Workers
) -> float:
    """Measure gains, to within `error`, until no stale bound beats a gain; return that gain."""
    stale, best = np.ones(len(bounds), bool), 0.0
    due = np.arange(len(bounds))
    chunk = max(WIDTH, _BLOCK_VISITS_PER_TASK // len(coverage.cloud.blocks))
    while len(due):
        if len(due) > batch:
            due = np.sort(due[np.argpartition(bounds[due], -batch)[-batch:]])
        workers.run(_measure, coverage, due, bounds, error, total=len(due), chunk=chunk)
        stale[due], best = False, max(best, bounds[due].max() - 2 * error)
        batch *= _SETTINGS.growth
        due = np.flatnonzero(stale & (bounds > best * (1 - TIE)))
    return best


@kernel
def _measure(
    coverage: Coverage, rows: Ints, bounds: Floats, error: float, start: int, stop: int
) -> None:
    for at in range(start, stop):
        if bounds[rows[at]] > 0:
            bounds[rows[at]] = gain(coverage, rows[at]) + error


def spread_out(problem: SubsetProblem, picks: Ints) -> Ints:
    """Bring `picks` up to k with the farthest points, for when no more would gain anything."""
    if len(picks) == problem.k:
        return picks
    return farthest(problem._replace(points=rescaled(problem.points)[0], fixed=picks))


def farthest(problem: SubsetProblem) -> Ints:
    """Start at the largest first objective and add the farthest point. O(nk) time at worst."""
    points = problem.points
    picks = problem.fixed.tolist() or [int(points[:, 0].argmax())]
    coverage = covered_by(picks, to_cloud(points, problem.weights), plus=False)
    for _ in problem.workers.track(range(len(picks), problem.k), "farthest point"):
        block = int(coverage.reach.argmax())
        if coverage.reach[block] == 0:
            break
        lanes = coverage.distances[block * WIDTH : (block + 1) * WIDTH]
        picks.append(block * WIDTH + int(lanes.argmax()))
        add(coverage, picks[-1])
    return filled(np.array(picks), problem.k, len(points))
