"""The parts of the label-free choice, each against a slow and obvious twin."""

from itertools import combinations

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from scipy.special import logsumexp, softmax
from scipy.stats import multivariate_normal
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score as ari

from paretoid.clustering.choice.rule import choose
from paretoid.clustering.data.scaling import scalings
from paretoid.clustering.proposers.protocol import shortlist
from paretoid.clustering.structure.gaussians import Gaussians
from paretoid.clustering.structure.graph import CORE, NEIGHBOURS, NeighbourGraph, diffuse
from paretoid.clustering.structure.micro_clusters import merge_gaussian, merge_ward
from paretoid.clustering.structure.neighbours import index_of
from paretoid.workers import Workers


@pytest.fixture(params=[1, 2, 5])
def data(request):
    return make_blobs(75, request.param, centers=3, cluster_std=3, random_state=request.param)


def graph_of(X):
    return NeighbourGraph.of_points(X, index_of(X), 3, Workers(1))


def weighted_gaussians(X):
    rng = np.random.default_rng(0)
    weights = rng.integers(1, 4, len(X))
    return Gaussians(X, weights / weights.mean(), rng.permutation(len(X)))


def slow_log_densities(gaussians, shares, shared):
    """One M step and the next E step's logs, from (clusters, rows) shares."""
    X, weights, d = gaussians.points, shares * gaussians.weights, gaussians.points.shape[1]
    sizes = weights.sum(axis=1)
    own = [np.cov(X.T, aweights=w, bias=True).reshape(d, d) for w in weights]
    pooled = np.average(own, axis=0, weights=sizes)
    result = []
    for w, size, covariance in zip(weights, sizes, own, strict=True):
        shrunk = pooled if shared else (size * covariance + d * d / 4 * pooled) / (size + d * d / 4)
        normal = multivariate_normal(w @ X / size, shrunk + gaussians.least)
        result.append(np.log(size / len(X)) + normal.logpdf(X))
    return np.array(result)


@pytest.mark.parametrize("shared", [True, False])
def test_two_rounds_of_em_match_the_textbook(data, shared):
    X, y = data
    gaussians = weighted_gaussians(X)
    first = slow_log_densities(gaussians, np.eye(3)[y].T, shared)
    second = slow_log_densities(gaussians, softmax(first, axis=0), shared)
    for rounds, expected, error in (1, first, 1e-6), (2, second, 1e-2):
        fit = gaussians.fit(gaussians.moments(y), shared=shared, rounds=rounds)
        assert np.allclose(fit.mixture.log_densities(X), expected, rtol=error)
        assert np.array_equal(fit.labels, expected.argmax(axis=0))
        likelihood = np.mean(gaussians.weights * logsumexp(expected, axis=0))
        assert fit.likelihood == pytest.approx(likelihood, rel=error / 10)


@pytest.mark.parametrize("columns", [1, 15, 16, 17, 32])
def test_moments_and_a_round_of_em_hold_at_every_width(columns):
    X, y = np.random.default_rng(0).normal(size=(200, columns)), np.arange(200) % 2
    X[y == 1] += 100
    gaussians = Gaussians(X, np.ones(200), np.arange(200))
    moments = gaussians.moments(y)
    for c in 0, 1:
        assert np.allclose(moments.scatters[c], 100 * np.cov(X[c::2].T, ddof=0))
    first, second = (gaussians.fit(moments, rounds=rounds).mixture for rounds in (1, 2))
    assert np.allclose(first.whiteners, second.whiteners)
    whitened = np.square((X - first.means[0]) @ first.whiteners[0].T).sum(axis=1)
    assert np.allclose(first.log_densities(X)[0], first.peaks[0] - whitened / 2)


def test_merging_round_micro_clusters_is_wards_method(data):
    X, _ = data
    merges, expected = merge_ward(np.ones(len(X)), X, 1), linkage(X, "ward")
    assert np.allclose(merges.losses[::-1], expected[:, 2] ** 2 / 2)
    assert ari(merges.labels(np.arange(len(X)), 4), fcluster(expected, 4, "maxclust")) == 1


