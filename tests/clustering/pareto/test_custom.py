import pickle
from functools import partial

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.utils import get_tags

from paretoid import ParetoClustering


def cosine(A, B):
    return cdist(A, B, "cosine")


def rays(rows=300, seed=0):
    """Three directions, at lengths that hide them from Euclidean distance."""
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % 3
    angles = 0.3 * y + rng.normal(0, 0.02, rows)
    return np.c_[np.cos(angles), np.sin(angles)] * rng.lognormal(0, 2, (rows, 1)), y


@pytest.mark.parametrize("distances", [cosine, ["euclidean", "path", cosine]])
@pytest.mark.parametrize("n_clusters", [3, "auto"])
def test_a_function_clusters_and_predicts(distances, n_clusters):
    (X, y), (new, classes) = rays(), rays(seed=1)
    model = ParetoClustering(n_clusters, distances=distances).fit(X)
    assert model.distance_ == model.front_.distances[-1] == "cosine"
    assert model.front_.objectives.shape[1] == len(model.front_.distances)
    assert np.array_equal(model.predict(X), model.labels_)
    predicted = pickle.loads(pickle.dumps(model)).predict(new)
    assert ari(np.r_[y, classes], np.r_[model.labels_, predicted]) == 1


@pytest.mark.parametrize("make", [partial(make_moons, noise=0.05), partial(make_blobs, centers=2)])
def test_x_may_be_the_matrix(make):
    X, y = make(400, random_state=1)
    train, new = X[:300], X[300:]
    model = ParetoClustering(2, distances="precomputed").fit(cdist(train, train))
    assert get_tags(model).input_tags.pairwise
    assert ari(y, np.r_[model.labels_, model.predict(cdist(new, train))]) == 1
    by_function = ParetoClustering(2, distances=cdist).fit(train)
    assert ari(by_function.labels_, model.labels_) == 1
    assert model.labels_[model.medoid_indices_].tolist() == [0, 1]


def test_matrices_mix_with_features():
    (X, y), (new, classes) = rays(), rays(60, seed=1)
    model = ParetoClustering(3, distances=["euclidean", cdist(X, X), cosine(X, X)]).fit(X)
    assert model.front_.distances == ("euclidean", "matrix", "matrix 2")
    predicted = model.predict(new, precomputed=[cdist(new, X), cosine(new, X)])
    assert ari(np.r_[y, classes], np.r_[model.labels_, predicted]) == 1
    with pytest.raises(ValueError, match=r"each matrix in distances: 2, got 0"):
        model.predict(new)
    with pytest.raises(ValueError, match=r"shape \(60, 300\).* got \(300, 60\)"):
        model.predict(new, precomputed=[cdist(X, new), cosine(X, new)])


def test_a_matrix_tells_apart_rows_whose_features_are_alike():
    X, y = rays(90)
    model = ParetoClustering(3, distances=["euclidean", cosine(X, X)])
    assert ari(y, model.fit(np.arange(90)[:, None] // 2).labels_) == 1


def test_known_labels_work_without_features():
    X, corner = make_blobs(200, centers=[[0, 0], [0, 9], [9, 0], [9, 9]], random_state=0)
    for classes in corner // 2, corner % 2:
        known = np.where(np.arange(200) < 30, classes, -1)
        model = ParetoClustering(2, distances="precomputed").fit(cdist(X, X), known_labels=known)
        assert ari(classes, model.labels_) == 1


def test_the_unit_of_a_matrix_changes_nothing():
    X, _ = rays(90)
    model = ParetoClustering(3, distances="precomputed")
    small, large = (model.fit(cosine(X, X) * 2.0**power).memberships_ for power in (-500, 500))
    assert np.array_equal(small, large)


def test_more_clusters_than_the_distance_can_tell_apart_is_an_error():
    X = np.array([[1, 0], [2, 0], [0, 1], [0, 2.0]])
    with pytest.raises(ValueError, match="3 clusters"):
        ParetoClustering(3, distances=cosine).fit(X)


@pytest.mark.parametrize(
    ("distances", "message"),
    [
        ("chebyshev", "must be one of euclidean"),
        ([], "at least one"),
        (["path", "precomputed"], "stands alone"),
        ("precomputed", r"shape \(4, 4\)"),
        (np.zeros((3, 3)), r"shape \(4, 4\)"),
        (7, r"shape \(4, 4\)"),
        (np.eye(4) - 1, "negative"),
        (np.eye(4), "similarity"),
        (np.triu(np.ones((4, 4)), 1), "symmetric"),
        (np.full((4, 4), np.nan), "NaN in row 0"),
        (lambda a, b: np.abs(a - b).sum(), r"shape \(4, 4\)"),
    ],
)
def test_bad_distances_are_named(distances, message):
    with pytest.raises(ValueError, match=message):
        ParetoClustering(2, distances=distances).fit([[0], [1], [5], [6]])


def test_a_matrix_larger_than_the_sample_labels_every_row(monkeypatch):
    monkeypatch.setattr("paretoid.clustering.data.sample.MATRIX_ROWS", 150)
    X, y = rays(400)
    model = ParetoClustering(3, distances="precomputed").fit(cosine(X, X))
    assert ari(y, model.labels_) == 1
    assert np.array_equal(model.predict_proba(cosine(X, X)), model.memberships_)
