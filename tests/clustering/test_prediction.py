import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs, make_moons
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from paretoid import FMFCMDM, ParetoClustering, load
from paretoid.clustering.data.rows import Dense
from paretoid.clustering.evolution.prototypes import Prototypes
from paretoid.clustering.evolution.space import COMBINATIONS, Space
from paretoid.clustering.prediction.balls import WORTH_BALLS, balls_of_neighbours
from paretoid.clustering.prediction.measures import PLAIN, Function
from paretoid.clustering.predictors import ByNeighbours, FullSearch
from paretoid.clustering.structure.neighbours import index_of
from paretoid.workers import Workers


def fmfcmdm(k=3, **options):
    return FMFCMDM(k, population=20, generations=3, **options)


BOTH = pytest.mark.parametrize("make", [ParetoClustering, fmfcmdm])


def birds(rows=300, seed=0):
    rng = np.random.default_rng(seed)
    kind = np.arange(rows) % 3
    means = np.array([[39, 18, 3700], [49, 18.5, 3750], [47, 15, 5100]])
    cells = means[kind] + rng.normal(size=(rows, 3)) * [1.8, 0.6, 300]
    return pd.DataFrame(cells, columns=["bill", "depth", "mass"])


@BOTH
def test_columns_are_found_by_name(make):
    model = make(3).fit(X := birds())
    other = pd.concat(
        [X[["mass", "bill", "depth"]], pd.DataFrame({"note": ["x"] * len(X)})], axis=1
    )
    other = pd.concat([other, other["note"]], axis=1)
    np.testing.assert_equal(model.predict(other), model.labels_)
    np.testing.assert_equal(model.predict_proba(other), model.memberships_)
    with pytest.raises(ValueError, match="lacks the columns 'bill', 'mass'"):
        model.predict(X[["depth"]])
    with pytest.raises(ValueError, match="two columns named 'mass'"):
        model.predict(pd.concat([X, X["mass"]], axis=1))
    with pytest.raises(ValueError, match="'heavy' in row 0, column 'mass'"):
        model.predict(X.assign(mass="heavy"))
    with pytest.raises(ValueError, match="inf in row 0, column 'depth'"):
        model.predict(X.assign(depth=np.inf))


@pytest.mark.parametrize("k", [1, 3])
def test_columns_that_the_fit_left_out_may_be_missing(k, tmp_path):
    X = birds().assign(year=2020, ringed=np.random.default_rng(0).integers(0, 2, 300))
    model = ParetoClustering(k).fit(X)
    assert all(model.columns_[name].startswith("left out") for name in ("year", "ringed"))
    model.save(tmp_path / "model")
    for each in model, load(tmp_path / "model"):
        for method in each.predict, each.predict_proba, each.score_samples, each.unfamiliar:
            np.testing.assert_equal(method(birds()), method(X))
        with pytest.raises(ValueError, match="lacks the column 'mass',"):
            each.predict(birds().drop(columns="mass"))


@pytest.mark.parametrize("digits", [0, 9])
def test_one_search_gives_the_labels_of_a_search_for_each_medoid(digits):
    X = make_blobs(3000, 4, centers=5, cluster_std=3, random_state=0)[0].round(digits)
    space, rows = Space(X[:400], Workers(1)), Dense(X, np.zeros(4, bool))
    predictor = Prototypes(
        space, np.arange(5, 400, 60), space.mixture(COMBINATIONS[1]), 2, 2
    ).predictor
    np.testing.assert_equal(predictor.labels(rows), predictor.memberships(rows, 2).argmax(axis=1))


def test_fmfcmdm_names_a_column_of_text():
    with pytest.raises(ValueError, match="column 'island'"):
        fmfcmdm().fit(birds().assign(island="Dream"))


@pytest.mark.parametrize("distance", ["standardised", "mahalanobis", "path", "diffusion", "gower"])
def test_a_bird_weighed_in_kilograms_is_unfamiliar(distance):
    model = ParetoClustering(3, distances=distance).fit(X := birds())
    new = birds(600, seed=1)
    wrong = new.assign(mass=new["mass"] / 1000)
    assert not model.unfamiliar(X).any()
    assert model.unfamiliar(new).mean() < 0.01
    assert model.unfamiliar(wrong).all()
    assert model.score_samples(wrong).max() < np.quantile(model.score_samples(new), 0.02)
    shares = model.predict_proba(wrong)
    assert shares.max() < 0.6
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    np.testing.assert_equal(shares.argmax(axis=1), model.predict(wrong))
    np.testing.assert_equal(model.predict_proba(X), model.memberships_)


def test_a_training_row_outside_the_sample_fades_on_the_front_too():
    X, weights = birds(), np.ones(300)
    X.loc[0, "mass"], weights[0] = 4.2, 0
    model = ParetoClustering(3, distances="mahalanobis").fit(X, sample_weight=weights)
    np.testing.assert_allclose(model.memberships_[0], 1 / 3)
    np.testing.assert_equal(model.front_.memberships(model.solution_), model.memberships_)


def test_fmfcmdm_tells_unfamiliar_rows():
    model = fmfcmdm(standardise=True).fit(X := birds())
    assert not model.unfamiliar(X).any()
    assert model.unfamiliar(X.assign(mass=X["mass"] / 1000)).all()


@pytest.mark.parametrize(("columns", "voters"), [(2, 1), (6, 1), (6, 11), (20, 11)])
def test_balls_give_the_label_of_every_voter(columns, voters):
    points, labels = make_blobs(600, columns, centers=4, cluster_std=1.2, random_state=0)
    queries = points[np.arange(6000) % 600] + np.random.default_rng(0).normal(size=(6000, columns))
    index = index_of(points)
    found = balls_of_neighbours(index, labels, voters).labels(queries)
    near, _ = index(queries, voters, Workers(1))
    assert (found >= 0).mean() > 0.2
    assert (labels[near] == found[:, None])[found >= 0].all()


