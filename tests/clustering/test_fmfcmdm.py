import os
import pickle
import signal
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import moocore
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import check_estimator

from paretoid import FMFCMDM
from paretoid.datasets import shape
from tests.clustering import twins

SMALL = {"population": 20, "generations": 5}


def groups(labels):
    return sorted(np.flatnonzero(labels == label).tolist() for label in set(labels))


def tenth_of(y):
    return np.where(np.arange(len(y)) % 10 == 0, y, -1)


def outcome(model):
    return model.labels_, model.memberships_, model.medoid_indices_, model.front_.objectives


@pytest.mark.filterwarnings("ignore:found .* clusters")
def test_it_is_a_scikit_learn_estimator():
    check_estimator(FMFCMDM(**SMALL), on_skip=None)


@pytest.mark.parametrize("name", ["separated2", "connected1", "circle", "rect"])
@pytest.mark.parametrize("labelled", [False, True])
def test_one_estimator_finds_round_and_irregular_clusters(name, labelled):
    X, y = shape(name)
    model = FMFCMDM(y.max() + 1).fit(X, known_labels=tenth_of(y) if labelled else None)
    assert adjusted_rand_score(y, model.labels_) > 0.9
    assert ("known labels" in model.reason_) == labelled


@pytest.mark.parametrize("name", ["separated1", "circle"])
def test_it_finds_the_number_of_clusters(name):
    X, y = shape(name)
    assert groups(FMFCMDM().fit(X, known_labels=tenth_of(y)).labels_) == groups(y)


def test_the_front_is_as_good_as_the_dense_twins():
    X, y = shape("connected2", 300)
    labels, theirs = twins.fmfcmdm(X, 5, tenth_of(y), generations=20)
    model = FMFCMDM(5, generations=20).fit(X, known_labels=tenth_of(y))
    assert (model.front_.objectives.min(axis=0) < 1.02 * theirs.min(axis=0)).all()
    assert adjusted_rand_score(labels, model.labels_) > 0.85


@pytest.mark.parametrize("options", [{}, {"m": 1.5, "p": 1}, {"differential_evolution": False}])
def test_every_solution_decodes_as_dense_matrices_say(options):
    X = shape("connected1", 200)[0].round(1)
    model = FMFCMDM(3, **SMALL, **options).fit(X)
    front, (E, P) = model.front_, twins.dense_distances(X)
    assert moocore.is_nondominated(front.objectives).all()
    np.testing.assert_equal(front.partition(model.solution_), model.labels_)
    for i, medoids in enumerate(model.front_medoids_):
        expected = [twins.objective(D / D.max(), medoids, model.m, model.p) for D in (E, P)]
        np.testing.assert_allclose(front.objectives[i], expected)
        for name, D in twins.combinations(E, P).items():
            shares = twins.memberships(D[medoids] ** model.p, model.m)
            np.testing.assert_allclose(front.memberships(i, name), shares.T)
    for i, distance in (len(front), None), (0, "cosine"):
        with pytest.raises(ValueError, match=r"solutions 0 to|ED, PD, EPD, NEPD"):
            front.partition(i, distance)


@pytest.mark.parametrize("distance", ["ED", "PD", "EPD", "NEPD"])
def test_predict_repeats_fit_whatever_the_batch(distance, monkeypatch):
    choice = "paretoid.clustering.fmfcmdm.estimator.choose_candidate"
    monkeypatch.setattr(choice, lambda *_: (0, distance, "", None))
    X = np.random.default_rng(0).integers(0, 9, (200, 3)) * [0.1, 0.3, 7]
    model = pickle.loads(pickle.dumps(FMFCMDM(9, standardise=True, **SMALL).fit(X)))
    np.testing.assert_equal(model.predict_proba(X), model.memberships_)
    np.testing.assert_equal(model.labels_[model.medoid_indices_], np.arange(9))
    new = np.vstack([X[:20], X[:20] + 0.05, [[1e308, 0, -1e308]]])
    one_by_one = np.vstack([model.predict_proba(row[None]) for row in new])
    np.testing.assert_equal(model.predict_proba(new), one_by_one)
    np.testing.assert_allclose(one_by_one.sum(axis=1), 1)


@pytest.mark.parametrize(
    ("values", "k", "expected"),
    [
        ([0, 0, 0, 4, 4], 2, [[0, 1, 2], [3, 4]]),
        ([0, 1, 7], 2, [[0, 1], [2]]),
        ([2, 3, 8], 3, [[0], [1], [2]]),
        ([9, 0, 1, 9, 1, 0], 2, [[0, 3], [1, 2, 4, 5]]),
        ([1e9, 1e9 + 1, 1e9 + 3], 2, [[0, 1], [2]]),
        ([0, 1, 7], 1, [[0, 1, 2]]),
        ([5, 5], "auto", [[0, 1]]),
        ([5], 1, [[0]]),
    ],
)
def test_tiny_inputs(values, k, expected):
    model = FMFCMDM(k).fit(np.c_[values])
    assert groups(model.labels_) == expected
    if len(set(values)) == k:
        assert set(model.memberships_.ravel()) <= {0, 1}


