"""Pictures of a clustering and of the front that it was chosen from."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from numpy.typing import ArrayLike

from paretoid.plots import style
from paretoid.plots.palette import COLOURS, INK, colour
from paretoid.plots.views import (
    Axis,
    certainty,
    clustering_title,
    features,
    plane,
    require_fitted,
    sampled,
)

_MOST_POINTS = 30_000
_MARKERS = "os^Dv"  # once the colours run out


def plot_clustering(model: Any, X: ArrayLike, ax: Axes | None = None) -> Axes:
    """Draw the rows X that `model` was fitted on, coloured by cluster, the uncertain ones paler.

    More than two features are shown by their principal components. Many rows are drawn as a sample.
    """
    require_fitted(model)
    points, names = features(X, len(model.labels_))
    ax = style.canvas(ax)
    exemplars = model.medoid_indices_
    shown = np.union1d(sampled(np.arange(len(points)), _MOST_POINTS, model.labels_), exemplars)
    labels = model.labels_[shown]
    places, names = plane(points[shown], names, labels)
    colours = to_rgba_array(COLOURS)[labels % len(COLOURS)]
    colours[:, 3] = 0.2 + 0.75 * certainty(model.memberships_[shown])
    size = float(np.clip(700 / np.sqrt(len(shown)), 3, 40))
    shapes = labels // len(COLOURS) % len(_MARKERS)
    for shape in np.unique(shapes):
        rows = shapes == shape
        look: dict[str, Any] = {"marker": _MARKERS[shape], "rasterized": len(shown) > 2_000}
        ax.scatter(places[rows, 0], places[rows, 1], s=size, c=colours[rows], lw=0, **look)
    if len(exemplars) <= 60:
        for label, (x, y) in enumerate(places[np.searchsorted(shown, exemplars)]):
            ring = {"boxstyle": "circle,pad=0.25", "fc": "white", "ec": colour(label), "lw": 1.5}
            look = {"ha": "center", "va": "center", "size": 8, "weight": "bold", "bbox": ring}
            ax.text(x, y, str(label), color=INK, **look)
    style.name_axes(ax, names)
    note = f"By {model.distance_} distance. Paler rows are less certain."
    if len(shown) < len(points):
        note += f" A sample of {len(shown):,} is drawn."
    style.caption(ax, clustering_title(model), note)
    return ax


def plot_front(model: Any, ax: Axes | None = None) -> Axes:
    """Draw each solution on a fitted model's front by its objectives, and mark the chosen one.

    Two distances get a scatter plot, and more get parallel coordinates.
    """
    require_fitted(model)
    ax = style.canvas(ax)
    scores, chosen = model.front_.objectives, [model.solution_]
    axes = [Axis.over(name, scores[:, j]) for j, name in enumerate(model.front_.distances)]
    if len(axes) == 2:
        x, y = scores.T
        ax.scatter(x, y, s=45, c=colour(0), alpha=0.75, edgecolors="white")
        ax.scatter(x[chosen], y[chosen], s=330, c=colour(1), marker="*", edgecolors="white")
        style.scale_axes(ax, axes)
    else:
        style.parallel_axes(ax, axes)
        style.parallel_lines(ax, axes, scores, color=colour(0), alpha=0.45, lw=1.2)
        heights = style.parallel_lines(ax, axes, scores[chosen], color=colour(1), lw=3, zorder=4)
        ax.scatter(range(len(axes)), heights[0], s=60, c=colour(1), edgecolors="white", zorder=5)
    title = f"{len(scores)} solution{'s' * (len(scores) > 1)} on the front"
    style.caption(ax, title, "How well each fits each distance. Orange: the chosen one.")
    return ax
