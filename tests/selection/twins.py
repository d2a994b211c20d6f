"""Slow, obvious versions of the selection methods, on dense matrices."""

from itertools import combinations

import moocore
import numpy as np
from scipy.spatial.distance import pdist

import paretoid
from paretoid.metrics import r2_weights


def select(points, k, **options):
    """Select in the papers' setting."""
    return paretoid.select(points, k, **{"scale": None, "pareto_filter": False, **options})


def column(*values):
    return np.array(values, dtype=float)[:, None]


def front(rows, objectives, seed=0):
    points = np.abs(np.random.default_rng(seed).normal(size=(rows, objectives)))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def distances(picks, points, plus=False):
    """Row i holds the distances from pick i to every point."""
    gaps = picks[:, None] - points[None]
    return np.linalg.norm(np.maximum(gaps, 0) if plus else gaps, axis=2)


def igd(points, picks, plus=False):
    return distances(points[list(picks)], points, plus).min(axis=0).mean()


def best_igd(points, k, plus=False, fixed=()):
    matrix = distances(points, points, plus)
    free = [row for row in range(len(points)) if row not in fixed]
    subsets = combinations(free, k - len(fixed))
    return min(matrix[[*fixed, *subset]].min(axis=0).mean() for subset in subsets)


def greedy(points, k, plus=False, fixed=()):
    matrix, picks = distances(points, points, plus), list(fixed)
    while len(picks) < k:
        served = matrix[picks].min(axis=0, initial=np.inf)
        picks.append(int(np.minimum(matrix, served).sum(axis=1).argmin()))
    return picks


def removal_losses(matrix, picks):
    """What the total distance becomes without each of the picks."""
    return np.array([matrix[[p for p in picks if p != gone]].min(axis=0).sum() for gone in picks])


def farthest(points, k):
    matrix, picks = distances(points, points), [int(points[:, 0].argmax())]
    while len(picks) < k:
        picks.append(int(matrix[picks].min(axis=0).argmax()))
    return picks


def swap_search(points, k, plus=False, start=None):
    """The IGD after best swaps until none helps, from greedy's picks by default, as in PAM."""
    matrix, picks = distances(points, points, plus), start or greedy(points, k, plus)
    while True:
        before = list(picks)
        for slot in range(k):
            rest = matrix[picks[:slot] + picks[slot + 1 :]].min(axis=0)
            costs = np.minimum(matrix, rest).sum(axis=1)
            if costs.min() < costs[picks[slot]] * (1 - 1e-12):
                picks[slot] = int(costs.argmin())
        if picks == before:
            return matrix[picks].min(axis=0).mean()


def same_partition(a, b):
    return len(set(zip(a, b, strict=True))) == len(set(a)) == len(set(b))


def line(rows):
    x = np.linspace(0, 1, rows)
    return np.c_[x, 1 - x]


def regret(points, picks):
    scaled = (points - points.min(axis=0)) / np.ptp(points, axis=0)
    weights = np.random.default_rng(5).dirichlet(np.ones(points.shape[1]), 4000)
    parts = scaled[:, None] * weights
    losses = np.hstack([parts.sum(axis=2), parts.max(axis=2)])
    return 100 * (losses[list(picks)].min(axis=0) - losses.min(axis=0)).mean()


def loss(indicator, points, picks, ref=None):
    """The indicator of some picks, in the input's units and the lower the better."""
    ours = points[list(picks)]
    if indicator in ("igd", "igd+"):
        return igd(points, picks, indicator == "igd+")
    if indicator == "hypervolume":
        return -moocore.hypervolume(ours, ref)
    if indicator == "epsilon":
        return moocore.epsilon_additive(ours, points)
    if indicator == "energy":
        return 2 * (pdist(ours) ** -(points.shape[1] + 1.0)).sum()
    if points.shape[1] == 2:
        return moocore.r2_exact(ours, points.min(axis=0))
    gaps = ours - points.min(axis=0)
    return (gaps[:, :, None] * r2_weights(points.shape[1]).T).max(axis=1).min(axis=0).mean()


def least_loss(indicator, points, k, fixed=(), ref=None):
    _, firsts = np.unique(points, axis=0, return_index=True)
    free = [row for row in firsts if row not in fixed]
    subsets = combinations(free, k - len(fixed))
    return min(loss(indicator, points, [*fixed, *subset], ref) for subset in subsets)
