"""Column ranges and scaling of tall, narrow arrays, on which NumPy is ten times too slow."""

from typing import Any

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry.jit import kernel
from paretoid.workers import Workers

ROWS_PER_TASK = 65_536  # one plain pass over fewer does not repay handing it to a thread
_SIDE_BY_SIDE = 128  # rows that are taken as one long row, along which NumPy is quick


def column_range(points: Floats, workers: Workers) -> tuple[Floats, Floats]:
    """Return each column's least and greatest value. A NaN in it gives NaN."""

    def extremes(start: int, stop: int) -> Floats:
        whole = stop - (stop - start) % _SIDE_BY_SIDE
        long = points[start:whole].reshape(-1, _SIDE_BY_SIDE * points.shape[1])
        ends = (long.min(axis=0), long.max(axis=0)) if len(long) else ()
        return np.concatenate([*ends, points[whole:stop].ravel()]).reshape(-1, points.shape[1])

    if len(points) > 8 * _SIDE_BY_SIDE:
        parts = workers.run(extremes, total=len(points), chunk=ROWS_PER_TASK // 4)
        return column_range(np.concatenate(parts), workers)
    columns = points.T.copy()
    return columns.min(axis=1), columns.max(axis=1)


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
        row = np.uint64(rows[np.uint64(at)])
        for column in range(len(origin)):
            out[np.uint64(at), column] = (points[row, column] - origin[column]) / unit[column]
