"""What the pages hold, read without a browser."""

import re
from html import unescape

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import paretoid
from paretoid import cli
from paretoid.catalogue import INDICATORS
from paretoid.clustering.appraisal import answers
from paretoid.report.notation import Notation
from tests.report.driving import data_of


def text_of(html):
    body = re.sub(r"<(script|style|template).*?</\1>", "", html, flags=re.DOTALL)
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", body)).split())


def cells_of(html):
    columns = data_of(html)["sheet"]["columns"]
    return {
        c["name"]: c["cells"].split("|") if isinstance(c["cells"], str) else c["cells"]
        for c in columns
    }


def test_a_million_rows_give_a_small_page_that_says_what_was_sampled():
    points = np.random.default_rng(0).random((1_000_000, 2))
    picks = paretoid.select(points, 5, pareto_filter=False, effort="fast")
    html = picks.to_html()
    data = data_of(html)
    assert len(html.encode()) < 10_000_000
    assert f"random sample of {len(data['labels']):,} of the 1,000,000 candidates" in html
    assert data["picks"]["counts"] == picks.counts.tolist()
    assert (
        list(map(float, cells_of(html)["0"])) == points[data["sheet"]["places"]["row"], 0].tolist()
    )


def test_long_cells_cannot_swell_the_page_nor_cost_it_a_pick():
    frame = pd.DataFrame({"a": range(60), "b": range(60, 0, -1), "log": "<é>" * 30_000, "x": 1})
    html = paretoid.select(frame, 60, objectives=["a", "b"]).to_html()
    assert len(html.encode()) < 10_000_000
    assert "no room for log, which the download lacks too" in html
    assert {name: len(cells) for name, cells in cells_of(html).items()} == dict.fromkeys("abx", 60)


def test_of_very_many_columns_some_are_held_for_the_picks_alone():
    frame = pd.DataFrame(np.random.default_rng(0).random((4_000, 200))).add_prefix("x")
    html = paretoid.select(frame, 5, objectives=["x198", "x199"], pareto_filter=False).to_html()
    lengths = pd.Series({name: len(cells) for name, cells in cells_of(html).items()})
    assert len(html.encode()) < 10_000_000
    assert (len(lengths), lengths["x199"] >= 3_000) == (200, True)
    assert f"holds {(lengths < 20).sum()} columns only for the picks" in html


@pytest.mark.parametrize(
    ("values", "spelt"),
    [
        ([2400002362.07, 2400002001.5], ["2400002362.07", "2400002001.50"]),
        ([1 + 1e-9 / 3, 1 + 2e-9 / 3], ["1.0000000003333", "1.0000000006667"]),
        ([1 / 3, 2 / 3, 100 / 3], ["0.333", "0.667", "33.333"]),
        ([1, 20, -300], ["1", "20", "−300"]),
        ([1e-9 / 3, 1e-6 / 3, 1 / 3], ["3.333e−10", "3.333e−7", "3.333e−1"]),
        ([*np.arange(20) / 4, 1e200], [*(f"{x / 4:.2f}" for x in range(20)), "1.000e200"]),
        ([0, np.nan, np.inf], ["0", "", "inf"]),
    ],
)
def test_a_column_has_one_notation_that_tells_its_values_apart(values, spelt):
    assert list(map(Notation.of(np.array(values, float)).spell, values)) == spelt


@pytest.mark.parametrize(
    ("index", "named"),
    [
        (pd.Index(list("pqr"), name="design"), "design q, row 1"),
        (pd.Index([70, 80, 90]), "index 80, row 1"),
        (
            pd.MultiIndex.from_arrays([list("pqr"), [7, 8, 9]], names=["run", "seed"]),
            "run q, row 1",
        ),
        (pd.RangeIndex(3), "row 1"),
    ],
)
def test_a_frames_index_names_its_rows(index, named):
    frame = pd.DataFrame({"a": [0, 1, 9], "b": [9, 1, 0]}, index)
    html = paretoid.select(frame, 3, objectives="all").to_html()
    assert f"It is pick 2, {named}:" in text_of(html)
    assert set(index.names) - {None} <= set(cells_of(html))


