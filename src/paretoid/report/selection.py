"""The web report of a selection."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from paretoid.plots.layout import MOST_NUMBERED, Axis, objective_axes, pick_tints
from paretoid.plots.palette import STAR
from paretoid.report.pages import DATA_BYTES, page, rounded, to_json
from paretoid.tables import as_text, formulas
from paretoid.views import SelectionView, sampled

_MOST_CANDIDATES, _MOST_PICKS = 3_000, 2_000
_BYTES_PER_VALUE = 32  # a number and its place on the axis
_BYTES_PER_ESCAPE = 5  # more, for each of <>&' in a script


def selection_page(view: SelectionView, path: str | Path | None = None, source: str = "") -> str:
    """Return a page that works offline and is under 10 MB, and write it to `path` if given.

    `source` is the file that the archive came from.
    """
    picks, candidates = view.picks, view.candidates
    axes, (tints, groups) = objective_axes(view), pick_tints(view)
    cells = as_text(as_frame(view.rows)).iloc[:_MOST_PICKS]
    listed = cells.to_numpy().tolist()
    sizes = [_size(row) + 3 * _BYTES_PER_VALUE * len(axes) for row in listed]
    k = int(np.searchsorted(np.cumsum(sizes), DATA_BYTES / 2))
    room = DATA_BYTES // 3 // (_BYTES_PER_VALUE * len(axes))
    shown = sampled(np.flatnonzero(view.labels >= 0), min(_MOST_CANDIDATES, room), view.labels)
    shown = shown if view.best is None else np.union1d(shown, view.best)
    drawn = np.concatenate([picks[:k], shown[~np.isin(shown, picks[:k])]])

    notes = []
    if len(shown) < candidates:
        notes.append(
            f"The page holds a random sample of {len(drawn):,} of the {candidates:,} "
            "candidates. Each pick's count and ranges are of them all."
        )
    if k < len(picks):
        notes.append(f"It lists only the first {k:,} of the {len(picks):,} picks.")
    data = {
        "axes": [_axis(axis, view.values[drawn, j]) for j, axis in enumerate(axes)],
        "positions": view.positions[drawn],
        "labels": view.labels[drawn],
        "best": None if view.best is None else drawn.tolist().index(view.best),
        "star": STAR,
        "columns": list(cells.columns),
        "objectives": view.objectives,
        "rows": listed[:k],
        "tints": tints[:k],
        "counts": view.counts[:k],
        "ranges": view.ranges[:k],
        "numbered": len(picks) <= MOST_NUMBERED,
        "apostrophes": _apostrophes(cells[:k]),
    }
    text = {"title": view.title, "source": Path(source).name, "summary": view.summary}
    return page("selection.html", data, path, axes=axes, groups=groups[:30], notes=notes, **text)


def as_frame(rows: Any) -> pd.DataFrame:
    """Return rows of any type that `select` takes as a pandas frame."""
    return pd.DataFrame(rows.to_pandas() if hasattr(rows, "to_pandas") else rows)


def _apostrophes(cells: pd.DataFrame) -> list[str]:
    """Return a digit for each name and each cell, by row: 1 if the download puts ' before it."""
    columns = [[name, *column] for name, column in cells.items()]
    marks = [formulas.needing_apostrophe(pa.array(column)).to_pylist() for column in columns]
    return ["".join(str(int(mark)) for mark in row) for row in zip(*marks, strict=True)]


def _size(row: list[str]) -> int:
    text = to_json(row)
    return len(text) + len(row) + _BYTES_PER_ESCAPE * sum(map(text.count, "<>&'"))


def _axis(axis: Axis, values: Any) -> dict[str, Any]:
    ticks, labels = axis.ticks()
    return axis._asdict() | {
        "hint": axis.hint,
        "ticks": axis.place(np.array(ticks)),
        "tickLabels": labels,
        "values": rounded(values, 14 if axis.bend or axis.log else 8),
        "places": axis.place(values).round(5),
    }
