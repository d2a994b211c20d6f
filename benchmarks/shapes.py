"""`auto` on awkward archives: beside FasterPAM at 10,000 rows, and alone at ten times that."""

import tracemalloc
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from benchmarks.archives import Case, sphere
from benchmarks.harness import table, timed, verdict
from benchmarks.selection import fasterpam, ours

ROWS = 10_000
TARGET = 15


def awkward(rows: int) -> Iterator[Case]:
    rng, plain = np.random.default_rng(0), sphere(rows, 3)
    for k in 1, 2, 10:
        yield Case(f"k = {k}", plain, k)
    yield Case("k = n/2", plain, rows // 2)
    for objectives in 2, 20:
        yield Case(f"{objectives} objectives", sphere(rows, objectives), 100)
    along = rng.random((rows, 1))
    yield Case("a curve in 10 objectives", np.c_[along, -along, np.sin(along * np.arange(8))], 100)
    grid = np.indices((round(rows**0.5),) * 2, float).reshape(2, -1).T
    yield Case("a lattice", np.c_[grid, -grid.sum(axis=1)], 100)
    yield Case("very uneven", plain**12 / (plain**12).sum(axis=1, keepdims=True), 100)
    yield Case("300 distinct rows", plain[rng.integers(300, size=rows)], 100)
    yield Case("nearly all dominated", rng.random((rows, 5)), 100)


def igd(case: Case, picks: np.ndarray) -> float:
    return KDTree(case.points[picks]).query(case.points)[0].mean()


def megabytes(case: Case) -> float:
    tracemalloc.start()
    ours(case.points, case.k)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def lines():
    for small, large in zip(awkward(ROWS), awkward(10 * ROWS), strict=True):
        seconds, answer = timed(partial(ours, small.points, small.k))
        peer_seconds, peer = timed(partial(fasterpam, small.points, small.k), 1)
        gap = igd(small, answer.picks) / igd(small, peer.picks) - 1
        longer, _ = timed(partial(ours, large.points, large.k), 2)
        times = f"{1e3 * seconds:.0f}", f"{1e3 * longer:.0f}"
        sizes = f"{megabytes(small):.0f}", f"{megabytes(large):.0f}"
        speed = peer_seconds / seconds
        yield small.name, f"{gap:+.2%}", f"{speed:.0f}×", *times, *sizes, verdict(speed >= TARGET)


def second_core():
    for objectives in 2, 3, 5, 8, 10, 20:
        call = partial(ours, sphere(ROWS, objectives), 100)
        turns = [[timed(partial(call, n_jobs=n), 1)[0] for n in (1, 2)] for _ in range(15)]
        one, two = np.median(turns, axis=0)
        target = 1.5 if objectives >= 5 else 1
        times = f"{1e3 * one:.1f}", f"{1e3 * two:.1f}", f"{one / two:.2f}×"
        yield objectives, *times, f"{target}×", verdict(one / two >= target)


def run(data: Path | None) -> None:
    header = "Archive", "IGD", "Speed", "ms", "ms at 100,000", "MB", "MB at 100,000"
    table("`auto` beside FasterPAM on 10,000 rows", (*header, f"{TARGET}×"), lines())
    header = "Objectives", "One thread, ms", "Two, ms", "Gain", "Target", ""
    table("The second core, on 10,000 rows with k = 100", header, second_core())
