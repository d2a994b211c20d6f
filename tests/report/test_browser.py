"""Both reports, driven in headless Chromium."""

import os
import shutil

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

import paretoid
from paretoid.datasets import front, shape

MARKUP = '</script><img src="planted.png" onerror="console.error(1)"><a href="x">&amp;</a>'
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, tmp_path):
    """Open a page. The test then fails on any console error, request or planted element."""
    page, path = browser.new_page(viewport={"width": 1300, "height": 1500}), tmp_path / "page.html"
    faults, requests = [], []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: requests.append(request.url))

    def visit(html):
        path.write_text(html, "utf-8")
        page.goto(path.as_uri())
        return page

    yield visit
    assert page.locator("main img, main a").count() == 0
    assert faults == []
    assert requests == [path.as_uri()]
    page.close()


def click(page, marker):
    """Click a marker, which Plotly covers with a layer of its own."""
    box = marker.bounding_box()
    place = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(*place, steps=2)
    expect(page.locator(".hovertext")).to_have_count(1)
    page.mouse.click(*place)


def test_the_selection_report(visit):
    frame = pd.DataFrame(front("DTLZ1", 2, 200), columns=[MARKUP, "mass"])
    frame = frame.assign(code="007", formula="=1+1", gap="-5 mm", note=MARKUP)
    picks = paretoid.select(frame, 6, objectives=[0, 1])
    page = visit(picks.to_html())
    numbers = page.locator("#picks tbody .badge")
    expect(numbers).to_have_text(list("123456"))
    expect(page.locator("#best")).to_contain_text(f"mass {picks.best().rows.mass.item():.6g}")
    expect(page.locator("#parallel .xtick").first).to_have_text(MARKUP)

    click(page, page.locator("#scatter .trace").last.locator(".point").nth(2))
    expect(page.locator("#whole-row td").last).to_have_text(MARKUP)
    members = page.locator("#members td:first-child").all_inner_texts()
    assert sorted(map(int, members)) == np.flatnonzero(picks.labels == 2).tolist()
    expect(page.locator("#picks [aria-selected=true] .badge")).to_have_text("3")

    by_mass = picks.rows.mass.to_numpy().argsort()
    page.locator("#picks").get_by_role("button", name="mass").click()
    expect(numbers).to_have_text([str(pick + 1) for pick in by_mass])

    box = page.locator("#parallel .nsewdrag").bounding_box()
    x = box["x"] + 0.9 * box["width"]
    page.mouse.move(x, box["y"] + 2)
    page.mouse.down()
    page.mouse.move(x, box["y"] + box["height"] / 2, steps=4)
    page.mouse.up()
    light = [pick for pick in by_mass if picks.rows.mass.iloc[pick] < 0.25]
    assert 0 < len(light) < 6
    expect(numbers).to_have_text([str(pick + 1) for pick in light])

    with page.expect_download() as download:
        page.locator("#download").click()
    saved = pd.read_csv(download.value.path(), dtype={"code": str})
    expected = picks.rows.iloc[light].assign(formula="'=1+1")
    assert saved.to_dict("list") == expected.to_dict("list")

    page.locator("#clear").click()
    expect(numbers).to_have_count(6)


def test_the_clustering_report(visit):
    X = pd.DataFrame(shape("rect", 200)[0], columns=[MARKUP, "y"])
    model = paretoid.FMFCMDM(4, population=20, generations=3).fit(X)
    page = visit(model.to_html(X))
    expect(page.locator("#reason")).to_contain_text(model.reason_)
    expect(page.locator("#showing")).to_have_text(f"★ Solution {model.solution_}: 4 clusters")
    expect(page.locator("#rows .xtitle")).to_have_text(MARKUP)

    others = [i for i in range(len(model.front_)) if i != model.solution_]
    scores = model.front_.objectives / np.ptp(model.front_.objectives, axis=0)
    other = max(others, key=lambda i: np.sort(np.abs(scores - scores[i]).sum(axis=1))[1])
    click(page, page.locator("#front .trace").first.locator(".point").nth(others.index(other)))
    expect(page.locator("#showing")).to_have_text(f"Solution {other}: 4 clusters")

    styles = "points => points.map(point => [point.style.fill, +point.style.opacity])"
    fills, opacities = zip(*page.locator("#rows .point").evaluate_all(styles), strict=True)
    memberships = model.front_.memberships(other)
    assert (
        pd.factorize(np.array(fills))[0].tolist() == pd.factorize(memberships.argmax(1))[0].tolist()
    )
    assert np.corrcoef(opacities, memberships.max(axis=1))[0, 1] > 0.9
