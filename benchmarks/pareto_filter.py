"""The default call on a million rows, beside moocore's Pareto filter."""

from functools import partial
from pathlib import Path

import moocore
import numpy as np

import paretoid
from benchmarks.archives import sphere
from benchmarks.harness import table, timed, verdict

ROWS, K = 1_000_000, 100


def archive(objectives: int, on_front: int) -> np.ndarray:
    """Return a front, and shuffled among it rows that are worse than one of its own."""
    rng, front = np.random.default_rng(0), sphere(on_front, objectives)
    worse = rng.choice(front, ROWS - on_front) + rng.uniform(0, 0.3, (ROWS - on_front, objectives))
    return rng.permutation(np.vstack([front, worse]))


def lines():
    for objectives in 5, 8:
        for on_front in ROWS, ROWS // 100:
            points = archive(objectives, on_front)
            seconds, picks = timed(partial(paretoid.select, points, K, indicator="igd"), repeats=2)
            peer_seconds, kept = timed(partial(moocore.is_nondominated, points), repeats=1)
            if on_front < ROWS:
                peer_seconds += timed(
                    partial(paretoid.select, points[kept], K, pareto_filter=False)
                )[0]
            same, speed = np.array_equal(picks.labels >= 0, kept), peer_seconds / seconds
            target = 2 if on_front == ROWS else 1
            met = verdict(same and speed >= target)
            yield objectives, f"{kept.mean():.0%}", seconds, peer_seconds, speed, target, same, met


def run(data: Path | None) -> None:
    header = "Objectives", "On the front", "`select`, s", "moocore, s", "Speed-up", "Target"
    table("1,000,000 rows, k = 100", (*header, "Same candidates", ""), lines())
