"""`paretoid select`: the picks as rows, figures and words."""

from typing import Any

import numpy as np
import pandas as pd

from paretoid.cli.destinations import Destinations, added
from paretoid.cli.screen import say
from paretoid.cli.source import introduce
from paretoid.selection import Selection, indicator_curve, select
from paretoid.selection.options import Options
from paretoid.tables import Table, as_text

_NOT_FOR_CURVES = "include", "keep_extremes", "method", "effort", "representative"


def send_picks(
    table: Table,
    frame: pd.DataFrame,
    k: int | None,
    keywords: dict[str, Any],
    to: Destinations,
    zoom: int | None,
    weights: list[float] | None,
    *,
    details: bool,
) -> None:
    """Select, say how, and write the picked rows whole and in the file's order."""
    only_compromise = k is None and "max_error" not in keywords
    if only_compromise and keywords.keys() & {"include", "keep_extremes"}:
        raise ValueError("--include and --keep-extremes need -k")
    picks = select(frame, 1 if only_compromise else k, **keywords)
    if zoom is not None:
        if k is None or not 1 <= zoom <= len(picks):
            raise ValueError(f"--zoom needs -k, and a pick from 1 to {len(picks)}, got {zoom}")
        picks = picks.zoom(zoom - 1, k)
    best = None if weights is None else picks.best(weights)
    if only_compromise and best is not None:
        picks = best
    introduce(table)
    say(picks.summary())
    if best is not None:
        (cells,) = as_text(table.rows(best.indices)).to_dict("records")
        values = ", ".join(f"{name} {cells[name]}" for name in best.objectives)
        say(f"Compromise: row {best.indices[0]}, with {values}")

    rows = table.rows(picks.indices).set_axis(pd.RangeIndex(1, len(picks) + 1, name="pick"))
    if isinstance(keywords.get("by"), np.ndarray):
        rows = added(rows, {"run": keywords["by"][picks.indices]})
    order = np.argsort(picks.indices)

    def page() -> str:
        from paretoid.report import selection_page

        return selection_page(picks.view()._replace(rows=rows), source=table.source)

    def figures() -> dict[str, Any]:
        result = pick_figures(picks, order, keywords)
        return result if best is None else result | {"compromise": best.indices[0]}

    written = added(rows, pick_details(picks)) if details else rows
    to.send(written.iloc[order], figures, picks.plot, page)


def send_curve(
    table: Table, frame: pd.DataFrame, k: int, keywords: dict[str, Any], to: Destinations
) -> None:
    """Write the indicator for each number of picks up to k."""
    for name in keywords.keys() & _NOT_FOR_CURVES:
        raise ValueError(f"--curve is one greedy run, so --{name.replace('_', '-')} does not apply")
    indicator = keywords["indicator"]
    curve = indicator_curve(frame, k, **{n: v for n, v in keywords.items() if n != "progress"})
    introduce(table)

    def draw() -> Any:
        from paretoid.plots import plot_curve

        return plot_curve(curve, indicator)

    rows = pd.DataFrame({"k": range(1, k + 1), indicator: curve}, index=[""] * k)
    to.send(rows, lambda: {"indicator": indicator}, draw)


def pick_details(picks: Selection) -> dict[str, Any]:
    columns: dict[str, Any] = {"pick": np.arange(len(picks)) + 1, "row": picks.indices}
    columns |= {"count": picks.counts, "radius": picks.radii}
    for j, name in enumerate(picks.objectives):
        columns[f"{name}_min"], columns[f"{name}_max"] = picks.ranges[:, j].T
    return columns


def pick_figures(picks: Selection, order: Any, keywords: dict[str, Any]) -> dict[str, Any]:
    figures = {
        "indices": picks.indices[order],
        "objectives": picks.objectives,
        "maximise": picks.maximise,
        "candidates": picks.counts.sum(),
        "dropped": picks.dropped,
        "igd": picks.igd,
        "igd_plus": picks.igd_plus,
        "counts": picks.counts[order],
        "radii": picks.radii[order],
        "ranges": picks.ranges[order],
    }
    if picks.groups is not None:
        figures["groups"] = [picks.groups[at] for at in order]
    for indicator in Options(**keywords).reported:
        name = indicator.attribute
        figures[name] = getattr(picks, name)
        if indicator.takes_ref:
            figures |= {"ref": picks.ref, f"{name}_exact": getattr(picks, f"{name}_exact")}
    return figures
