"""The methods that add one pick at a time: greedy inclusion and farthest point."""

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry.blocks import to_cloud
from paretoid.geometry.coverage import Coverage, add, covered_by, gain
from paretoid.geometry.jit import kernel
from paretoid.geometry.lanes import WIDTH
from paretoid.geometry.medoids import overall_medoid
from paretoid.geometry.seeds import filled
from paretoid.selection.problem import Problem

_TIE = 1e-12
_FIRST_BATCH = 16
_BLOCK_VISITS_PER_TASK = 60_000


def greedy(problem: Problem) -> Ints:
    """Add the point that lowers the indicator most, k times. Linear memory, about O(n²) time.

    A point's gain only falls as picks are added, so an old gain bounds the new one, and only the
    points whose bound beats the best fresh gain are measured again.
    """
    points, weights, k, fixed, plus, _, workers = problem
    picks = fixed.tolist() or [overall_medoid(points, weights, workers, plus=plus)]
    coverage = covered_by(picks, to_cloud(points, weights), plus=plus)
    bounds = np.full(len(points), np.inf)
    bounds[picks] = -1
    chunk = max(WIDTH, _BLOCK_VISITS_PER_TASK // len(coverage.cloud.blocks))

    for _ in workers.track(range(len(picks), k), "greedy"):
        stale, best, batch = np.ones(len(points), bool), 0.0, _FIRST_BATCH
        rivals = np.arange(len(points))
        while len(rivals):
            if len(rivals) > batch:
                rivals = np.sort(rivals[np.argpartition(bounds[rivals], -batch)[-batch:]])
            workers.run(_measure, coverage, rivals, bounds, total=len(rivals), chunk=chunk)
            stale[rivals], best, batch = False, max(best, bounds[rivals].max()), 4 * batch
            rivals = np.flatnonzero(stale & (bounds > best * (1 - _TIE)))
        if best == 0:
            break
        picks.append(int(np.argmax(bounds > best * (1 - _TIE))))
        bounds[picks[-1]] = -1
        add(coverage, picks[-1])
    return filled(np.array(picks), k, len(points))


@kernel
def _measure(coverage: Coverage, rows: Ints, gains: Floats, start: int, stop: int) -> None:
    for at in range(start, stop):
        if gains[rows[at]] > 0:
            gains[rows[at]] = gain(coverage, rows[at])


def farthest(problem: Problem) -> Ints:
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
