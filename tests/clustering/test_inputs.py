"""Labels, columns and failures, for both estimators."""

import warnings

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, cityblock
from sklearn.datasets import load_wine, make_blobs
from sklearn.metrics import adjusted_rand_score as ari

from paretoid import FMFCMDM, ParetoClustering
from paretoid.clustering.base.inputs import class_codes
from paretoid.plots.layout import plane

X, Y = make_blobs(300, centers=[[0, 0], [10, 0], [0, 10]], random_state=0)
both = pytest.mark.parametrize("kind", [ParetoClustering, FMFCMDM])


@pytest.mark.parametrize(
    "known", [np.array(["a", np.nan, "b"]), np.array([4, -1, 7]).astype(np.uint8)]
)
def test_unknown_rows_stay_unknown_after_numpy_has_converted_them(known):
    assert class_codes(known, None, 3).tolist() == [0, -1, 1]


@both
def test_labels_in_another_order_are_refused(kind):
    with pytest.raises(ValueError, match="different indexes"):
        kind(3).fit(pd.DataFrame(X), known_labels=pd.Series(Y).sort_values())


@pytest.mark.parametrize("model", [ParetoClustering(), FMFCMDM(3, standardise=True)])
def test_rounding_in_a_constant_column_is_no_feature(model):
    noise = np.where(np.arange(300) % 2, 0.1 + 0.2, 0.3)
    assert ari(Y, model.fit(np.c_[X, noise]).labels_) == 1


@both
def test_a_failed_fit_leaves_the_model_as_it_was(kind):
    model = kind(3).fit(X)
    with pytest.raises(ValueError, match="999"):
        model.set_params(n_clusters=999).fit(np.c_[X, X])
    np.testing.assert_array_equal(model.predict(X), model.labels_)


@both
def test_no_warning_asks_for_more_clusters_than_there_are_rows(kind):
    with warnings.catch_warnings(action="error"):
        assert kind((2, 10)).fit([[0], [1], [5]]).n_clusters_ in (2, 3)


def test_the_order_of_a_precomputed_matrix_changes_nothing():
    wine = load_wine().data
    matrix = cdist(wine, wine, "seuclidean")
    model = ParetoClustering(3, distances="precomputed")
    expected = model.fit(matrix).labels_
    for seed in range(6):
        order = np.random.default_rng(seed).permutation(len(wine))
        assert ari(expected[order], model.fit(matrix[np.ix_(order, order)]).labels_) == 1


def test_a_distance_between_two_rows_is_told_what_is_needed():
    with pytest.raises(ValueError, match="returns a matrix"):
        ParetoClustering(3, distances=cityblock).fit(X)


def test_a_wild_value_leaves_the_picture_its_room():
    places, names = plane(np.r_[X, [[999, 0]]], ["x", "y"], np.append(Y, 0))
    np.testing.assert_array_equal(places[:-1], X)
    assert (places[-1, 0] < 20, names) == (True, ["x, far values drawn in", "y"])
