"""What several baselines share: centres as the fitted model, and a limit on quadratic memory."""

import numpy as np
from scipy.spatial.distance import cdist

from paretoid.arrays import Floats
from paretoid.clustering.base.estimator import FuzzyClusterer
from paretoid.clustering.base.memberships import break_ties, crisp, memberships
from paretoid.clustering.evolution.weighted import WeightedPoints
from paretoid.geometry.points import distinct_rows
from paretoid.geometry.seeds import plus_plus
from paretoid.workers import Workers

MAX_MATRIX_ROWS = 10_000  # 0.75 GiB for each matrix
_ROWS_PER_TASK = 8192  # their distances to the centres stay in the cache


class CentreClusterer(FuzzyClusterer):
    """An estimator whose clusters are the rows nearest to each of `cluster_centers_`."""

    def _keep_centres(
        self, data: WeightedPoints, centres: Floats, m: float | None, workers: Workers
    ) -> None:
        """Keep centres among the points, with fuzzifier m, or None for crisp memberships."""
        self.cluster_centers_ = data.placement.inverse(centres)
        self._placement, self._centres, self._m = data.placement, centres, m
        self._keep(self._shares(data.points, workers).take(data.point_of, axis=0))

    def _memberships(self, X: Floats, workers: Workers) -> Floats:
        return self._shares(self._placement(X), workers)

    def _shares(self, points: Floats, workers: Workers) -> Floats:
        def some(start: int, stop: int) -> Floats:
            squared = cdist(self._centres, points[start:stop], "sqeuclidean").T
            labels = squared.argmin(axis=1)
            if self._m is None:
                return crisp(labels, len(self._centres))
            return break_ties(memberships(squared, self._m), labels)

        return np.concatenate(workers.run(some, total=len(points), chunk=_ROWS_PER_TASK))


def spread_centres(data: WeightedPoints, k: int, rng: np.random.Generator) -> Floats:
    """Return k of the points, by greedy k-means++."""
    return data.points[plus_plus(data.cloud, k, np.arange(0), rng)]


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
