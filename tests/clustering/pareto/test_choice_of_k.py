"""How many clusters there are, what is noise, and what happens where there are no gaps."""

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.metrics import roc_auc_score

from paretoid import FMFCMDM, ParetoClustering
from paretoid.baselines import FuzzyCMeans
from paretoid.datasets import shape

CLOUDS = {
    "Gaussian": lambda rng, size: rng.normal(size=size) @ rng.normal(size=size[1:] * 2),
    "uniform": lambda rng, size: rng.random(size),
    "lognormal": lambda rng, size: rng.lognormal(size=size),
    "Student": lambda rng, size: rng.normal(size=size) / np.sqrt(rng.chisquare(3, (size[0], 1))),
}


def squared_error(X, labels):
    return sum(((X[labels == c] - X[labels == c].mean(axis=0)) ** 2).sum() for c in set(labels))


def hotspots(seed, noise=300):
    centres = [[2, 8], [8, 8], [5, 5], [2, 2], [8, 3]]
    X, y = make_blobs(1000, centers=centres, cluster_std=0.25, random_state=seed)
    background = np.random.default_rng(seed).uniform(0, 10, (noise, 2))
    return np.vstack([X, background]), np.append(y, [-1] * noise)


@pytest.mark.parametrize("columns", [1, 2, 5, 20, 60])
@pytest.mark.parametrize("cloud", CLOUDS)
def test_a_single_cloud_is_one_cluster(cloud, columns):
    model = ParetoClustering().fit(CLOUDS[cloud](np.random.default_rng(columns), (1000, columns)))
    assert model.n_clusters_ == 1
    assert "single cloud" in model.reason_
    assert model.levels_["k"].max() > 1


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("columns", [2, 6])
def test_touching_clusters_are_not_merged_because_another_stands_clear(columns, seed):
    centres = np.zeros((5, columns))
    centres[:, :2] = [0, 0], [5, 0], [0, 5], [5, 5], [25, 20]
    X, y = make_blobs(400, centers=centres, random_state=seed)
    model = ParetoClustering().fit(X)
    assert model.n_clusters_ == 5
    assert ari(y, model.labels_) > 0.9


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("name", "k"), [("circle", 3), ("connected2", 5), ("rect", 4)])
def test_shapes_are_not_tiled_with_gaussians(name, k, seed):
    assert ParetoClustering().fit(shape(name, 1000, random_state=seed)[0]).n_clusters_ == k


def test_rings_among_further_columns_overrule_the_consensus():
    X, y = shape("circle", 900)
    X = np.c_[X, np.random.default_rng(0).normal(0, 0.02, (900, 3))]
    turned = X @ np.linalg.qr(np.random.default_rng(1).normal(size=(5, 5)))[0]
    for n_clusters in 3, "auto":
        assert ari(y, ParetoClustering(n_clusters).fit(turned).labels_) == 1


def test_without_gaps_the_clusters_are_compact_for_any_seed():
    rng = np.random.default_rng(0)
    shade = rng.beta(0.8, 1.5, (20_000, 1))
    pixels = (255 * shade * (1 + rng.normal(0, 0.15, (20_000, 3)) * shade)).clip(0, 255).round()
    least = KMeans(12, n_init=3, random_state=0).fit(pixels).inertia_
    for seed in range(2):
        labels = ParetoClustering(12, random_state=seed).fit(pixels).labels_
        assert squared_error(pixels, labels) < 1.05 * least
    cloud = rng.normal(size=(2000, 6)) * [5, 1, 1, 1, 1, 1] @ rng.normal(size=(6, 6))
    first, second = (ParetoClustering(3, random_state=seed).fit(cloud) for seed in range(2))
    assert "no gaps" in first.reason_
    assert ari(first.labels_, second.labels_) > 0.95


def test_a_close_call_says_so_and_a_clear_one_does_not():
    X, _ = make_blobs(400, centers=[[0, 0], [0, 9], [9, 0], [9, 9]], random_state=0)
    assert "close call" in ParetoClustering(3).fit(X).reason_
    assert "close call" not in ParetoClustering(4).fit(X).reason_


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("n_clusters", [5, "auto"])
def test_background_rows_are_noise_and_bend_no_cluster(n_clusters, seed):
    X, y = hotspots(seed)
    plain, marking = (ParetoClustering(n_clusters, noise=noise).fit(X) for noise in (False, True))
    assert plain.n_clusters_ == 5
    assert ari(y[y >= 0], plain.labels_[y >= 0]) == 1
    assert roc_auc_score(y < 0, plain.outlier_scores_) > 0.95
    assert np.median(plain.memberships_[y < 0].max(axis=1)) < 0.5
    assert np.array_equal(marking.labels_ < 0, marking.outlier_scores_ > 0.5)
    assert np.array_equal(marking.predict(X), marking.labels_)
    assert (marking.labels_[y < 0] < 0).mean() > 0.85
    assert (marking.labels_[y >= 0] < 0).mean() < 0.04


@pytest.mark.parametrize("columns", [2, 8, 100])
def test_clean_rows_are_seldom_noise_and_far_new_ones_always(columns):
    X, _ = make_blobs(900, columns, centers=12 * np.eye(3, columns), random_state=0)
    model = ParetoClustering(3, noise=True).fit(X)
    assert (model.labels_ < 0).mean() < 0.04
    assert np.array_equal(model.score_samples(X), -model.outlier_scores_)
    assert model.predict(X[:5] - 30).tolist() == [-1] * 5


def test_noise_around_shapes_is_marked():
    X, y = make_moons(1000, noise=0.04, random_state=0)
    background = np.random.default_rng(0).uniform([-1.5, -1], [2.5, 1.5], (100, 2))
    labels = ParetoClustering(2, noise=True).fit(np.vstack([X, background])).labels_
    assert ari(y, labels[:1000]) > 0.95
    assert (labels[1000:] < 0).mean() > 0.6


@pytest.mark.parametrize("estimator", [FMFCMDM, FuzzyCMeans, ParetoClustering])
def test_one_wild_cell_leaves_the_other_rows_their_distances(estimator):
    X, _ = make_blobs(100, centers=[[0, 0], [9, 9]], random_state=0)
    X[0, 0] = 1e200
    model = estimator(3).fit(X)
    assert sorted(np.bincount(model.labels_)) == [1, 49, 50]
    assert np.array_equal(model.predict(X), model.labels_)
