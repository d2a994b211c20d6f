"""Weighted samples of rows that can be joined, filtered and thinned again and again."""

from typing import NamedTuple, Self

import numpy as np

from paretoid.arrays import Bools, Floats, Ints
from paretoid.geometry.columns import column_range, shifted
from paretoid.geometry.dominance import distinct_front
from paretoid.geometry.repeats import repeats
from paretoid.selection.candidates.archive import Pool
from paretoid.selection.candidates.scaling import Scale, are_cancelled, nearly_equal
from paretoid.selection.search.picking import along_front
from paretoid.selection.search.problem import SubsetProblem
from paretoid.selection.search.sampling import MIN_REDUCTION, importance, sample
from paretoid.workers import Workers

ROWS_PER_PARTITION = 2**40


class RowSample(NamedTuple):
    """Rows of an archive. An id is the partition times `ROWS_PER_PARTITION`, plus the position."""

    ids: Ints
    values: Floats  # the objectives, all minimised
    weights: Floats  # how many candidates each row stands for

    def take(self, rows: Ints | Bools | slice) -> Self:
        return type(self)(self.ids[rows], self.values[rows], self.weights[rows])

    def pool(self, scale: Scale, workers: Workers) -> Pool:
        """Return the rows as points, on a scale of the objectives in the input's signs."""
        signs, rows = np.sign(scale.unit), np.arange(len(self.ids))
        scale = scale._replace(origin=scale.origin * signs, unit=scale.unit * signs)
        points = scale.apply(self.values, rows, workers)
        return Pool(None, rows, rows, rows, points, self.weights, rows[:0], rows)

    def front(self, workers: Workers) -> Self:
        """Return the non-dominated rows, the first of each repeat."""
        return self.take(distinct_front(self.values, workers))

    def without_rounding(self, workers: Workers) -> Floats:
        """Return the values, with any objective constant that is so but for rounding."""
        low, high = column_range(self.values, workers)
        return np.where(nearly_equal(low, high) | are_cancelled(low, high), low, self.values)

    def along_front(self) -> Self:
        return self.take(along_front(self.values))

    def distinct(self, workers: Workers) -> Self:
        """Return the first of each repeat, with the weight of them all."""
        firsts, owners = repeats(self.values, workers)
        if len(firsts) == len(owners):
            return self
        return self.take(firsts)._replace(weights=np.bincount(owners, self.weights).astype(float))

    def thinned(self, size: int, seed: list[int], workers: Workers) -> Self:
        """Return about `size` rows that give unbiased sums, or all if there are hardly more.

        Far groups are favoured, and the rows at each end of each objective always stay.
        """
        count = len(self.ids)
        if count <= MIN_REDUCTION * size:
            return self
        low, high = column_range(self.values, workers)
        span = np.where(high > low, high / 2 - low / 2, 1)
        points = shifted(self.values, np.arange(count), low / 2 + high / 2, span, float, workers)
        ends = []
        for column, least, greatest in zip(self.values.T, low, high, strict=True):
            for end in least, greatest:
                tied = np.flatnonzero(column == end)
                ends.append(tied[points[tied].sum(axis=1).argmin()])
        rng = np.random.default_rng(seed)
        problem = SubsetProblem(points, self.weights, size, self.ids[:0], rng, workers)
        rows, weights = sample(problem, importance(problem), size, np.array(ends))
        return self.take(rows)._replace(weights=np.where(weights > 0, weights, 1))


def no_rows(width: int) -> RowSample:
    return RowSample(np.arange(0), np.empty((0, width)), np.empty(0))


def joined(*samples: RowSample) -> RowSample:
    """Return all the rows, in the order given."""
    return RowSample._make(map(np.concatenate, zip(*samples, strict=True)))


def in_order(*samples: RowSample) -> RowSample:
    """Return all the rows in the archive's order, the first of each id."""
    together = joined(*samples)
    return together.take(np.unique(together.ids, return_index=True)[1])
