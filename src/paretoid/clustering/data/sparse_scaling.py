"""Coordinates for sparse rows, which are compared by their cosine."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from paretoid.arrays import Floats, Ints


class UnitRows(NamedTuple):
    """Weighs the columns that the sample uses, and scales each row to unit length."""

    columns: Ints
    weights: Floats

    def __call__(self, X: csr_array) -> csr_array:
        from sklearn.preprocessing import normalize

        rows = X[:, self.columns]
        rows.data *= self.weights[rows.indices]
        return csr_array(normalize(normalize(rows, "max", copy=False), copy=False))


class LatentAxes(NamedTuple):
    """Latent semantic analysis: unit rows on their leading singular vectors, at unit length."""

    unit_rows: UnitRows
    axes: Floats

    def __call__(self, X: csr_array) -> Floats:
        from sklearn.preprocessing import normalize

        points: Floats = normalize(self.unit_rows(X) @ self.axes, copy=False)
        return points


def latent_axes(X: csr_array, count: int) -> LatentAxes:
    """Fit `count` axes. Raw counts, as of words, are weighted by inverse document frequency."""
    from sklearn.utils.extmath import randomized_svd

    columns, documents = np.unique(X.indices, return_counts=True)
    weights = np.ones(len(columns))
    if X.data.min() >= 0 and not (X.data % 1).any():
        weights += np.log((1 + X.shape[0]) / (1 + documents))
    unit_rows = UnitRows(columns, weights)
    rows = unit_rows(X).astype(np.float32)
    axes = randomized_svd(rows, min(count, *rows.shape), n_iter=4, random_state=0)[2]
    return LatentAxes(unit_rows, np.ascontiguousarray(axes.T, np.float64))
