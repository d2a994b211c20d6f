"""The web report of a selection."""

from functools import partial
from pathlib import Path
from typing import Any

from paretoid.arrays import Floats
from paretoid.plots.layout import MOST_NUMBERED, pick_tints
from paretoid.plots.palette import ARCHIVE, INK, RULE, colours, ink_on
from paretoid.report.candidates import Held, hold
from paretoid.report.column import Column
from paretoid.report.figures import MOST_DOTS, MOST_SEGMENTS
from paretoid.report.front import FrontDrawing
from paretoid.report.pages import page
from paretoid.report.terms import with_meanings
from paretoid.views import DecisionView

_MOST_IN_TABLES = 10  # columns, unless there are more objectives
_MOST_GAPS = 8  # kinds of cell that are no number, which a command must rule out one by one


def selection_page(view: DecisionView, path: str | Path | None = None) -> str:
    """Return a page that works offline and is under 10 MB, and write it to `path` if given."""
    return page("selection", partial(_fields, view), path)


def _fields(view: DecisionView, room: int) -> dict[str, Any]:
    selection, held = view.selection, hold(view, room)
    sheet, objectives, labels = held.sheet, held.objectives, selection.labels[held.rows]
    at = {row: place for place, row in enumerate(held.rows[: held.leading].tolist())}
    tints, groups = pick_tints(selection)
    palette = colours(int(tints.max(initial=0)) + 1)
    pick_colours = [palette[tint] for tint in tints[: held.picks]]
    others = [c for c in sheet.columns if c.objective is None and c is not sheet.id]
    others.sort(key=lambda column: column.name != view.by)
    tabled = objectives + others[: max(_MOST_IN_TABLES - len(objectives), view.by is not None)]

    marks = _marks(view, at)
    is_numbered = len(selection.picks) <= MOST_NUMBERED
    drawing = FrontDrawing(objectives, labels, pick_colours, marks, is_numbered)
    data = {
        "sheet": sheet.data(),
        "tabled": list(map(sheet.columns.index, tabled)),
        "candidates": selection.candidates,
        "labels": labels,
        "leading": held.leading,
        "weights": _weights(held),
        "picks": {
            "colours": pick_colours,
            "inks": list(map(ink_on, pick_colours)),
            "counts": selection.counts[: held.picks],
            "ranges": selection.ranges[: held.picks],
            "total": len(selection.picks),
            "areNumbered": is_numbered,
            "stretches": drawing.stretches,
        },
        "marks": marks,
        "rerun": _rerun(view, held, at),
        "tones": {"archive": ARCHIVE, "ink": INK, "outside": RULE},
        "most": {"dots": MOST_DOTS, "lines": MOST_SEGMENTS // len(objectives)},
    }
    return {
        "data": data,
        "title": selection.title,
        "view": view,
        "source": view.source,
        "sheet": sheet,
        "held": held,
        "objectives": objectives,
        "tabled": tabled,
        "groups": list(zip(groups, palette, strict=False)),
        "marks": marks,
        "kept": sorted(
            {
                mark["row"] + 1
                for mark in marks
                if mark.get("fate") == "kept"
                and mark["row"] is not None
                and mark["row"] < held.picks
            }
        ),
        "preference": _preference(view, objectives),
        "scatter": drawing.scatter(),
        "parallel": drawing.parallel() if len(objectives) > 1 else None,
        "summary": with_meanings(selection.summary),
    }


def _marks(view: DecisionView, at: dict[int, int]) -> list[dict[str, Any]]:
    """Return the compromise, the knees and the earlier picks, each with its row on the page."""
    best, knees = view.selection.best, [] if view.knees is None else view.knees.tolist()
    marks: list[dict[str, Any]] = []
    if best in at and len(view.selection.objectives) > 1:
        marks.append({"kind": "star", "name": "compromise", "row": at[best]})
    marks += [{"kind": "knee", "name": "knee", "row": at[row]} for row in knees if row in at]
    for values, fate, row in view.earlier:
        own = None if row is None else at.get(row)
        mark = {"kind": "earlier", "name": "earlier pick", "fate": fate, "values": values}
        marks.append(mark | {"row": own if fate == "kept" else None, "heir": own})
    return marks


def _preference(view: DecisionView, objectives: list[Column]) -> str:
    """Say which weights and levels gave the compromise."""
    labels = dict(zip(view.selection.objectives, (c.label for c in objectives), strict=True))
    spelt = {
        kind: ", ".join(f"{labels[name]} {value:.10g}" for name, value in values.items())
        for kind, values in view.preference.items()
    }
    are_equal = len(set(view.preference.get("weights", {}).values())) <= 1
    text = "for equal weights" if are_equal else f"for the weights {spelt['weights']}"
    return f"{text}, near {spelt['levels']}" if "levels" in spelt else text


def _weights(held: Held) -> float | Floats | None:
    """Return the weight of each row that was drawn at random, or the one that they share."""
    if held.weights is None:
        return None
    drawn = held.weights[held.leading :]
    return float(drawn[0]) if (drawn == drawn[0]).all() else drawn.round(3)


def _rerun(view: DecisionView, held: Held, at: dict[int, int]) -> dict[str, Any]:
    rerun = view.rerun

    def gaps(column: Column) -> list[str] | None:
        """Return what to rule out before a column is bounded, or None if it cannot be."""
        if len(column.cells) < len(held.rows) or column.is_index or not rerun.reaches(column.name):
            return None
        if not column.is_verbatim:
            return None
        if column.kind != "number" or column.objective is not None:  # its gaps are ruled out
            return []
        return found if len(found := rerun.gaps(column.name)) <= _MOST_GAPS else None

    return {name: getattr(rerun, name) for name in ("language", "head", "tail", "where")} | {
        "gaps": list(map(gaps, held.sheet.columns)),
        "include": [(at[row], row) for row in rerun.include if row in at],
    }
