"""`paretoid select`: the picks as rows, figures and words."""

import json
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from paretoid import tables
from paretoid.cli.destinations import Destinations, added
from paretoid.cli.options import Questions, flag, given, numbers, per_objective
from paretoid.cli.screen import say
from paretoid.cli.source import find, introduce
from paretoid.selection import Selection, indicator_curve, select
from paretoid.selection.curve import REFUSED
from paretoid.selection.options import Options
from paretoid.tables import Table, as_text
from paretoid.tables.stacking import Stacked


def send_picks(
    table: Table,
    frame: pd.DataFrame,
    k: int | None,
    keywords: dict[str, Any],
    questions: Questions,
    to: Destinations,
    *,
    details: bool,
) -> None:
    """Select, say how, and write the picked rows whole, or the answer to a question about them."""
    picks, best, knees = _answers(frame, k, keywords, questions)
    rows = _whole(table, picks, picks.rows, keywords, details=details)
    written = _follow_up(table, picks, keywords, questions)
    introduce(table)
    say(picks.summary())
    for label, found in {"Compromise": best, "Knee": knees}.items():
        if found is not None:
            _name_rows(label, table, found, keywords)
    if knees is not None and knees is not picks and not len(knees):
        say(knees.summary())

    def page() -> str:
        from paretoid.report import selection_page

        listed = _whole(table, picks, picks.rows, keywords)
        return selection_page(picks.view(best)._replace(rows=listed), source=table.source)

    def figures() -> dict[str, Any]:
        result = pick_figures(picks, keywords) if len(picks) else {"indices": []}
        if isinstance(table, Stacked):
            places = table.files[picks.indices], table.positions[picks.indices], True
            result |= dict(zip(["files", "positions", "exact"], places, strict=True))
        return result | given(
            compromise=None if best is None else best.indices[0],
            knees=None if knees is None else knees.indices,
        )

    to.send(rows if written is None else written, figures, partial(picks.plot, best=best), page)


def earlier_rows(file: str, keywords: dict[str, Any]) -> pd.DataFrame:
    """Read what an earlier run wrote."""
    if Path(file).suffix.lower() == ".json":
        try:
            saved = json.loads(Path(file).read_bytes())
            return pd.DataFrame(saved["rows"] if isinstance(saved, dict) else saved)
        except (ValueError, KeyError):
            raise ValueError(f"--previous: {file} is not JSON that select wrote") from None
    table = tables.read(file)
    rows = table.values.copy()
    for name in set(rows) & set(keywords.get("average_by", [])):
        rows[name] = table.text(name)  # 007 and 7 may be different designs
    return rows


def _answers(
    frame: pd.DataFrame, k: int | None, keywords: dict[str, Any], questions: Questions
) -> tuple[Selection, Selection | None, Selection | None]:
    """Return the result, and any compromise and knees. Without k, one of those is the result."""
    has_picks, near = k is not None or "max_error" in keywords, None
    if not has_picks:
        for name in keywords.keys() & {"include", "keep_extremes", "previous"}:
            raise ValueError(f"{flag(name)} needs -k")
        if questions.knees is None:
            keywords, near = keywords | {"near": None}, keywords.get("near")
    picks = select(frame, k if has_picks else 1, **keywords)
    if questions.zoom is not None:
        if k is None or not 1 <= questions.zoom <= len(picks):
            wanted = f"a pick from 1 to {len(picks)}"
            raise ValueError(f"--zoom needs -k, and {wanted}, got {questions.zoom}")
        picks = picks.zoom(questions.zoom - 1, k)
    best = None
    if questions.weights is not None or near is not None:
        best = picks.best(
            per_objective("--weights", questions.weights) if questions.weights else 1, near=near
        )
    knees = None if questions.knees is None else picks.knees(questions.knees)
    result = next(
        found for found in (picks if has_picks else None, knees, best) if found is not None
    )
    return result, best, knees


