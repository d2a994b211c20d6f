"""A selection as the plain data that pictures and reports draw."""

from typing import TYPE_CHECKING

import numpy as np

from paretoid.arrays import Ints
from paretoid.selection.result.rerun import python_call
from paretoid.views import DecisionView, SelectionView, Source, group_name

if TYPE_CHECKING:
    from paretoid.selection.result.selection import Selection

COMPROMISE = "achievement scalarising"  # the method of a selection that `best` returned
KNEES = "knees"
_MOST_KNEES, _MOST_GROUPS = 3, 10  # that are marked, and searched for them, unless asked


def selection_view(picks: "Selection", best: "Selection | None") -> SelectionView:
    """Return the picks among the rows that the selection holds, with a compromise if given."""
    labels = picks._labels
    if not len(picks):
        labels = np.full(len(labels), -1)
        labels[picks._members] = 0
    return SelectionView(
        objectives=picks.objectives,
        maximise=picks.maximise,
        logs=picks._archive.objectives.logs,
        values=picks._archive.values,
        labels=labels,
        picks=picks._picks,
        best=None if best is None else int(best.indices[0]),
        groups=None if picks.groups is None else list(map(group_name, picks.groups)),
        counts=picks.counts,
        ranges=picks.ranges,
        rows=picks._cells,
        summary=picks.summary(),
    )


def decision_view(picks: "Selection", best: "Selection | None", knees: Ints | None) -> DecisionView:
    """Return all that the report shows: the picks, whole rows, and how to select again."""
    archive, options = picks._archive, picks._options
    table, by = archive.table, options.by
    is_column = archive.is_grouped and isinstance(by, str | int)
    return DecisionView(
        selection=selection_view(picks, best),
        source=Source(archive.take),
        columns=archive.objectives.columns,
        by=str(table.names[table.find_one("by", by)]) if is_column else None,  # type: ignore[arg-type]
        is_front=options.pareto_filter,
        weights=None,
        preference={} if best is None else _preference(best),
        knees=knees,
        earlier=list(archive.earlier or []),
        rerun=python_call(archive, options, _question(picks)),
    )


def _question(picks: "Selection") -> str:
    """Return the call of the method that gave these picks, if `select` itself did not."""
    if picks._method == KNEES:
        return f".knees({max(len(part.picks) for part in picks._parts)})"
    if picks._method != COMPROMISE:
        return ""
    asked = _preference(picks)
    near = f", near={asked['levels']}" if "levels" in asked else ""
    return f".best({asked['weights']}{near})"


def _preference(best: "Selection") -> dict[str, dict[str, float]]:
    """Return the weights and the aspiration levels that gave a compromise, by objective."""
    aims, (weights, near) = best._archive.objectives, best._preference
    near = best._options.near if near is None and not best._archive.is_zoomed else near
    found = {"weights": aims.numbers("weights", weights, default=1)}
    if near is not None:
        found["levels"] = aims.levels("near", near, np.nan)
    return {
        kind: {name: float(x) for name, x in zip(aims.names, values, strict=True) if np.isfinite(x)}
        for kind, values in found.items()
    }


def marked_knees(picks: "Selection", knees: "Selection | None") -> Ints | None:
    """Return the rows of `knees` or else of the sharpest few, unless there are many groups."""
    if knees is not None:
        if knees.values.shape != picks.values.shape:
            raise ValueError("knees takes knees of the same archive, such as picks.knees(2)")
        return knees.indices
    if picks._method == KNEES or not len(picks):
        return picks.indices
    if len(picks.objectives) == 1 or len(picks._archive.pools) > _MOST_GROUPS:
        return None
    return picks.knees(1 if picks._archive.is_grouped else _MOST_KNEES).indices


def marked_compromise(picks: "Selection", best: "Selection | None") -> "Selection":
    """Return the compromise that gets the star: `best`, or else the one for equal weights."""
    if best is None:
        return picks if picks._method == COMPROMISE else picks.best()
    if len(best) != 1 or best.values.shape != picks.values.shape:
        raise ValueError("best takes one compromise from the same archive, such as picks.best()")
    return best
