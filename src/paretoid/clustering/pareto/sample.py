"""The distinct rows that the search sees."""

import numpy as np

from paretoid.arrays import Ints
from paretoid.clustering.pareto.distances import Labelled
from paretoid.clustering.pieces import compact

MOST_CELLS = 80_000  # rows times columns, within the bounds below
FEWEST_ROWS, MOST_ROWS = 3_000, 20_000
ROWS_PER_CLUSTER = 30


def sample_size(columns: int, high: int, *, matrices: bool) -> int:
    """Return how many rows to search on: fewer if they are wide, or need a matrix of distances."""
    if matrices:
        return max(FEWEST_ROWS, 2 * high)
    return max(min(MOST_CELLS // columns, MOST_ROWS), FEWEST_ROWS, ROWS_PER_CLUSTER * high)


def draw(counts: Ints, size: int, classes: Ints | None, rng: np.random.Generator) -> Ints:
    """Return the sorted positions of `size` distinct rows, or of all if there are no more.

    Known rows come first, up to a quarter of the sample, and one of each class for certain.
    """
    if len(counts) <= size:
        return np.arange(len(counts))
    keys = rng.random(len(counts))
    if classes is not None:
        known = rng.permutation(np.flatnonzero(classes >= 0))
        keys[known[: size // 4]] = -1
        keys[known[np.unique(classes[known], return_index=True)[1]]] = -2
    return np.sort(np.argpartition(keys, size)[:size])


def commonest_classes(known: Ints, inverse: Ints, count: int) -> Ints:
    """Return the class that most repeats of each distinct row have, or -1."""
    rows = known >= 0
    pairs, votes = np.unique([inverse[rows], known[rows]], axis=1, return_counts=True)
    points, classes = pairs[:, np.lexsort((-votes, pairs[0]))]
    first = np.unique(points, return_index=True)[1]
    result = np.full(count, -1)
    result[points[first]] = classes[first]
    return result


def labelled(classes: Ints) -> Labelled:
    """Return the rows that have a class."""
    rows = np.flatnonzero(classes >= 0)
    return Labelled(rows, compact(classes[rows]))
