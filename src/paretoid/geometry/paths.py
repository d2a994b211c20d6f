"""Path distance: the longest step on the best chain of rows from one row to another."""

import numpy as np
from numpy.typing import ArrayLike

from paretoid.arrays import Floats, Ints
from paretoid.geometry.jit import kernel
from paretoid.geometry.magnitude import rescaled
from paretoid.geometry.points import as_points
from paretoid.geometry.spanning_tree import leaf_order, spanning_tree
from paretoid.workers import Workers

MAX_CELLS = 2**29  # 4 GiB of distances
_CELLS_PER_TASK = 2**16  # few enough to stay in cache while they are put in the rows' order


def path_distances(
    X: ArrayLike, rows: ArrayLike | None = None, *, n_jobs: int | None = None
) -> Floats:
    """Return the path distances from some rows of X to all of them, as (len(rows), n).

    The path distance between two rows is the least possible longest Euclidean step of a chain
    of rows between them. It equals their single-linkage cophenetic distance. The cost is one
    spanning tree, and O(n) time and memory for each row asked for.

    Args:
        X: Finite numbers, a row for each object.
        rows: Positions, or a boolean mask. By default every row. The result may take up to 4 GiB.
        n_jobs: Threads; by default all usable cores, and with -2 all but one.

    Examples:
        The ends of a chain of short steps are close, however far apart they lie:

        >>> from paretoid import path_distances
        >>> path_distances([[0], [1], [2], [7]], rows=[0])
        array([[0., 1., 1., 5.]])

    References:
        Liu, Chen, Chen and Liu, "A Fast Multiobjective Fuzzy Clustering with Multimeasures
        Combination", Mathematical Problems in Engineering, 2019, section 3.1.
    """
    points, unit = rescaled(as_points("X", X))
    count = len(points)
    sources = np.arange(count) if rows is None else _positions(rows, count)
    if len(sources) * count > MAX_CELLS:
        raise ValueError(
            f"{len(sources):,} × {count:,} path distances need {len(sources) * count / 2**27:.1f} "
            f"GiB, and the limit is 4: ask for at most {MAX_CELLS // count:,} at a time with rows="
        )
    with Workers(n_jobs) as workers:
        order, gaps = leaf_order(spanning_tree(points, workers))
        places = np.argsort(order)
        gaps = gaps * unit
        distances = np.empty((len(sources), count))

        def fill(start: int, stop: int) -> None:
            block = path_rows(gaps, places[sources[start:stop]])
            block.take(places, axis=1, out=distances[start:stop], mode="wrap")

        workers.run(fill, total=len(sources), chunk=max(1, _CELLS_PER_TASK // count))
    return distances


def path_rows(gaps: Floats, places: Ints) -> Floats:
    """Return the path distances from `places` in the leaf order to every place."""
    distances = np.zeros((len(places), len(gaps) + 1))
    for row, place in zip(distances, places, strict=True):
        np.maximum.accumulate(gaps[place:], out=row[place + 1 :])
        np.maximum.accumulate(gaps[:place][::-1], out=row[:place][::-1])
    return distances


def walls_of(gaps: Floats) -> tuple[Floats, Ints]:
    """Return the gaps of a leaf order with infinity at both ends, and their nearest larger ones.

    Entry j of the first array is the gap before place j. The second has two rows: for each entry,
    the position of the nearest larger one to its left, and to its right.
    """
    walls = np.concatenate([[np.inf], gaps, [np.inf]])
    higher = np.zeros((2, len(walls)), np.int64)
    _find_higher(walls, higher)
    return walls, higher


@kernel
def _find_higher(walls: Floats, higher: Ints) -> None:
    for wall in range(1, len(walls) - 1):
        left = wall - 1
        while walls[left] <= walls[wall]:
            left = higher[0, left]
        higher[0, wall] = left
    for wall in range(len(walls) - 2, 0, -1):
        right = wall + 1
        while walls[right] <= walls[wall]:
            right = higher[1, right]
        higher[1, wall] = right


def _positions(rows: ArrayLike, count: int) -> Ints:
    given = np.atleast_1d(rows)
    if given.ndim == 1:
        try:
            positions: Ints = np.arange(count)[given if given.size else []]
        except IndexError as error:
            raise ValueError(f"rows must pick from the {count} rows of X: {error}") from None
        return positions
    raise ValueError(f"rows must be a list of positions, got shape {given.shape}")
