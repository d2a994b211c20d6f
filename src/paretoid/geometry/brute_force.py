"""Nearest neighbours by matrix products, for rows too wide for a k-d tree."""

import numpy as np
from scipy.sparse import csr_array

from paretoid.arrays import Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.jit import kernel
from paretoid.geometry.lanes import WIDTH, padded
from paretoid.workers import Workers

_PAIRS_PER_TASK = 2_000_000
_FEWEST_QUERIES = 128  # in one task: with fewer, a product waits for memory
_BINS = 256  # of a long row's entries, whose minima bound its k-th least
_WORTH_BOUNDING = 6  # neighbours, and entries in a bin
_SPARE = 4  # further neighbours are screened, in case float32 has misordered some


def dense_neighbours(
    points: Floats, queries: Floats, k: int, workers: Workers
) -> tuple[Ints, Floats]:
    """Return the rows of each query's k nearest points, nearest first, and the distances.

    Products in float32 screen the points, which should be centred, and differences in the points'
    own precision rank them. It takes O(n d) time for each query.
    """
    terms = np.empty((len(points), points.shape[1] + 1), np.float32)
    terms[:, :-1], terms[:, -1] = points, np.einsum("ij,ij->i", points, points)
    count = min(k + _SPARE, len(points))

    def search(start: int, stop: int) -> tuple[Ints, Floats]:
        factors = np.ones((stop - start, terms.shape[1]), np.float32)
        factors[:, :-1] = -2 * queries[start:stop]
        near = least_columns(factors @ terms.T, count)
        offsets = points[near] - queries[start:stop, None]
        squared = np.einsum("ijk,ijk->ij", offsets, offsets)
        order = np.lexsort((near, squared))[:, :k]
        return np.take_along_axis(near, order, 1), np.take_along_axis(squared, order, 1)

    return _gathered(workers.run(search, total=len(queries), chunk=_chunk(len(points))))


def sparse_neighbours(
    columns: csr_array, queries: csr_array, k: int, workers: Workers
) -> tuple[Ints, Floats]:
    """Do the same for sparse rows of unit length. The points are the `columns` of a matrix."""

    def search(start: int, stop: int) -> tuple[Ints, Floats]:
        negated_cosines = (-queries[start:stop] @ columns).toarray()
        near = least_columns(negated_cosines, k)
        squared = 2 + 2 * np.take_along_axis(negated_cosines, near, 1)
        return near, np.where(squared > 1e-12, squared, 0)

    return _gathered(workers.run(search, total=queries.shape[0], chunk=_chunk(columns.shape[1])))


def least_columns(matrix: Floats, k: int) -> Ints:
    """Return the columns of each row's k least entries, least first; of equal ones, the first."""
    columns = np.zeros((len(matrix), k), np.int64)
    least = np.full((len(matrix), k), np.inf, matrix.dtype)
    runs = matrix.shape[1] // _BINS
    if min(k, runs) >= _WORTH_BOUNDING and 2 * k <= _BINS:  # a bound spares most insertions
        minima = matrix[:, : runs * _BINS].reshape(len(matrix), runs, _BINS).min(axis=1)
        least[:] = np.nextafter(np.partition(minima, k - 1)[:, [k - 1]], np.inf)
    whole = padded(matrix.shape[1] + 1) - WIDTH
    _select(np.ascontiguousarray(matrix), whole, columns, least)
    return columns


def _chunk(points: int) -> int:
    return min(max(_PAIRS_PER_TASK // points, _FEWEST_QUERIES), 4 * _FEWEST_QUERIES)


def _gathered(parts: list[tuple[Ints, Floats]]) -> tuple[Ints, Floats]:
    near, squared = zip(*parts, strict=True)
    return np.concatenate(near), np.sqrt(np.concatenate(squared), dtype=np.float64)


@kernel
def _select(matrix: Floats, whole: int, columns: Ints, least: Floats) -> None:
    """Insert into sorted lists. Up to column `whole`, skip lanes that hold no gain."""
    last = least.shape[1] - 1
    for row in range(len(matrix)):
        for start in range(0, matrix.shape[1], WIDTH):
            gains = (1 << min(matrix.shape[1] - start, WIDTH)) - 1
            if start < whole:
                gains = lanes.less(lanes.load(matrix, (row, start)), least[row, last])
            while gains:
                column = start + lanes.lowest_bit(gains)
                gains &= gains - 1
                value, slot = matrix[row, column], last
                if value < least[row, last]:
                    while slot > 0 and least[row, slot - 1] > value:
                        least[row, slot] = least[row, slot - 1]
                        columns[row, slot] = columns[row, slot - 1]
                        slot -= 1
                    least[row, slot], columns[row, slot] = value, column
