"""The picture of a selection: the picks over their archive."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from paretoid.arrays import Floats, Ints
from paretoid.plots import style
from paretoid.plots.layout import MOST_NUMBERED, Axis, objective_axes, pick_tints
from paretoid.plots.palette import ARCHIVE, INK, STAR, colour, colours, ink_on
from paretoid.views import SelectionView, sampled

_MOST_POINTS, _MOST_LINES = 20_000, 1_500
_MOST_KEYED = 18  # groups
# Large enough that its points show around the disc of a pick that is the compromise too.
_STAR: dict[str, Any] = {"marker": "*", "c": STAR, "edgecolors": INK, "lw": 0.8, "zorder": 6}


def draw_selection(view: SelectionView, ax: Axes | None = None) -> Axes:
    """Draw the picks, numbered from 1, over the candidates.

    Up to three objectives get a scatter plot, and more get parallel coordinates. On flat axes of
    your own, a third objective is the colour. A large archive is drawn as a sample, and says so.
    """
    values, labels, picked = view.values, view.labels, view.values[view.picks]
    candidates, axes = np.flatnonzero(labels >= 0), objective_axes(view)
    parallel = len(axes) > 3
    shown = sampled(candidates, _MOST_LINES if parallel else _MOST_POINTS, labels)
    tints, groups = pick_tints(view)
    note = "Grey: the candidates." if parallel else "Dots: what each pick stands for."
    note = note if len(picked) else "Grey: the candidates."
    best = values[[] if view.best is None else [view.best]]
    note += " Star: the compromise." * len(best)
    if parallel:
        ax = style.canvas(ax, width=min(max(7.2, 1.25 * len(axes)), 20))
        _parallel(ax, axes, values[shown], picked, tints)
        _star_line(ax, axes, best)
    else:
        ax = style.canvas(ax, projection="3d" if len(axes) == 3 else None)
        if len(axes) == 2 and len(candidates) < len(labels):
            others = values[sampled(np.flatnonzero(labels < 0), _MOST_POINTS)]
            x, y = others.T
            ax.scatter(x, y, s=9, c=ARCHIVE, alpha=0.22, lw=0, rasterized=True)
            note += " Grey: other rows." * bool(len(picked))
        _scatter(ax, axes, values[shown], picked, tints, labels[shown], best)
    if 1 < len(groups) <= _MOST_KEYED:
        keys = [Line2D([], [], marker="o", ls="", color=colour(j)) for j in range(len(groups))]
        blanks = [""] * len(keys)  # Matplotlib 3.9 would drop a name that starts with "_"
        legend = ax.legend(keys, blanks, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
        for text, group in zip(legend.get_texts(), groups, strict=True):
            text.set(text=group, color=INK, fontsize=9, **style.PLAIN)
    elif len(groups) > _MOST_KEYED:
        note += f" Colours: {len(groups):,} groups."
    if len(shown) < len(candidates):
        note += f" A sample of {len(shown):,} is drawn."
    style.caption(ax, view.title, note)
    return ax


def _scatter(
    ax: Axes,
    axes: list[Axis],
    archive: Floats,
    picked: Floats,
    tints: Ints,
    labels: Ints,
    best: Floats,
) -> None:
    alpha = float(np.clip(8 / np.sqrt(len(archive)), 0.06, 0.55))
    faint: dict[str, Any] = {"s": 14, "alpha": alpha, "lw": 0, "rasterized": True}
    faint["c"] = to_rgba_array(colours(tints.max() + 1))[tints[labels]] if tints.any() else ARCHIVE
    bold: dict[str, Any] = {"s": 30, "edgecolors": "white", "lw": 0.6, "zorder": 4}
    bold["c"] = discs = [colour(tint) for tint in tints]
    star: dict[str, Any] = _STAR | {
        "s": 900 if len(picked) <= MOST_NUMBERED else 200,
        "clip_on": False,
    }
    if len(axes) == 1:
        archive, picked, best = (np.hstack([rows, 0 * rows]) for rows in (archive, picked, best))
        ax.set_yticks([])
    if ax.name == "3d":
        _tilt(ax, axes)
        bold["depthshade"] = faint["depthshade"] = star["depthshade"] = False
    elif len(axes) == 3:
        bold |= {"c": picked[:, 2], "cmap": "cividis", "vmin": axes[2].low, "vmax": axes[2].high}
        bold["norm"] = "log" if axes[2].log else "linear"
        axes, third, faint["c"] = axes[:2], axes[2], ARCHIVE
        archive, picked, best = archive[:, :2], picked[:, :2], best[:, :2]
    ax.scatter(*archive.T, **faint)
    ax.scatter(*best.T, **star)
    dots = ax.scatter(*picked.T, **bold)
    if "cmap" in bold:
        discs = dots.to_rgba(bold["c"]).tolist()
        bar = ax.figure.colorbar(dots, ax=ax)
        bar.set_label(f"{third.name}    ({third.hint})", color=INK, **style.PLAIN)
    style.scale_axes(ax, axes)
    if len(picked) <= MOST_NUMBERED:
        _number(ax, picked, discs)


def _tilt(ax: Any, axes: list[Axis]) -> None:
    """Look at the front's face, from the side of the worst values."""
    x, y = (-1 if axis.maximise else 1 for axis in axes[:2])
    ax.view_init(elev=24, azim=np.degrees(np.arctan2(y, x)) - 10)
    ax.set_box_aspect((4, 4, 3.4), zoom=0.97)
    ax.computed_zorder = False
    for axis in ax.xaxis, ax.yaxis, ax.zaxis:
        axis.set_pane_color("#F7F8FA")
        axis.line.set_color(ARCHIVE)
        axis.set_major_locator(MaxNLocator(5))
    ax.tick_params(pad=1, labelsize=8)


