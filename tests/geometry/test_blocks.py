"""The block kernels against dense NumPy."""

import numpy as np
import pytest

from paretoid.geometry.blocks import to_cloud
from paretoid.geometry.centres import kmedians, lloyd, means
from paretoid.geometry.columns import column_range, shifted
from paretoid.geometry.medoids import cluster_medoids, overall_medoid
from paretoid.geometry.nearest import nearest, nearest_in_order
from paretoid.geometry.repeats import repeats
from paretoid.geometry.seeds import seeds
from paretoid.geometry.spatial_order import spatial_order
from paretoid.workers import Workers
from tests.selection.twins import distances

ONE = Workers(1)
NONE = np.empty(0, int)


def uniform(rows, width, seed=0):
    return np.random.default_rng(seed).random((rows, width))


@pytest.mark.parametrize(("rows", "width"), [(1, 2), (17, 1), (700, 3), (50_000, 5)])
def test_spatial_order_splits_at_every_aligned_middle(rows, width):
    points = uniform(rows, width).round(2)
    with Workers(2) as workers:
        order = spatial_order(points, workers)
    assert sorted(order) == list(range(rows))
    for half in 16 << np.arange(12):
        for start in range(0, rows - half, 2 * half):
            low, high = np.split(points[order[start : start + 2 * half]], [half])
            assert (low.max(axis=0) <= high.min(axis=0)).any()


@pytest.mark.parametrize("plus", [False, True])
@pytest.mark.parametrize(("rows", "width", "k"), [(5, 1, 2), (3000, 3, 37), (900, 9, 1100)])
def test_nearest(rows, width, k, plus):
    points, centres = uniform(rows, width), uniform(k, width, 1)
    matrix = distances(centres, points, plus)
    labels, squared = nearest(points, centres, ONE, plus=plus)
    _, first, second = nearest_in_order(points, centres, ONE, plus=plus)
    np.testing.assert_array_equal(squared, first)
    np.testing.assert_array_equal(labels, matrix.argmin(axis=0))
    np.testing.assert_allclose(np.sqrt([first, second]), np.sort(matrix, axis=0)[:2])


@pytest.mark.parametrize("plus", [False, True])
@pytest.mark.parametrize("width", [1, 3, 12])
def test_medoids_are_exact(width, plus):
    rng = np.random.default_rng(width)
    points, weights = rng.lognormal(size=(900, width)), rng.integers(1, 9, 900).astype(float)
    labels = np.concatenate([np.arange(9), rng.geometric(0.5, 891).clip(max=8)]).astype(np.int32)
    for cluster, medoid in enumerate(cluster_medoids(points, weights, labels, 9, ONE, plus=plus)):
        rows = np.flatnonzero(labels == cluster)
        costs = distances(points[rows], points[rows], plus) @ weights[rows]
        assert costs[rows == medoid] == pytest.approx([costs.min()])


