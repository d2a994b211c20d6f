"""The later passes over the candidates: find better picks, measure them, and check them."""

from typing import TypeAlias

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.blocks import to_blocks
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH
from paretoid.geometry.medoids import least_in_cluster
from paretoid.geometry.nearest import nearest
from paretoid.selection.candidates.scaling import Scale
from paretoid.selection.distributed.samples import RowSample, joined
from paretoid.selection.distributed.survey import Job
from paretoid.selection.result.statistics import Statistics, total_distance
from paretoid.selection.search.balance.regret import best_of_all, preferences
from paretoid.workers import Workers

_PREFERENCES = 1024
_TOKEN_WEIGHT = 1e-3

Review: TypeAlias = tuple[Statistics, RowSample]  # of the picks, and a dominator for each probe


def closest(scale: Scale, centres: Floats, *samples: RowSample) -> RowSample:
    """Assign the rows to their nearest centres, and return each non-empty cluster's closest."""
    rows, workers = samples[0] if len(samples) == 1 else joined(*samples), Workers(1)
    if not len(rows.ids):
        return rows
    labels, squared = nearest(rows.pool(scale, workers).points, centres, workers)
    best = least_in_cluster(squared, labels, len(centres))
    return rows.take(best[best < len(labels)])


def favourites(scale: Scale, *samples: RowSample) -> RowSample:
    """Return the rows that some preference likes best, with next to no weight."""
    rows, workers = samples[0] if len(samples) == 1 else joined(*samples), Workers(1)
    if not len(rows.ids):
        return rows
    shortfalls = rows.pool(scale, workers).points.astype(np.float32)
    _, best = best_of_all(shortfalls, preferences(len(scale.unit), _PREFERENCES), workers)
    rows = rows.take(np.unique(best))
    return rows._replace(weights=np.full(len(rows.ids), _TOKEN_WEIGHT))


def review(job: Job, scale: Scale, picks: RowSample, probes: RowSample, rows: RowSample) -> Review:
    """Measure the picks on some candidates, and find what dominates the `probes` there."""
    return measure(job, scale, picks, rows), best_dominators(scale, probes, rows)


def merge_reviews(scale: Scale, probes: RowSample, *reviews: Review) -> Review:
    parts, dominators = zip(*reviews, strict=True)
    return Statistics.merged(*parts), best_dominators(scale, probes, joined(*dominators))


def measure(job: Job, scale: Scale, picks: RowSample, candidates: RowSample) -> Statistics:
    """Return the statistics of the picks on weighted candidates, of which there may be none."""
    workers, values = Workers(1), candidates.values * job.objectives.signs
    pool, centres = candidates.pool(scale, workers), picks.pool(scale, workers).points
    labels, squared = nearest(pool.points, centres, workers)
    plus_labels, plus_squared = nearest(pool.points, centres, workers, plus=True)
    distances = np.array([total_distance(pool, squared), total_distance(pool, plus_squared)])
    if is_plus := job.options.goal.plus:
        labels = np.where(squared == 0, labels, plus_labels)  # a pick stands for itself
    found = Statistics.of(pool, values, centres, labels, None if is_plus else squared)
    return found._replace(distances=distances)


def best_dominators(scale: Scale, probes: RowSample, rows: RowSample) -> RowSample:
    """Return for each probe the best of the `rows` that dominate it, or else the probe itself.

    Best is the least scaled sum, then the first in lexicographic order. A row beats all that it
    dominates in this order, so the best over every partition is on the archive's front.
    """
    if not len(probes.ids):
        return probes
    rows, best = joined(probes, rows), np.arange(len(probes.ids))
    scores = np.zeros(len(rows.ids))
    for column in rows.pool(scale, Workers(1)).points.T:
        scores += column
    _find_dominators(to_blocks(probes.values), rows.values, scores, best)
    return rows.take(best)


@kernel
def _find_dominators(probes: Floats, values: Floats, scores: Floats, best: Ints) -> None:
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
