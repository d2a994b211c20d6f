"""The archives that selection is measured on: public ones, or generated stand-ins."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import scipy.io

MAX_ROWS = 10_000
FRONT_PICKS = {3: 91, 5: 210, 8: 156, 10: 275}


class Case(NamedTuple):
    name: str
    points: np.ndarray
    k: int


def sphere(rows: int, objectives: int, seed: int = 0) -> np.ndarray:
    """Return random points of a concave front, none of them dominated."""
    points = np.abs(np.random.default_rng(seed).normal(size=(rows, objectives)))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def fronts(data: Path | None) -> list[Case]:
    """Return the BenchSS fronts with that study's k."""
    if data is None:
        return [Case(f"sphere_M{m}", sphere(MAX_ROWS, m), k) for m, k in FRONT_PICKS.items()]
    loaded = {path.stem: np.load(path) for path in sorted((data / "fronts").glob("*.npy"))}
    return [Case(name, points, FRONT_PICKS[points.shape[1]]) for name, points in loaded.items()]


def archives(data: Path | None) -> list[Case]:
    """Return real archives, min-max scaled, with k = 100 or a tenth of the rows if that is less."""
    if data is None:
        return [Case(f"uneven_M{m}", sphere(500 * m, m) ** 4, 100) for m in (2, 3, 6)]
    cases = []
    for path in sorted((data / "archives").iterdir()):
        raw = scipy.io.loadmat(path)["result"] if path.suffix == ".mat" else np.loadtxt(path)
        points = np.ascontiguousarray(raw, dtype=float)
        if len(points) > MAX_ROWS:
            points = np.random.default_rng(0).choice(points, MAX_ROWS, replace=False)
        span = np.ptp(points, axis=0)
        points = (points - points.min(axis=0)) / np.where(span > 0, span, 1)
        cases.append(Case(path.stem, points, min(100, len(points) // 10)))
    return cases
