"""Draw the pictures of the README and the manual: python -m docs.images.make"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import paretoid
from benchmarks import browsers
from paretoid.datasets import front
from paretoid.plots import plot_scores, save

HERE = Path(__file__).parent


def mixed_shapes() -> pd.DataFrame:
    """Return two spiral arms, a ring around a blob, and a stretched blob."""
    rng = np.random.default_rng(0)

    def polar(radii, angles, centre):
        points = np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])
        return points + centre + rng.normal(scale=0.07, size=points.shape)

    turns = np.sqrt(rng.uniform(2.5, 60, (2, 450)))
    parts = [polar(0.4 * arm, arm + np.pi * side, (0, 0)) for side, arm in enumerate(turns)]
    parts.append(polar(1.5, rng.uniform(0, 2 * np.pi, 350), (6.2, 1.6)))
    parts.append(rng.normal((6.2, 1.6), 0.28, (200, 2)))
    parts.append(rng.multivariate_normal((6, -2), [[0.7, 0.2], [0.2, 0.14]], 400))
    return pd.DataFrame(np.vstack(parts), columns=["x", "y"])


def photograph(html: str, path: Path, height: int, *steps: tuple[str, str | None]) -> None:
    """Save the top of a report, after typing in or clicking some of its controls."""
    with TemporaryDirectory() as folder, browsers.start("chromium", Path(folder)) as driver:
        (page := Path(folder) / "page.html").write_text(html, "utf-8")
        browsers.resize(driver, 1280, height)
        driver.get(page.as_uri())
        for selector, text in steps:
            control = driver.find_element("css selector", selector)
            control.click() if text is None else control.send_keys(text)
        driver.execute_script("scrollTo(0, 0)")
        driver.save_screenshot(path)


def customers() -> pd.DataFrame:
    """Return three segments of made-up customers."""
    rng, sizes = np.random.default_rng(0), [420, 260, 140]
    means = np.repeat([[28, 35, 14], [47, 60, 3], [58, 150, 8]], sizes, axis=0)
    frame = pd.DataFrame(means * rng.lognormal(0, 0.13, means.shape))
    frame.columns = ["age", "basket (EUR)", "visits a month"]
    return frame.round(1).set_axis(pd.Index([f"C{i:04}" for i in frame.index], name="customer"))


def study_scores() -> pd.DataFrame:
    """Return the scores that the first example of scoring.md leaves."""
    page, names = (HERE.parent / "scoring.md").read_text("utf-8"), {}
    exec(page.split("```python")[1].split("```")[0], names)
    return names["scores"]


def main() -> None:
    save(plot_scores(study_scores()), HERE / "scores.png", dpi=100)
    beams = pd.read_csv(HERE.parents[1] / "examples" / "welded_beam.csv")
    picks = paretoid.select(beams, 8, objectives=["cost", "deflection"])
    save(picks.plot(), HERE / "select.png", dpi=120)
    steps = (".limits label + label input", "20"), ("#picks tbody tr:nth-child(3) button", None)
    photograph(picks.to_html(), HERE / "report.png", 1300, *steps)
    page = paretoid.ParetoClustering().fit(rows := customers()).to_html(rows)
    photograph(page, HERE / "cluster-report.png", 1540)
    save(paretoid.select(front("DTLZ2", 5, 1500), 7).plot(), HERE / "parallel.png", dpi=120)
    points = mixed_shapes()
    save(paretoid.ParetoClustering().fit(points).plot(points), HERE / "cluster.png", dpi=120)


if __name__ == "__main__":
    main()