def test_a_row_is_named_by_its_id_and_by_its_line_in_its_own_file(tmp_path):
    (tmp_path / "a.csv").write_text("# a remark\nid,a,b\n007,0,9\n\n008,1,1\n")
    (tmp_path / "b.csv").write_text("id,a,b\n009,9,0\n")
    line = f"select {tmp_path}/*.csv -k 3 --objectives a,b --report {tmp_path}/page.html"
    assert cli.run(line.split()) == 0
    html = (tmp_path / "page.html").read_text("utf-8")
    assert "It is pick 2, id 008, a.csv, line 5:" in text_of(html)
    assert data_of(html)["rerun"]["head"] == "paretoid select '*.csv' -k 3 --objectives a,b"
    assert str(tmp_path) not in html


@pytest.mark.parametrize("indicator", INDICATORS.values(), ids=INDICATORS)
def test_each_measure_is_explained_where_it_first_appears(indicator):
    text = text_of(paretoid.select(np.eye(3), 2, indicator=indicator.name).to_html())
    for entry in indicator, INDICATORS["igd"]:
        assert text.count(f"{entry.label}: {entry.meaning}.") == 1


def test_a_page_takes_cells_of_any_type_and_a_series():
    odd = {
        "list": [[1, 2]] * 3,
        "time": pd.to_timedelta([1, 2, 3], "s"),
        "long": 2**62 + np.arange(3),
    }
    frame = pd.DataFrame({"a": [0, 1, 9], "b": [9, 1, 0], "none": None} | odd)
    html = paretoid.select(frame, 3, objectives=["a", "b"]).to_html()
    assert cells_of(html)["long"] == [str(2**62 + at) for at in range(3)]
    assert cells_of(html)["list"] == ["[1, 2]"] * 3
    assert data_of(html)["rerun"]["gaps"][3:] == [None, None, []]  # only the last gets into a call
    assert "1 pick from 1 candidate" in paretoid.select(frame.a, 1).to_html()


def test_the_call_of_a_compromise_or_of_knees_gives_them_again():
    data = np.array([[0, 9], [0.5, 5], [1, 1], [5, 0.5], [9, 0]])
    feasible = np.arange(5) > 0
    picks = paretoid.select(data, 2, feasible=feasible)
    for result in picks.best([1, 30], near=[6, 0]), paretoid.select(data, 2).knees():
        call = data_of(result.to_html())["rerun"]
        again = eval(
            call["head"] + call["tail"], {"paretoid": paretoid, "data": data, "feasible": feasible}
        )
        assert again.indices.tolist() == result.indices.tolist() != []


def blobs(rows, columns):
    rng = np.random.default_rng(0)
    return 4 * rng.normal(size=(3, columns))[np.arange(rows) % 3] + rng.normal(size=(rows, columns))


@pytest.mark.parametrize(("columns", "held"), [(45, 45), (260, 100)])
def test_no_feature_is_dropped_silently(columns, held):
    X = pd.DataFrame(blobs(90, columns)).add_prefix("f")
    html = paretoid.ParetoClustering(3).fit(X).to_html(X, stability=False)
    assert len(cells_of(html)) == held
    assert (f"in the {held} of {columns} columns that tell most" in html) == (held < columns)
    assert ("room for the 200 columns that tell most" in html) == (columns > 200)


def test_rows_outside_the_searchs_sample_are_kept_if_they_are_outliers(monkeypatch):
    monkeypatch.setattr(answers, "MOST_DRAWN", 200)
    X, planted = blobs(40_000, 4).astype(np.float32), np.arange(0, 40_000, 4_000)
    X[planted] += np.random.default_rng(1).normal(0, 30, (10, 4))
    html = paretoid.ParetoClustering(3).fit(X).to_html(X)
    data = data_of(html)
    rows = np.array(data["sheet"]["places"]["row"])
    assert set(planted) <= set(rows[data["answers"][0]["outliers"]])
    assert "Stability was not measured, as it takes 20 more fits" in html