def in_small_batches(function, X):
    return np.concatenate([function(part) for part in np.array_split(X, 4)])


def scattered():
    X = make_moons(WORTH_BALLS, noise=0.15, random_state=1)[0]
    return np.vstack([X, np.random.default_rng(0).uniform(-2, 3, (2000, 2))])


def test_a_long_batch_gets_the_labels_of_short_ones():
    model = ParetoClustering(2, distances="path").fit(
        make_moons(500, noise=0.05, random_state=0)[0]
    )
    np.testing.assert_equal(
        model.predict(scattered()), in_small_batches(model.predict, scattered())
    )


@pytest.mark.parametrize("step", [1e-9, 0.125])
def test_the_shortcut_for_manhattan_distance_changes_no_label_even_in_ties(step):
    X, y = make_moons(500, noise=0.1, random_state=0)
    X, new = ((rows / step).round() * step for rows in (X, scattered()))
    search = FullSearch(Function("manhattan", PLAIN["manhattan"], X, 4.0), len(X))
    labels = ByNeighbours(search, None, y).labels(Dense(new, np.zeros(2, bool)))
    np.testing.assert_equal(labels, y[cdist(new, X, "cityblock").argmin(axis=1)])


@pytest.mark.parametrize("columns", [2, 20])
def test_a_long_batch_gets_the_memberships_of_short_ones(columns):
    X = make_blobs(6000, columns, random_state=0)[0]
    model = ParetoClustering(3, distances="mahalanobis").fit(X[:300])
    X[3000:] += (
        np.random.default_rng(0).normal(size=X[3000:].shape) * np.linspace(0, 4, 3000)[:, None]
    )
    assert 0.02 < model.unfamiliar(X).mean() < 0.5
    np.testing.assert_equal(model.predict_proba(X), in_small_batches(model.predict_proba, X))


@pytest.mark.parametrize("distance", COMBINATIONS)
def test_labels_by_paths_are_the_largest_memberships(distance):
    space = Space(make_moons(500, noise=0.05, random_state=0)[0], Workers(1))
    predictor = Prototypes(space, np.array([9, 400]), space.mixture(distance), 2, 2).predictor
    rows = Dense(scattered(), np.zeros(2, bool))
    np.testing.assert_equal(predictor.labels(rows), predictor.memberships(rows, 2).argmax(axis=1))


def test_wide_rows_may_come_dense_or_sparse_whichever_the_training_rows_were():
    X = make_blobs(90, 60, random_state=0)[0].clip(min=0)
    for training, new in (X, csr_array(X)), (csr_array(X), X):
        model = ParetoClustering(3).fit(training)
        np.testing.assert_equal(model.predict(new), model.labels_)


@pytest.mark.parametrize(
    ("model", "X", "k"),
    [
        (
            ParetoClustering(),
            make_blobs(300, centers=[[0, 0], [7, 0], [0, 7], [7, 7]], random_state=0)[0],
            4,
        ),
        (ParetoClustering(), make_moons(600, noise=0.04, random_state=0)[0], 2),
        (fmfcmdm(), make_blobs(150, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)[0], 3),
    ],
)
def test_a_plain_grid_search_finds_the_number_of_clusters(model, X, k):
    search = GridSearchCV(model, {"n_clusters": [2, 3, 4, 6]}, cv=2, error_score="raise")
    assert search.fit(X).best_params_ == {"n_clusters": k}


def test_scores_of_one_cluster_and_of_a_matrix():
    X = np.array([[0.0], [1], [2], [20], [21], [22]])
    assert ParetoClustering(1).fit(X).score(X) == 0
    assert ParetoClustering(2).fit(X).score(X) == pytest.approx(1 - 1 / 18)  # by path distance
    assert ParetoClustering(2, distances="precomputed").fit(D := abs(X - X.T)).score(D) > 0.9


@BOTH
def test_it_is_a_middle_step(make):
    X, y = make_blobs(150, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)
    pipeline = make_pipeline(make(3), LogisticRegression()).set_output(transform="pandas")
    assert pipeline.fit(X, y).score(X, y) == 1
    features, name = pipeline[0].transform(X), type(pipeline[0]).__name__.lower()
    assert list(features) == [f"{name}{j}" for j in range(3)]
    np.testing.assert_equal(features.to_numpy(), pipeline[0].memberships_)


def test_centres_are_weighted_means_in_the_inputs_units():
    X = birds().assign(island=np.array(["a", "b", "c"])[np.arange(300) % 3])
    X.loc[:5, "mass"] = np.nan
    weights = 1 + np.arange(300) % 2
    model = ParetoClustering(3).fit(X, sample_weight=weights)
    repeated = X.assign(island=np.nan, cluster=model.labels_).loc[X.index.repeat(weights)]
    np.testing.assert_allclose(model.cluster_centers_, repeated.groupby("cluster").mean())
    paper = fmfcmdm().fit(birds())
    np.testing.assert_equal(paper.cluster_centers_, birds().to_numpy()[paper.medoid_indices_])


def test_centres_of_places_cross_the_date_line():
    places = np.array([[10, 179], [10, -179], [11, 180], [9, 180], [-40, 1], [-41, 0], [-40, -1]])
    model = ParetoClustering(2, distances="haversine").fit(places)
    np.testing.assert_allclose(abs(model.cluster_centers_[model.labels_[0]]), [10, 180], atol=0.01)
