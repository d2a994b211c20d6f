"""The look that all pictures share. It is set on their axes, never in Matplotlib's settings."""

from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patheffects import withStroke
from matplotlib.transforms import Bbox

from paretoid.arrays import Floats
from paretoid.plots.layout import Axis
from paretoid.plots.palette import INK, MUTED, RULE

HALO = [withStroke(linewidth=3, foreground="white")]
# Names from a user's file are text: "cost in $ or k$" is no formula.
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}


def canvas(ax: Axes | None, *, width: float = 7.2, projection: str | None = None) -> Axes:
    """Return `ax`, or new axes, with quiet rules and ticks."""
    if ax is None:
        import matplotlib.pyplot as plt

        figure = plt.figure(figsize=(width, 6 if projection else 5))
        figure.set_layout_engine("constrained", w_pad=0.15, h_pad=0.15)
        with plt.rc_context({"grid.color": RULE}):  # 3-D axes take it only when they are made
            ax = figure.add_subplot(projection=projection)
    ax.tick_params(colors=MUTED, labelsize=9, length=0, pad=5)
    if ax.name != "3d":
        ax.spines[:].set_visible(False)
        ax.grid(color=RULE, linewidth=0.8)
        ax.set_axisbelow(True)
    return ax


def caption(ax: Axes, title: str, note: str) -> None:
    """Set a bold title with a line of small print under it."""
    ax.set_title(title, loc="left", color=INK, fontsize=13, fontweight="bold", pad=26, **PLAIN)
    where: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points"}
    ax.annotate(note, (0, 1), (0, 10), color=MUTED, fontsize=9, **where, **PLAIN)


def name_axes(ax: Axes, names: Sequence[str]) -> None:
    """Label the x, y and z axes."""
    for letter, name in zip("xyz", names, strict=False):
        getattr(ax, f"set_{letter}label")(name, color=INK, fontsize=10, labelpad=8, **PLAIN)


def scale_axes(ax: Axes, axes: Sequence[Axis]) -> None:
    """Name and scale the x, y and z axes, in the objectives' own units."""
    gap = "\n" if ax.name == "3d" else "    "
    hints = [
        axis.hint.strip("←→ ").replace(" →", "") if ax.name == "3d" else axis.hint for axis in axes
    ]
    name_axes(ax, [f"{axis.name}{gap}({hint})" for axis, hint in zip(axes, hints, strict=True)])
    for letter, axis in zip("xyz", axes, strict=False):
        if axis.log and ax.name != "3d":
            ax.set(**{f"{letter}scale": "log"})
            getattr(ax, f"set_{letter}ticks")(*axis.ticks())
            getattr(ax, f"set_{letter}ticks")([], minor=True)
        elif axis.bend or axis.log:
            getattr(ax, f"set_{letter}scale")("function", functions=(axis.forward, axis.inverse))
            getattr(ax, f"set_{letter}ticks")(*axis.ticks())
        elif axis.is_narrow:  # Matplotlib would print the last digits, and an offset
            values, labels = axis.ticks()
            step = 1 + (letter != "y" and len(values) > 3)
            getattr(ax, f"set_{letter}ticks")(values[::step], labels[::step])
        low, high = axis.forward(np.array([axis.low, axis.high]))
        margin = 0.05 * (high - low)
        getattr(ax, f"set_{letter}lim")(axis.inverse(low - margin), axis.inverse(high + margin))


def parallel_axes(ax: Axes, axes: Sequence[Axis]) -> None:
    """Draw an upright axis for each objective, with its best value at the top."""
    ax.grid(visible=False)
    ax.set(xlim=(-0.45, len(axes) - 0.7), ylim=(-0.03, 1.03), yticks=[])
    names = [
        f"{axis.name}\n({'max' if axis.maximise else 'min'}{', log' * axis.log})" for axis in axes
    ]
    slant: dict[str, Any] = {}
    if max(len(axis.name) for axis in axes) * len(axes) > 11 * ax.figure.bbox.width / ax.figure.dpi:
        slant = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"}
    ax.set_xticks(range(len(axes)), names, color=INK, fontsize=10, **slant, **PLAIN)
    ax.set_ylabel("better →", color=MUTED, fontsize=10, loc="top")
    ax.vlines(range(len(axes)), 0, 1, color=MUTED, linewidth=1, zorder=3)
    for x, axis in enumerate(axes):
        for value, label in zip(*axis.ticks(), strict=True):
            style: dict[str, Any] = {"ha": "right", "va": "center", "path_effects": HALO}
            ax.text(x, _height(axis, value), f"{label} –", color=INK, size=8, zorder=6, **style)


def parallel_lines(ax: Axes, axes: Sequence[Axis], values: Floats, **style: Any) -> Floats:
    """Draw a line for each row, and return its heights."""
    heights = np.column_stack([_height(axis, values[:, j]) for j, axis in enumerate(axes)])
    across = np.broadcast_to(np.arange(len(axes)), heights.shape)
    ax.add_collection(LineCollection(list(np.dstack([across, heights])), **style), autolim=False)
    return heights


def label_points(ax: Axes, points: Floats, names: Sequence[str]) -> None:
    """Name each point, on the first side where the name covers nothing else."""
    ax.autoscale_view()
    unit = 72 / ax.figure.dpi
    spots = ax.transData.transform(points) * unit
    taken = [Bbox.from_bounds(x - 4, y - 4, 8, 8) for x, y in spots]
    for point, (x, y), name in zip(points, spots, names, strict=True):
        width = 5.2 * len(name)
        sides = [(7, -4), (-7 - width, -4)]
        sides += [(dx, dy) for dy in (7, -16, 18, -27) for dx in (-width / 2, 2, -2 - width)]
        boxes = [Bbox.from_bounds(x + dx, y + dy, width, 9) for dx, dy in sides]
        side = int(np.argmin([box.count_overlaps(taken) for box in boxes]))
        taken.append(boxes[side])
        ax.annotate(name, point, sides[side], textcoords="offset points", color=INK, size=9)


def save(ax: Axes, path: str | Path | IO[bytes], *, dpi: int = 160) -> None:
    """Write the figure that holds `ax`, by extension or else as PNG, and close it.

    Examples:
        >>> save(paretoid.select([[0, 2], [1, 1], [2, 0]], 2).plot(), "picks.svg")
    """
    import matplotlib.pyplot as plt

    figure = ax.figure.figure  # the whole figure, if the axes are in a subfigure
    figure.savefig(path, dpi=dpi, format=None if isinstance(path, str | Path) else "png")
    plt.close(figure)


def _height(axis: Axis, values: Any) -> Any:
    return axis.place(values) if axis.maximise else 1 - axis.place(values)
