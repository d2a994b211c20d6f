"""The selection report, in each browser."""

import json
import re
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from selenium.webdriver import Keys

import paretoid
from paretoid import cli
from paretoid.datasets import front
from paretoid.report import candidates
from tests.report.driving import DESKTOP, MARKUP, PHONE

COST = "Total cost of ownership over twenty years, discounted (EUR)"
ODD = 'it\'s $(rm x) `y` <b> & "z"'


def designs(rows=120):
    """Return a front with a knee, in no order, whose costs differ only in their last digits."""
    rng = np.random.default_rng(0)
    along = rng.permutation(np.linspace(0, 1, rows))
    columns = {
        "design id": [f"D-{at:03}" for at in range(rows)],
        COST: (2400002000 + 900 * along).round(2),
        "mass": (np.maximum(1 - 4 * along, (1 - along) / 4) * 50).round(3),
        "gauge": np.where(np.arange(rows) % 7, rng.integers(1, 9, rows), np.nan),
        "metal": rng.choice(["steel", "o'ak", "tin"], rows),
        "made": pd.date_range("2024-01-01 12:00", periods=rows).strftime("%Y-%m-%d %H:%M"),
        ODD: rng.random(rows).round(2),
    }
    return pd.DataFrame(columns)


@cache
def chosen():
    picks = paretoid.select(designs(), 6, objectives=[COST, "mass"])
    return picks, picks.to_html()


def bound(name, side):
    return f".filter[aria-label={json.dumps(name)}] .limits label:nth-child({side + 1}) input"


