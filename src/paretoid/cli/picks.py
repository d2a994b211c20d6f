"""`paretoid select`: the picks as rows, figures and words."""

from functools import partial
from typing import Any

import pandas as pd
import typer

from paretoid.cli.destinations import Destinations
from paretoid.cli.options import Questions, flag, given
from paretoid.cli.questions import answers, follow_up
from paretoid.cli.rows import whole_rows
from paretoid.cli.screen import say
from paretoid.cli.source import introduce
from paretoid.selection import Selection, indicator_curve
from paretoid.selection.curve import REFUSED
from paretoid.selection.options import Options
from paretoid.tables import Table, as_text
from paretoid.tables.stacking import Stacked
from paretoid.views import group_name


def send_picks(
    table: Table,
    frame: pd.DataFrame,
    k: int | None,
    keywords: dict[str, Any],
    questions: Questions,
    to: Destinations,
    context: typer.Context,
    *,
    details: bool,
) -> None:
    """Select, say how, and write the picked rows whole, or the answer to a question about them."""
    picks, best, knees = answers(frame, k, keywords, questions)
    rows = whole_rows(table, picks, picks.rows, keywords, details=details)
    written = follow_up(table, picks, keywords, questions)
    introduce(table)
    say(picks.summary())
    pooled = " of all groups" * ("by" in keywords and questions.zoom is None)
    for label, found in {f"Compromise{pooled}": best, "Knee": knees}.items():
        if found is not None:
            _name_rows(label, table, found, keywords)
    if knees is not None and knees is not picks and not len(knees):
        say(knees.summary())

    def page() -> str:
        from paretoid.cli.reports import selection_report

        return selection_report(table, picks, best, knees, keywords, context)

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


def _name_rows(label: str, table: Table, found: Selection, keywords: dict[str, Any]) -> None:
    rows = found.rows if "average_by" in keywords else table.rows(found.indices)
    form, groups = "{} {}" if table.named else "column {} = {}", found.groups
    for at, cells in enumerate(as_text(rows).to_dict("records")):
        values = ", ".join(form.format(name, cells[name]) for name in found.objectives)
        group = "" if groups is None else f" of {group_name(groups[at])}"
        place = row = found.indices[at]
        if isinstance(table, Stacked):
            place = f"{table.positions[row]} of {table.files[row]}"
        say(f"{label}{group}: row {place}, with {values}")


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
    return figures | {"optimal": picks.optimal}
