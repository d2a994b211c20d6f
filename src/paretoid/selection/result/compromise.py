"""One compromise, on a yardstick that the bounds in `where` do not move."""

import numpy as np

from paretoid.arrays import Ints
from paretoid.geometry.dominance import distinct_front
from paretoid.selection.candidates.archive import Archive
from paretoid.selection.candidates.yardstick import Yardstick
from paretoid.selection.options import Options, PerObjective
from paretoid.workers import Workers


def compromise(
    archive: Archive,
    rows: Ints,
    options: Options,
    weights: PerObjective,
    near: PerObjective | None,
    workers: Workers,
) -> int:
    """Return the best of `rows`, as `Selection.best` describes it."""
    weights = archive.objectives.numbers("weights", weights, default=1)
    if weights.min() < 0 or weights.max() == 0:
        raise ValueError(f"weights must be at least 0, and not all 0, got {weights.tolist()}")
    yardstick, values = whole_yardstick(archive, options, workers), archive.values[rows]
    if archive.is_zoomed:  # or the answer would be the edge that faces the overall compromise
        yardstick = yardstick._replace(ideal=archive.objectives.minimised(values).min(axis=0))
    elif near is None:
        near = options.near
    return int(rows[yardstick.compromise(values, weights, near)])


def whole_yardstick(archive: Archive, options: Options, workers: Workers) -> Yardstick:
    """Fit a yardstick to the front that there would be without comparisons by size.

    They do hold if they rule out all of that front: it was nonsense, such as -1 for a failed run.
    """
    aims, eligible, values = archive.objectives, archive.eligible, archive.values

    def front_of(rows: Ints) -> Ints:
        if not options.pareto_filter:
            return rows
        return rows[distinct_front(values[rows] * aims.signs, workers)]

    if len(eligible.unbounded) > len(eligible.rows):
        rows = eligible.unbounded[np.isfinite(values[eligible.unbounded]).all(axis=1)]
        front = front_of(rows[(values[rows][:, aims.logs] > 0).all(axis=1)])
        if np.isin(front, eligible.rows).any():
            return Yardstick.over(values[front], aims, options.scale)
    front = archive.front if options.by is None else front_of(archive.front)
    return Yardstick.over(values[front], aims, options.scale)
