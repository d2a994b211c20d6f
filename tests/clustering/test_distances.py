import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.spatial.distance import pdist, squareform

from paretoid import path_distances
from paretoid.clustering.evolution.prototypes import Prototypes
from paretoid.clustering.evolution.space import Space, mixed
from paretoid.geometry.points import distinct_rows
from paretoid.workers import Workers
from tests.clustering import twins

rng = np.random.default_rng(0)
SETS = {
    "plane": rng.normal(size=(300, 2)),
    "lattice": rng.integers(0, 6, (300, 3)).astype(float),
    "sphere": (lambda v: v / np.linalg.norm(v, axis=1, keepdims=True))(rng.normal(size=(280, 12))),
}


@pytest.fixture(params=SETS)
def X(request):
    return SETS[request.param]


def test_path_distances_are_cophenetic(X):
    expected = squareform(cophenet(linkage(X, "single")))
    np.testing.assert_allclose(path_distances(X), expected)
    np.testing.assert_allclose(twins.dense_distances(X)[1], expected)
    for rows in [7, -1, 7], X[:, 0] > 0, []:
        np.testing.assert_allclose(path_distances(X, rows), expected[rows])


@pytest.mark.parametrize("unit", [1, 2.0**-500, 2.0**500])
@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([0, 1, 3, 7], [[0, 1, 2, 4], [1, 0, 2, 4], [2, 2, 0, 4], [4, 4, 4, 0]]),
        ([0, 0, 5], [[0, 0, 5], [0, 0, 5], [5, 5, 0]]),
        ([1e9, 1e9 + 1, 1e9 + 3], [[0, 1, 2], [1, 0, 2], [2, 2, 0]]),
        ([4], [[0]]),
    ],
)
def test_worked_path_distances(values, expected, unit):
    np.testing.assert_equal(path_distances(np.c_[values] * unit) / unit, expected)


@pytest.mark.parametrize(
    ("X", "rows", "message"),
    [
        ([[0], [np.nan], [2]], None, "NaN in row 1, column 0"),
        (pd.DataFrame({"a": [0, 1], "b": [0, -np.inf]}), None, "-inf in row 1, column 'b'"),
        ([[0], [None]], None, "NaN in row 1"),
        ([["a"], ["b"]], None, "real numbers"),
        ([[1j], [2]], None, "real numbers"),
        ([[0, 1], [2]], None, "rows of one length"),
        ([0, 1], None, r"shape \(2,\)"),
        ([[0], [1]], [2], "the 2 rows"),
        ([[0], [1]], [0.5], "rows must"),
        (np.zeros((100_000, 1)), None, "74.5 GiB.*5,368 at a time"),
    ],
)
def test_path_distances_name_the_mistake(X, rows, message):
    with pytest.raises(ValueError, match=message):
        path_distances(X, rows)


def test_path_distances_do_without_scikit_learn():
    code = "import sys; from paretoid import path_distances; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_distinct_rows_are_numpys(X):
    X = np.vstack([X, X[:9], -X[:40] * 0])
    _, first, inverse = np.unique(X + 0.0, axis=0, return_index=True, return_inverse=True)
    np.testing.assert_equal(distinct_rows(X), (first, inverse))


def test_space_agrees_with_dense_matrices(X):
    space = Space(X, Workers(1))
    E, P = twins.dense_distances(space.points)
    np.testing.assert_equal(space.points[space.point_of], space.placement(X))
    assert space.longest_euclidean == pytest.approx(pdist(space.points).max(), rel=1e-14)
    sources, targets = np.array([40, 3, 99]), np.array([120, 3, 0, 55, 55])
    for name, D in twins.combinations(E, P).items():
        np.testing.assert_allclose(
            mixed(space.mixture(name), *space.distances(sources)), D[sources]
        )
        some = mixed(space.mixture(name), *space.distances(sources, targets))
        np.testing.assert_allclose(some, D[np.ix_(sources, targets)])


def test_a_new_row_has_the_path_distances_that_adding_it_would_give(X):
    space, medoids = Space(X, Workers(1)), np.array([3, 40, 99])
    queries = space.placement(
        np.random.default_rng(1).normal(X.mean(0), X.std(0), (40, X.shape[1]))
    )
    path, _ = Prototypes(space, medoids, space.mixture("PD"), 2, 2).predictor.paths_to(
        queries, Workers(1)
    )
    for query, distances in zip(queries, path.T, strict=True):
        expected = path_distances(np.vstack([space.points, query]), [-1])[0, medoids]
        np.testing.assert_allclose(distances, expected)
