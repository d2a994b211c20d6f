"""Pictures of a clustering and of the front that it was chosen from."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from paretoid.plots import style
from paretoid.plots.layout import Axis, certainty, plane, sampled
from paretoid.plots.palette import COLOURS, INK, colour
from paretoid.views import ClusteringView, FrontView, counted

_MOST_POINTS = 30_000
_MARKERS = "os^Dv"  # once the colours run out


def draw_clustering(view: ClusteringView, ax: Axes | None = None) -> Axes:
    """Draw the rows, coloured by cluster, the uncertain ones paler.

    More than two features are shown by their principal components. Many rows are drawn as a sample.
    """
    points, names, front = view
    ax, exemplars = style.canvas(ax), front.exemplars
    shown = np.union1d(sampled(np.arange(len(points)), _MOST_POINTS, front.labels), exemplars)
    labels = front.labels[shown]
    places, names = plane(points[shown], names, labels)
    colours = to_rgba_array(COLOURS)[labels % len(COLOURS)]
    colours[:, 3] = 0.2 + 0.75 * certainty(front.memberships(front.chosen)[shown])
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
    note = f"By {front.distance} distance. Paler rows are less certain."
    if len(shown) < len(points):
        note += f" A sample of {len(shown):,} is drawn."
    style.caption(ax, front.title, note)
    return ax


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
