from decimal import Decimal

import numpy as np
import pytest

from paretoid.clustering.base.memberships import break_ties, memberships
from paretoid.clustering.evolution.differential import SCHEDULES, binomial_crossover, three_others
from paretoid.clustering.evolution.seeding import seed_medoids
from paretoid.clustering.evolution.space import COMBINATIONS, Space
from paretoid.clustering.evolution.survival import survivors
from paretoid.clustering.fmfcmdm.encoding import Encoding
from paretoid.clustering.fmfcmdm.objectives import FuzzyObjectives
from paretoid.clustering.fmfcmdm.rm_meda import local_pca, rm_meda
from paretoid.clustering.fmfcmdm.search import differential_children, within_bounds
from paretoid.clustering.fmfcmdm.settings import Budget, Settings
from paretoid.clustering.front import non_dominated
from paretoid.clustering.structure.kmedoids import matrix_kmedoids
from paretoid.workers import Workers
from tests.clustering import twins


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def evaluate(space, medoids, m=2.0, p=2.0, ratio=False):
    objectives = FuzzyObjectives(space, m, p, Workers(1), ratio=ratio)
    return objectives(np.sort([medoids]), np.array([len(medoids)]))[0]


def test_worked_objectives_and_memberships():
    space = Space(np.c_[[0.0, 1, 3, 7]], Workers(1))
    medoids = space.point_of[[0, 3]]
    assert evaluate(space, medoids) * [49, 16] == pytest.approx([6.7329730, 4.1411765])
    assert evaluate(space, medoids, ratio=True) == pytest.approx([0.0343519, 0.0647059], abs=1e-7)
    E, P = space.distances(medoids, space.point_of)
    assert memberships(E.T**2, 2)[:, 0] == pytest.approx([1, 36 / 37, 0.64, 0])
    assert memberships(P.T, 2, power=2)[:, 0] == pytest.approx([1, 16 / 17, 0.8, 0])


@pytest.mark.parametrize(("m", "p"), [(2.0, 2.0), (2.0, 1.0), (1.3, 2.0), (3.7, 1.5)])
@pytest.mark.parametrize("decimals", [1, 9])
def test_objectives_agree_with_dense_matrices(rng, m, p, decimals):
    X = rng.normal(size=(400, 2)).round(decimals)
    space = Space(X, Workers(1))
    matrices = [D / D.max() for D in twins.dense_distances(X)]
    for k in 1, 2, 3, 7, 40, len(space):
        medoids = rng.choice(len(space), k, replace=False)
        rows = space.row_of[medoids]
        expected = np.array([twins.objective(D, rows, m, p) for D in matrices])
        np.testing.assert_allclose(evaluate(space, medoids, m, p), expected, rtol=1e-11)
        if k > 1:
            apart = [D[np.ix_(rows, rows)][np.triu_indices(k, 1)].min() ** p for D in matrices]
            ratios = evaluate(space, medoids, m, p, ratio=True)
            np.testing.assert_allclose(ratios, expected / 400 / apart, rtol=1e-11)


def test_stored_distances_give_the_same_objectives(rng, monkeypatch):
    X = rng.normal(size=(100, 20))
    space, medoids = Space(X, Workers(1)), [3, 50, 99]
    expected = [
        twins.objective(D / D.max(), space.row_of[medoids]) for D in twins.dense_distances(X)
    ]
    for cells in 0, 5000, 10**6:
        monkeypatch.setattr("paretoid.clustering.fmfcmdm.euclidean_cost._STORED_CELLS", cells)
        np.testing.assert_allclose(evaluate(space, medoids), expected)


def test_seeds_reach_tiny_clusters_beside_a_huge_one(rng):
    X = np.vstack([[[200, 0], [0, 200]], rng.normal(size=(20_000, 2))])
    space = Space(X, Workers(1))
    assert any({0, 1} < set(space.row_of[seed]) for _, seed in seed_medoids(space, 3, 3, 20, rng))


def test_objectives_survive_a_fuzzifier_near_one(rng):
    X = rng.normal(size=(30, 2))
    space, medoids, e = Space(X, Workers(1)), np.array([2, 11, 20]), Decimal(1000)
    for D, value in zip(twins.dense_distances(X), evaluate(space, medoids, m=1.001), strict=True):
        costs = (D[space.row_of[medoids]] / D.max()).T ** 2
        terms = [sum(Decimal(w) ** -e for w in row) ** (-1 / e) for row in costs if row.all()]
        assert value == pytest.approx(float(sum(terms)), rel=1e-11)


def test_no_medoid_set_is_evaluated_twice(rng, monkeypatch):
    objectives = FuzzyObjectives(
        Space(rng.random((20, 2)), Workers(1)), 2, 2, Workers(1), ratio=False
    )
    computed, compute = [], objectives._compute
    monkeypatch.setattr(objectives, "_compute", lambda z, k: computed.extend(z) or compute(z, k))
    first = objectives(np.array([[4, 9], [1, 2], [4, 9]]), np.full(3, 2))
    second = objectives(np.array([[1, 3], [1, 2]]), np.full(2, 2))
    np.testing.assert_equal(computed, [[4, 9], [1, 2], [1, 3]])
    np.testing.assert_equal([first[0], first[1]], [first[2], second[1]])