@pytest.mark.parametrize("squared", [False, True])
def test_seeds_are_drawn_in_proportion_to_their_cost(squared):
    points, weights = np.arange(300.0)[:, None], np.where(np.arange(300) < 100, 9.0, 1)
    cloud, rng = to_cloud(points, weights), np.random.default_rng(0)
    drawn = [seeds(cloud, 2, np.array([0]), rng, trials=1, squared=squared)[1] for _ in range(3000)]
    costs = (weights * points[:, 0] ** (1 + squared)).reshape(6, -1).sum(axis=1)
    shares = np.bincount(np.array(drawn) // 50, minlength=6) / 3000
    np.testing.assert_allclose(shares, costs / costs.sum(), atol=0.03)


def test_more_trials_give_better_seeds():
    points = uniform(600, 2)
    cloud, rng = to_cloud(points, np.ones(600)), np.random.default_rng(0)
    few, many = (seeds(cloud, 40, NONE, rng, trials=trials, squared=False) for trials in (1, 20))
    assert (
        distances(points[many], points).min(0).sum()
        < 0.9 * distances(points[few], points).min(0).sum()
    )


def test_means_are_weighted_and_keep_an_empty_clusters_centre():
    points, weights = uniform(40_000, 2), uniform(40_000, 1, 1)[:, 0]
    labels = (points[:, 0] > 0.5).astype(np.int32)
    expected = [np.average(points[labels == c], 0, weights[labels == c]) for c in (0, 1)]
    found = means(points, weights, labels, np.full((3, 2), 7.0), ONE)
    np.testing.assert_allclose(found, [*expected, [7, 7]])


def test_lloyd_leaves_no_cluster_empty():
    cloud = to_cloud(uniform(50, 2), np.ones(50))
    assert set(lloyd(cloud, np.array([[0.5, 0.5], [9, 9], [8, 8]]), 100, ONE)) == {0, 1, 2}


def test_kmedians_finds_medians_and_leaves_fixed_centres():
    points = np.array([[0.0], [1], [2], [3], [14], [100], [101]])
    centres = kmedians(to_cloud(points, np.ones(7)), np.array([[99.0], [9]]), 1, 60, ONE)
    assert centres[:, 0] == pytest.approx([99, 2], abs=0.05)


def test_repeats():
    points = np.random.default_rng(0).integers(-9, 9, (100_000, 3)) * 0.5
    firsts, owners = repeats(points, ONE)
    np.testing.assert_array_equal(firsts, np.sort(np.unique(points, axis=0, return_index=True)[1]))
    np.testing.assert_array_equal(points[firsts][owners], points)


def test_column_passes():
    points = uniform(140_000, 3)
    rows, origin, unit = np.arange(0, 140_000, 2), points[0], -points[1]
    np.testing.assert_array_equal(
        shifted(points, rows, origin, unit, float, ONE), (points[rows] - origin) / unit
    )
    points[70_000, 1:] = np.inf, np.nan
    for part in points, points[:1], points[:1025], points[69_990:70_010]:
        np.testing.assert_array_equal(column_range(part, ONE), [part.min(axis=0), part.max(axis=0)])


@pytest.mark.parametrize("plus", [False, True])
@pytest.mark.parametrize("both", [False, True])
def test_the_first_of_many_tied_centres_is_the_nearest(plus, both):
    rng = np.random.default_rng(0)
    points, centres = rng.integers(40, size=(2, 1500, 2)) / 1.0
    points = points[spatial_order(points, ONE)]
    gaps = centres - points[:, None]
    squared = np.square(gaps.clip(0) if plus else gaps).sum(axis=2)
    found = nearest_in_order(points, centres, ONE, plus=plus, both=both)
    assert found.labels.tolist() == squared.argmin(axis=1).tolist()
    assert found.first.tolist() == squared.min(axis=1).tolist()
    assert not both or found.second.tolist() == np.sort(squared)[:, 1].tolist()


@pytest.mark.parametrize("size", [1e-25, 1, 1e25])
@pytest.mark.parametrize("gap", [0, 1e3, 1e9])
def test_screening_leaves_close_calls_to_the_exact_search(size, gap):
    points = uniform(60_001, 4).round(1) + 1e-9 * uniform(60_001, 4, 1)
    points[::2] += gap
    points *= size
    labels, squared = nearest(points, points[:23], ONE)
    matrix = distances(points[:23], points)
    np.testing.assert_array_equal(labels, nearest_in_order(points, points[:23], ONE).labels)
    np.testing.assert_allclose(np.sqrt(squared), matrix.min(axis=0), rtol=1e-14)


@pytest.mark.parametrize("plus", [False, True])
def test_few_trials_find_the_medoid_of_skewed_rows(plus):
    points = np.random.default_rng(0).lognormal(size=(20_001, 1))
    found = overall_medoid(points, np.ones(len(points)), ONE, plus=plus, trials=40)
    assert points[found, 0] == (points.min() if plus else np.median(points))
