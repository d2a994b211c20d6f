import numpy as np
import pytest
from scipy.cluster.hierarchy import cophenet, fcluster, linkage
from scipy.spatial.distance import cdist, squareform

from paretoid.geometry import spanning_tree as trees
from paretoid.geometry.gray_order import gray_order
from paretoid.geometry.kdtree import kdtree, neighbours
from paretoid.geometry.magnitude import rescaled
from paretoid.workers import Workers

rng = np.random.default_rng(0)
SHAPES = {
    "two rows": rng.random((2, 3)),
    "line": rng.random((300, 1)),
    "plane": rng.random((1100, 2)),
    "blobs": rng.normal(size=(600, 4)) + 30 * rng.integers(0, 2, (600, 4)),
    "wide": rng.normal(size=(257, 40)),
    "lattice": rng.integers(0, 12, (700, 2)).astype(float),
    "binary": rng.integers(0, 2, (900, 11)).astype(float),
    "repeats": rng.normal(size=(40, 9))[rng.integers(0, 40, 500)],
    "a last digit apart": 1 + rng.integers(0, 2, (300, 9)) * np.finfo(float).eps,
    "constant": np.ones((40, 2)),
}


@pytest.fixture(params=SHAPES)
def points(request):
    return SHAPES[request.param]


@pytest.fixture(params=["prim", "boruvka", "boruvka, as on many rows"])
def _each_algorithm(request, monkeypatch):
    monkeypatch.setattr(trees, "PRIM_SHARE", 0 if request.param == "prim" else 2)
    if request.param.endswith("many rows"):
        monkeypatch.setattr(trees, "_FEW_POINTS", 100)


def path_matrix(tree):
    rows, gaps = trees.leaf_order(tree)
    matrix = np.zeros((len(rows), len(rows)))
    for place, row in enumerate(rows):
        matrix[row, rows[place + 1 :]] = np.maximum.accumulate(gaps[place:])
    return matrix + matrix.T


def assert_spans(tree, matrix):
    merges = linkage(squareform(matrix, checks=False), "single")
    np.testing.assert_allclose(tree.lengths, merges[:, 2])
    np.testing.assert_allclose(tree.lengths, matrix[*tree.edges.T])
    np.testing.assert_allclose(path_matrix(tree), squareform(cophenet(merges)))


@pytest.mark.usefixtures("_each_algorithm")
def test_tree_is_single_linkage(points):
    assert_spans(trees.spanning_tree(points, Workers(1)), cdist(points, points))


@pytest.mark.usefixtures("_each_algorithm")
def test_core_distances_give_mutual_reachability(points):
    matrix = cdist(points, points)
    core = np.sort(matrix)[:, min(8, len(points) - 1)]
    tree = trees.spanning_tree(points, Workers(1), core)
    assert_spans(tree, np.maximum(matrix, np.maximum.outer(core, core)))


@pytest.mark.usefixtures("_each_algorithm")
def test_repeats_may_differ_in_core_distance():
    points = SHAPES["lattice"]
    core = np.random.default_rng(1).integers(0, 4, len(points)) * 0.7
    tree = trees.spanning_tree(points, Workers(1), core)
    assert_spans(tree, np.maximum(cdist(points, points), np.maximum.outer(core, core)))


def test_gray_order_steps_to_a_neighbouring_cell():
    corners = np.random.default_rng(1).permutation(np.indices([2] * 9).reshape(9, -1).T)
    points = np.ascontiguousarray(corners, float)
    order = gray_order(points, Workers(1))
    assert sorted(order) == list(range(512))
    cells = points[order].reshape(-1, 16, 9).mean(axis=1)
    assert (np.abs(np.diff(cells, axis=0)).sum(axis=1) == 1).all()


def test_tree_of_a_matrix(points):
    matrix = cdist(points, points, "cityblock")
    assert_spans(trees.matrix_spanning_tree(matrix), matrix)


@pytest.mark.usefixtures("_each_algorithm")
def test_one_row():
    assert trees.cut(trees.spanning_tree(np.ones((1, 2)), Workers(1)), 1).tolist() == [0]


def test_threads_change_nothing_on_a_grid():
    grid = np.indices((70, 70)).reshape(2, -1).T.astype(float, order="C")
    with Workers(1) as one, Workers(3) as three:
        np.testing.assert_equal(trees.spanning_tree(grid, one), trees.spanning_tree(grid, three))


def test_cut_has_k_parts_despite_ties(points):
    tree = trees.spanning_tree(points, Workers(1))
    for k in 1, 2, len(points):
        assert np.unique(trees.cut(tree, k)).tolist() == list(range(k))


def test_cut_agrees_with_scipy():
    points = SHAPES["plane"]
    ours = trees.cut(trees.spanning_tree(points, Workers(1)), 30)
    theirs = fcluster(linkage(points, "single"), 30, "maxclust")
    assert len(set(zip(ours, theirs, strict=True))) == 30


def test_growing_takes_the_shortest_edge_from_any_cluster():
    points, seeds = SHAPES["line"], np.array([5, 80, 17])
    matrix = cdist(points, points)
    labels = np.full(len(points), -1)
    labels[seeds] = range(3)
    while (labels < 0).any():
        crossing = np.where((labels >= 0)[:, None] & (labels < 0), matrix, np.inf)
        inside, outside = np.unravel_index(crossing.argmin(), matrix.shape)
        labels[outside] = labels[inside]
    np.testing.assert_equal(trees.grow(trees.spanning_tree(points, Workers(1)), seeds), labels)


@pytest.mark.parametrize("floored", [False, True])
def test_neighbours_are_exact(points, floored):
    noise = np.random.default_rng(1)
    queries = np.vstack([points[:50], noise.normal(size=(50, points.shape[1]))])
    floors = noise.random(len(points)) if floored else None
    matrix = np.maximum(cdist(queries, points), floors if floored else 0)
    k = min(20, len(points))
    rows, distances = neighbours(kdtree(points), queries, k, Workers(1), floors)
    np.testing.assert_allclose(distances, np.sort(matrix)[:, :k])
    np.testing.assert_allclose(distances, np.take_along_axis(matrix, rows, 1))
    assert all(len(set(found)) == k for found in rows)


@pytest.mark.parametrize("factor", [2.0**-500, 2.0**500, 2.0**1015])
def test_rescaling_is_exact(points, factor):
    scaled, unit = rescaled(points * factor)
    np.testing.assert_equal(scaled * unit, points * factor)
    np.testing.assert_equal(scaled, rescaled(points)[0])
