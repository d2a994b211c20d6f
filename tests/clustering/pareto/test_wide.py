"""Embeddings, sparse text, levels and the named distances."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.metrics.pairwise import haversine_distances
from threadpoolctl import threadpool_info, threadpool_limits

from paretoid import ParetoClustering
from paretoid.clustering.data.rows import Dense
from paretoid.clustering.proposers.named import METRICS


def embeddings(rows=1200, subjects=3, each=4, columns=96, seed=0):
    rng = np.random.default_rng(seed)
    centres = np.repeat(rng.normal(size=(subjects, columns)), each, axis=0)
    centres += 0.8 * rng.normal(size=centres.shape)
    y = rng.integers(len(centres), size=rows)
    X = centres[y] + rng.normal(size=(rows, columns))
    return (X / np.linalg.norm(X, axis=1, keepdims=True)).astype(np.float32), y


def documents(rows=600, words=3000, seed=0):
    """Counts of 40 words a text, half of them from the 60 of its topic."""
    rng = np.random.default_rng(seed)
    y = rng.integers(4, size=rows)
    topical = 60 * y[:, None] + rng.integers(60, size=(rows, 20))
    columns = np.c_[topical, rng.integers(words, size=(rows, 20))].ravel()
    return sparse.coo_array(
        (np.ones(40 * rows), (np.arange(rows).repeat(40), columns)), (rows, words)
    ), y


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_topics_are_found_in_any_precision(dtype):
    X, y = embeddings()
    model = ParetoClustering().fit(X.astype(dtype))
    assert ari(y, model.labels_) > 0.98
    assert np.array_equal(model.predict(X.astype(dtype)), model.labels_)
    assert np.array_equal(model.memberships_.argmax(axis=1), model.labels_)


def test_levels_run_from_subjects_to_topics():
    X, y = embeddings()
    model = ParetoClustering().fit(X)
    levels, before = model.levels_, model.labels_.copy()
    assert levels["k"].is_monotonic_increasing
    assert levels.loc[levels["chosen"], ["k", "score"]].to_numpy().tolist() == [[12, 1]]
    coarse = model.level(levels["k"].tolist().index(3))
    assert ari(y // 4, coarse.labels_) == 1
    assert np.array_equal(coarse.predict(X), coarse.labels_)
    assert coarse.memberships_.shape == (len(X), 3)
    assert np.array_equal(coarse.front_.partition(coarse.solution_), coarse.labels_)
    assert coarse.levels_.loc[coarse.levels_["chosen"], "k"].tolist() == [3]
    assert np.array_equal(model.labels_, before)
    runner_up = model.alternatives(2)[1]
    assert any(np.array_equal(model.level(i).labels_, runner_up) for i in levels.index)
    with pytest.raises(ValueError, match="levels 0 to"):
        model.level(len(levels))


def test_hundreds_of_topics_need_neither_a_range_nor_a_copy(monkeypatch):
    monkeypatch.setattr("paretoid.clustering.data.sample.FEWEST_ROWS", 4000)
    monkeypatch.setattr("paretoid.clustering.data.sample.GROWTH", 0)
    monkeypatch.setattr("paretoid.clustering.data.sample._COPIED_CELLS", 0)
    monkeypatch.setattr("paretoid.clustering.pareto.committee.SEARCH_BUDGET", 0)
    X, y = embeddings(150_000, subjects=50, each=3, columns=64)
    ParetoClustering(n_jobs=1).fit(X[:300])
    tracemalloc.start()
    model = ParetoClustering(n_jobs=1).fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert ari(y, model.labels_) > 0.97
    assert peak < 2 * X.nbytes  # as float64 it would take that much, and its memberships more
    assert np.array_equal(model.predict_proba(X[:99]).argmax(axis=1), model.labels_[:99])


@pytest.mark.parametrize("kind", [sparse.coo_array, sparse.csr_matrix, sparse.csc_array])
def test_sparse_counts_are_clustered_and_never_made_dense(kind):
    (X, y), (new, classes) = documents(words=10**6), documents(100, 10**6, seed=1)
    model = ParetoClustering().fit(kind(X))
    assert ari(np.r_[y, classes], np.r_[model.labels_, model.predict(kind(new))]) == 1
    assert np.array_equal(model.predict(kind(X)), model.labels_)


def test_an_empty_document_gets_a_label_and_a_high_outlier_score():
    X, y = documents()
    X = sparse.vstack([X, sparse.coo_array((2, X.shape[1]))])
    model = ParetoClustering(4).fit(X)
    assert ari(y, model.labels_[:-2]) == 1
    assert model.outlier_scores_[-1] > 0.5


def test_neither_blas_nor_our_own_threads_change_the_answer():
    X = embeddings(500, 8, 5, 600)[0] * np.random.default_rng(0).lognormal(0, 0.2, (500, 1))
    with threadpool_limits(1):
        one = ParetoClustering(30, n_jobs=1).fit(X).memberships_
    with threadpool_limits(2):
        before = threadpool_info()
        two = ParetoClustering(30, n_jobs=2).fit(X).memberships_
        assert threadpool_info() == before
    assert np.array_equal(one, two)


@pytest.mark.parametrize("distances", ["cosine", ["euclidean", "cosine"]])
def test_cosine_ignores_length(distances):
    rng = np.random.default_rng(0)
    y = np.arange(300) % 3
    X = (np.eye(3, 5)[y] + rng.normal(0, 0.1, (300, 5))) * rng.lognormal(0, 2, (300, 1))
    model = ParetoClustering(distances=distances).fit(X)
    assert ari(y, model.labels_) == 1
    assert model.distance_ == model.front_.distances[-1] == "cosine"
    assert np.array_equal(model.predict(7 * X), model.labels_)


def test_haversine_joins_across_the_date_line():
    rng = np.random.default_rng(0)
    y = np.arange(450) % 3
    X = np.array([[-17, 180], [-17, 160], [10, -170]])[y] + rng.normal(0, 1.5, (450, 2))
    X[:, 1] = (X[:, 1] + 180) % 360 - 180
    assert ari(y, ParetoClustering(distances="haversine").fit(X).labels_) == 1
    with pytest.raises(ValueError, match="latitude and then longitude"):
        ParetoClustering(distances="haversine").fit(X[:, ::-1])


def test_named_distances_are_those_of_the_textbooks():
    X = np.random.default_rng(0).uniform(-80, 80, (20, 2))
    rows = Dense(X, np.zeros(2, bool))
    expected = {
        "cosine": cdist(X, X, "cosine"),
        "manhattan": cdist(X, X, "cityblock"),
        "haversine": haversine_distances(np.radians(X)),
        "gower": cdist(X / np.ptp(X, axis=0), X / np.ptp(X, axis=0), "cityblock") / 2,
    }
    for name, metric in METRICS.items():
        assert np.allclose(metric.pairwise(rows)(X, X), expected[name])
    mixed = Dense(np.array([[0, 0], [4, 2], [1, np.nan]]), np.array([False, True]))
    gower = METRICS["gower"].pairwise(mixed)(mixed.features, mixed.features)
    assert gower[0].tolist() == [0, 1, 0.25]


def test_gower_takes_a_table_and_manhattan_names_what_it_cannot():
    rng = np.random.default_rng(0)
    y = np.arange(200) % 2
    table = pd.DataFrame({"size": rng.normal(6 * y), "kind": np.take(["a", "b"], y)})
    table.loc[5, "size"] = np.nan
    assert ari(y, ParetoClustering(2, distances="gower").fit(table).labels_) == 1
    with pytest.raises(ValueError, match="'kind' holds text: use 'gower'"):
        ParetoClustering(2, distances="manhattan").fit(table)
    with pytest.raises(ValueError, match="NaN in row 5, column 'size'"):
        ParetoClustering(2, distances="manhattan").fit(table[["size"]])
