"""The clustering report, in each browser."""

import re
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from selenium.webdriver import Keys

from paretoid import FMFCMDM, ParetoClustering, cli
from paretoid.clustering.appraisal import answers
from paretoid.datasets import shape
from tests.report.driving import DESKTOP, MARKUP, PHONE

SPEND = "Average spend in the last twelve months, before returns (EUR)"


def customers():
    """Return two pairs of touching groups, and one far row."""
    rng = np.random.default_rng(0)
    centres = np.array([[0, 0], [4.5, 0], [20, 20], [20, 24.5]])
    points = np.vstack([centres.repeat(60, axis=0) + rng.normal(size=(240, 2)), [[40, -9]]])
    frame = pd.DataFrame((points + 50).round(2), columns=[SPEND, "visits"])
    return frame.set_axis(pd.Index([f"C{at:03}" for at in range(241)], name="customer"))


@cache
def fitted():
    model = ParetoClustering().fit(X := customers())
    return model, model.to_html(X, stability=True)


def sizes(labels):
    return [
        f"{label} {size} row{'s' * int(size > 1)}" for label, size in enumerate(np.bincount(labels))
    ]


def doubtful(model):
    second, first = np.sort(model.memberships_, axis=1)[:, -2:].T
    return np.argsort(first - second, kind="stable")[: (first - second < 0.2).sum()]


