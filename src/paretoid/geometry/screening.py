"""Nearest centres in float32, with the rows marked where rounding could have changed the answer.

The nearest centre c to x has the least score |x|²/2 + |c|²/2 − x·c. In float32 that takes a fifth
of the time of exact distances, but it loses digits, so a winner counts only if its lead over
the runner-up exceeds a bound on the error.
"""

from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH, Lanes, padded
from paretoid.workers import Workers

UNSURE = -1
MAX_CENTRES = 1024  # a centre's number replaces the ten lowest bits of its score

_AT_ONCE = 4  # centres that share each load of a column
_LOOK_AHEAD = 4 * WIDTH  # rows
_BLOCKS_PER_TASK = 2048  # about a millisecond
_PLACES = np.arange(WIDTH, dtype=np.int32)
_LAST_KEY = 0x7F000000  # about 1.7e38
_SMALLEST_LEAD = 1e-30  # float32 loses more digits below about this


class _Centres(NamedTuple):
    exact: Floats
    origin: Floats
    terms: Floats  # float32, for each centre c: origin − c, then |c − origin|²/2


class _Block(NamedTuple):
    exact: Floats
    rough: Floats  # float32, less the origin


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
    count = padded(len(points))
    labels, squared = np.empty(count, np.int32), np.empty(count)

    def part(start: int, stop: int) -> None:
        rows, shape = slice(start * WIDTH, stop * WIDTH), (width, WIDTH)
        block = _Block(np.empty(shape), np.empty(shape, np.float32))
        _screen(points[rows], _Centres(centres, origin, terms), block, labels[rows], squared[rows])

    workers.run(workers.sliced(part, terms.size), total=count // WIDTH, chunk=_BLOCKS_PER_TASK)
    return labels[: len(points)], squared[: len(points)]


@kernel
def _screen(
    points: Floats, centres: _Centres, block: _Block, labels: Ints, squared: Floats
) -> None:
    terms, width = centres.terms, points.shape[1]
    # A score is off by at most (width + 4) · 2⁻²⁴ · (|x| + |c|)²/2, and a centre as near as the
    # runner-up has |c| <= |x| + distance. So two errors stay below this share of |x|² + distance².
    doubt = (width + 4) * 2.0**-21
    for start in range(0, len(points), WIDTH):
        size = _fill(block, points, start, centres.origin)
        half, best = size * 0.5, (lanes.splat(_LAST_KEY, labels), lanes.splat(_LAST_KEY, labels))
        for at in range(0, len(terms), _AT_ONCE):
            a, b = half + terms[at, width], half + terms[at + 1, width]
            c, d = half + terms[at + 2, width], half + terms[at + 3, width]
            for column in range(width):
                x = lanes.load(block.rough, (column, 0))
                a = lanes.multiply_add(x, terms[at, column], a)
                b = lanes.multiply_add(x, terms[at + 1, column], b)
                c = lanes.multiply_add(x, terms[at + 2, column], c)
                d = lanes.multiply_add(x, terms[at + 3, column], d)
            best = _ranked(_ranked(_ranked(_ranked(best, a, at), b, at + 1), c, at + 2), d, at + 3)
        first, second = lanes.reinterpret(best[0]), lanes.reinterpret(best[1])
        margin = size * doubt + second * (2 * doubt + MAX_CENTRES * 2.0**-22) + _SMALLEST_LEAD
        label = lanes.where_less(margin, second - first, best[0] & MAX_CENTRES - 1, UNSURE)

        total, known = lanes.splat(0, squared), lanes.maximum(label, 0)
        for column in range(width):
            gap = lanes.load(block.exact, (column, 0)) - lanes.gather(centres.exact, known, column)
            total = lanes.multiply_add(gap, gap, total)
        lanes.store(labels, start, label)
        lanes.store(squared, start, total)


@helper
def _fill(block: _Block, points: Floats, start: int, origin: Floats) -> Lanes:
    """Lay out the rows from `start` on, and return their squared distances from the origin."""
    rows = lanes.minimum(lanes.load(_PLACES, 0) + start, len(points) - 1)
    size = lanes.splat(0, block.rough)
    for column in range(points.shape[1]):
        for part in 0, WIDTH // 2:  # a cache line for each half of a column
            lanes.prefetch(points, (start + _LOOK_AHEAD, column * WIDTH + part))
        values = lanes.gather(points, rows, column)
        x = lanes.single(values - origin[column])
        lanes.store(block.exact, (column, 0), values)
        lanes.store(block.rough, (column, 0), x)
        size = lanes.multiply_add(x, x, size)
    return size


@helper
def _ranked(best: tuple[Lanes, Lanes], score: Lanes, centre: int) -> tuple[Lanes, Lanes]:
    """Update the two least keys. A key is a score's bits, with the centre in the lowest ones.

    Positive floats order as their bits do, and integers do not compete with the multiplier.
    """
    first, second = best
    key = lanes.reinterpret(score) & -MAX_CENTRES | centre
    return lanes.minimum(first, key), lanes.minimum(second, lanes.maximum(first, key))