def _follow_up(
    table: Table, picks: Selection, keywords: dict[str, Any], questions: Questions
) -> pd.DataFrame | None:
    """Return the table that a question about particular picks puts in their place."""
    if questions.alternatives is None:
        for name in given(variables=questions.variables, within=questions.within):
            raise ValueError(f"{flag(name)} applies to --alternatives")
    elif questions.versus is not None:
        raise ValueError("--versus and --alternatives each write a table, so give one of them")

    def position(option: str, pick: int) -> int:
        if not 1 <= pick <= len(picks):
            raise ValueError(f"{option} needs a pick from 1 to {len(picks)}, got {pick}")
        return pick - 1

    if questions.versus is not None:
        if len(pair := numbers("--versus", questions.versus, int)) != 2:
            raise ValueError(f"--versus takes two picks, as in 1,2, got {questions.versus!r}")
        exchange = picks.versus(*(position("--versus", pick) for pick in pair))
        return exchange.reset_index().set_axis([""] * len(exchange))
    if questions.alternatives is None:
        return None
    pick, *count = numbers("--alternatives", questions.alternatives, int)
    if len(count) > 1:
        raise ValueError("--alternatives takes a pick and how many rows, as in 2,5")
    named = questions.variables and list(map(str, find(table, "--variables", questions.variables)))
    options = given(variables=named, within=questions.within)
    found = picks.alternatives(position("--alternatives", pick), *count, **options)
    if not len(found):
        say(f"No other design does nearly as well as pick {pick}; --within allows more loss.")
    return _whole(table, picks, found, keywords).rename_axis("alternative")


def _whole(
    table: Table,
    picks: Selection,
    found: pd.DataFrame,
    keywords: dict[str, Any],
    *,
    details: bool = False,
) -> pd.DataFrame:
    """Return rows of the library's as the file has them, with their means and where they are."""
    at = found.index.to_numpy()
    rows = table.rows(at).set_axis(pd.RangeIndex(1, len(at) + 1, name="pick"))
    more = pick_details(picks) if details else {}
    if "average_by" in keywords:
        for name in rows.columns[rows.columns.astype(str).isin(picks.objectives)]:
            rows[name] = found[name].to_numpy()
        counted = found.iloc[:, -len(picks.objectives) - 1 :]
        more = {str(name): cells.to_numpy() for name, cells in counted.items()} | more
    if isinstance(by := keywords.get("by"), np.ndarray) and by.dtype.kind == "i":
        more = {"run": by[at]} | more
    if isinstance(table, Stacked):
        more |= {"file": table.files[at], "row": table.positions[at]}
    return added(rows, more) if more else rows


def _name_rows(label: str, table: Table, found: Selection, keywords: dict[str, Any]) -> None:
    rows = found.rows if "average_by" in keywords else table.rows(found.indices)
    for row, cells in zip(found.indices, as_text(rows).to_dict("records"), strict=True):
        values = ", ".join(f"{name} {cells[name]}" for name in found.objectives)
        say(f"{label}: row {row}, with {values}")


def send_curve(
    table: Table, frame: pd.DataFrame, k: int, keywords: dict[str, Any], to: Destinations
) -> None:
    """Write the indicator for each number of picks up to k."""
    for name in keywords.keys() & REFUSED:
        raise ValueError(f"--curve is one greedy run, so {flag(name)} does not apply")
    indicator = keywords.get("indicator", "igd")
    curve = indicator_curve(frame, k, **{n: v for n, v in keywords.items() if n != "progress"})
    introduce(table)

    def draw() -> Any:
        from paretoid.plots import plot_curve

        return plot_curve(curve, indicator)

    rows = pd.DataFrame(
        {"k": range(1, k + 1), "regret" if indicator == "auto" else indicator: curve},
        index=[""] * k,
    )
    to.send(rows, lambda: {"indicator": indicator}, draw)


def pick_details(picks: Selection) -> dict[str, Any]:
    columns: dict[str, Any] = {"pick": np.arange(len(picks)) + 1, "row": picks.indices}
    columns |= {"count": picks.counts, "radius": picks.radii}
    for j, name in enumerate(picks.objectives):
        columns[f"{name}_min"], columns[f"{name}_max"] = picks.ranges[:, j].T
    return columns


def pick_figures(picks: Selection, keywords: dict[str, Any]) -> dict[str, Any]:
    figures = {
        "indices": picks.indices,
        "objectives": picks.objectives,
        "maximise": picks.maximise,
        "candidates": picks.counts.sum(),
        "dropped": picks.dropped,
        "counts": picks.counts,
        "radii": picks.radii,
        "ranges": picks.ranges,
    }
    options = Options(**keywords)
    if picks.groups is not None:
        own = [{"group": name} | _quality(part, options) for name, part in picks.per_group.items()]
        figures |= {"groups": picks.groups, "per_group": own}
    return figures | _quality(picks, options) | given(changes=picks.changes)


def _quality(picks: Selection, options: Options) -> dict[str, Any]:
    figures: dict[str, Any] = {"igd": picks.igd, "igd_plus": picks.igd_plus}
    for indicator in options.reported:
        name = indicator.attribute
        figures[name] = getattr(picks, name)
        if indicator.takes_ref:
            figures |= {"ref": picks.ref, f"{name}_exact": getattr(picks, f"{name}_exact")}
    return figures
