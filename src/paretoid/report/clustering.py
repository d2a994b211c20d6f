"""The web report of a clustering."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from paretoid.arrays import Floats, Ints
from paretoid.plots.layout import cluster_planes
from paretoid.report.pages import page, rounded
from paretoid.views import ClusteringView, sampled

_MOST_ROWS, _MOST_FEATURES, _MOST_SOLUTIONS = 4_000, 30, 60
_DECODED_CELLS = 50_000_000  # each solution is decoded for every row, so large fits show fewer


def clustering_page(view: ClusteringView, path: str | Path | None = None) -> str:
    """Return a page of a fitted model's front beside its rows, and write it to `path` if given.

    The page works offline and is under 10 MB.
    """
    front, total = view.front, len(view.front.labels)
    kept = sampled(np.arange(len(view.rows)), _MOST_ROWS, front.labels[view.rows] + 1)
    shown = view.rows[kept]
    labels, cells = front.labels[shown], total * len(front.exemplars)
    count = int(np.clip(_DECODED_CELLS // cells, 4, _MOST_SOLUTIONS))
    along = np.argsort(front.scores[:, 0], kind="stable")
    spread = along[np.linspace(0, len(along) - 1, min(count, len(along)), dtype=int)]
    solutions = np.union1d(spread, [front.chosen])

    def solution(i: int) -> dict[str, Any]:
        is_chosen = i == front.chosen
        sizes = front.sizes if is_chosen else np.bincount(view.partition(i))
        own, certainty = view.reading(i, shown)
        return {
            "number": i,
            "scores": front.scores[i],
            "sizes": sizes,
            "noise": front.noise * is_chosen,
            "tints": np.arange(len(sizes)) if is_chosen else _matching(own, len(sizes), labels),
            "labels": labels if is_chosen else own,
            "certainty": (certainty * 100).round().astype(int),
        }

    views: dict[str, Floats] = {}
    for places, titles in cluster_planes(view):
        views |= zip(titles, places[kept].T, strict=True)
    views |= zip(view.features[:_MOST_FEATURES], view.points[kept].T, strict=False)
    notes = []
    if len(shown) < total:
        notes.append(
            f"The page holds a random sample of {len(shown):,} of the {total:,} rows. "
            "The sizes are of them all."
        )
    if len(solutions) < len(along):
        notes.append(f"It shows {len(solutions)} of the front's {len(along)} solutions.")
    data = {
        "views": [{"name": name, "values": _with_gaps(values)} for name, values in views.items()],
        "positions": shown,
        "distances": front.distances,
        "opposed": _most_opposed(front.scores),
        "solutions": [solution(i) for i in solutions.tolist()],
        "chosen": np.searchsorted(solutions, front.chosen),
    }
    return page("clustering.html", data, path, title=front.title, reason=front.reason, notes=notes)


def _with_gaps(values: Floats) -> list[float | None]:
    """Return rounded numbers, and None for an empty cell."""
    filled = ~np.isnan(values)
    numbers = iter(rounded(values[filled]) if filled.any() else [])
    return [next(numbers) if is_filled else None for is_filled in filled]


def _most_opposed(scores: Floats) -> list[int]:
    """Return the two distances that disagree most about the solutions' order."""
    ranks = scores.argsort(axis=0).argsort(axis=0)
    gaps = np.abs(ranks[:, :, None] - ranks[:, None, :]).sum(axis=0) - np.eye(scores.shape[1])
    return [int(j) for j in np.unravel_index(gaps.argmax(), gaps.shape)]


def _matching(labels: Ints, k: int, chosen: Ints) -> Ints:
    """Give each cluster the colour of the chosen answer's cluster that it most overlaps."""
    overlap = np.zeros((k, max(k, chosen.max() + 1)))
    np.add.at(overlap, (labels, chosen), chosen >= 0)
    return linear_sum_assignment(overlap, maximize=True)[1]