def test_the_page_leads_with_the_answer(visit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X = customers()
    X.reset_index().assign(secret="hush" + X.index).iloc[:, [3, 0, 1, 2]].to_csv(
        "shop.csv", index=False
    )
    line = "cluster shop.csv -k 2-3 --exclude secret -o out.csv --report page.html"
    assert cli.run(line.split()) == 0
    page = visit(html := Path("page.html").read_text("utf-8"))
    labels = pd.read_csv("out.csv")["cluster"]
    titles = page.texts("h2")
    assert (titles[:2], titles[-1]) == (["The chosen answer", "The picture"], "The front")
    assert page.text("#source") == "shop.csv"
    assert page.text("#left-out") == "Columns left out: secret (excluded), customer (an id)"
    assert "hush" not in html
    assert page.texts("#clusters .size b") == [f"{size} rows" for size in np.bincount(labels)]
    assert page.texts("#clusters .stability")[0].endswith("stable")
    medians = X.visits.groupby(labels.to_numpy()).median()
    shown = [float(text.split()[-1]) for text in page.texts("#profile tbody tr:last-child td")]
    assert shown == pytest.approx([X.visits.median(), *medians], abs=0.006)
    assert page.texts("#outliers tbody tr")[0].endswith("C240 line 242 90.00 41.00")


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
def test_another_answer_and_the_way_back_by_keyboard_alone(visit, width):
    (model, html), X = fitted(), customers()
    page, level = (
        visit(html, width),
        int(model.levels_["score"].mask(model.levels_["chosen"]).idxmax()),
    )

    def shows(own):
        assert page.text("h1") == f"{own.n_clusters_} clusters in 241 rows"
        assert page.texts("#clusters .description") == own.profile(X)["description"].tolist()
        assert page.texts("#key li") == sizes(own.labels_)
        assert sorted(map(int, page.texts("#rows .disc"))) == list(range(own.n_clusters_))
        assert page.column("#doubtful", "customer") == X.index[doubtful(own)][:10].tolist()
        farthest = np.argsort(-own.outlier_scores_)[: min((own.outlier_scores_ > 0.5).sum(), 10)]
        assert page.column("#outliers", "customer") == X.index[farthest].tolist()

    shows(model)
    assert (page.texts("#status"), page.broken_labels()) == ([], [])
    assert page.texts("#clusters .stability b") == [f"{x:.2f}" for x in model.stability(X)]
    page.tab_to("#key li:nth-child(2) button")
    page.press(Keys.SPACE)
    assert (page.texts("#rows .disc"), page.has_focus("#key [aria-pressed=true]")) == (["1"], True)

    assert "runner-up" in page.texts(".levels li")[level]
    page.tab_to(f".levels li:nth-child({level + 1}) button")
    page.press(Keys.ENTER)
    shows(model.level(level))
    assert page.has_focus(".levels [aria-pressed=true]")
    assert page.is_in_view(".levels [aria-pressed=true]")
    assert page.text("#showing").startswith("This is not the chosen answer.")
    assert page.is_in_view("#back")
    assert page.texts("#clusters .stability") == []

    page.tab_to("#outliers tbody button")
    page.press(Keys.ENTER)
    assert page.text("#panel-title") == "customer C240, row 240"
    assert page.texts("#standing td")[0] == str(model.level(level).labels_[240])
    assert page.violations() == []
    page.press(Keys.ESCAPE)
    page.tab_to("#back")
    page.press(Keys.ENTER)
    shows(model)
    assert (page.texts("#status"), page.has_focus("h1")) == ([], True)


def test_a_front_lists_equal_partitions_once_and_explains_its_distances(visit):
    X = pd.DataFrame(shape("rect", 200)[0], columns=[MARKUP, "y"])
    model = FMFCMDM((2, 6), population=40, generations=3).fit(X)
    page, partitions = visit(model.to_html(X, stability=False)), {}
    for at in range(len(model.front_)):
        partitions.setdefault(pd.factorize(model.front_.partition(at))[0].tobytes(), []).append(at)
    names = [name for name in page.texts("#solutions tbody button") if " by " not in name]
    assert len(names) == len(partitions) < len(model.front_)
    assert page.texts("#solutions .role") == ["chosen", "runner-up"]
    assert page.texts("#front dt")[:2] == ["ED:", "PD:"]
    assert page.text("#reason") == model.reason_
    assert page.text("#rows .x-name b") == MARKUP

    other = names[-1].split()[-1]
    page.click("#solutions-plot .disc", page.texts("#solutions-plot .disc").index(other))
    assert re.fullmatch(rf"Solution {other}\b.*: not the chosen answer", page.text("#answer-title"))
    assert page.texts("#key li") == sizes(model.front_.partition(int(other)))


def test_one_feature_is_drawn_against_the_shown_answers_own_clusters(visit):
    x = np.repeat([0, 6, 40, 46], 40) + np.random.default_rng(0).normal(size=160)
    model = ParetoClustering().fit(x[:, None])
    page = visit(model.to_html(x[:, None], stability=False))
    assert model.levels_["k"].nunique() > 1
    for level, k in model.levels_["k"].items():
        page.click(".levels button", level)
        assert page.texts("#rows .y-ticks span") == [str(label) for label in range(k)]
        for label, number in enumerate(page.texts("#rows .disc")):
            disc, tick = (
                page.find("#rows .disc", label),
                page.find("#rows .y-ticks span", int(number)),
            )
            middles = [own.rect["y"] + own.rect["height"] / 2 for own in (disc, tick)]
            assert middles[0] == pytest.approx(middles[1], abs=2)


def test_a_wild_value_leaves_the_others_their_values_and_their_room(visit):
    X = customers()
    X.loc["C240", "visits"] = 1e30
    model = ParetoClustering(2).fit(X)
    page = visit(model.to_html(X, stability=False))
    assert page.text("#rows .y-name") == "visits far values are drawn at the edge"
    assert {"50", "70"} <= set(page.texts("#rows .y-ticks span"))
    page.click("#rows .disc")
    row = X.loc[page.text("#panel-title").split()[1].strip(",")]
    assert list(map(float, page.texts("#whole-row td")[:2])) == row.tolist()
    values = dict(
        zip(*(page.column("#outliers", name) for name in ("customer", "visits")), strict=True)
    )
    assert values.pop("C240") == "1.000e30"
    assert values == {name: f"{X.visits[name]:.2f}" for name in values} != {}


def test_many_clusters_have_their_own_colours_and_numbers(visit):
    centres = 10 * np.indices((8, 5)).reshape(2, -1).T
    X = centres.repeat(15, axis=0) + np.random.default_rng(0).normal(0, 0.5, (600, 2))
    page = visit(ParetoClustering(40).fit(X).to_html(X, stability=False))
    assert sorted(map(int, page.texts("#rows .tag"))) == list(range(40))
    strokes = """return [...document.querySelectorAll("#rows .marks path")]
      .map((path) => path.getAttribute("stroke"))"""
    assert len(set(page.run(strokes)) - {"currentColor"}) == 40
    assert page.violations() == []
    for _ in "table", "key":
        page.tab_to(".skip")
        page.press(Keys.ENTER)
    page.press(Keys.TAB)
    assert not page.has_focus("#answer *, #picture *")
    page.click("#key button", 33)
    assert page.texts("#rows .markers span") == ["33"]
    assert len(set(page.run(strokes)) - {"currentColor"}) == 2


def test_a_sample_keeps_the_doubtful_rows_and_the_outliers(visit, monkeypatch):
    monkeypatch.setattr(answers, "MOST_DRAWN", 20)
    model = ParetoClustering(4, noise=True).fit(X := customers())
    page = visit(model.to_html(X, stability=False))
    assert re.search(r"a sample of 1?\d\d of the 241 rows", page.text("#sampled"))
    unsure = [row for row in doubtful(model) if model.labels_[row] >= 0]
    assert page.column("#doubtful", "customer") == X.index[unsure][:10].tolist() != []
    assert set(page.column("#outliers", "customer")) <= set(X.index[model.labels_ < 0])
    assert page.texts("#key li")[-1] == f"noise, {(model.labels_ < 0).sum()} rows"
    assert page.texts("#outliers tbody tr")[0].startswith("noise")


def test_on_a_phone_a_swipe_scrolls(visit):
    page = visit(fitted()[1], PHONE)
    page.centred("#rows .area")
    before, ticks = page.run("return scrollY"), page.texts("#rows .tick")
    page.drag("#rows .area", (0.5, 0.8), (0.55, 0.2), by="touch")
    assert (page.texts("#rows .tick"), page.texts("#panel")) == (ticks, [])
    if page.driver.name != "firefox":  # whose driver's touches reach the page, but never pan
        assert page.run("return scrollY") > before


@pytest.mark.parametrize("scripts", [False, True])
def test_without_scripts_and_in_print_the_clusters_and_the_picture_are_there(visit, scripts):
    model, html = fitted()
    page, descriptions = (
        visit(html, PHONE, scripts=scripts),
        model.profile(customers())["description"],
    )
    assert page.texts("#clusters .description") == descriptions.tolist()
    assert page.texts("#key li") == sizes(model.labels_)
    assert len(page.texts("#rows .disc")) == model.n_clusters_
    assert page.run("return document.querySelector('#rows .marks').getBBox().width") > 900
    assert (page.broken_labels(), page.violations()) == ([], [])
    printed = page.printed().replace(" ", "")
    for text in *descriptions, "The picture", "C240", "Level 0", "The front":
        assert text.replace(" ", "") in printed


def test_an_answer_that_beats_the_chosen_one_is_explained(visit, monkeypatch):
    (model, html), view_of = fitted(), answers._view
    assert visit(html).texts("#front .beaten") == []

    def flattered(*args):
        view = view_of(*args)
        return view._replace(solutions=[], scores=0 * view.scores) if view.is_runner_up else view

    monkeypatch.setattr(answers, "_view", flattered)
    page = visit(model.to_html(customers(), stability=False))
    assert re.match(r"Level \d beats the chosen answer", page.text("#front .beaten"))


def test_in_print_a_list_that_is_cut_says_so(visit):
    X = np.random.default_rng(0).normal(size=(2_000, 2))
    model = ParetoClustering(3).fit(X)
    assert (count := len(doubtful(model))) > 20
    assert f"1 to 20 of {count}" in visit(model.to_html(X, stability=False)).printed()


def test_the_way_back_fits_a_small_phone(visit):
    page = visit(fitted()[1], 320)
    page.click(".levels [aria-pressed=false]")
    assert page.run("return arguments[0].getBoundingClientRect().right", page.find("#back")) < 320
