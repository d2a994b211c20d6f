"""A quick first search for the nearest centre, which says when it cannot be sure.

The nearest centre c to x has the least score |c|²/2 − x·c. In float32 that takes a quarter of the
time of exact distances, but it loses digits, so it counts only where it leads by more than that.
"""

from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH, Lanes
from paretoid.workers import Workers

UNSURE = -1

_AT_ONCE = 4  # centres that share each load of a column
_ROWS_PER_TASK = 32_768
_SMALLEST_LEAD = 1e-30  # float32 loses more digits below about this


class _Centres(NamedTuple):
    exact: Floats
    origin: Floats
    terms: (
        Floats  # float32, for each centre: origin − c, then |c − origin|²/2; padded with infinity
    )


def screen(points: Floats, centres: Floats, workers: Workers) -> tuple[Ints, Floats]:
    """Return each row's nearest centre, or UNSURE, and the exact squared distance to it."""
    k, width = centres.shape
    origin = np.median(centres, axis=0)
    terms = np.zeros((k + -k % _AT_ONCE, width + 1), np.float32)
    terms[k:, -1] = np.inf
    with np.errstate(over="ignore"):  # what overflows comes out unsure
        terms[:k, :-1], terms[:k, -1] = (
            origin - centres,
            np.square(centres - origin).sum(axis=1) / 2,
        )
    labels, squared = np.empty(len(points), np.int32), np.empty(len(points))

    def part(start: int, stop: int) -> None:
        block = np.zeros((width, WIDTH), np.float32)
        found = labels[start:stop], squared[start:stop]
        _screen(points[start:stop], _Centres(centres, origin, terms), block, *found)

    workers.run(part, total=len(points), chunk=_ROWS_PER_TASK)
    return labels, squared


@kernel
def _screen(
    points: Floats, centres: _Centres, block: Floats, labels: Ints, squared: Floats
) -> None:
    terms, width = centres.terms, points.shape[1]
    # A score is off by at most (width + 3) · 2⁻²⁴ · (|c|²/2 + |x||c|), and a centre that is nearer
    # than the winner has |c| <= |x| + distance. So with |x|² + distance² as the size, this is safe.
    doubt = (width + 3) * 2.0**-21
    for start in range(0, len(points), WIDTH):
        rows = points[start : start + WIDTH]
        for row in range(len(rows)):
            for column in range(width):
                block[column, row] = rows[row, column] - centres.origin[column]
        size = lanes.splat(0, block)
        for column in range(width):
            size = lanes.multiply_add(
                lanes.load(block, (column, 0)), lanes.load(block, (column, 0)), size
            )

        best = lanes.splat(0, labels), lanes.splat(np.inf, block), lanes.splat(np.inf, block)
        for at in range(0, len(terms), _AT_ONCE):
            a, b = lanes.splat(terms[at, width], block), lanes.splat(terms[at + 1, width], block)
            c, d = (
                lanes.splat(terms[at + 2, width], block),
                lanes.splat(terms[at + 3, width], block),
            )
            for column in range(width):
                x = lanes.load(block, (column, 0))
                a = lanes.multiply_add(x, terms[at, column], a)
                b = lanes.multiply_add(x, terms[at + 1, column], b)
                c = lanes.multiply_add(x, terms[at + 2, column], c)
                d = lanes.multiply_add(x, terms[at + 3, column], d)
            best = _ranked(_ranked(_ranked(_ranked(best, a, at), b, at + 1), c, at + 2), d, at + 3)
        label, first, second = best
        margin = (size + first) * (2 * doubt) + _SMALLEST_LEAD  # distance² = |x|² + 2 · score
        label = lanes.where_less(margin, second - first, label, UNSURE)

        for row in range(len(rows)):
            labels[start + row] = centre = lanes.lane(label, row)
            total = 0.0
            for column in range(width):
                total += (rows[row, column] - centres.exact[centre, column]) ** 2
            squared[start + row] = total


@helper
def _ranked(
    best: tuple[Lanes, Lanes, Lanes], score: Lanes, centre: int
) -> tuple[Lanes, Lanes, Lanes]:
    """Update the leading centre, its score and the runner-up's."""
    label, first, second = best
    return (
        lanes.where_less(score, first, centre, label),
        lanes.minimum(first, score),
        lanes.minimum(second, lanes.maximum(first, score)),
    )
