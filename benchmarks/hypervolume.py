"""Hypervolume selection beside Optuna's, and beside the values that the BenchSS study printed."""

from functools import partial
from pathlib import Path

import moocore
import numpy as np
import pandas as pd
from optuna._hypervolume.hssp import _solve_hssp

import paretoid
from benchmarks.archives import fronts, sphere
from benchmarks.harness import table, timed, verdict

REF = 1.2
ALLOWED_SHORTFALL = {8: 0.005, 10: 0.02}


def ours(points: np.ndarray, k: int, **options: str) -> np.ndarray:
    options |= {"indicator": "hypervolume", "ref": REF, "scale": None, "pareto_filter": False}
    return points[paretoid.select(points, k, **options).indices]


def volume(points: np.ndarray) -> float:
    if points.shape[1] <= 5:
        return moocore.hypervolume(points, REF)
    return moocore.hv_approx(points, REF, nsamples=2**20)


def beside_optuna():
    for rows, objectives, k in (10_000, 3, 100), (1000, 5, 50):
        concave = sphere(rows, objectives)
        for shape, points in ("concave", concave), ("convex", 1 - concave):
            peer = partial(_solve_hssp, points, np.arange(rows), k, np.full(objectives, REF))
            peer_seconds, peer_picks = timed(peer, repeats=1)
            for method in "greedy", "auto":
                seconds, picks = timed(partial(ours, points, k, method=method))
                ratio, speed = volume(picks) / volume(points[peer_picks]), peer_seconds / seconds
                met = verdict(ratio > 1 - 1e-12 and speed >= 10)
                name = f"{rows:,} × {objectives}, {shape}, k = {k}"
                yield name, f"`{method}`", f"{ratio:.5f}", seconds, peer_seconds, speed, met


def beside_published(data: Path):
    values = pd.read_csv(data / "published-selection.csv").query("metric == 'hypervolume'")
    for name, points, k in fronts(data):
        seconds, picks = timed(partial(ours, points, k), repeats=1)
        found, best = volume(picks), values["value"][values["set"] == name].max()
        shortfall = ALLOWED_SHORTFALL.get(points.shape[1], 0)
        met = float(f"{found:.3g}") >= best or found >= (1 - shortfall) * best
        yield name, found, f"{best:#.3g}", f"{found / best:.4f}", seconds, verdict(met)


def at_a_million_rows():
    for objectives in 3, 5, 8:
        yield objectives, timed(partial(ours, sphere(1_000_000, objectives), 100), repeats=1)[0]


def as_k_grows():
    """Ten times the picks should cost at most twelve times as much, where volumes are exact."""
    for rows, objectives in (10_000, 3), (10_000, 4), (10_000, 5), (100_000, 5):
        points = sphere(rows, objectives)
        for method in "greedy", "auto":
            few = timed(partial(ours, points, 100, method=method))[0]
            many, picks = timed(partial(ours, points, 1000, method=method), repeats=1)
            name, met = f"{rows:,} × {objectives}", verdict(many <= 12 * few)
            yield name, f"`{method}`", few, many, many / few, f"{volume(picks):.6f}", met


def run(data: Path | None) -> None:
    header = "Front", "Ours", "Hypervolume / Optuna's", "Seconds", "Optuna's", "Speed-up", ""
    table("Beside Optuna's greedy selection", header, beside_optuna())
    header = "Front", "Ours", "k = 100, s", "k = 1,000, s", "Ratio", "Hypervolume", "At most 12"
    table("As k grows", header, as_k_grows())
    ours(sphere(100, 8), 5)  # compiles the estimate's kernels
    if data is not None:
        header = "Set", "`auto`", "Best published", "Ratio", "Seconds", ""
        table("Beside the published values", header, beside_published(data))
    table("`auto` on 1,000,000 rows, k = 100", ("Objectives", "Seconds"), at_a_million_rows())
