"""Weighted samples that stand in for a large archive."""

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry.blocks import to_cloud
from paretoid.geometry.lanes import WIDTH
from paretoid.geometry.nearest import nearest
from paretoid.geometry.seeds import seeds
from paretoid.selection.problem import Problem

_SCOUTED_ROWS = 1024


def importance(problem: Problem) -> Floats:
    """Return each point's share of a sample, summing to 1.

    Half follows the cost under a few rough picks, so that no far group is missed however small it
    is. The rest follows the weights and the plain count, which keeps a sample's points many.
    """
    points, weights, count = problem.points, problem.weights, len(problem.points)
    scouts = problem.rng.integers(count, size=_SCOUTED_ROWS)
    cloud = to_cloud(points[scouts], weights[scouts])
    rough = seeds(cloud, WIDTH, scouts[:0], problem.rng, trials=1, squared=False)
    shares = nearest(points, cloud.points[rough], problem.workers).first
    np.sqrt(shares, out=shares)
    shares *= 0.5 / (float((shares * weights).sum()) or 1)
    shares += 0.25 / weights.sum()
    shares *= weights
    shares += 0.25 / count
    return shares


def sample(problem: Problem, shares: Floats, size: int, also: Ints) -> tuple[Ints, Floats]:
    """Draw about `size` distinct points, weighted so that sums over them are unbiased.

    One draw falls in each of `size` runs of points, so points in spatial order give an even sample,
    with far less noise than a random one. The fixed points and `also` are always there, without
    weight unless they were drawn. If `size` is most of the points, the sample is all of them.
    """
    if len(shares) <= 1.5 * size:
        return np.arange(len(shares)), problem.weights
    ends = shares.cumsum()
    drawn = ends[:-1].searchsorted((np.arange(size) + problem.rng.random(size)) * (ends[-1] / size))
    forced = np.concatenate([also, problem.fixed])
    listed = np.sort(np.concatenate([drawn, forced]), kind="stable")
    firsts = np.flatnonzero(np.diff(listed, prepend=-1))
    rows, times = listed[firsts], np.diff(firsts, append=len(listed))
    np.subtract.at(times, rows.searchsorted(forced), 1)
    expected = shares[rows] * size
    # A point that spans two runs is sure to be drawn, and stands for itself alone.
    return rows, problem.weights[rows] * np.where(expected < 2, times / expected, 1)
