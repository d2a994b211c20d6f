"""The later passes over the candidates: find better picks, measure them, and check them."""

from typing import Any, NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.blocks import to_blocks
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH
from paretoid.geometry.nearest import nearest
from paretoid.selection.candidates.scaling import Scale
from paretoid.selection.candidates.table import InputTable
from paretoid.selection.distributed.partitions import Source
from paretoid.selection.distributed.samples import ROWS_PER_PARTITION, RowSample, joined
from paretoid.selection.distributed.survey import Job, Marks, changed
from paretoid.workers import Workers


class Space(NamedTuple):
    """Where distances are measured."""

    scale: Scale  # of the minimised objectives
    plus: bool

    def points(self, sample: RowSample) -> Floats:
        return self.scale.apply(sample.values, np.arange(len(sample.ids)), Workers(1))


class Tally(NamedTuple):
    """Sums and bounds over the candidates that each pick stands for."""

    counts: Floats
    distances: Floats  # summed: plain, and as IGD+ has them
    low: Floats  # (picks, objectives)
    high: Floats  # the same, and the distance in a last column


def closest(
    job: Job, space: Space, centres: Floats, source: Source, number: int, marks: Marks
) -> RowSample:
    """Return the candidate of a partition that is nearest to each centre, if it has any."""
    return merge_closest(space, centres, job.candidates(source, number, marks))


def merge_closest(space: Space, centres: Floats, *samples: RowSample) -> RowSample:
    """Return for each centre, in their order, the nearest of the rows that it attracts, if any."""
    rows = samples[0] if len(samples) == 1 else joined(*samples)
    if not len(rows.ids):
        return rows
    labels, squared = nearest(space.points(rows), centres, Workers(1))
    least = np.full(len(centres), np.inf)
    np.minimum.at(least, labels, squared)
    best = np.flatnonzero(squared == least[labels])
    return rows.take(best[np.unique(labels[best], return_index=True)[1]])


def review(
    job: Job,
    space: Space,
    picks: RowSample,
    probes: RowSample,
    source: Source,
    number: int,
    marks: Marks,
) -> tuple[Tally, RowSample]:
    """Measure the picks on a partition, and find what dominates the `probes` there."""
    candidates = job.candidates(source, number, marks)
    return tally(space, picks, candidates), _champions(space, probes, candidates)


def merge_reviews(
    space: Space, probes: RowSample, *reviews: tuple[Tally, RowSample]
) -> tuple[Tally, RowSample]:
    tallies, champions = zip(*reviews, strict=True)
    counts, distances, low, high = zip(*tallies, strict=True)
    total = Tally(np.sum(counts, 0), np.sum(distances, 0), np.min(low, 0), np.max(high, 0))
    return total, _champions(space, probes, joined(*champions))


def tally(space: Space, picks: RowSample, candidates: RowSample) -> Tally:
    """Measure the picks on weighted candidates."""
    k, width = picks.values.shape
    low, high = np.full((k, width), np.inf), np.full((k, width + 1), -np.inf)
    if not len(candidates.ids):
        return Tally(np.zeros(k), np.zeros(2), low, high)
    points, centres, workers = space.points(candidates), space.points(picks), Workers(1)
    labels, squared = nearest(points, centres, workers)
    plus_labels, plus_squared = nearest(points, centres, workers, plus=True)
    distances = np.array([(np.sqrt(s) * candidates.weights).sum() for s in (squared, plus_squared)])
    if space.plus:
        labels = np.where(squared == 0, labels, plus_labels)  # a pick stands for itself
        squared = np.square(points - centres[labels]).sum(axis=1)
    for column, values in enumerate(candidates.values.T):
        np.minimum.at(low[:, column], labels, values)
        np.maximum.at(high[:, column], labels, values)
    np.maximum.at(high[:, -1], labels, np.sqrt(squared))
    return Tally(np.bincount(labels, candidates.weights, k).astype(float), distances, low, high)


def fetch(job: Job, picks: RowSample, source: Source, number: int) -> Any:
    """Return the picks of one partition as whole rows."""
    positions, table = picks.ids % ROWS_PER_PARTITION, job.table(source)
    if table is None or positions.max() >= table.count:
        raise changed(source)
    found = InputTable(table.take(positions)).numbers(job.objectives.columns)
    if not np.array_equal(found * job.objectives.signs, picks.values):
        raise changed(source)
    return source.take(positions)


def _champions(space: Space, probes: RowSample, rows: RowSample) -> RowSample:
    """Return for each probe the best of the `rows` that dominate it, or else the probe itself.

    Best is the least scaled sum, then the first in lexicographic order. A row beats all that it
    dominates in this order, so the best over every partition is on the archive's front.
    """
    if not len(probes.ids):
        return probes
    rows, best = joined(probes, rows), np.arange(len(probes.ids))
    scores = np.zeros(len(rows.ids))
    for column in space.points(rows).T:
        scores += column
    _challenge(to_blocks(probes.values), rows.values, scores, best)
    return rows.take(best)


@kernel
def _challenge(probes: Floats, values: Floats, scores: Floats, best: Ints) -> None:
    for row in range(len(values)):
        for block in range(len(probes)):
            excess = lanes.splat(0, probes)
            for m in range(values.shape[1]):
                excess = lanes.maximum(values[row, m] - lanes.load(probes, (block, m, 0)), excess)
            beaten = lanes.less(0, excess) ^ lanes.ALL
            while beaten:
                probe = block * WIDTH + lanes.lowest_bit(beaten)
                beaten &= beaten - 1
                if probe < len(best) and _precedes(values, scores, row, best[probe]):
                    best[probe] = row


@helper
def _precedes(values: Floats, scores: Floats, row: int, other: int) -> bool:
    if scores[row] != scores[other]:
        return bool(scores[row] < scores[other])
    for m in range(values.shape[1]):
        if values[row, m] != values[other, m]:
            return bool(values[row, m] < values[other, m])
    return False
