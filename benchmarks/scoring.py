"""`score` beside a plain loop of pandas and moocore, on studies of several algorithms and runs."""

from functools import partial
from pathlib import Path

import moocore
import numpy as np
import pandas as pd

import paretoid
from benchmarks.archives import sphere
from benchmarks.harness import table, timed, verdict

ALGORITHMS, RUNS = 5, 21
BY = ["algorithm", "run"]
SHARED = ["igd", "igd+", "hypervolume", "epsilon"]  # which moocore has for any number of objectives
# Objectives, rows of a run, and rows of the reference front or None for the joint one.
STUDIES = (2, 100, 1000), (3, 100, 10_000), (2, 2000, None), (3, 2000, 10_000), (5, 200, None)
MIN_SPEED_UP = 1
MAX_DIFFERENCE = 1e-9


def study(objectives: int, rows: int) -> pd.DataFrame:
    """Return runs that lie a little behind a sphere's surface, each algorithm's a little more."""
    rng, count = np.random.default_rng(0), ALGORITHMS * RUNS * rows
    algorithm, run = np.divmod(np.arange(count) // rows, RUNS)
    gaps = rng.exponential(0.002 * (1 + algorithm))
    points = sphere(count, objectives) * (1 + gaps[:, None]) * 10.0 ** np.arange(objectives)
    names = [f"algorithm {number}" for number in algorithm]
    return pd.DataFrame(points).add_prefix("f").assign(algorithm=names, run=run)


def plain_loop(runs: pd.DataFrame, objectives: list[str], front: np.ndarray | None) -> pd.DataFrame:
    if front is None:
        front = moocore.filter_dominated(runs[objectives].to_numpy())
    low, span = front.min(axis=0), np.ptp(front, axis=0)
    front, scaled, scores = (front - low) / span, (runs[objectives] - low) / span, {}
    for name, own in scaled.groupby([runs[key] for key in BY], sort=False):
        points = np.ascontiguousarray(own)
        scores[name] = (
            moocore.igd(points, front),
            moocore.igd_plus(points, front),
            moocore.hypervolume(points, 1.1),
            moocore.epsilon_additive(points, front),
        )
    return pd.DataFrame.from_dict(scores, orient="index", columns=SHARED)


def beside_moocore(name: str, runs: pd.DataFrame, objectives: list[str], front: np.ndarray | None):
    score = partial(paretoid.score, runs, objectives=objectives, by=BY, reference=front)
    repeats = 2 if len(runs) > 20_000 else 10
    theirs, expected = timed(partial(plain_loop, runs, objectives, front), repeats)
    ours, scores = timed(partial(score, indicators=SHARED), repeats)
    difference = np.abs(scores.to_numpy() / expected.to_numpy() - 1).max()
    met = theirs / ours >= MIN_SPEED_UP and difference < MAX_DIFFERENCE
    reference = f"{scores.attrs['reference_rows']:,}, {'joint' if front is None else 'given'}"
    seconds = theirs, ours, f"{theirs / ours:.1f}", timed(score, repeats)[0]
    return name, len(objectives), reference, *seconds, f"{difference:.0e}", verdict(met)


def studies(data: Path | None):
    for width, rows, size in STUDIES:
        front = size and sphere(size, width, seed=1) * 10.0 ** np.arange(width)
        objectives = [f"f{at}" for at in range(width)]
        yield beside_moocore(f"{rows:,} rows a run", study(width, rows), objectives, front)
    if data is not None:
        runs = pd.read_csv(data / "formats/tpls50x20_1_MWT.csv")
        yield beside_moocore("flow shop", runs, ["Makespan", "WeightedTardiness"], None)


def run(data: Path | None) -> None:
    header = "Study", "Objectives", "Reference rows", "Loop, s", "`score`, s", "Speed-up"
    header += "All six, s", "Greatest relative difference", ""
    table("Four indicators for each of 105 runs", header, studies(data))
