"""RAC-Kmeans: the clusters that many runs of k-means agree on."""

from dataclasses import KW_ONLY, dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from paretoid.baselines.base import require_few_rows, spread_centres
from paretoid.checks import Seed, whole_number
from paretoid.clustering.base.estimator import Clusterer
from paretoid.clustering.base.inputs import ClusterCount
from paretoid.clustering.evolution.weighted import WeightedPoints
from paretoid.geometry.centres import lloyd
from paretoid.geometry.points import distinct_rows
from paretoid.geometry.spanning_tree import cut, matrix_spanning_tree
from paretoid.workers import Workers, interruptible

FINEST = 60  # by default, the largest k that k-means is run for
MAX_ROUNDS = 100  # of k-means; the last ones move next to nothing


@dataclass(eq=False, repr=False)
class RACKMeans(Clusterer):
    """Robust adaptive clustering on k-means (Mok, Huang, Kwok and Au, 2012).

    It runs k-means once for each k from 2 up, and links two rows if at least t runs put them
    together. The number of components that most values of t give is the answer. That much follows
    a program derived from the source; the default range of k is our own, and matters. It needs
    O(n²) time and memory, so it takes at most 10,000 distinct rows.

    Args:
        n_clusters: The numbers that may be the answer: one, a pair (least, most), or "auto" for
            2 to 60, or to half the rows if that is less. One cluster wins only if no other can.
        finest: The largest k for k-means. By default 60 or half the rows, and at least the most
            that `n_clusters` allows.

    Attributes:
        labels_: The cluster of each row.
        counts_: The number of components for t = 1, 2, ... up to the number of runs.

    Examples:
        >>> X, _ = paretoid.datasets.shape("separated1", 60)
        >>> RACKMeans(finest=6).fit(X).n_clusters_
        3
    """

    n_clusters: ClusterCount = "auto"
    _: KW_ONLY
    finest: int | None = None
    random_state: Seed = 0
    n_jobs: int | None = None
    progress: bool = False

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Cluster the rows of X. `y` is ignored."""
        with self._problem(X) as (rows, low, high, _, shown, rng), Workers(self.n_jobs) as workers:
            require_few_rows(self, rows)
            finest = max(self._auto_range(len(rows))[1], high)
            if self.finest is not None:
                finest = whole_number("finest", self.finest, least=max(2, low))
            data = WeightedPoints(rows)
            ks = range(min(2, len(data)), min(finest, len(data)) + 1)
            runs = [
                lloyd(data.cloud, spread_centres(data, k, rng), MAX_ROUNDS, workers)
                for k in shown.track(ks, "k-means")
            ]
            histories = np.column_stack(runs).astype(np.float64)
            first, history_of = distinct_rows(histories)
            # Single linkage on the share of runs that part two rows gives every t at once.
            tree = matrix_spanning_tree(interruptible(cdist, *[histories[first]] * 2, "hamming"))
            together = np.sort(len(runs) - np.rint(tree.lengths * len(runs)))
            self.counts_ = 1 + np.searchsorted(together, np.arange(1, len(runs) + 1))
            allowed = self.counts_[(self.counts_ >= max(2, low)) & (self.counts_ <= high)]
            self.n_clusters_ = int(np.bincount(allowed).argmax()) if len(allowed) else low
            self.labels_ = cut(tree, self.n_clusters_)[history_of][data.point_of]
        return self

    def _auto_range(self, rows: int) -> tuple[int, int]:
        return 2, max(2, min(FINEST, rows // 2))
