"""Pictures, reports and cards of everything that a fit takes."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestCentroid

from paretoid import FMFCMDM, ParetoClustering
from paretoid.clustering import view
from paretoid.plots.palette import ARCHIVE
from tests.report.driving import data_of

CLASSES = np.arange(120) % 3
RNG = np.random.default_rng(0)
WIDE = RNG.normal(size=(3, 80))[CLASSES] + RNG.normal(0, 0.3, (120, 80))
TABLE = pd.DataFrame({"x": 9.0 * CLASSES + RNG.normal(size=120), "y": RNG.normal(size=120)})
TABLE = TABLE.assign(kind=np.array(["a", "b", "c"])[CLASSES], id=range(120))
TABLE.loc[[2, 5], "y"] = TABLE.loc[[7], "kind"] = None
WORDS = sparse.csr_array((RNG.random((120, 300)) < 0.3) & (np.arange(300) % 3 == CLASSES[:, None]))


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def places(ax):
    return np.concatenate([dots.get_offsets() for dots in ax.collections])


@pytest.mark.parametrize(
    ("X", "options"),
    [
        (TABLE, {}),
        (TABLE, {"distances": "gower"}),
        (TABLE[["kind"]], {}),
        (TABLE.to_numpy(), {}),
        (WIDE.astype(np.float16), {}),
        (WIDE, {"distances": "cosine"}),
        (WORDS.astype(float), {}),
        (cdist(WIDE, WIDE), {"distances": "precomputed"}),
    ],
)
def test_every_input_is_drawn_with_its_clusters_apart(X, options):
    model = ParetoClustering(3, **options).fit(X)
    drawn = places(model.plot(X))
    if len(np.unique(drawn[:, 0])) > 3:
        scaled = drawn / drawn.std(axis=0)
        assert NearestCentroid().fit(scaled, model.labels_).score(scaled, model.labels_) > 0.95
    assert drawn.shape == (120, 2)
    data = data_of(model.to_html(X, stability=False))
    assert data["answers"][0]["labels"] == model.labels_.tolist()
    assert "exemplar" in model._repr_mimebundle_()["text/html"]
    assert "memberships_" not in vars(model)


def test_polars_is_drawn_as_pandas_is():
    import polars

    X, model = polars.from_pandas(TABLE), ParetoClustering(3).fit(TABLE)
    assert (places(ParetoClustering(3).fit(X).plot(X)) == places(model.plot(TABLE))).all()


@pytest.mark.parametrize("model", [ParetoClustering(3), FMFCMDM(3, population=12, generations=1)])
def test_wide_rows_get_a_neighbour_layout(model):
    assert model.fit(WIDE).plot(WIDE).get_xlabel() == "neighbour layout 1"


def test_noise_is_grey_and_counted():
    X = np.r_[RNG.normal(size=(120, 2)) + 12 * CLASSES[:, None], [[-40, 60], [70, -30]]]
    model = ParetoClustering(3, noise=True).fit(X)
    ax, noise = model.plot(X), model.labels_ < 0
    assert (ax.collections[0].get_offsets() == X[noise]).all()
    assert set(map(to_hex, ax.collections[0].get_facecolors())) == {ARCHIVE.lower()}
    assert f"Grey: {noise.sum()} rows of noise" in ax.texts[-1].get_text()
    data = data_of(model.to_html(X, stability=False))
    assert data["answers"][0]["noise"] == noise.sum()
    assert "<th>noise</th>" in model._repr_mimebundle_()["text/html"]


@pytest.mark.parametrize("X", [WIDE, np.ones((5, 60)), sparse.csr_array(np.ones((5, 60)))])
def test_one_cluster(X):
    model = ParetoClustering(1).fit(X)
    assert len(places(model.plot(X))) == X.shape[0]
    assert "1 cluster in" in model.to_html(X)
    assert "1 cluster" in model._repr_mimebundle_()["text/html"]


def test_places_are_drawn_as_on_a_map():
    X = pd.DataFrame({"lat": 20.0 * CLASSES + RNG.random(120), "lon": RNG.random(120)})
    ax = ParetoClustering(3, distances="haversine").fit(X).plot(X)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("lon", "lat")


def test_many_rows_are_sampled(monkeypatch):
    monkeypatch.setattr(view, "MOST_DRAWN", 40)
    model = ParetoClustering(3).fit(WIDE)
    assert len(places(ax := model.plot(WIDE))) < 70
    assert "A sample of" in ax.texts[-1].get_text()


def test_a_number_does_not_stand_on_a_row_that_is_drawn_at_the_medians():
    X = pd.DataFrame(RNG.normal(size=(120, 2)) + 12 * (CLASSES[:, None] == 0))
    model = ParetoClustering(2).fit(X)
    X.iloc[model.medoid_indices_[label := model.labels_[0]]] = np.nan
    assert min(model.plot(X).texts[label].get_position()) > 9