def test_merging_gaussians_joins_the_parts_of_a_line_and_not_their_near_neighbours():
    rng = np.random.default_rng(0)
    y = np.arange(400) % 2
    X = np.c_[rng.uniform(0, 40, 400), y + rng.normal(0, 0.05, 400)]
    micro = 2 * (X[:, 0] // 10).astype(np.int64) + y
    gaussians = Gaussians(X, np.ones(400), np.arange(400))
    merges = merge_gaussian(gaussians.moments(micro), gaussians.least, 2)
    assert ari(merges.labels(micro, 2), y) == 1


def test_normalised_cut_and_diffusion_match_a_dense_graph(data):
    X, y = data
    distances = cdist(X, X)
    ordered = np.sort(distances, axis=1)
    core = ordered[:, CORE]
    linked = (distances > 0) & (distances <= ordered[:, [NEIGHBOURS]])
    links = linked * (np.exp(-((distances / np.minimum.outer(core, core)) ** 2)) + 1e-12)
    links += links.T
    cut = np.mean([links[y == c][:, y != c].sum() / links[y == c].sum() for c in range(3)])
    walk = np.linalg.matrix_power(links / links.sum(axis=1, keepdims=True), 4)
    for graph in graph_of(X), NeighbourGraph.of_matrix(distances, 3):
        assert graph.normalised_cut(y) == pytest.approx(cut)
        assert np.allclose(diffuse(graph.walk, y, 4), walk @ np.eye(3)[y], atol=1e-5)


def test_valleys_match_components_found_afresh_for_each_edge(data):
    X, y = data
    reachability = graph_of(X).reachability
    joined, expected = np.zeros((len(X), len(X))), []
    for (a, b), length in zip(*reachability.tree, strict=True):
        parts = connected_components(joined, directed=False)[1]
        sides = [reachability.core[parts == parts[end]] for end in (a, b)]
        joined[a, b] = y[a] == y[b]
        expected.append(
            joined[a, b] * min(np.log(length / s).mean() * len(s) ** 0.25 for s in sides)
        )
    assert np.allclose(reachability.valleys(0.25, y), expected)


def test_depths_match_all_pairs(data):
    X, y = data
    reachability = graph_of(X).reachability
    reach = np.maximum(cdist(X, X), np.maximum.outer(reachability.core, reachability.core))
    ratios = [reach[y == c][:, y != c].min() / reachability.core[y == c] for c in range(3)]
    assert np.allclose(reachability.depths(y), [np.log(r).clip(min=0).mean() for r in ratios])


def test_the_shortlist_starts_at_the_greatest_drop_within_the_range():
    heights = np.array([90, 80, 70, 2, 1.9, 0.5, 0.49])
    assert shortlist(heights, 2, 7)[:2] == [4, 6]
    assert shortlist(heights, 5, 7)[0] == 6
    assert shortlist(heights, 8, 8) == [8]


@pytest.mark.parametrize(("units", "views"), [([1, 1.2], 1), ([1, 4], 2), ([1, 1000], 1)])
def test_given_units_are_trusted_unless_one_column_swamps_the_rest(units, views):
    X = np.random.default_rng(0).normal(size=(500, 2)) * units
    credible = scalings(X).credible
    assert len(credible) == views
    assert np.allclose(credible[-1](X).std(axis=0), 1, atol=0.25)


def test_the_choice_prefers_the_true_shape_to_a_straight_cut_or_an_outlier():
    X, y = make_moons(400, noise=0.06, random_state=0)
    X[0] = 3, 3
    candidates = {"straight": X[:, 0] > 0.5, "outlier": np.arange(400) == 0, "true": y}
    candidates["split"] = np.where(y == 0, 0, 1 + (X[:, 0] > 1))
    for pair in combinations(candidates, 2):
        if "true" in pair:
            partitions = np.array([candidates[name] for name in pair], np.int64)
            position, reason, _ = choose(X, partitions, pair, Workers(1))
            assert pair[position] == "true"
            assert "close by true distance. The runner-up" in reason
