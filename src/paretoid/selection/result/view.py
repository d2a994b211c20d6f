"""A selection as the plain data that pictures and reports draw."""

from typing import TYPE_CHECKING

import numpy as np

from paretoid.views import SelectionView

if TYPE_CHECKING:
    from paretoid.selection.result.selection import Selection

COMPROMISE = "achievement scalarising"  # the method of a selection that `best` returned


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
        positions=np.arange(len(labels)),
        labels=labels,
        picks=picks._picks,
        best=None if best is None else int(best.indices[0]),
        groups=picks.groups,
        counts=picks.counts,
        ranges=picks.ranges,
        rows=picks.rows,
        summary=picks.summary(),
    )


def marked_compromise(picks: "Selection", best: "Selection | None") -> "Selection":
    """Return the compromise that gets the star: `best`, or else the one for equal weights."""
    if best is None:
        return picks if picks._method == COMPROMISE else picks.best()
    if len(best) != 1 or best.values.shape != picks.values.shape:
        raise ValueError("best takes one compromise from the same archive, such as picks.best()")
    return best