def test_memberships_of_zero_tiny_and_tied_distances():
    shares = memberships(np.array([[0.0, 16], [4, 4], [16, 0], [0, 0]]), 2)
    assert shares.tolist() == [[1, 0], [0.5, 0.5], [0, 1], [0.5, 0.5]]
    assert break_ties(shares, np.array([0, 1, 1, 0])).argmax(axis=1).tolist() == [0, 1, 1, 0]
    np.testing.assert_allclose(shares[1], 0.5, rtol=1e-15)
    assert memberships(np.array([[0.01, 0.02]]) ** 2, 1.001).tolist() == [[1, 0]]


@pytest.mark.parametrize("width", [2, 3])
def test_survival_agrees_with_its_twin(rng, width):
    objectives = rng.random((200, width))[rng.integers(200, size=300)]
    front = np.unique(objectives[twins.ranks(objectives) == 0], axis=0)
    np.testing.assert_equal(objectives[non_dominated(objectives)], front)
    for count in 60, 100, 290:
        assert set(survivors(objectives, count)) >= set(twins.survivors(objectives, count)[:55])
    ours, theirs = survivors(objectives, 100), twins.survivors(objectives, 100)
    np.testing.assert_equal(*(twins.ranks(objectives)[kept] for kept in (ours, theirs)))


def test_survival_prefers_lonely_rows_and_puts_repeats_last():
    objectives = np.array([[0, np.inf], [1, 9], [1, 9], [2, 8], [2.1, 7.9], [9, 0], [np.inf] * 2])
    assert survivors(objectives, 7).tolist() == [0, 5, 4, 1, 3, 6, 2]


def test_kmedoids_agrees_with_its_twin(rng):
    D = twins.dense_distances(rng.normal(size=(120, 2)))[0]
    for k in 1, 3, 20:
        start = rng.choice(120, k, replace=False)
        np.testing.assert_equal(matrix_kmedoids(D, np.ones(120), start), twins.kmedoids(D, start))


def test_seeds_cover_every_distance_and_number_of_clusters(rng):
    seeds = seed_medoids(Space(rng.random((900, 2)), Workers(1)), 2, 4, 12, rng)
    found = {(name, len(set(medoids))) for name, medoids in seeds}
    assert found == {(name, k) for name in COMBINATIONS for k in (2, 3, 4)}


def test_reading_a_genome_repairs_it():
    genomes = np.array([[9.5, 9.25, 10, 4.5], [3.5, 3.25, 1.5, 2.5], [0.5, 0.25, 0.75, 3]])
    medoids, sizes = Encoding(10, 2, 3).read(genomes)
    assert medoids.tolist() == [[7, 8, 9], [3, 4, 10], [0, 1, 2]]
    assert sizes.tolist() == [3, 2, 3]
    assert genomes[1].tolist() == [3.25, 4.5, 1.5, 2.5]


def test_a_gene_out_of_range_goes_halfway_to_the_bound():
    genes = within_bounds(np.array([-3.0, 5, 12]), np.array([4.0, 4, 4]), 0, 10)
    assert genes.tolist() == [2, 5, 7]


@pytest.mark.parametrize("length", [1, 2, 6])
def test_local_pca_agrees_with_eigenvectors(rng, length):
    lines = rng.normal(size=(2, 3, length))[:, rng.integers(3, size=100)]
    genomes = 30 * lines[0] + rng.normal(size=(100, 1)) * 5 * lines[1] + rng.random((100, length))
    segments = local_pca(genomes, np.arange(3))
    for group in np.unique(segments.groups):
        mean, axis, ends, noise = twins.principal_line(genomes[segments.groups == group])
        np.testing.assert_allclose(segments.means[group], mean)
        assert abs(segments.axes[group] @ axis) == pytest.approx(axis @ axis, abs=1e-4)
        assert np.ptp(segments.ends[group]) == pytest.approx(np.ptp(ends), rel=1e-2)
        assert segments.noise[group] == pytest.approx(noise, rel=1e-2, abs=1e-9)


def test_rm_meda_samples_a_line_a_quarter_beyond_each_end(rng):
    children = rm_meda(np.linspace(0, 8, 2000)[:, None] * [1, 2], 1, rng)
    np.testing.assert_allclose(children[:, 1], 2 * children[:, 0], atol=1e-5)
    assert [children[:, 0].min(), children[:, 0].max()] == pytest.approx([-2, 10], abs=0.1)
    assert np.isfinite(rm_meda(np.ones((10, 3)), 5, rng)).all()


def test_differential_evolution_draws_three_others_and_one_certain_gene(rng):
    for _ in range(20):
        assert (np.arange(4) == np.sort([np.arange(4), *three_others(4, rng)], axis=0).T).all()
    assert (binomial_crossover(np.zeros((50, 4)), np.ones((50, 4)), 0, rng).sum(axis=1) == 1).all()


def test_the_converging_operator_starts_from_the_nearest_front_member(rng):
    genomes, objectives = np.c_[[0.0, 1, 2, 3]], np.array([[0.0, 9], [9, 0], [1, 10], [10, 1]])
    settings = Settings(2, 2, Budget(4, 1, 0), 5, True, "linear", (0, 0), (1, 1))
    converged = differential_children(genomes, objectives, 0, settings, rng)
    assert converged.ravel().tolist() == [0, 1, 0, 1]
    assert (differential_children(genomes, objectives, 1, settings, rng) != genomes).all()
    assert [SCHEDULES["linear"](g, 50) for g in (10, 50)] == [0.8, 0]
    assert SCHEDULES["logistic"](1, 50) == pytest.approx(0.731, abs=1e-3)
