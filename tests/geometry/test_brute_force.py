import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn.preprocessing import normalize

from paretoid.geometry.brute_force import dense_neighbours, least_columns, sparse_neighbours
from paretoid.workers import Workers


@pytest.mark.parametrize("columns", [3, 16, 17, 100])
def test_least_columns_match_a_stable_sort(columns):
    matrix = np.random.default_rng(columns).integers(9, size=(30, columns)).astype(float)
    expected = np.argsort(matrix, axis=1, kind="stable")[:, :3]
    assert np.array_equal(least_columns(matrix, 3), expected)


def test_neighbours_match_all_pairs():
    rng = np.random.default_rng(0)
    X = normalize(rng.normal(size=(700, 40)) * (rng.random((700, 40)) < 0.5))
    distances = cdist(X, X)
    for near, found in (
        dense_neighbours(X, X, 6, Workers(2)),
        sparse_neighbours(csr_array(X.T), csr_array(X), 6, Workers(2)),
    ):
        assert np.array_equal(near, distances.argsort(axis=1)[:, :6])
        assert np.allclose(found, np.sort(distances, axis=1)[:, :6])
        assert not found[:, 0].any()


@pytest.mark.parametrize("k", [1, 6, 20, 128])
def test_the_least_of_long_rows_are_the_first_of_their_ties(k):
    rng = np.random.default_rng(0)
    matrix = np.float32([rng.integers(most, size=2001) for most in (1, 3, 500, 10**6)])
    matrix[1, 1000:] = np.inf
    assert np.array_equal(least_columns(matrix, k), matrix.argsort(kind="stable")[:, :k])
