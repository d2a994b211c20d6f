"""Pictures of a clustering and of the front that it was chosen from."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from paretoid.arrays import Floats
from paretoid.plots import style
from paretoid.plots.layout import Axis, cluster_planes, example_rows
from paretoid.plots.palette import ARCHIVE, COLOURS, INK, colour, colours
from paretoid.views import ClusteringView, FrontView, counted

_MOST_RINGED, _MOST_NUMBERED = 20, 60  # clusters
_MARKERS = "os^Dv"  # once the colours that all readers tell apart run out


def draw_clustering(view: ClusteringView, ax: Axes | None = None) -> Axes:
    """Draw the rows, coloured by cluster, the uncertain ones paler, and noise in grey."""
    front, shown = view.front, view.rows
    ax, exemplars, labels = style.canvas(ax), front.exemplars, front.labels[shown]
    places, names = cluster_planes(view)[0]
    tints = to_rgba_array(colours(len(exemplars)))[labels]
    tints[:, 3] = 0.2 + 0.75 * view.certainty
    tints[labels < 0] = to_rgba_array(ARCHIVE, 0.7)
    size = float(np.clip(700 / np.sqrt(len(shown)), 3, 40))
    shapes = np.where(labels < 0, -1, labels // len(COLOURS) % len(_MARKERS))  # noise lies lowest
    for shape in np.unique(shapes):
        rows = shapes == shape
        look: dict[str, Any] = {"marker": _MARKERS[max(shape, 0)], "rasterized": len(shown) > 2_000}
        ax.scatter(places[rows, 0], places[rows, 1], s=size, c=tints[rows], lw=0, **look)
    if len(exemplars) <= _MOST_NUMBERED:
        _number(ax, places[example_rows(view, places)])
    style.name_axes(ax, names)
    notes = [f"By {front.distance} distance."]
    if len(exemplars) > 1:
        notes.append("Paler rows are less certain.")
    if front.noise:
        notes.append(f"Grey: {counted(front.noise, 'row')} of noise.")
    if len(shown) < len(front.labels):
        notes.append(f"A sample of {len(shown):,} is drawn.")
    if len(exemplars) > _MOST_NUMBERED:
        notes.append("Too many to number.")
    if places is view.layout:  # whose coordinates mean nothing
        ax.set(xticks=[], yticks=[])
    style.caption(ax, front.title, " ".join(notes))
    return ax


def _number(ax: Axes, places: Floats) -> None:
    """Write each cluster's number on its exemplar, or beside it if rings would hide clusters."""
    for label, (x, y) in enumerate(places):
        look: dict[str, Any] = {"color": INK, "size": 8, "weight": "bold"}
        if len(places) <= _MOST_RINGED:
            ring = {"boxstyle": "circle,pad=0.25", "fc": "white", "ec": colour(label), "lw": 1.5}
            ax.text(x, y, str(label), ha="center", va="center", bbox=ring, **look)
        else:
            look |= {"textcoords": "offset points", "path_effects": style.HALO}
            ax.annotate(str(label), (x, y), (4, 4), **look)


def draw_front(front: FrontView, ax: Axes | None = None) -> Axes:
    """Draw each solution on the front by its objectives, and mark the chosen one.

    Two distances get a scatter plot, and more get parallel coordinates.
    """
    ax = style.canvas(ax)
    scores, chosen = front.scores, [front.chosen]
    axes = [Axis.over(name, scores[:, j]) for j, name in enumerate(front.distances)]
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
    title = f"{counted(len(scores), 'solution')} on the front"
    style.caption(ax, title, "How well each fits each distance. Orange: the chosen one.")
    return ax
