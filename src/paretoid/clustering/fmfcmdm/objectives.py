"""The two objectives of a medoid set, each computed once."""

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.clustering.evolution.separation import over_separation
from paretoid.clustering.evolution.space import Space
from paretoid.clustering.fmfcmdm.euclidean_cost import EuclideanCost
from paretoid.clustering.fmfcmdm.path_cost import PathCost
from paretoid.workers import Workers


class FuzzyObjectives:
    """Compactness under Euclidean and path distance, or with `ratio` its Xie-Beni form."""

    def __init__(self, space: Space, m: float, p: float, workers: Workers, *, ratio: bool) -> None:
        self._euclidean = EuclideanCost(space, m, p, workers)
        self._path = PathCost(space, m, p, workers)
        self._rows = len(space.point_of)
        self._ratio = ratio
        self._seen: dict[bytes, int] = {}
        self._values = np.empty((0, 2))

    def __call__(self, medoids: Ints, sizes: Ints) -> Floats:
        """Return (sets, 2) values for rows of `sizes` ascending medoids, all padded alike."""
        keys = medoids.view(f"V{medoids.strides[0]}").ravel().tolist()
        numbers = np.array([self._seen.setdefault(key, len(self._seen)) for key in keys])
        distinct, first = np.unique(numbers, return_index=True)
        new = first[distinct >= len(self._values)]
        if len(new):
            self._values = np.concatenate([self._values, self._compute(medoids[new], sizes[new])])
        return self._values.take(numbers, axis=0)

    def _compute(self, medoids: Ints, sizes: Ints) -> Floats:
        path, path_separations = self._path.measure(medoids, sizes)
        totals = np.column_stack([self._euclidean.measure(medoids, sizes), path])
        if not self._ratio:
            return totals
        apart = np.column_stack([self._euclidean.separations(medoids, sizes), path_separations])
        return over_separation(totals, apart, self._rows)
