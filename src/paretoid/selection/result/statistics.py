"""Sums and bounds over the candidates that each pick stands for."""

from typing import NamedTuple, Self

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry.jit import kernel
from paretoid.selection.candidates.archive import Pool


class Statistics(NamedTuple):
    """Of some candidates, such as those of one partition. Distances are between scaled points."""

    counts: Floats
    radii: Floats
    ranges: Floats  # (picks, objectives, 2)
    distance: float  # from each candidate to the nearest pick, summed
    distance_plus: float = np.nan  # the same for IGD+. In memory, its pass waits until it is needed

    @classmethod
    def of(
        cls,
        pool: Pool,
        values: Floats,
        centres: Floats,
        labels: Ints,
        squared: Floats,
        are_nearest: bool,
    ) -> Self:
        """Measure picks at `centres`, given each point's `squared` distance to the nearest one.

        `labels` name the picks that stand for the points, which need not be the nearest.
        """
        distance = total_distance(pool, squared)
        if not are_nearest:
            squared = np.square(pool.points - centres[labels]).sum(axis=1)
        counts, radii = np.zeros((2, len(centres)))
        ranges = np.full((*centres.shape, 2), [np.inf, -np.inf])
        labels = labels.astype(np.int32, copy=False)
        _accumulate(values, pool.rows, pool.weights, labels, squared, counts, radii, ranges)
        return cls(counts, np.sqrt(radii), ranges, distance)

    @classmethod
    def merged(cls, *parts: Self) -> Self:
        """Return the statistics of the same picks on the candidates of all the parts."""
        counts, radii, ranges, *distances = map(np.array, zip(*parts, strict=True))
        ranges = np.stack([ranges[..., 0].min(axis=0), ranges[..., 1].max(axis=0)], axis=2)
        return cls(counts.sum(axis=0), radii.max(axis=0), ranges, *map(sum, distances))

    @classmethod
    def joined(cls, *groups: Self) -> Self:
        """Return the statistics of groups that each have picks of their own."""
        if len(groups) == 1:
            return groups[0]
        fields = list(zip(*groups, strict=True))
        return cls._make([*map(np.concatenate, fields[:3]), *map(sum, fields[3:])])


def total_distance(pool: Pool, squared: Floats) -> float:
    """Sum a distance over the candidates, from its square for each point."""
    return float((np.sqrt(squared) * pool.weights).sum())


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
