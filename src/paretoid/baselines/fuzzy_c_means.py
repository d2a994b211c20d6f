"""Fuzzy c-means."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from paretoid.arrays import Floats
from paretoid.baselines.base import CentreClusterer, spread_centres
from paretoid.baselines.fuzzy_step import fuzzy_step, no_shares
from paretoid.checks import Seed, whole_number
from paretoid.clustering.base.inputs import number_above, probability
from paretoid.clustering.evolution.weighted import WeightedPoints
from paretoid.geometry.blocks import Cloud
from paretoid.geometry.points import as_points
from paretoid.workers import Workers

MAX_ITER = 300
TOLERANCE = 1e-5


@dataclass(eq=False, repr=False)
class FuzzyCMeans(CentreClusterer):
    """Bezdek's fuzzy c-means, in its usual form (Liu, Chen, Chen and Liu, 2019, section 2.1).

    It departs from the textbook only in its default start, k-means++ centres, because random
    memberships put every centre at the mean. A round takes O(n k d) time; memory is O(n (d + k)).

    Args:
        n_clusters: The number of clusters.
        m: The fuzzifier, above 1.
        init: Starting memberships, as (rows, clusters).
        n_init: The number of starts, of which the least objective wins. It must be 1 with `init`.
        max_iter: The most rounds of one start.
        tol: Stop when no membership changes by this much.

    Attributes:
        cluster_centers_: The centres, with `labels_` and `memberships_` for the training rows.
        objective_: The sum of membership^m × squared distance.
        n_iter_: The rounds that the winning start took.

    Examples:
        >>> X = [[0], [1], [2], [10], [11], [12]]
        >>> sorted(FuzzyCMeans(2).fit(X).cluster_centers_.round(1).tolist())
        [[1.0], [11.0]]
    """

    n_clusters: int = 2
    _: KW_ONLY
    m: float = 2.0
    init: ArrayLike | None = None
    n_init: int = 1
    max_iter: int = MAX_ITER
    tol: float = TOLERANCE
    random_state: Seed = 0
    n_jobs: int | None = None
    progress: bool = False

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Cluster the rows of X. `y` is ignored."""
        m, count = number_above("m", self.m, 1), whole_number("n_init", self.n_init)
        limits = whole_number("max_iter", self.max_iter), probability("tol", self.tol)
        with self._problem(X) as (rows, k, _, _, workers, rng):
            data = WeightedPoints(rows)
            if self.init is None:
                starts = [spread_centres(data, k, rng) for _ in range(count)]
            elif count == 1:
                starts = [_implied_centres(data, self.init, k, m)]
            else:
                raise ValueError(f"init gives one start, so n_init must be 1, got {count}")
            best = best_run(data.cloud, starts, m, workers, *limits)
            self.objective_, self.n_iter_ = best.objective * data.unit * data.unit, best.rounds
            self._keep_centres(data, best.centres, m, workers)
        return self

    def _auto_range(self, rows: int) -> None:
        return None


class Run(NamedTuple):
    centres: Floats
    objective: float
    rounds: int


def best_run(
    cloud: Cloud,
    starts: Iterable[Floats],
    m: float,
    workers: Workers,
    max_iter: int = MAX_ITER,
    tol: float = TOLERANCE,
) -> Run:
    """Run fuzzy c-means from each set of centres, and return the run with the least objective."""

    def run(centres: Floats) -> Run:
        shares, sizes = no_shares(cloud, len(centres)), np.array([len(centres)])
        for rounds in workers.track(range(1, max_iter + 1), "Fuzzy c-means"):
            step = fuzzy_step(cloud, centres[None], sizes, m, shares, workers)
            if step.change < tol or rounds == max_iter:
                break
            centres = step.moved[0]
        return Run(centres, float(step.objectives[0]), rounds)

    return min(map(run, starts), key=lambda result: result.objective)


def _implied_centres(data: WeightedPoints, init: ArrayLike, k: int, m: float) -> Floats:
    shares = as_points("init", init)
    if shares.shape != (shape := (len(data.point_of), k)):
        raise ValueError(f"init must be memberships of shape {shape}, got {shares.shape}")
    totals = shares.sum(axis=1, keepdims=True)
    if shares.min() < 0 or not (totals.all() and shares.any(axis=0).all()):
        raise ValueError("init must not be negative, and needs a share in every row and cluster")
    pulls = np.array([np.bincount(data.point_of, pull) for pull in (shares / totals).T ** m])
    centres: Floats = pulls @ data.points / pulls.sum(axis=1, keepdims=True)
    return centres
