"""The picture of a study: each algorithm's runs, in a panel for each indicator."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from paretoid.arrays import Floats
from paretoid.catalogue import INDICATORS
from paretoid.checks import one_of
from paretoid.plots import style
from paretoid.plots.layout import direction
from paretoid.plots.palette import ARCHIVE, INK, MUTED, colour
from paretoid.views import group_name

if TYPE_CHECKING:
    import pandas as pd

_PANELS_IN_A_ROW = 3
_MOST_ALGORITHMS = 100
_LONGEST_NAME = 40
_LETTER = 0.07  # inches
_LOG_RATIO = 100  # values that differ by more get a log scale
_TINTS = {"+": colour(0), "-": colour(1), "=": ARCHIVE, "?": ARCHIVE}


def plot_scores(
    scores: "pd.DataFrame",
    indicator: str | None = None,
    ax: Axes | None = None,
    *,
    by: Hashable | list[Hashable] = None,
    baseline: Hashable = None,
    alpha: float = 0.05,
) -> Axes:
    """Draw the result of `score`: a dot for each run, and for each algorithm its mean and mark.

    Each indicator gets a panel of a new figure, and the first panel is returned. Given `indicator`
    or `ax`, that indicator or the first is drawn alone. The other options are those of `summarise`.

    Examples:
        >>> ax = plot_scores(paretoid.score([[0, 2], [2, 0], [1, 2]], by=["a", "a", "b"]))
    """
    from paretoid.significance import runs_of, summarise

    is_one_set = by is None and scores.index.names == [None] and len(scores) == 1
    scores = scores.set_axis([""]).rename_axis("set") if is_one_set else scores
    summary = summarise(scores, by, baseline=baseline, alpha=alpha)
    if len(summary) > _MOST_ALGORITHMS:
        raise ValueError(
            f"a picture has room for {_MOST_ALGORITHMS} algorithms, not {len(summary):,}: "
            "group by two columns, the algorithm and the run"
        )
    names = [name for name in scores.columns if name in INDICATORS]
    if indicator is not None or ax is not None:
        names = [one_of("indicator", indicator or names[0], names)]
    algorithms, runs = runs_of(scores, by)
    runs = [runs[at] for at in algorithms.get_indexer(summary.index)]
    labels = [_label(name) for name in summary.index]
    is_tested = len(summary) > 1 and summary["runs"].max() > 1
    first = summary.index.get_level_values(-1)[0] if baseline is None else baseline
    note = "A dot is a run, and a bar the mean. " * bool(summary["runs"].max() > 1)
    if is_tested:
        note += f"Against {_label(first)}, at {alpha:g}: + better, − worse, = no difference shown"
        if "energy" in names and "?" in set(summary["energy_mark"]):
            note += f", ? {'unlike' if 'equal_sizes' in scores.attrs else 'unknown'} sizes"
    panels = [ax] if ax is not None else _panels(len(names), labels, note)
    for panel, name in zip(panels, names, strict=True):
        samples = [own[name].to_numpy(float) for own in runs]
        _draw(style.canvas(panel), name, samples, list(summary[f"{name}_mark"]) * bool(is_tested))
        panel.set_yticks(range(len(labels)), labels, color=INK, **style.PLAIN)
    for at, panel in enumerate(panels):
        panel.tick_params(labelleft=at % _PANELS_IN_A_ROW == 0)
    style.caption(panels[0], "Scores", note)
    for text in panels[0].texts[-1:]:  # the note runs above the other panels too
        text.set_in_layout(len(panels) == 1)
    return panels[0]


def _panels(count: int, labels: list[str], note: str) -> list[Axes]:
    import matplotlib.pyplot as plt

    across = min(count, _PANELS_IN_A_ROW)
    down = -(-count // across)
    width = max(3.2 * across, 6, 1 + _LETTER * len(note)) + _LETTER * max(map(len, labels))
    figure = plt.figure(figsize=(width, 0.7 + down * (1.1 + 0.3 * len(labels))))
    figure.set_layout_engine("constrained", w_pad=0.15, h_pad=0.15)
    return [figure.add_subplot(down, across, at + 1) for at in range(count)]


def _draw(ax: Axes, name: str, samples: list[Floats], marks: list[str]) -> None:
    shown, finite = INDICATORS[name], [sample[np.isfinite(sample)] for sample in samples]
    beside: dict[str, Any] = {"xycoords": ("axes fraction", "data"), "textcoords": "offset points"}
    for row, (sample, values) in enumerate(zip(samples, finite, strict=True)):
        tint = _TINTS[marks[row]] if marks else colour(0)
        heights = row + (np.linspace(-0.2, 0.2, len(values)) if len(values) > 1 else 0 * values)
        ax.scatter(values, heights, s=22, color=tint, alpha=0.8, linewidths=0, zorder=3)
        notes = [marks[row].replace("-", "−")] if marks else []
        if lost := len(sample) - len(values):
            notes.append(f"{lost} at ∞")
        elif len(sample) > 1:
            ax.vlines(sample.mean(), row - 0.34, row + 0.34, color=INK, linewidth=1.6, zorder=4)
        ax.annotate("  ".join(notes), (1, row), (4, 0), color=INK, size=11, va="center", **beside)
    values = np.concatenate(finite)
    if is_log := bool(len(values) and 0 < values.min() < values.max() / _LOG_RATIO):
        ax.set_xscale("log")
        ax.tick_params(which="minor", length=0)
    else:
        ax.xaxis.set_major_locator(MaxNLocator(4))
        ax.xaxis.get_offset_text().set(color=MUTED, size=9)
    ax.set_ylim(len(samples) - 0.5, -0.5)
    ax.grid(visible=False, axis="y")
    style.name_axes(ax, [f"{shown.label}\n({direction(shown.maximise)}{', log scale' * is_log})"])


def _label(name: Hashable) -> str:
    text = group_name(name)
    return text if len(text) <= _LONGEST_NAME else f"…{text[1 - _LONGEST_NAME :]}"