def test_new_rows_join_the_nearer_cluster():
    model = FMFCMDM(2).fit(np.c_[[0, 1, 2, 10, 11, 12]])
    np.testing.assert_equal(model.predict([[9], [3]]), model.labels_[[3, 2]])


@pytest.mark.parametrize("n_clusters", [4, (2, 6)])
@pytest.mark.filterwarnings("ignore:found .* clusters")
@pytest.mark.parametrize("seed", range(3))
def test_units_layout_threads_and_row_order_change_nothing(n_clusters, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(3000, 1 + seed)).round(3 - seed)
    options = {"standardise": seed == 1, "random_state": seed, **SMALL}
    expected = outcome(FMFCMDM(n_clusters, n_jobs=1, **options).fit(X))
    frozen = np.asfortranarray(X)
    frozen.flags.writeable = False
    for same in X * 2.0**-500, X * 2.0**500, frozen, X.tolist(), np.repeat(X, 2, axis=1)[:, ::2]:
        np.testing.assert_equal(
            outcome(FMFCMDM(n_clusters, n_jobs=3, **options).fit(same)), expected
        )
    order = rng.permutation(len(X))
    shuffled = FMFCMDM(n_clusters, **options).fit(X[order])
    np.testing.assert_equal(shuffled.memberships_, expected[1][order])


def test_two_fits_at_once_on_a_grid():
    grid = np.indices((70, 70), np.uint16).reshape(2, -1).T
    with ThreadPoolExecutor(2) as pool:
        fits = pool.map(lambda n_jobs: FMFCMDM(3, n_jobs=n_jobs, **SMALL).fit(grid), [1, 2])
    np.testing.assert_equal(*map(outcome, fits))


def test_standardising_removes_each_features_unit():
    X, y = shape("separated1")
    X = np.c_[X * [1e-200, 1e200], np.full(len(X), 0.1)]
    assert groups(FMFCMDM(3, standardise=True).fit(X).labels_) == groups(y)


def test_known_labels_choose_in_any_spelling_and_y_does_not():
    X, y = shape("circle", 300)
    known = tenth_of((X[:, 0] > 0).astype(int))
    expected = FMFCMDM(2).fit(X, known_labels=known)
    assert expected.distance_ != "PD"
    for blank in "", " ", None, np.nan, -1, "-1":
        text = [["left", "right ", blank][code] for code in known]
        for spelling in text, pd.Series(text):
            labels = FMFCMDM(2).fit_predict(X, known_labels=spelling)
            np.testing.assert_equal(labels, expected.labels_)
    np.testing.assert_equal(outcome(FMFCMDM(2).fit(X, y)), outcome(FMFCMDM(2).fit(X)))


def test_an_answer_on_the_upper_bound_gets_a_warning():
    X, y = shape("separated2")
    with pytest.warns(UserWarning, match="found 3 clusters, the upper bound") as caught:
        FMFCMDM(range(2, 4), **SMALL).fit(X, known_labels=y)
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("options", "known", "message"),
    [
        *[({"n_clusters": k}, None, f"n_clusters.*{k}") for k in (0, -1, 1.5, True, "many")],
        ({"n_clusters": 4}, None, "n_clusters=4 needs 4 distinct rows, but X has 3"),
        ({"n_clusters": (3, 2)}, None, "upper bound of n_clusters.*3, got 2"),
        ({"n_clusters": (1, 3)}, None, "must start at 2"),
        *[({"m": m}, None, "m must exceed 1") for m in (1, 0.8, 1e9, np.nan, "2")],
        ({"population": 3}, None, "population"),
        ({"standardise": "no"}, None, "True or False"),
        ({"schedule": "cubic"}, None, "linear, logistic"),
        ({"scales": 0.5}, None, "scales must be a pair"),
        ({"crossover_rates": (0.5, 2)}, None, "from 0 to 1"),
        ({}, [1, 1, -1, -1], "two classes, got 1: -1"),
        ({}, [0, 1], "each of the 4 rows"),
    ],
)
def test_bad_options_name_their_cause(options, known, message):
    with pytest.raises(ValueError, match=message):
        FMFCMDM(**options).fit(np.c_[[0, 0, 1, 2]], known_labels=known)


@pytest.mark.parametrize(("cell", "name"), [(np.nan, "NaN"), (None, "NaN"), (np.inf, "inf")])
def test_a_missing_value_is_located(cell, name):
    with pytest.raises(ValueError, match=f"{name} in row 1, column 'b'"):
        FMFCMDM(2).fit(pd.DataFrame({"a": [0, 1, 2], "b": [0, cell, 2]}))


def test_memory_is_linear():
    X = shape("circle", 100_000)[0]
    FMFCMDM(3, **SMALL).fit(X[:100])
    tracemalloc.start()
    FMFCMDM(3, **SMALL).fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 600 * len(X)


def test_ctrl_c_stops_a_fit_that_would_never_end(capsys):
    X = shape("circle", 20_000)[0]
    FMFCMDM(3, **SMALL).fit(X[:100])
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        FMFCMDM(3, generations=10**9, progress=True).fit(X)
    assert "Evolving" in capsys.readouterr().err
