"""What several baselines share: centres as the fitted model, and a limit on quadratic memory."""

from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import cdist

from paretoid.arrays import Floats, Ints
from paretoid.clustering.base.estimator import FuzzyClusterer
from paretoid.clustering.base.memberships import break_ties, crisp, memberships
from paretoid.clustering.evolution.weighted import WeightedPoints
from paretoid.geometry.blocks import Cloud
from paretoid.geometry.points import distinct_rows
from paretoid.geometry.seeds import plus_plus
from paretoid.workers import Workers

MAX_MATRIX_ROWS = 10_000


class CentreClusterer(FuzzyClusterer):
    """An estimator whose clusters are the rows nearest to each of `cluster_centers_`."""

    def _keep_centres(
        self, data: WeightedPoints, centres: Floats, m: float | None, workers: Workers
    ) -> None:
        """Keep centres among the points, with fuzzifier m, or None for crisp memberships."""
        self.cluster_centers_ = centres * data.unit + data.placement.origin
        self._placement, self._centres, self._m = data.placement, centres, m
        shares = self._in_chunks(data.points, lambda placed: placed, workers)
        self._keep(shares.take(data.point_of, axis=0))

    def _memberships(self, X: Floats, workers: Workers) -> Floats:
        return self._in_chunks(X, self._placement, workers)

    def _in_chunks(self, X: Floats, place: Callable[[Floats], Floats], workers: Workers) -> Floats:
        def some(start: int, stop: int) -> Floats:
            return self._shares(place(X[start:stop]))

        return np.concatenate(workers.run(some, total=len(X), chunk=8192))

    def _shares(self, points: Floats) -> Floats:
        squared = cdist(self._centres, points, "sqeuclidean").T
        labels = squared.argmin(axis=1)
        if self._m is None:
            return crisp(labels, len(self._centres))
        return break_ties(memberships(squared, self._m), labels)


def spread_centres(cloud: Cloud, k: int, rng: np.random.Generator) -> Floats:
    """Return k of the points, by greedy k-means++."""
    none: Ints = np.empty(0, np.int64)
    return cloud.points[plus_plus(cloud, k, none, rng)]


def random_centres(data: WeightedPoints, sets: int, k: int, rng: np.random.Generator) -> Floats:
    """Return `sets` random sets of k different points."""
    return data.points[[rng.choice(len(data), k, replace=False) for _ in range(sets)]]


def require_few_rows(estimator: object, X: Floats) -> None:
    """Refuse rows whose matrix of all pairs would not be reasonable to hold."""
    if len(X) > MAX_MATRIX_ROWS and (count := len(distinct_rows(X)[0])) > MAX_MATRIX_ROWS:
        raise ValueError(
            f"{type(estimator).__name__} needs a {count:,} × {count:,} matrix "
            f"({count**2 / 2**27:.1f} GiB) and takes at most {MAX_MATRIX_ROWS:,} distinct rows: "
            "use FMFCMDM or ParetoClustering"
        )
