"""How good the picks from partitions are, beside those from the same rows in memory."""

from pathlib import Path

import dask.array
import numpy as np
from scipy.spatial import KDTree

import paretoid
from benchmarks.archives import sphere
from benchmarks.harness import table, verdict

ROWS, K = 2_000_000, 100
EQUAL = (ROWS // 20,) * 20
UNEQUAL = (10, 1_700_000, 0, 990, *(1000,) * 49, 250_000)


def archives():
    yield "3 objectives", sphere(ROWS, 3)
    noise = np.random.default_rng(1).uniform(1, 1.003, (ROWS, 1))
    yield "3 objectives, noisy", sphere(ROWS, 3) * noise
    yield "8 objectives", sphere(ROWS, 8)


def lines():
    for name, points in archives():
        in_memory = paretoid.select(points, K, indicator="igd")
        front = points[in_memory.labels >= 0]
        unit, by_first = np.ptp(front, axis=0), points[points[:, 0].argsort()]
        for layout, rows, sizes in (
            ("shuffled", points, EQUAL),
            ("sorted", by_first, EQUAL),
            ("unequal", points, UNEQUAL),
        ):
            picks = paretoid.select(dask.array.from_array(rows, (sizes, -1)), K, indicator="igd")
            ratio = KDTree(picks.rows / unit).query(front / unit)[0].mean() / in_memory.igd
            counts = f"{len(front):,}", f"{picks.counts.sum():,}"
            ratios = f"{ratio:.4f}", f"{picks.igd / in_memory.igd:.4f}"
            yield name, layout, *counts, *ratios, verdict(ratio <= 1.01)


def run(data: Path | None) -> None:
    header = "Archive", "Partitions", "Front", "Candidates", "IGD on the front", "IGD reported", ""
    table("2,000,000 rows, k = 100; IGD as a ratio to that in memory", header, lines())
