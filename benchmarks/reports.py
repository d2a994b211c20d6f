"""How quickly the largest selection pages open, and answer each step of a drag."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from selenium.webdriver import ActionChains
from selenium.webdriver.remote.webdriver import WebDriver

import paretoid
from benchmarks import browsers
from benchmarks.harness import table, timed, verdict

MOST_MILLISECONDS, MOST_MEGABYTES = 100, 10
STEPS = 12
# Rows, objectives, other columns and picks. Each page holds as many candidates as it can.
PAGES = [(300_000, 2, 2, 20), (300_000, 5, 10, 30), (100_000, 20, 30, 20), (300_000, 3, 1, 2_000)]
SURFACES = "#scatter .area", "#parallel .track", "#filters .strip"

# From a move of the pointer until the frame after the one that shows it has begun.
_WATCH = """
window.delays = [];
addEventListener("pointermove", ({ buttons }) => {
  const start = performance.now();
  const record = () => delays.push(performance.now() - start);
  if (buttons) requestAnimationFrame(() => requestAnimationFrame(record));
}, { capture: true });
"""
_SETTLE = "requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(arguments[0], 30)))"
_OPENED = "return performance.getEntriesByType('navigation')[0].loadEventEnd"


def run(data: Path | None) -> None:
    header = ["browser", "objectives", "other columns", "picks", "written, s", "MB", "opens, s"]
    with tempfile.TemporaryDirectory() as folder:
        rows = measured(Path(folder))
        table("The largest pages", [*header, "drag, median ms", "worst ms", "target"], rows)


def measured(folder: Path) -> Iterator[tuple[object, ...]]:
    pages = [written(folder / f"{at}.html", *shape) for at, shape in enumerate(PAGES)]
    for name in filter(browsers.programs_of, browsers.PROGRAMS):
        with browsers.start(name, folder) as driver:
            browsers.resize(driver, 1400, 900)
            for (_, *shape), (path, seconds) in zip(PAGES, pages, strict=True):
                driver.get(path.as_uri())
                opens, delays = driver.execute_script(_OPENED) / 1000, dragged(driver)
                size = path.stat().st_size / 1e6
                met = verdict(max(delays) < MOST_MILLISECONDS and size < MOST_MEGABYTES)
                yield name, *shape, seconds, size, opens, np.median(delays), max(delays), met


def written(path: Path, rows: int, objectives: int, others: int, k: int) -> tuple[Path, float]:
    rng = np.random.default_rng(0)
    points = np.abs(rng.normal(size=(rows, objectives)))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    frame = pd.DataFrame(np.hstack([points, rng.random((rows, others))])).add_prefix("x")
    named = list(frame.columns[:objectives])
    picks = paretoid.select(frame, k, objectives=named, pareto_filter=False, effort="fast")
    return path, timed(lambda: picks.to_html(path), 1)[0]


def dragged(driver: WebDriver) -> list[float]:
    """Drag across nearly all of each surface, where most rows are drawn, and return the delays."""
    driver.execute_script(_WATCH)
    for selector in SURFACES:
        surface = driver.find_element("css selector", selector)
        driver.execute_script("arguments[0].scrollIntoView({ block: 'center' })", surface)
        driver.execute_async_script(_SETTLE)
        across, down = (0.9 * surface.rect[side] for side in ("width", "height"))
        start = ActionChains(driver, 0).move_to_element_with_offset(surface, -across / 2, -down / 2)
        start.click_and_hold().perform()
        for _ in range(STEPS):
            ActionChains(driver, 0).move_by_offset(across // STEPS, down // STEPS).perform()
            driver.execute_async_script(_SETTLE)
        ActionChains(driver, 0).release().perform()
        driver.find_element("id", "clear").click()
    return driver.execute_script("return delays")
