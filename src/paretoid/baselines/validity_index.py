"""Choosing the number of clusters by a validity index of fuzzy c-means."""

from dataclasses import KW_ONLY, dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from paretoid.arrays import Floats, Ints
from paretoid.baselines.base import CentreClusterer, spread_centres
from paretoid.baselines.fuzzy_c_means import Run, best_run
from paretoid.checks import Seed, one_of, whole_number
from paretoid.clustering.base.inputs import ClusterCount, number_above
from paretoid.clustering.base.memberships import memberships
from paretoid.clustering.evolution.separation import over_separation, require_separation
from paretoid.clustering.evolution.weighted import WeightedPoints
from paretoid.geometry.pairs import closest_pairs
from paretoid.workers import Workers


@dataclass(eq=False, repr=False)
class ValidityIndexSearch(CentreClusterer):
    """Run fuzzy c-means for each number of clusters, and keep the one with the least index.

    The indices are in their usual forms, not checked against their papers. The LZZ index is not
    offered, because its formula is not available.

    Args:
        n_clusters: A number, a pair (least, most) from 2 up, or "auto": 2 to √rows, at most 100.
        index: "xb", Xie and Beni's compactness over separation; "os", the overlap-separation index
            of Le Capitaine and Frélicot (2011); or "os-kim", that of Kim, Lee and Lee (2004), whose
            weights and levels are the least certain.
        m: The fuzzifier, above 1.
        n_init: The starts for each number of clusters.

    Attributes:
        cluster_centers_: The centres, with `labels_` and `memberships_` for the training rows.
        index_values_: The index for each number of clusters tried, from 2 up.

    Examples:
        >>> X, _ = paretoid.datasets.shape("separated1", 60)
        >>> ValidityIndexSearch((2, 5)).fit(X).n_clusters_
        3
    """

    n_clusters: ClusterCount = "auto"
    _: KW_ONLY
    index: str = "xb"
    m: float = 2.0
    n_init: int = 3
    random_state: Seed = 0
    n_jobs: int | None = None
    progress: bool = False

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Cluster the rows of X. `y` is ignored."""
        index = one_of("index", self.index, ("xb", "os", "os-kim"))
        m, count = number_above("m", self.m, 1), whole_number("n_init", self.n_init)
        with self._problem(X) as (rows, low, high, _, shown, rng), Workers(self.n_jobs) as workers:
            require_separation(low, high)
            data = WeightedPoints(rows)
            runs = {
                k: best_run(
                    data.cloud, [spread_centres(data, k, rng) for _ in range(count)], m, workers
                )
                for k in shown.track(range(low, high + 1), "Numbers of clusters")
            }
            values = {k: _value(index, run, data, m) for k, run in runs.items() if k > 1}
            best = min(values, key=values.__getitem__, default=1)
            self.index_values_ = values
            self._keep_centres(data, runs[best].centres, m, workers)
        return self


def _value(index: str, run: Run, data: WeightedPoints, m: float) -> float:
    if index == "xb":
        objectives, sizes = np.array([run.objective]), np.array([len(run.centres)])
        return float(xie_beni(objectives, run.centres[None], sizes, len(data.point_of))[0])
    shares = memberships(cdist(run.centres, data.points, "sqeuclidean").T, m)
    return (overlap_separation if index == "os" else kim_overlap_separation)(shares, data.weights)


def xie_beni(objectives: Floats, centres: Floats, sizes: Ints, rows: int) -> Floats:
    """Return each set's mean cost over the least squared distance among its first centres."""
    members = np.arange(centres[..., 0].size).reshape(centres.shape[:2])
    separations = closest_pairs(centres.reshape(members.size, -1), members, sizes)
    return over_separation(objectives, separations, rows)


def overlap_separation(shares: Floats, weights: Floats) -> float:
    """Return the mean ratio of a row's second largest membership to its largest."""
    second, first = np.partition(shares, -2, axis=1)[:, -2:].T
    return float(np.average(second / first, weights=weights))


def kim_overlap_separation(shares: Floats, weights: Floats) -> float:
    """Return the mean overlap of two clusters, over 1 less the similarity of the least similar."""
    vagueness = np.take([1, 0.7, 0.4, 0.1], np.digitize(shares.max(axis=1), [0.6, 0.7, 0.8]))
    k = shares.shape[1]
    overlap = 0.0
    for level in 0.1, 0.2, 0.3, 0.4, 0.5:
        above = (shares >= level).sum(axis=1)
        overlap += float((weights * vagueness * above * (above - 1)).sum()) / (k * (k - 1))
    similarities = (np.minimum(shares[:, a, None], shares[:, :a]).max(axis=0) for a in range(1, k))
    return overlap / (1 - min(float(row.min()) for row in similarities))