def test_sparse_text_is_told_by_its_terms():
    rng, terms = np.random.default_rng(0), [f"{topic}{at}" for at in range(100) for topic in "abc"]
    X = sparse.csr_array(
        (rng.random((90, 300)) < 0.3) & (np.arange(300) % 3 == np.arange(90)[:, None] % 3)
    )
    model = paretoid.ParetoClustering(3).fit(X := X.astype(float))
    html = model.to_html(X, names=terms, stability=False)
    assert all(words in html for words in model.profile(X, terms)["description"])
    assert {term[0] for term in cells_of(html)["strongest terms"][4].split(", ")} == {"b"}


def test_the_fits_warning_is_on_the_page():
    X = 20 * np.repeat(np.arange(6.0), 20)[:, None] + np.random.default_rng(0).normal(size=(120, 2))
    with pytest.warns(UserWarning, match="upper bound"):
        model = paretoid.ParetoClustering((2, 3)).fit(X)
    assert "Warning. The search found 3 clusters, the upper" in text_of(
        model.to_html(X, stability=False)
    )
    assert "Warning." not in text_of(
        model.set_params(n_clusters=6).fit(X).to_html(X, stability=False)
    )


def test_a_page_is_saved_only_as_a_page(tmp_path):
    picks = paretoid.select(np.eye(3), 2)
    assert picks.to_html(tmp_path / "a.html") == (tmp_path / "a.html").read_text("utf-8")
    with pytest.raises(ValueError, match="html"):
        picks.to_html(tmp_path / "a.csv")


def test_the_notebook_card_has_a_picture_and_no_markup_of_the_users():
    frame = pd.DataFrame({"<b>a": [1, 2], "b": [2, 1], "name": ["<script>", "x"]})
    card = paretoid.select(frame, 2, objectives=[0, 1])._repr_html_()
    assert "data:image/png;base64,iVBOR" in card
    assert "&lt;script&gt;" in card
    assert "<script" not in card
    assert "<b>" not in card
    assert not plt.get_fignums()


def test_a_fitted_model_shows_its_reason_in_a_notebook():
    model = paretoid.FMFCMDM(2, population=12, generations=1)
    assert "on the front" not in model._repr_mimebundle_()["text/html"]
    card = model.fit([[0], [1], [7]])._repr_mimebundle_()["text/html"]
    assert "on the front" in card
    assert model.reason_ in unescape(card)


def test_a_middling_cluster_is_marked_neither_high_nor_low():
    centres = np.repeat([0.0, 10, 20], [60, 60, 70])
    X = pd.DataFrame({"x": centres + np.random.default_rng(0).normal(size=190)})
    text = text_of(paretoid.ParetoClustering(3).fit(X).to_html(X, stability=False))
    assert "middling x" in text
    marked = sorted((float(n), sign) for sign, n in re.findall(r"([▲▼●]) −?([\d.]+)", text))
    assert [sign for _, sign in marked] == ["▼", "●", "▲"]


def test_a_cluster_that_is_told_by_empty_cells_has_no_typical_value_there():
    x, rain = np.random.default_rng(0).normal(size=(2, 200))
    X = pd.DataFrame({"x": x + np.repeat([0, 30], 100), "rain": rain})
    X.loc[103:, "rain"] = np.nan
    text = text_of(paretoid.ParetoClustering(2).fit(X).to_html(X, stability=False))
    assert "rain is empty" in text
    assert re.search(r"rain = +empty", text)


def test_certainties_and_scores_are_rounded_to_the_nearest_on_their_side_of_the_limit():
    X = np.random.default_rng(0).normal(size=(2_000, 2))
    model = paretoid.ParetoClustering(3).fit(X)
    answer = data_of(model.to_html(X, stability=False))["answers"][0]
    second, first = np.sort(model.memberships_, axis=1)[:, -2:].T
    figures = ("certainty", first - second, 20), ("scores", model.outlier_scores_, 50)
    for name, values, limit in figures:
        shown, exact = np.array(answer[name]), 100 * values
        assert np.array_equal(np.sign(shown - limit), np.sign(exact - limit))
        assert np.abs(shown - exact)[np.abs(exact - limit) > 0.5].max() <= 0.501
