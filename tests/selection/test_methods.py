"""Each method against its twin."""

import moocore
import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

from paretoid.selection.search import greedy
from tests.selection import twins
from tests.selection.twins import column, distances, front, select

SHAPES = [(40, 2, 5), (333, 3, 12), (600, 8, 20)]
CLUSTERINGS = ["kmeans", "ward", "weighted", "single", "complete"]


@pytest.mark.parametrize(("rows", "width", "k"), SHAPES)
@pytest.mark.parametrize("indicator", ["igd", "igd+"])
@pytest.mark.parametrize("screened", [0, 10**6])
def test_lazy_greedy_makes_the_plain_loops_picks(rows, width, k, indicator, screened, monkeypatch):
    monkeypatch.setattr(greedy, "_SETTINGS", greedy.GreedySettings(screened_points=screened))
    points = front(rows, width, seed=1)
    picks = select(points, k, method="greedy", indicator=indicator)
    assert picks.indices.tolist() == twins.greedy(points, k, plus=indicator == "igd+")


def test_greedy_builds_on_fixed_picks():
    points = front(200, 3)
    picks = select(points, 8, method="greedy", include=[5, 70])
    assert picks.indices.tolist() == twins.greedy(points, 8, fixed=[5, 70])


@pytest.mark.parametrize(("rows", "width", "k"), SHAPES)
def test_farthest_matches_its_twin(rows, width, k):
    points = front(rows, width)
    assert select(points, k, method="farthest").indices.tolist() == twins.farthest(points, k)


@pytest.mark.parametrize(("rows", "width"), [(17, 1), (45, 3), (33, 7)])
def test_greedy_removal_always_drops_a_cheapest_pick(rows, width):
    # Two points that are each other's nearest tie, so the twin follows whichever is dropped.
    points = np.random.default_rng(0).random((rows, width))
    points = np.vstack([points, points[:5]])
    matrix, kept = distances(points, points), list(range(rows))
    for k in range(rows - 1, 0, -1):
        picks = select(points, k, method="greedy-removal").indices.tolist()
        assert set(picks) < set(kept)
        total = matrix[picks].min(axis=0).sum()
        assert total == pytest.approx(twins.removal_losses(matrix, kept).min())
        kept = picks


@pytest.mark.parametrize(("rows", "width", "k"), SHAPES)
@pytest.mark.parametrize("method", CLUSTERINGS[1:])
def test_linkages_make_scipys_partition(rows, width, k, method):
    points = front(rows, width)
    points = np.vstack([points, points[:9], points[:3]])
    expected = fcluster(linkage(points, method), k, "maxclust")
    assert twins.same_partition(select(points, k, method=method).labels, expected)


@pytest.mark.parametrize("method", CLUSTERINGS)
@pytest.mark.parametrize("representative", ["medoid", "centroid"])
def test_each_cluster_has_its_representative(method, representative):
    points = front(500, 4)
    points = np.vstack([points, points[:100]])
    picks = select(points, 7, method=method, representative=representative)
    for cluster, row in enumerate(picks.indices):
        members = points[picks.labels == cluster]
        targets = members if representative == "medoid" else members.mean(axis=0, keepdims=True)
        least = distances(members, targets).sum(axis=1).min()
        assert distances(points[[row]], targets).sum() == pytest.approx(least)


def test_kmeans_ends_with_every_row_at_its_nearest_mean():
    points = front(900, 3)
    labels = select(points, 9, method="kmeans").labels
    means = np.array([points[labels == cluster].mean(axis=0) for cluster in range(9)])
    np.testing.assert_array_equal(distances(means, points).argmin(axis=0), labels)


@pytest.mark.parametrize("indicator", ["igd", "igd+"])
def test_kmedoids_ends_with_every_pick_the_medoid_of_its_rows(indicator):
    points, plus = front(700, 3), indicator == "igd+"
    picks = select(points, 9, method="kmedoids", indicator=indicator)
    for cluster, row in enumerate(picks.indices):
        members = np.flatnonzero(picks.labels == cluster)
        assert (
            members[distances(points[members], points[members], plus).sum(axis=1).argmin()] == row
        )


@pytest.mark.parametrize("method", ["auto", "ward", "greedy"])
def test_indicators_agree_with_moocore(method):
    points = front(800, 5) * 37
    picks = select(points, 20, method=method)
    assert picks.igd == pytest.approx(moocore.igd(picks.rows, points), rel=1e-12)
    assert picks.igd_plus == pytest.approx(moocore.igd_plus(picks.rows, points), rel=1e-12)


@pytest.mark.parametrize("method", CLUSTERINGS[1:])
def test_tied_merges_still_give_k_clusters(method):
    assert len(set(select(column(0, 1, 2, 3), 2, method=method).labels)) == 2
    assert select(column(2, 3, 8), 3, method=method).labels.tolist() == [0, 1, 2]
    lattice = np.indices((7, 7, 7)).reshape(3, -1).T / 10
    assert len(set(select(lattice, 50, method=method).labels)) == 50


@pytest.mark.parametrize("method", ["weighted", "complete"])
def test_a_matrix_that_cannot_fit_is_refused(method):
    with pytest.raises(ValueError, match=r"80 GB for 100000 candidates.*'ward'"):
        select(front(100_000, 2), 10, method=method)
