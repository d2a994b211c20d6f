"""Pictures of an indicator: against the number of picks, and against each method's time."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from paretoid.arrays import Floats
from paretoid.catalogue import INDICATORS, Indicator
from paretoid.checks import one_of
from paretoid.plots import style
from paretoid.plots.layout import Axis, direction
from paretoid.plots.palette import ARCHIVE, colour

if TYPE_CHECKING:
    import pandas as pd


def plot_curve(curve: Floats, indicator: str = "igd", ax: Axes | None = None) -> Axes:
    """Draw the result of `indicator_curve`: the indicator against the number of picks.

    Examples:
        >>> ax = plot_curve(paretoid.indicator_curve([[0, 2], [1, 1], [2, 0]], 3))
    """
    shown = INDICATORS[one_of("indicator", indicator, INDICATORS)]
    ax = style.canvas(ax)
    marker = "o" if len(curve) <= 50 else ""
    ax.plot(range(1, len(curve) + 1), curve, color=colour(0), marker=marker, mec="white", lw=2)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set_ylim(bottom=0)
    style.name_axes(ax, ["number of picks, k", f"{_named(shown)}    ({direction(shown.maximise)})"])
    style.caption(ax, "How many picks?", shown.reading)
    return ax


def plot_comparison(scores: "pd.DataFrame", ax: Axes | None = None) -> Axes:
    """Draw the result of `compare`: the first column that names an indicator against `seconds`.

    Examples:
        >>> ax = plot_comparison(paretoid.compare([[0, 2], [1, 1], [2, 0]], 2, runs=1))
    """
    if not (names := [name for name in scores.columns if name in INDICATORS]):
        raise ValueError(f"scores needs a column that is one of {', '.join(INDICATORS)}")
    ax, shown = style.canvas(ax), INDICATORS[names[0]]
    seconds, means = scores["seconds"].to_numpy(), scores[shown.name].to_numpy()
    losses = -means if shown.maximise else means
    beaten = ((seconds[:, None] > seconds) & (losses[:, None] >= losses)).any(axis=1)
    tints = np.where(beaten, ARCHIVE, colour(0))
    ax.scatter(seconds, means, s=70, c=tints, edgecolors="white", zorder=3)
    ax.set_xscale("log")
    axis = Axis.over(f"mean {_named(shown)}", means, maximise=shown.maximise)
    if 0 < 5 * (usual := abs(float(np.median(means)) - axis.best)) < axis.high - axis.low:
        axis = axis._replace(bend=usual)  # or one poor method would flatten the rest
        ax.set_yscale("function", functions=(axis.forward, axis.inverse))
        ax.set_yticks(*axis.ticks())
    ax.margins(0.15, 0.12)
    ax.xaxis.set(
        major_locator=LogLocator(subs=(1, 2, 5) if seconds.max() < 100 * seconds.min() else (1,)),
        major_formatter=FuncFormatter(lambda value, _: f"{value:g}"),
        minor_formatter=NullFormatter(),
    )
    ax.tick_params(which="minor", length=0)
    style.label_points(ax, np.column_stack([seconds, means]), list(map(str, scores.index)))
    style.name_axes(ax, ["seconds    (← lower is better)", f"{axis.name}    ({axis.hint})"])
    style.caption(ax, "Quality against time", "Blue: no method is both better and quicker")
    return ax


def _named(indicator: Indicator) -> str:
    return f"{indicator.label}, {indicator.unit}" if indicator.unit else indicator.label
