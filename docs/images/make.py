"""Draw the pictures of the README and of pictures.md: python docs/images/make.py"""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

import paretoid
from paretoid.datasets import front
from paretoid.plots import save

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


def photograph(html: str, path: Path) -> None:
    """Save the top of a selection report, with its third pick open."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1200, "height": 1010})
        page.set_content(html)
        page.locator("#shares tr").nth(2).click()
        page.locator("#members").wait_for()
        page.screenshot(path=path)


def main() -> None:
    beams = pd.read_csv(HERE.parents[1] / "examples" / "welded_beam.csv")
    picks = paretoid.select(beams, 8, objectives=["cost", "deflection"])
    save(picks.plot(), HERE / "select.png", dpi=120)
    photograph(picks.to_html(), HERE / "report.png")
    save(paretoid.select(front("DTLZ2", 5, 1500), 7).plot(), HERE / "parallel.png", dpi=120)
    points = mixed_shapes()
    save(paretoid.ParetoClustering().fit(points).plot(points), HERE / "cluster.png", dpi=120)


if __name__ == "__main__":
    main()
