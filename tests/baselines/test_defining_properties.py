from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.metrics import adjusted_rand_score

from paretoid.baselines import (
    GCUK,
    MOECDM,
    FuzzyCMeans,
    FuzzyCMedoids,
    MOMoDEFC,
    RACKMeans,
    ValidityIndexSearch,
)
from paretoid.baselines.label_operators import crossover
from paretoid.datasets import shape
from tests.clustering import twins

X, y = shape("connected1", 200)
X = X.round(1)  # with repeats
E, P = twins.dense_distances(X)


def fuzzy_objective(centres, m=2):
    squared = cdist(centres, X, "sqeuclidean")
    return (twins.memberships(squared, m) ** m * squared).sum()


def xie_beni(centres):
    return fuzzy_objective(centres) / len(X) / pdist(centres, "sqeuclidean").min()


@pytest.mark.parametrize("m", [1.2, 2, 3.5])
def test_fuzzy_c_means_takes_the_textbook_steps(m):
    start = np.random.default_rng(0).dirichlet(np.ones(3), len(X))
    shares = start.T
    for _ in range(7):
        centres = shares**m @ X / (shares**m).sum(axis=1, keepdims=True)
        shares = twins.memberships(cdist(centres, X, "sqeuclidean"), m)
    model = FuzzyCMeans(3, m=m, init=start, max_iter=7, tol=0).fit(X)
    np.testing.assert_allclose(model.cluster_centers_, centres)
    np.testing.assert_allclose(model.memberships_, shares.T)
    assert model.objective_ == pytest.approx(fuzzy_objective(centres, m))


def test_fuzzy_c_means_stops_when_memberships_settle():
    model = FuzzyCMeans(3).fit(X)
    again = FuzzyCMeans(3, init=model.memberships_, max_iter=1).fit(X)
    assert 2 < model.n_iter_ < 100
    assert np.abs(again.memberships_ - model.memberships_).max() < 1e-5


@pytest.mark.parametrize(
    "options",
    [
        {"distances": "ED"},
        {"distances": "NEPD", "init": "random"},
        {"distances": ["ED", "NEPD"]},
        {"weighting": "local"},
        {"weighting": "global"},
        {"weighting": "local", "s": 2},
    ],
    ids=str,
)
def test_fuzzy_c_medoids_never_raises_its_objective(options):
    fits = [FuzzyCMedoids(3, n_init=1, max_iter=i, **options).fit(X) for i in (1, 2, 3, 4, 150)]
    assert (np.diff([fit.objective_ for fit in fits]) <= 1e-9).all()
    model = fits[-1]
    matrices = np.array([twins.combinations(E, P)[name] for name in np.ravel(model.distances)])
    all_costs = np.einsum("it,tej->iej", model.weights_**model.s, matrices)
    costs = all_costs[range(3), model.medoid_indices_]
    shares = twins.memberships(costs, 2)
    np.testing.assert_allclose(model.memberships_, shares.T)
    best_possible = np.einsum("ij,iej->ie", shares**2, all_costs).min(axis=1).sum()
    assert model.objective_ == pytest.approx((shares**2 * costs).sum())
    assert model.objective_ == pytest.approx(best_possible)
    np.testing.assert_allclose(model.weights_.prod(1) if model.s == 1 else model.weights_.sum(1), 1)
    assert np.ptp(model.weights_, axis=0).any() == (model.weighting == "local")


@pytest.mark.parametrize("weighting", ["local", "global"])
def test_relevance_weights_favour_path_distance_on_rings(weighting):
    weights = FuzzyCMedoids(3, weighting=weighting).fit(shape("circle")[0]).weights_
    assert (weights[:, 1] > 3 * weights[:, 0]).all()


@pytest.mark.parametrize("n_clusters", [3, (2, 6)])
def test_moecdm_scores_all_pairs(n_clusters):
    front = MOECDM(n_clusters, population=20, generations=10).fit(X, known_labels=y).front_
    for i, values in enumerate(front.objectives):
        members = front.memberships(i)
        sizes = members.sum(axis=0)
        for value, D in zip(values, (E, P), strict=True):
            mean = members.T @ (D / D.max()) ** 2 @ members / np.outer(sizes, sizes)
            expected = sizes @ mean.diagonal() / 2
            if n_clusters != 3:
                pairs = combinations(range(len(sizes)), 2)
                expected /= len(X) * min(
                    mean[a, b] - (mean[a, a] + mean[b, b]) / 2 for a, b in pairs
                )
            assert value == pytest.approx(expected)


