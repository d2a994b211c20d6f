"""Which rows are worth offering as picks: the swap candidates."""

import numpy as np

from paretoid.arrays import Ints
from paretoid.geometry.blocks import Cloud
from paretoid.geometry.centres import means
from paretoid.geometry.lanes import WIDTH
from paretoid.selection.search.auto.service import Service
from paretoid.selection.search.auto.settings import Cooling, settings_of
from paretoid.selection.search.problem import SubsetProblem


def swap_candidates(
    problem: SubsetProblem, cloud: Cloud, served: Service, cooling: Cooling
) -> Ints:
    """Return the rows that a cooling should offer, of points in spatial order."""
    settings, rows = settings_of(problem), np.arange(len(cloud.points))
    if not problem.plus:
        if cooling.sweeps and len(rows) > settings.thinning_rows * problem.k:
            rows = _thinned(cloud, settings.fineness * served.cost / cloud.weights.sum())
        contrast = float(served.second.sum() / served.first.sum()) - 1
        if contrast < settings.full_contrast:
            wanted = int(len(rows) * (contrast / settings.full_contrast) ** 2)
            rows = _hubs(problem, cloud, served, rows, max(wanted, settings.min_candidates))
    elif cooling.sweeps:  # IGD+ can hinge on one row at a knee
        return rows
    most = max(cooling.candidates * problem.k, settings.min_candidates)
    return rows if len(rows) <= most else problem.rng.choice(rows, most, False, shuffle=False)


def _thinned(cloud: Cloud, spacing: float) -> Ints:
    """Return rows about `spacing` apart, and at least one in a block.

    Rows of a dense clump make picks that are all alike, and annealing would wander among them.
    """
    steps = np.diff(cloud.points, axis=0)
    shares = (np.sqrt(np.einsum("ij,ij->i", steps, steps)) / spacing).clip(1 / WIDTH, 1)
    return np.flatnonzero(np.diff(shares.cumsum(dtype=float).astype(int), prepend=(-1, 0)))


def _hubs(problem: SubsetProblem, cloud: Cloud, served: Service, rows: Ints, count: int) -> Ints:
    """Return the `count` rows that are nearest to their cluster's mean, for its size.

    In many dimensions all rows are about equally far apart, and only central ones serve many.
    """
    labels, picks = served.labels[: len(cloud.points)], cloud.points[served.picks]
    centres = means(cloud.points, cloud.weights, labels, picks, problem.workers)
    labels = labels[rows]
    offsets = cloud.points.take(rows, axis=0) - centres.take(labels, axis=0)
    squared = np.einsum("ij,ij->i", offsets, offsets)
    usual = np.bincount(labels, squared)[labels] / np.bincount(labels)[labels]
    return np.sort(rows[(squared / np.where(usual > 0, usual, 1)).argsort()[:count]])
