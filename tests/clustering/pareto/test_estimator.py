import pickle
from concurrent.futures import ThreadPoolExecutor

import moocore
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.utils.estimator_checks import check_estimator

from paretoid import FMFCMDM, ParetoClustering
from paretoid.clustering.choice.partitions import agreement
from paretoid.clustering.proposers.built_in import NAMES


def column(*values):
    return np.array(values, float)[:, None]


def groups(labels):
    return sorted(np.flatnonzero(labels == label).tolist() for label in set(labels))


def moons(rows=500):
    return make_moons(rows, noise=0.06, random_state=0)


def rings(rows=600):
    return make_circles(rows, noise=0.04, factor=0.5, random_state=0)


def stretched(rows=600):
    X, y = make_blobs(rows, centers=[[0, 0], [0, 5.5], [0, 11]], random_state=0)
    return X * [8, 1] @ [[0.8, 0.6], [-0.6, 0.8]], y


def unequal():
    centres = [[0, 0], [9, 0], [9, 4]]
    return make_blobs([800, 80, 40], centers=centres, cluster_std=[2, 0.5, 0.3], random_state=0)


def mixed_units():
    X, y = moons()
    return X * [1e4, 1e-2], y


def wide():
    return make_blobs(300, n_features=120, centers=5, cluster_std=8, random_state=0)


def integers():
    X, y = make_blobs(3000, centers=[[0, 0], [9, 0], [4, 9]], cluster_std=1.3, random_state=0)
    return X.round(), y


def far_outlier():
    X, y = rings()
    X[0] = 1e9, 0
    return X, y


def grid(side, rows_each):
    centres = 8.0 * np.indices((side, side)).reshape(2, -1).T
    return make_blobs(rows_each * side**2, centers=centres, random_state=0)


SHAPES = [moons, rings, stretched, unequal, mixed_units, wide, integers, far_outlier]


@pytest.mark.filterwarnings("ignore:found .* clusters, the upper bound")
@pytest.mark.parametrize("n_clusters", [3, "auto"])
def test_scikit_learn_accepts_it(n_clusters):
    check_estimator(ParetoClustering(n_clusters), on_skip=None)


@pytest.mark.parametrize("make", SHAPES)
@pytest.mark.parametrize("told", [True, False])
def test_one_set_of_defaults_finds_each_shape(make, told):
    X, y = make()
    model = ParetoClustering(y.max() + 1 if told else "auto").fit(X)
    assert ari(y, model.labels_) > 0.93


@pytest.mark.parametrize("make", SHAPES)
def test_every_part_of_the_result_tells_the_same_story(make):
    X, y = make()
    k = y.max() + 1
    model = ParetoClustering(k).fit(X)
    front = model.front_
    assert np.array_equal(model.predict_proba(X), model.memberships_)
    assert np.array_equal(model.predict_proba(X[7:8]), model.memberships_[7:8])
    assert np.array_equal(front.partition(model.solution_), model.labels_)
    assert np.allclose(model.memberships_.sum(axis=1), 1)
    assert model.labels_[model.medoid_indices_].tolist() == list(range(k))
    assert front.distances == NAMES
    assert np.isfinite(front.objectives).all()
    assert moocore.is_nondominated(front.objectives).all()
    assert model.reason_.startswith(f"Found {k} clusters")
    assert model.distance_ in NAMES
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict(X), model.labels_)


def test_a_solution_can_be_read_under_another_distance():
    X, y = rings()
    model = ParetoClustering(2).fit(X)
    read = {name: ari(y, model.front_.partition(model.solution_, name)) for name in NAMES}
    assert read["path"] == read["diffusion"] == 1
    assert read["euclidean"] < 0.1
    with pytest.raises(ValueError, match="distance must be one of euclidean"):
        model.front_.partition(0, "PD")


def test_auto_finds_sixty_four_clusters():
    X, y = grid(8, 25)
    model = ParetoClustering().fit(X)
    assert model.n_clusters_ == 64
    assert ari(y, model.labels_) > 0.99


def test_a_range_is_kept_to_and_its_upper_bound_gets_a_warning():
    X, _ = grid(3, 40)
    assert ParetoClustering((4, 15)).fit(X).n_clusters_ == 9
    with pytest.warns(UserWarning, match="upper bound"):
        assert ParetoClustering((2, 9)).fit(X).n_clusters_ == 9


def test_a_range_from_one_can_find_no_clusters():
    blob = np.random.default_rng(0).normal(size=(500, 2))
    assert ParetoClustering((1, 6)).fit(blob).n_clusters_ == 1
    assert ParetoClustering((1, 6)).fit(moons()[0]).n_clusters_ == 2


def test_a_sample_is_searched_and_every_row_labelled():
    X, y = moons(50_000)
    model = ParetoClustering(2).fit(X)
    assert ari(y, model.labels_) > 0.999
    assert np.array_equal(model.predict(X[::7]), model.labels_[::7])


