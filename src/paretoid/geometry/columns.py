"""Column ranges and scaling of tall, narrow arrays, on which NumPy is ten times too slow."""

from typing import Any

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry.jit import kernel
from paretoid.workers import Workers

ROWS_PER_TASK = 65_536  # one plain pass over fewer does not repay handing it to a thread
_CACHED_ROWS = 256  # few enough to stay in cache for a pass over each column


def column_range(points: Floats, workers: Workers) -> tuple[Floats, Floats]:
    """Return each column's least and greatest value, both NaN if it has one that is not finite."""

    def measure(start: int, stop: int) -> Floats:
        box = points[start : start + 1].repeat(2, axis=0)
        _widen(points[start:stop], box)
        return box

    boxes = workers.run(measure, total=len(points), chunk=ROWS_PER_TASK)
    if len(boxes) > 1:
        return column_range(np.concatenate(boxes), workers)
    return boxes[0][0], boxes[0][1]


@kernel
def _widen(points: Floats, box: Floats) -> None:
    for start in range(0, len(points), _CACHED_ROWS):
        part = points[start : start + _CACHED_ROWS]
        for column in range(points.shape[1]):
            low, high, finite = box[0, column], box[1, column], True
            for row in range(len(part)):
                value = part[row, column]
                finite &= value - value == 0
                low = value if value < low else low  # a NaN bound stays NaN
                high = value if value > high else high
            box[0, column], box[1, column] = (low, high) if finite else (np.nan, np.nan)


def shifted(
    points: Floats, rows: Ints, origin: Floats, unit: Floats, dtype: Any, workers: Workers
) -> Floats:
    """Return `(points[rows] - origin) / unit` as a new array of `dtype`."""
    result = np.empty((len(rows), points.shape[1]), dtype)
    workers.run(_shift, points, rows, origin, unit, result, total=len(rows), chunk=ROWS_PER_TASK)
    return result


@kernel
def _shift(
    points: Floats, rows: Ints, origin: Floats, unit: Floats, out: Floats, start: int, stop: int
) -> None:
    for at in range(start, stop):
        source, target = points[rows[at]], out[at]
        for column in range(len(source)):
            target[column] = (source[column] - origin[column]) / unit[column]
