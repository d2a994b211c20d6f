"""The web report of a clustering."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from paretoid.arrays import Floats, Ints
from paretoid.plots.layout import certainty, plane, sampled
from paretoid.report.pages import page, rounded
from paretoid.views import ClusteringView

_MOST_ROWS, _MOST_FEATURES, _MOST_SOLUTIONS = 4_000, 30, 60
_DECODED_CELLS = 50_000_000  # each solution is decoded for every row, so large fits show fewer


def clustering_page(view: ClusteringView, path: str | Path | None = None) -> str:
    """Return a page of a fitted model's front beside its rows, and write it to `path` if given.

    The page works offline and is under 10 MB.
    """
    points, names, front = view
    shown = sampled(np.arange(len(points)), _MOST_ROWS, front.labels)
    labels, cells = front.labels[shown], len(points) * len(front.exemplars)
    count = int(np.clip(_DECODED_CELLS // cells, 4, _MOST_SOLUTIONS))
    along = np.argsort(front.scores[:, 0], kind="stable")
    spread = along[np.linspace(0, len(along) - 1, min(count, len(along)), dtype=int)]
    solutions = np.union1d(spread, [front.chosen])

    def solution(i: int) -> dict[str, Any]:
        memberships = front.memberships(i)
        own, k = memberships.argmax(axis=1), memberships.shape[1]
        return {
            "number": i,
            "scores": front.scores[i],
            "sizes": np.bincount(own, minlength=k),
            "tints": np.arange(k) if i == front.chosen else _matching(own[shown], k, labels),
            "labels": own[shown],
            "certainty": (certainty(memberships[shown]) * 100).round().astype(int),
        }

    places, titles = plane(points[shown], names, labels)
    views = dict(zip(titles, places.T, strict=True))
    views |= dict(zip(names[:_MOST_FEATURES], points[shown].T, strict=False))
    notes = []
    if len(shown) < len(points):
        notes.append(
            f"The page holds a random sample of {len(shown):,} of the {len(points):,} rows. "
            "The sizes are of them all."
        )
    if len(solutions) < len(along):
        notes.append(f"It shows {len(solutions)} of the front's {len(along)} solutions.")
    data = {
        "views": [{"name": name, "values": rounded(values)} for name, values in views.items()],
        "positions": shown,
        "distances": front.distances,
        "opposed": _most_opposed(front.scores),
        "solutions": [solution(i) for i in solutions.tolist()],
        "chosen": np.searchsorted(solutions, front.chosen),
    }
    return page("clustering.html", data, path, title=front.title, reason=front.reason, notes=notes)


def _most_opposed(scores: Floats) -> list[int]:
    """Return the two distances that disagree most about the solutions' order."""
    ranks = scores.argsort(axis=0).argsort(axis=0)
    gaps = np.abs(ranks[:, :, None] - ranks[:, None, :]).sum(axis=0) - np.eye(scores.shape[1])
    return [int(j) for j in np.unravel_index(gaps.argmax(), gaps.shape)]


def _matching(labels: Ints, k: int, chosen: Ints) -> Ints:
    """Give each cluster the colour of the chosen answer's cluster that it most overlaps."""
    overlap = np.zeros((k, max(k, chosen.max() + 1)))
    np.add.at(overlap, (labels, chosen), 1)
    return linear_sum_assignment(overlap, maximize=True)[1]
