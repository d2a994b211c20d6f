"""The plan of the search: grow the picks, and then improve them in rounds."""

import numpy as np

from paretoid import metrics
from paretoid.arrays import Ints
from paretoid.geometry.blocks import to_cloud
from paretoid.selection.candidates.archive import Archive
from paretoid.selection.search.epsilon.growth import grown
from paretoid.selection.search.epsilon.rounds import improved
from paretoid.selection.search.greedy import spread_out
from paretoid.selection.search.problem import SubsetProblem
from paretoid.workers import Workers


def measure(archive: Archive, picks: list[Ints], _: Workers) -> float:
    """Return the worst loss of any candidate among the picks of its group."""
    pairs = zip(archive.pools, picks, strict=True)
    worst = max(metrics.epsilon(pool.points[at], pool.points) for pool, at in pairs)
    return worst * archive.scale.factor


def greedy(problem: SubsetProblem) -> Ints:
    """Add the first point that leaves the least epsilon; if none lowers it, the worst served."""
    part, order = problem.sorted()
    picks, _ = grown(part, to_cloud(part.points, part.weights), order)
    return spread_out(problem, order[picks])


def auto(problem: SubsetProblem) -> Ints:
    """Improve greedy's picks by rounds of assigning and re-picking. Linear memory."""
    part, order = problem.sorted()
    cloud = to_cloud(part.points, part.weights)
    picks, epsilon = grown(part, cloud, order)
    if problem.k - len(problem.fixed) > 1 and epsilon > 0:
        picks = np.unique(improved(part, cloud, picks, epsilon))
    return spread_out(problem, order[picks])