def words_of(command):
    """Return the arguments that a real shell makes of a command."""
    script = f"paretoid() {{ printf '%s\\0' \"$@\"; }}; {command}"
    return subprocess.run(
        ["sh", "-c", script], capture_output=True, check=True, text=True
    ).stdout.split("\0")[:-1]


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run the command line in an empty folder, and return its JSON."""
    monkeypatch.chdir(tmp_path)

    def command(*words):
        status = cli.run([*map(str, words), "--json"])
        out, err = capsys.readouterr()
        assert status == 0, err
        return json.loads(out)

    return command


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
def test_a_decision_is_made_by_keyboard_alone(visit, width):
    (picks, html), frame = chosen(), designs()
    page = visit(html, width)
    page.tab_to("#picks thead th:nth-child(4) button")
    page.press(Keys.ENTER)
    assert page.has_focus("[aria-sort=ascending] button")
    assert page.column("#picks", "mass") == [f"{mass:.3f}" for mass in sorted(picks.rows.mass)]

    page.tab_to("#picks tbody .disc")
    page.press(Keys.SPACE)
    assert page.text("#panel-title") == "Pick 6"
    assert page.is_in_view("#whole-row td")
    assert page.texts("#whole-row td")[0] == picks.rows["design id"].iloc[5]
    assert page.text("#ranges caption") == f"It stands for {picks.counts[5]} candidates"
    page.press(Keys.ESCAPE)
    assert (page.texts("#panel"), page.has_focus("#picks tbody .disc")) == ([], True)

    page.press(Keys.TAB)
    assert page.has_focus("#picks tbody .action button")
    page.press(Keys.ENTER)
    assert page.texts("#picks tbody .disc") == list("54321")
    assert page.has_focus("#picks tbody button")

    page.tab_to(bound("mass", 1))
    page.press("20")
    light = frame[frame.mass <= 20]
    assert page.text("#count") == f"{len(light)} of 120 candidates"
    assert page.texts("#active li") == ["mass ≤ 20 ✕"]

    added = light.drop(picks.indices, errors="ignore").iloc[3]
    page.tab_to("#find")
    page.press(added["design id"].lower())
    page.tab_to("#candidates tbody button")
    page.press(Keys.ENTER)
    page.tab_to("#toggle")
    page.press(Keys.ENTER)
    assert (page.text("#panel-title"), page.has_focus("#toggle")) == ("Pick 7", True)
    page.press(Keys.TAB, Keys.ENTER)
    assert page.has_focus("#compare-title")
    gain = added.mass - picks.rows.mass.iloc[1]
    assert f"{gain:+.3f}".replace("-", "−") in page.column("#differences", "change")[1]
    assert page.column("#differences", "change")[1].endswith("better" if gain < 0 else "worse")
    assert page.violations() == []

    page.tab_to("#active button")
    page.press(Keys.ENTER)
    assert (page.texts("#status"), page.has_focus("#bounds-title")) == ([], True)
    assert sorted(page.texts("#picks tbody .disc")) == list("123457")
    assert page.find(bound("mass", 1)).get_property("value") == ""


def test_the_page_leads_with_the_short_list_and_marks_what_is_notable(visit):
    frame = designs()
    earlier = pd.concat([frame[:1], frame[1:2].assign(mass=60.0)])
    picks = paretoid.select(frame, 5, objectives=[COST, "mass"], previous=earlier)
    best = picks.best({"mass": 9})
    page = visit(picks.to_html(best=best))
    assert page.texts("h2")[:2] == ["Short list", "The front"]
    assert page.find("figure").get_attribute("id") == "scatter"
    assert f"for the weights {COST} 1, mass 9" in page.text("#best")
    assert best.rows["design id"].item() in page.text("#best")
    assert picks.knees().rows["design id"].item() in page.text("#knees")
    assert re.search("Kept: pick .* mass = 60.000: beaten by pick", page.text("#earlier"))
    assert [len(page.texts(f"#scatter .{kind}")) for kind in ("star", "knee", "earlier")] == [
        1,
        1,
        2,
    ]
    assert page.column("#picks", COST) == [f"{cost:.2f}" for cost in picks.rows[COST]]


def test_dragging_sets_bounds_that_can_be_seen_and_cleared(visit):
    page, frame = visit(chosen()[1]), designs()

    def limits(name):
        return [
            float(page.find(bound(name, side)).get_property("value") or "nan") for side in (0, 1)
        ]

    def counted(rows):
        return page.text("#count") == f"{rows.sum()} of 120 candidates"

    page.drag("#parallel .track", (0.2, 0.5), (0.6, 0.5), at=1)
    assert limits("mass") == pytest.approx([10, 30], abs=0.3)
    middling = frame.mass.between(*limits("mass"))
    assert counted(middling)
    page.drag(".filter[aria-label=gauge] .strip", (1, 0.5), (0.5, 0.5))
    assert limits("gauge") == pytest.approx([np.nan, 4.5], abs=0.1, nan_ok=True)
    assert counted(middling & (frame.gauge <= 4))
    page.click(".filter[aria-label=mass] .link")
    assert counted(frame.gauge <= 4)
    page.click("#clear")

    page.drag("#scatter .area", (0.5, 0.5), (1.01, 1.01))
    assert limits(COST)[0] == pytest.approx(2400002450, abs=5)
    assert counted(frame[COST] >= limits(COST)[0])
    assert page.texts("#panel") == []

    page.type(bound("gauge", 0), "1,5")
    assert page.texts(".problem")[2] == "Type a number such as 12.5, with a point."


def test_the_command_selects_again_within_the_bounds(visit, command):
    frame = designs().astype({"gauge": object})
    frame.loc[14, "gauge"] = "failed"
    frame.to_csv("my 'designs'.csv", index=False)
    is_within = (
        (pd.to_numeric(frame.gauge, errors="coerce") >= 3)
        & (frame.metal != "o'ak")
        & (frame[ODD] <= 0.8)
        & (frame.mass < 45)
    )
    included = f"{is_within.idxmax()},{(~is_within & (frame.mass < 45)).idxmax()}"
    options = "-k", 5, "--objectives", "Total*,mass", "--where", "mass<45", "--include", included
    command(
        "select",
        Path("my 'designs'.csv").absolute(),
        *options,
        "--report",
        "page.html",
        "-o",
        "a.csv",
    )
    html = Path("page.html").read_text("utf-8")
    assert str(Path.cwd()) not in html

    page = visit(html)
    page.type(bound("gauge", 0), "3")
    page.type(bound(ODD, 1), ".8")
    page.click(".filter[aria-label=metal] input")
    day = "arguments[0].value = '2024-04-09'; arguments[0].dispatchEvent(new Event('input'))"
    page.run(day, page.find(bound("made", 1)))
    is_within &= frame.made < "2024-04-10"
    assert page.text("#count").startswith(f"{is_within.sum()} of ")
    assert page.texts("#unsaid") == []

    words = words_of(page.text("#command"))
    again = command(*words)
    assert (again["candidates"], len(again["indices"])) == (is_within.sum(), 5)
    assert is_within[again["indices"]].all()
    assert is_within.idxmax() in again["indices"]
    assert not {"--report", "--output", "--json"} & set(words)


def test_the_call_selects_again_in_python(visit):
    data = designs().set_index("design id")
    page = visit(
        paretoid.select(data, 4, objectives=[COST, "mass"], log="mass", where="mass>0").to_html()
    )
    page.type(bound("gauge", 1), "5")
    page.type(bound(ODD, 0), "0.25")
    again = eval(page.text("#command"), {"paretoid": paretoid, "data": data})
    within = data[(data.gauge <= 5) & (data[ODD] >= 0.25) & (data.mass > 0)]
    assert page.text("#count") == f"{len(within)} of 119 candidates"
    assert (again.counts.sum(), len(again)) == (len(within), 4)
    assert "logarithms of mass" in again.summary()

    page.type(".filter[aria-label='design id'] input", "D-001")
    assert page.text("#unsaid").endswith("design id is D-001.")


@pytest.mark.parametrize("has_names", [True, False])
def test_the_download_names_its_rows_and_is_read_back(visit, command, has_names):
    frame = designs()[[COST, "mass"]]
    more = {"code": "007", "row": "=1+1", "gap": "-5 mm", "note": f"é, {MARKUP}\nand more"}
    frame.assign(**more if has_names else {}).to_csv("all.csv", index=False, header=has_names)
    objectives = "--objectives", "0,1"
    first = command("select", "all.csv", "-k", 4, *objectives, "--report", "page.html")
    page = visit(Path("page.html").read_text("utf-8"))
    page.click("#picks tbody .action button", 1)
    page.click("#candidates tbody .action button")
    page.click("#download")
    saved, rows = (
        pd.read_csv(path := page.downloaded(), dtype=str),
        [*np.delete(first["indices"], 1), 0],
    )

    row = "row_2" if has_names else "row"
    assert saved["pick"].tolist() == list("1345")
    assert saved[row].astype(int).tolist() == rows
    assert saved.iloc[:, :2].astype(float).to_numpy().tolist() == frame.to_numpy()[rows].tolist()
    lines = Path("all.csv").read_text("utf-8").splitlines()
    assert [lines[int(at) - 1].split(",")[0] for at in saved["line"]] == saved.iloc[:, 0].tolist()
    if has_names:
        assert saved[list(more)].iloc[0].to_dict() == more | {"row": "'=1+1"}
        assert saved["sheet_row"].astype(int).tolist() == [at + 2 for at in rows]
    assert command("select", path, "-k", 2, *objectives)["candidates"] == 4
    for option in ("--previous", path), ("--include", ",".join(saved[row])):
        assert set(command("select", "all.csv", "-k", 6, *objectives, *option)["indices"]) > set(
            rows
        )


def test_counts_are_of_the_archive_or_say_that_they_are_estimates(visit, monkeypatch):
    points = np.random.default_rng(0).random((30_000, 2)).round(5)
    picks = paretoid.select(points, 3, pareto_filter=False, effort="fast")
    page, within = visit(picks.to_html()), (points[:, 0] <= 0.5).sum()
    page.type(bound("objective 0", 1), "0.5")
    assert page.text("#count") == f"{within:,} of 30,000 candidates"

    monkeypatch.setattr(candidates, "MOST_ROWS", 3_000)
    visit(picks.to_html()).type(bound("objective 0", 1), "0.5")
    estimate = re.fullmatch("An estimated (.+) of 30,000 candidates", page.text("#count"))[1]
    assert int(estimate.replace(",", "")) == pytest.approx(within, rel=0.06)
    page.click("#clear")
    assert page.text("#found").startswith("30,000 of 30,000")
    page.type(bound("objective 0", 1), "2")  # which the page cannot know that all the others meet
    assert page.text("#count") == "An estimated 30,000 of 30,000 candidates"


def test_a_click_opens_the_pick_that_is_visible(visit):
    frame = pd.DataFrame(
        {"a": [0, 1, 1, 2], "b": [2, 1, 1, 0], "c": [5, 1, 2, 5], "d": [5, 2, 1, 5]}
    )
    html = paretoid.select(frame, 4, objectives="all").to_html()
    for scripts in False, True:
        page = visit(html, scripts=scripts)
        places = [page.find("#scatter .disc", at).rect for at in (1, 2)]
        assert np.hypot(*(places[0][side] - places[1][side] for side in "xy")) > 20
    for limited, title in ("c", "Pick 2"), ("d", "Pick 3"):
        page.type(bound(limited, 1), "1")
        page.click("#scatter .area")  # whose middle is where both lie
        assert page.text("#panel-title") == title
        page.click("#panel-close")
        page.click("#clear")


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
def test_a_pick_far_down_the_list_opens_in_view_and_closes(visit, width):
    page = visit(paretoid.select(designs(), 45, objectives=[COST, "mass"]).to_html(), width)
    page.click("#picks tbody tr:last-child td")
    assert page.text("#panel-title") == "Pick 45"
    assert page.is_in_view("#panel-close")
    assert page.is_in_view("#whole-row td")
    page.click("#panel-close")
    assert page.texts("#panel") == []


def test_on_a_phone_a_swipe_scrolls_and_all_labels_are_whole(visit):
    page = visit(chosen()[1], PHONE)
    assert page.broken_labels() == []
    assert page.texts("#scatter .axis-name b") == ["mass", COST]
    assert page.texts("#scatter .x-ticks .tick") == ["2,400,002,000", "2,400,002,800"]
    for plot in "#scatter .area", "#parallel .track", "#filters .handle":
        page.centred(plot)
        before = page.run("return scrollY")
        height = page.find(plot).rect["height"]
        page.drag(plot, (0.5, 0.5), (0.55, 0.5 - 150 / height), by="touch")
        assert page.texts("#status") == []
        if page.driver.name != "firefox":  # whose driver's touches reach the page, but never pan
            assert page.run("return scrollY") > before


@pytest.mark.parametrize("objectives", [1, 2, 20])
def test_without_scripts_and_in_print_the_picks_and_the_picture_are_there(visit, objectives):
    points = np.random.default_rng(0).uniform(100, 999, (60, objectives)).round(2)
    frame = pd.DataFrame(points).add_prefix("a rather long name of objective ")
    picks = paretoid.select(frame, 12, objectives="all", pareto_filter=False)
    html, cells, tables = picks.to_html(), [f"{x:.2f}" for x in points[picks.indices].ravel()], []
    for scripts in False, True:
        page = visit(html, PHONE, scripts=scripts)
        assert page.broken_labels() == []
        assert page.texts("#scatter .disc") == [str(number) for number in range(1, 13)]
        assert page.texts("#scatter .axis-name b")[-objectives:][-1] == frame.columns[0]
        assert len(set(page.texts("#scatter .axis-name b")) - {""}) == min(objectives, 2)
        assert page.run("return document.querySelector('#scatter .marks').getBBox().width") > 900
        tables.append(page.texts("#picks tbody td:not(.action)"))
        assert bool(page.texts("button")) == scripts
        printed = page.printed()
        assert [cell for cell in cells if cell not in printed] == []
    assert tables[0] == tables[1]
    assert set(tables[0]) > set(cells)


def test_every_pick_is_printed_though_the_list_has_pages(visit):
    picks = paretoid.select(designs(), 70, objectives=[COST, "mass"])
    page = visit(picks.to_html())
    assert len(page.texts("#picks tbody tr")) == 50
    printed = page.printed()
    assert [name for name in picks.rows["design id"] if name not in printed] == []


def test_the_users_text_stays_text(visit):
    frame = pd.DataFrame(front("DTLZ1", 3, 40), columns=[MARKUP, "b", "c"])
    frame = frame.assign(
        kind=[MARKUP, "<!--<script>"] * (len(frame) // 2) + ["|"] * (len(frame) % 2)
    )
    frame.index = pd.Index([f"{MARKUP}{at}" for at in range(len(frame))], name=f"id {MARKUP}")
    html = paretoid.select(frame, 2, objectives=[0, 1, 2], by="kind").to_html()
    for scripts in False, True:
        page = visit(html, scripts=scripts)
        assert page.texts("#parallel .axis-name b")[0] == MARKUP
        assert page.texts("#front .key li")[:2] == [MARKUP, "<!--<script>"]
        assert page.run("return document.querySelectorAll('img, a').length") == 0
    page.click("#picks tbody .disc")
    assert page.texts("#whole-row td")[3] == MARKUP
    assert page.text("#which").startswith(f"id {MARKUP} {MARKUP}")


def test_a_result_from_dask_is_bounded_by_its_objectives(visit):
    import dask.dataframe as dd

    frame = designs()
    picks = paretoid.select(dd.from_pandas(frame, npartitions=3), 4, objectives=[COST, "mass"])
    page = visit(picks.to_html())
    assert page.column("#picks", "design id") == picks.rows["design id"].tolist()
    places = zip(picks.sources, picks.positions, strict=True)
    assert page.column("#picks", "where") == [f"{name}, row {at}" for name, at in places]
    assert "only for the picks" in page.text("#sampled")
    page.type(bound("mass", 1), "20")
    assert page.text("#count") == f"{(frame.mass <= 20).sum()} of 120 candidates"
    page.click("#candidates tbody th button")
    assert page.texts("#whole-row th") == [COST, "mass"]
    assert page.violations() == []


@pytest.mark.parametrize(("width", "scripts"), [(DESKTOP, True), (PHONE, True), (DESKTOP, False)])
def test_a_pick_makes_way_for_the_compromise_beside_it(visit, width, scripts):
    along = np.linspace(0, 1, 201)
    picks = paretoid.select(np.column_stack([along, 1 - along]), 3, include=[0, 101, 200])
    assert picks.best().indices.tolist() == [100]
    page = visit(picks.to_html(), width, scripts=scripts)

    def centre(selector, at=0):
        box = page.find(f"#scatter {selector}", at).rect
        return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])

    star = centre(".markers .star")
    assert star == pytest.approx(centre(".markers"), abs=2)
    assert np.linalg.norm(centre(".disc", 1) - star) >= 20


@pytest.mark.parametrize("unit", [1, 2.0**70])
def test_python_and_the_script_write_a_number_alike(visit, unit):
    costs = np.array([0, 1000.5, 2002.5, 3000 + 1 / 3, 9000])
    frame = pd.DataFrame({"cost": costs * unit, "gain": -costs * unit})
    html = paretoid.select(frame, 5, objectives="all").to_html()
    still, live = (
        [visit(html, scripts=scripts).column("#picks", name) for name in frame]
        for scripts in (False, True)
    )
    assert still == live
    assert unit > 1 or live[0] == ["0", "1001", "2003", "3000", "9000"]


def test_a_difference_below_the_columns_precision_is_not_written_as_nothing(visit):
    costs = np.array([0, 1 / 3, 1 / 3 + 2e-6, 70, 100])
    picks = paretoid.select(
        pd.DataFrame({"cost": costs, "gain": -costs}), 1, objectives="all", include=[4]
    )
    page = visit(picks.to_html())
    for row in 1, 2:
        page.click("#candidates tbody th button", row)
        page.click("#to-compare")
    assert page.column("#differences", "change") == ["+0.000002 worse", "−0.000002 better"]


def test_crowded_numbers_hide_neither_each_other_nor_the_star(visit):
    along = np.linspace(0, 1, 201)
    crowd = [0, *range(79, 122, 3), 200]
    page = visit(paretoid.select(np.column_stack([along, 1 - along]), 17, include=crowd).to_html())
    boxes = page.run(
        "return [...document.querySelectorAll('#scatter .disc, #scatter .star')]"
        "  .map((own) => own.getBoundingClientRect())"
        "  .map(({ x, y, width, height }) => [x + width / 2, y + height / 2, width / 2])"
    )
    star, *discs = np.array(boxes)
    centres, radii = np.array(discs)[:, :2], np.array(discs)[:, 2]
    overlaps = radii + radii[:, None] - np.linalg.norm(centres - centres[:, None], axis=2)
    assert overlaps[np.triu_indices(17, 1)].max() < 3
    own, nearest = np.sort(np.linalg.norm(centres - star[:2], axis=1))[:2]
    assert own < 1 < 28 < nearest


def test_a_tip_keeps_a_columns_name_apart_from_its_value(visit):
    page = visit(paretoid.select(np.array([[0, 2], [1, 1], [2, 0]]), 3).to_html())
    page.run(
        "arguments[0].dispatchEvent("
        "  new PointerEvent('pointermove', { bubbles: true, pointerType: 'mouse' }))",
        page.find("#scatter .disc", 1),
    )
    assert page.text(".tip") == "Pick 2: row 1 objective 0 = 1 objective 1 = 1"
