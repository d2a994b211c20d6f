"""The experiments of Chen, Ishibuchi and Shang (2021), with `auto` added.

python -m benchmarks studies.selection
"""

import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import paretoid
from benchmarks.harness import table
from benchmarks.studies.runner import RESULTS, grid, run_jobs
from benchmarks.studies.selection_claims import PAPER, Results, claims
from paretoid import plots
from paretoid.datasets import FRONTS, front
from paretoid.plots import style

archive = cache(front)


def run(data: Path | None) -> None:
    study()


def study(
    fronts: Sequence[str] = tuple(FRONTS),
    sizes: Sequence[int] = (200, 4_000, 10_000),
    k: int = 100,
    runs: int = 11,
    folder: Path = RESULTS,
    processes: int | None = None,
) -> Results:
    """Print the paper's tables and claims, and draw its figures into `folder`."""
    sets = {"objectives": [3, 8], "rows": sizes, "name": fronts, "k": [k]}
    methods = [*PAPER, "auto", "greedy-removal", "kmeans centroid", "ward centroid"]
    jobs = grid(**sets, method=methods, seed=range(runs))
    results = Results(run_jobs(measure, jobs, folder / "selection.jsonl", processes))

    marks = results.strategy_marks().unstack("name", sort=False)
    header = ["method", "objectives", "rows", *marks.columns]
    rows = ([*key, *row] for key, row in zip(marks.index, marks.to_numpy(), strict=True))
    table("Table I: Strategy 2 against Strategy 1", header, rows)
    for number, figure, objectives in ("II", 2, 3), ("III", 3, 8):
        title = f"Table {number}: mean IGD (and rank) with {objectives} objectives"
        table(title, ["rows", "front", *PAPER, "auto"], _igd_rows(results, objectives))
        _draw(results, objectives, folder / f"selection-figure-{figure}.png")
    seconds = results.seconds.groupby(["objectives", "rows"]).mean()[[*PAPER, "auto"]] * 1000
    rows = ([*key, *(f"{ms:.3g}" for ms in row)] for key, row in seconds.iterrows())
    table("Milliseconds on one thread", ["objectives", "rows", *seconds], rows)
    rows = ([claim, "yes" if held else "**no**", ours] for claim, held, ours in claims(results))
    table("Claims", ["the paper says", "reproduced", "here"], rows)
    return results


def measure(objectives: int, rows: int, name: str, k: int, method: str, seed: int) -> dict:
    """Run one method once, in the paper's setting, and time it by this process's own clock."""
    points = archive(name, objectives, rows)
    method, _, representative = method.partition(" ")
    options = {"method": method, "representative": representative or "medoid", "n_jobs": 1}
    start = time.process_time()
    picks = paretoid.select(
        points, k, scale=None, pareto_filter=False, random_state=seed, **options
    )
    seconds = time.process_time() - start
    centres = pd.DataFrame(points).groupby(picks.labels).mean().to_numpy()
    offsets = np.linalg.norm(centres - picks.rows, axis=1)
    return {"igd": picks.igd, "seconds": seconds, "offset": offsets.mean() / picks.igd}


def _igd_rows(results: Results, objectives: int):
    for rows in results.sizes:
        igd, ranks = results.igd.loc[objectives, rows], results.ranks(objectives, rows)
        for name in igd.index:
            ranked = (f"{igd.loc[name, m]:.4g} ({ranks.loc[name, m]:g})" for m in PAPER)
            yield rows, name, *ranked, f"{igd.auto[name]:.4g}"
        yield rows, "*mean rank*", *(f"*{rank:.2f}*" for rank in ranks.mean()), ""


def _draw(results: Results, objectives: int, path: Path) -> None:
    _, panels = plt.subplots(1, 2, figsize=(11, 4.4), layout="constrained")
    for ax, rows in zip(panels, (results.sizes[0], results.sizes[-1]), strict=True):
        scores = results.normalised(objectives, rows).loc[[*PAPER, "auto"]]
        plots.plot_comparison(scores, ax)
        ax.set_title(f"{objectives} objectives, {rows:,} rows", loc="left", weight="bold", pad=26)
        style.name_axes(ax, ["normalised time", "normalised IGD"])
    plots.save(ax, path, dpi=110)