def _parallel(ax: Axes, axes: list[Axis], archive: Floats, picked: Floats, tints: Ints) -> None:
    style.parallel_axes(ax, axes)
    alpha = float(np.clip(4 / np.sqrt(len(archive)), 0.08, 0.5))
    style.parallel_lines(ax, axes, archive, color=ARCHIVE, alpha=alpha, lw=0.6, rasterized=True)
    numbered = 0 < len(picked) <= MOST_NUMBERED
    discs = [colour(tint) for tint in tints]
    width = 2 if numbered else 0.7
    heights = style.parallel_lines(ax, axes, picked, colors=discs, lw=width, zorder=4)
    if numbered:  # in a column to the right, in the order of the lines' ends
        last, ends = len(axes) - 1, heights[:, -1]
        spread = (np.argsort(np.argsort(ends)) + 0.5) / len(ends)
        places = np.column_stack([np.full(len(ends), last + 0.05 * len(axes)), spread])
        for end, (x, y), tint in zip(ends, places, discs, strict=True):
            ax.plot([last, x], [end, y], color=tint, lw=0.8, ls=":")
        ax.set_xlim(right=last + 0.07 * len(axes))
        _number(ax, places, discs, size=min(9, 150 / len(ends)))


def _star_line(ax: Axes, axes: list[Axis], best: Floats) -> None:
    heights = style.parallel_lines(ax, axes, best, color=INK, lw=1.2, ls="--", zorder=5)
    for line in heights:
        ax.scatter(range(len(axes)), line, s=130, clip_on=False, **_STAR)


def _number(ax: Axes, places: Floats, discs: list[Any], size: float = 9) -> None:
    """Put a numbered disc at each place. Where they overlap, the top one stays legible."""
    look: dict[str, Any] = {"ha": "center", "va": "center", "size": size, "weight": "bold"}
    for number, (place, tint) in enumerate(zip(places, discs, strict=True), 1):
        pad = 0.35 if number < 10 else 0.18
        disc = {"boxstyle": f"circle,pad={pad}", "fc": tint, "ec": "white"}
        look |= {"s": str(number), "color": ink_on(to_hex(tint)), "bbox": disc, "zorder": 7}
        ax.text(*place, **look)
