"""Sums and bounds over the candidates that each pick stands for."""

from typing import NamedTuple, Self

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry.jit import kernel
from paretoid.selection.candidates.archive import Pool


class Statistics(NamedTuple):
    """Each pick's count, scaled radius and ranges, over all candidates or those of a partition."""

    counts: Floats
    radii: Floats
    ranges: Floats  # (picks, objectives, 2)
    # The summed distances of IGD and of IGD+. In memory, each waits until it is asked for.
    distances: Floats = np.full(2, np.nan)

    @classmethod
    def of(
        cls, pool: Pool, values: Floats, centres: Floats, labels: Ints, squared: Floats | None
    ) -> Self:
        """Measure picks at `centres`, with `labels` and `squared` as in an `Assignment`."""
        if squared is None:
            squared = np.square(pool.points - centres[labels]).sum(axis=1)
        counts, radii = np.zeros((2, len(centres)))
        ranges = np.full((*centres.shape, 2), [np.inf, -np.inf])
        labels = labels.astype(np.int32, copy=False)
        _accumulate(values, pool.rows, pool.weights, labels, squared, counts, radii, ranges)
        return cls(counts, np.sqrt(radii), ranges)

    @classmethod
    def merged(cls, *parts: Self) -> Self:
        """Return the statistics of the same picks on the candidates of all the parts."""
        counts, radii, ranges, distances = map(np.array, zip(*parts, strict=True))
        ranges = np.stack([ranges[..., 0].min(axis=0), ranges[..., 1].max(axis=0)], axis=2)
        return cls(counts.sum(axis=0), radii.max(axis=0), ranges, distances.sum(axis=0))

    @classmethod
    def joined(cls, *groups: Self) -> Self:
        """Return the statistics of groups that each have picks of their own."""
        *of_picks, _ = zip(*groups, strict=True)
        return groups[0] if len(groups) == 1 else cls(*map(np.concatenate, of_picks))


def total_distance(pool: Pool, squared: Floats) -> float:
    """Sum a distance over the reference set, from its square for each point."""
    return float((np.sqrt(squared) * pool.reference_weights).sum())


@kernel
def _accumulate(
    values: Floats,
    rows: Ints,
    weights: Floats,
    labels: Ints,
    squared: Floats,
    counts: Floats,
    greatest: Floats,
    ranges: Floats,
) -> None:
    for point in range(len(rows)):
        pick, row = labels[point], values[rows[point]]
        counts[pick] += weights[point]
        greatest[pick] = max(greatest[pick], squared[point])
        for m in range(len(row)):
            ranges[pick, m, 0] = min(ranges[pick, m, 0], row[m])
            ranges[pick, m, 1] = max(ranges[pick, m, 1], row[m])
