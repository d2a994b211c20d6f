import numpy as np
import pytest
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import check_estimator

from paretoid import baselines
from paretoid.datasets import shape

SMALL = {"population": 20, "generations": 8}
TOLD = [
    baselines.FuzzyCMeans(),
    baselines.FuzzyCMedoids(n_init=5),
    baselines.FuzzyCMedoids(n_init=5, weighting="local"),
]
FINDING = [
    baselines.MOECDM(population=60, generations=3),
    baselines.GCUK(**SMALL),
    baselines.MOMoDEFC(**SMALL),
    baselines.RACKMeans(finest=12),
    baselines.ValidityIndexSearch(n_init=1),
]
pytestmark = pytest.mark.filterwarnings("ignore:found .* clusters")


@pytest.fixture(params=TOLD + FINDING, ids=lambda estimator: type(estimator).__name__)
def estimator(request):
    return clone(request.param)


def test_it_is_a_scikit_learn_estimator(estimator):
    check_estimator(estimator, on_skip=None)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([0, 0, 0, 4, 4], [0, 0, 0, 1, 1]),
        ([0, 1, 7], [0, 0, 1]),
        ([2, 3, 8], [0, 1, 2]),
        ([9, 0, 1, 9, 1, 0], [0, 1, 1, 0, 1, 1]),
        ([1e9, 1e9 + 1, 1e9 + 9], [0, 0, 1]),
        ([0, 1, 7], [0, 0, 0]),
        ([5], [0]),
    ],
)
def test_tiny_inputs(estimator, values, expected):
    labels = estimator.set_params(n_clusters=max(expected) + 1).fit_predict(np.c_[values])
    assert adjusted_rand_score(expected, labels) == 1
    assert set(labels) == set(expected)


@pytest.mark.parametrize("k", [0, 1.5, True, 4])
def test_a_bad_number_of_clusters_is_named(estimator, k):
    with pytest.raises(ValueError, match=f"n_clusters.*{k}"):
        estimator.set_params(n_clusters=k).fit(np.c_[[0, 0, 1, 2]])


def test_a_large_constant_column_changes_nothing(estimator):
    X = shape("connected1", 90)[0]
    labels = estimator.set_params(n_clusters=3).fit_predict(X)
    padded = estimator.fit_predict(np.c_[X, np.full(90, 1.7e18 / 3)])
    assert adjusted_rand_score(labels, padded) == 1


def test_units_threads_and_row_order_change_nothing(estimator):
    X = shape("connected2", 1500)[0].round(1)
    labels = estimator.set_params(n_clusters=4, n_jobs=1).fit_predict(X)
    if hasattr(estimator, "predict"):
        np.testing.assert_equal(estimator.predict_proba(X), estimator.memberships_)
        np.testing.assert_equal(estimator.predict(X[:1]), labels[:1])
    for unit in 2.0**-500, 2.0**500:
        flipped = estimator.set_params(n_jobs=3).fit_predict(X[::-1] * unit)
        np.testing.assert_equal(flipped[::-1], labels)


@pytest.mark.parametrize("estimator", FINDING, ids=lambda estimator: type(estimator).__name__)
def test_it_finds_three_separated_blobs(estimator):
    X, y = shape("separated1", 150)
    assert (
        adjusted_rand_score(y, clone(estimator).set_params(n_clusters=(2, 6)).fit_predict(X)) == 1
    )
    with pytest.warns(UserWarning, match="upper bound"):
        clone(estimator).set_params(n_clusters=(2, 3)).fit(X)


@pytest.mark.parametrize("method", [baselines.FuzzyCMedoids, baselines.RACKMeans])
def test_a_quadratic_method_refuses_many_rows_but_not_many_repeats(method):
    X = np.random.default_rng(0).random((100_000, 2))
    with pytest.raises(ValueError, match=r"100,000 × 100,000.*FMFCMDM"):
        method(2).fit(X)
    assert len(set(method(2).fit_predict(X.round()))) == 2