def test_moecdm_improves_on_its_seeds_and_matches_labels_before_crossing():
    seeds, evolved = (
        MOECDM(12, population=20, generations=g).fit(X).front_.objectives.min(0) for g in (0, 200)
    )
    assert evolved[0] < seeds[0]
    assert evolved[1] <= seeds[1]
    children = crossover(y[None], (y[None] + 1) % 3, 3, 1, np.random.default_rng(0))
    np.testing.assert_equal(children[0], y)


def test_gcuk_lowers_the_davies_bouldin_index():
    start, model = (GCUK((2, 9), generations=g).fit(X) for g in (0, 30))
    clusters = [X[model.labels_ == c] for c in range(model.n_clusters_)]
    means = [cluster.mean(axis=0) for cluster in clusters]
    scatter = np.sqrt([cluster.var(axis=0).sum() for cluster in clusters])
    apart = cdist(means, means) + np.diag(np.full(len(means), np.inf))
    expected = ((scatter[:, None] + scatter) / apart).max(axis=1).mean()
    assert start.davies_bouldin_ > model.davies_bouldin_ == pytest.approx(expected)


def test_momodefc_answers_with_the_least_xie_beni_index_of_a_front():
    model = MOMoDEFC((2, 8), generations=20).fit(X)
    costs, indices = model.objectives_.T
    assert len(costs) > 3
    assert (np.diff(costs) > 0).all()
    assert (np.diff(indices) < 0).all()
    centres = model.cluster_centers_
    assert model.objectives_[-1] == pytest.approx([fuzzy_objective(centres), xie_beni(centres)])


def test_rac_kmeans_finds_rings_by_the_most_frequent_count():
    rings, classes = shape("circle")
    model = RACKMeans().fit(rings)
    assert adjusted_rand_score(classes, model.labels_) == 1
    assert np.bincount(model.counts_)[2:].argmax() + 2 == 3
    assert len(model.counts_) == 59
    assert (np.diff(model.counts_) >= 0).all()


@pytest.mark.parametrize("index", ["xb", "os", "os-kim"])
@pytest.mark.filterwarnings("ignore:found .* clusters")
def test_a_validity_index_is_least_at_the_true_number(index):
    model = ValidityIndexSearch((2, 5), index=index).fit(X)
    u = model.memberships_
    top, pairs = u.max(axis=1), [np.minimum(*pair) for pair in combinations(u.T, 2)]
    omega = np.select([top >= 0.8, top >= 0.7, top >= 0.6], [0.1, 0.4, 0.7], 1)
    overlaps = [sum(omega @ (both >= level / 10) for level in range(1, 6)) for both in pairs]
    expected = {
        "xb": xie_beni(model.cluster_centers_),
        "os": (np.sort(u)[:, -2] / top).mean(),
        "os-kim": np.mean(overlaps) / (1 - min(both.max() for both in pairs)),
    }
    assert min(model.index_values_.values()) == pytest.approx(expected[index])
    assert model.fit(shape("separated1", 200)[0]).n_clusters_ == 3


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (FuzzyCMeans("auto"), "whole number"),
        (FuzzyCMeans(m=1), "m must exceed 1"),
        (FuzzyCMeans(init=np.ones((2, 200))), r"\(200, 2\), got \(2, 200\)"),
        (FuzzyCMeans(init=np.zeros((200, 2))), "a share in every row"),
        (FuzzyCMeans(init=np.ones((200, 2)), n_init=2), "n_init must be 1"),
        (FuzzyCMedoids(distances=[]), "ED, PD"),
        (FuzzyCMedoids(s=2), "needs weighting"),
        (FuzzyCMedoids(s=0.5, weighting="local"), "must exceed 1"),
        (ValidityIndexSearch(index="lzz"), "xb, os"),
        (GCUK((1, 4)), "must start at 2"),
    ],
)
def test_bad_options_name_their_cause(estimator, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(X)