def test_labels_choose_between_answers_that_are_as_good():
    X, corner = grid(2, 100)
    for classes in corner // 2, corner % 2:
        known = np.where(np.arange(len(X)) < 20, classes, -1)
        model = ParetoClustering(2).fit(X, known_labels=known)
        assert ari(classes, model.labels_) == 1
        assert "known labels of 20 distinct rows" in model.reason_
        assert moocore.is_nondominated(model.front_.objectives).all()


def test_evidence_settles_what_two_labels_cannot():
    X, y = rings()
    known = np.full(len(X), "", object)
    known[np.argmax(y == 0)], known[np.argmax(y == 1)] = "outer", "inner"
    assert ari(y, ParetoClustering(2).fit(X, known_labels=known).labels_) == 1


def test_labels_for_some_classes_leave_the_others_to_be_found():
    X, y = grid(2, 80)
    known = np.where((y < 2) & (np.arange(len(X)) < 60), y, -1)
    assert ari(y, ParetoClustering().fit(X, known_labels=known).labels_) == 1


def test_y_is_ignored():
    X, corner = grid(2, 50)
    fits = [ParetoClustering(2).fit(X, y).labels_ for y in (corner // 2, corner % 2)]
    assert np.array_equal(*fits)


@pytest.mark.parametrize("distance", ["standardised", "mahalanobis", "path", "diffusion"])
def test_rows_with_low_membership_are_the_misplaced_ones(distance):
    X, y = make_blobs(3000, centers=[[0, 0], [4, 0]], random_state=0)
    model = ParetoClustering(2, distances=distance).fit(X)
    wrong = model.labels_ != y
    wrong ^= wrong.mean() > 0.5
    order = np.argsort(model.memberships_.max(axis=1))
    assert wrong[order[:150]].mean() > 5 * wrong[order[150:]].mean()


@pytest.mark.parametrize("estimator", [ParetoClustering, FMFCMDM])
def test_alternatives_start_with_the_answer_and_really_differ(estimator):
    model = estimator(2).fit(rings()[0])
    first, *others = model.alternatives(2)
    assert np.array_equal(first, model.labels_)
    assert len(others) == 1
    assert agreement(first, others[0]) < 0.9
    with pytest.raises(ValueError, match="n must be"):
        model.alternatives(0)


def test_an_obvious_answer_has_no_alternative():
    assert len(ParetoClustering(4).fit(grid(2, 50)[0]).alternatives(5)) == 1


@pytest.mark.parametrize(
    ("values", "k", "expected"),
    [
        ((0, 1, 7), 2, [[0, 1], [2]]),
        ((2, 3, 8), 3, [[0], [1], [2]]),
        ((0, 1, 2, 3), 2, [[0, 1], [2, 3]]),
        ((0, 1, 2, 3, 100), 2, [[0, 1, 2, 3], [4]]),
        ((0, 0, 1, 1, 9, 9), 2, [[0, 1, 2, 3], [4, 5]]),
        ((9, 0, 1, 9, 0, 1), 2, [[0, 3], [1, 2, 4, 5]]),
        ((1e9, 1e9 + 1, 1e9 + 7), 2, [[0, 1], [2]]),
        ((0, 5, 9), 1, [[0, 1, 2]]),
        ((3, 3, 3), 1, [[0, 1, 2]]),
        ((3,), "auto", [[0]]),
    ],
)
def test_tiny_inputs(values, k, expected):
    model = ParetoClustering(k).fit(column(*values))
    assert groups(model.labels_) == expected
    assert np.array_equal(model.predict(column(*values)), model.labels_)


def test_repeated_rows_have_whole_memberships():
    shares = ParetoClustering(2).fit(column(0, 0, 0, 4, 4)).memberships_
    assert set(shares.ravel()) == {0, 1}


def test_new_rows_join_the_near_cluster_however_far_they_are():
    for name in NAMES:
        model = ParetoClustering(2, distances=name).fit(column(0, 1, 2, 10, 11, 12))
        assert model.predict(column(9, 3)).tolist() == model.labels_[[3, 2]].tolist()
        assert np.allclose(model.predict_proba(column(1e308, -1e308, 6)).sum(axis=1), 1)


def test_the_fuzzifier_changes_memberships_and_no_label():
    X, _ = make_blobs(200, centers=[[0, 0], [3, 0]], random_state=0)
    hard, usual, soft = (ParetoClustering(2, m=m).fit(X) for m in (1.001, 2, 50))
    assert np.array_equal(hard.labels_, soft.labels_)
    assert hard.memberships_.max(1).mean() > usual.memberships_.max(1).mean() > 0.7
    assert soft.memberships_.max() < 0.7


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(({"n_clusters": k}, "n_clusters") for k in (0, -1, 1.5, True)),
        ({"n_clusters": 4}, "needs 4 distinct rows, but X has 3"),
        ({"m": 1}, "m must exceed 1"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        ParetoClustering(**options).fit(column(0, 0, 1, 5))


def test_an_infinite_value_is_located():
    with pytest.raises(ValueError, match="inf in row 1, column 0"):
        ParetoClustering(2).fit(column(0, np.inf, 2))


@pytest.mark.parametrize("make", [stretched, mixed_units, wide, integers])
def test_magnitude_order_layout_and_threads_change_nothing(make):
    X, y = make()
    X.flags.writeable = False

    def fit(data, n_jobs=1):
        return ParetoClustering(y.max() + 1, n_jobs=n_jobs).fit(data).memberships_

    expected = fit(X)
    order = np.random.default_rng(0).permutation(len(X))
    assert np.array_equal(fit(X[order]), expected[order])
    for same in X * 2.0**500, X * 2.0**-500, np.asfortranarray(X), X.tolist():
        assert np.array_equal(fit(same), expected)
    assert np.array_equal(fit(X, n_jobs=3), expected)


@pytest.mark.parametrize("seed", range(6))
def test_any_units_and_a_constant_column_leave_the_clusters(seed):
    X, y = [moons, rings, stretched][seed % 3]()
    rng = np.random.default_rng(seed)
    X = np.c_[X * 10 ** rng.uniform(-3, 3, 2) + rng.normal(size=2) * 100, np.full(len(X), 7e30)]
    assert ari(y, ParetoClustering(y.max() + 1).fit(X).labels_) > 0.93


def test_ties_fall_the_same_way_on_any_threads_and_in_calls_at_once():
    lattice = np.indices((70, 70)).reshape(2, -1).T
    with ThreadPoolExecutor(2) as pool:
        one, two = pool.map(lambda jobs: ParetoClustering(4, n_jobs=jobs).fit(lattice), [1, 2])
    assert np.array_equal(one.memberships_, two.memberships_)
    assert np.array_equal(one.predict(lattice[::-1]), one.labels_[::-1])


def test_tiny_clusters_beside_a_huge_one_are_not_lost_in_sampling():
    centres, spreads = [[0, 0], [12, 0], [0, 12]], [1.5, 0.2, 0.2]
    X, y = make_blobs([200_000, 12, 12], centers=centres, cluster_std=spreads, random_state=0)
    assert ari(y, ParetoClustering(3).fit(X).labels_) > 0.95


def test_the_levels_of_a_rating_are_not_clusters():
    rng = np.random.default_rng(0)
    X, y = make_blobs(900, centers=[[0, 0, 0], [3, 3, 3]], random_state=0)
    assert ari(y, ParetoClustering(2).fit(np.c_[X, rng.integers(1, 4, 900)]).labels_) > 0.9


@pytest.mark.parametrize("seed", range(4))
def test_a_few_rows_in_a_heavy_tail_are_not_a_cluster(seed):
    rng = np.random.default_rng(seed)
    y = np.arange(500) % 2
    X = rng.normal(size=(500, 12)) / np.sqrt(rng.chisquare(6, (500, 1)) / 6) + 1.5 * y[:, None]
    assert ari(y, ParetoClustering(2).fit(np.exp(0.3 * X)).labels_) > 0.6


@pytest.mark.parametrize("sentinel", [1e12, 3.4e38, -1e200])
def test_a_wild_value_leaves_the_other_rows_their_clusters(sentinel):
    X, y = moons()
    X[0] = sentinel
    assert ari(y[1:], ParetoClustering(2).fit(X).labels_[1:]) == 1


def test_a_few_labels_do_not_spoil_a_good_answer():
    losses = []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        y = rng.integers(2, size=300)
        X = rng.normal(size=(300, 8)) + 0.8 * y[:, None]
        known = np.where(np.arange(300) < 30, y, -1)
        free = ParetoClustering(2).fit(X).labels_
        guided = ParetoClustering(2).fit(X, known_labels=known).labels_
        losses.append(ari(y, free) - ari(y, guided))
    assert max(losses) < 0.05


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([{"size": 1.0}, {"size": 2.0}], "holds dictionaries"),
        (pd.Series([np.zeros(2), np.ones(2)]), "numpy.stack"),
        (pd.Series({"size": 1.0, "colour": "red"}), "one row or column with text"),
        (["a document", "another"], "documents into vectors"),
    ],
)
def test_input_of_one_dimension_is_explained(X, message):
    model = ParetoClustering(2).fit(column(0, 1, 7))
    for call in model.predict, model.fit:
        with pytest.raises(ValueError, match=message):
            call(X)


def test_weights_that_are_no_numbers_are_named():
    with pytest.raises(ValueError, match="sample_weight needs a number for each row"):
        ParetoClustering(2).fit(column(0, 1, 7), sample_weight=["1", "2", "many"])
