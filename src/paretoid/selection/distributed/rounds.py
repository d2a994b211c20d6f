"""The plan of a distributed selection: survey, search, review, and repeat if need be."""

from copy import deepcopy
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from paretoid.geometry.blocks import to_cloud
from paretoid.geometry.centres import kmedians
from paretoid.geometry.columns import column_range
from paretoid.geometry.dominance import distinct_front
from paretoid.selection.candidates.archive import Archive
from paretoid.selection.candidates.objectives import find_objectives
from paretoid.selection.candidates.scaling import fit_scale, unit_scale
from paretoid.selection.candidates.table import InputTable
from paretoid.selection.distributed.partitions import FAN_IN, partitions_of
from paretoid.selection.distributed.passes import Passes
from paretoid.selection.distributed.result import DistributedSelection
from paretoid.selection.distributed.review import (
    Review,
    closest,
    favourites,
    measure,
    merge_reviews,
    review,
)
from paretoid.selection.distributed.samples import RowSample, in_order, joined, no_rows
from paretoid.selection.distributed.survey import Job
from paretoid.selection.options import Options
from paretoid.selection.search.picking import extremes, pick
from paretoid.workers import Workers


class DistributedSettings(NamedTuple):
    summary_rows: int = 2**17  # about 5 MB with three objectives, whatever the archive's size
    rows_per_pick: int = 200  # or this many, so that every cluster is seen well
    scale_draws: int = 4  # times that size: rows drawn by weight, to find the scale's quantiles
    probes: int = 64  # rows of the summary that are checked for dominators along with the picks
    tolerated: float = 0.02  # a share of dominated candidates that is not worth another survey
    max_surveys: int = 3  # for that reason alone
    median_rounds: int = 20  # of k-medians, which starts from good picks


SETTINGS = DistributedSettings()
# Any other option is refused, so that a new one cannot be ignored by mistake.
_TAKEN = {"k", "objectives", "maximise", "scale", "pareto_filter", "method", "indicator", "effort"}
_TAKEN |= {"keep_extremes", "feasible", "constraints", "tolerance", "where", "log"}
_TAKEN |= {"random_state", "n_jobs", "progress"}
_INDICATORS = {"auto", "igd", "igd+"}  # the means over rows, which a weighted sample keeps


def select_distributed(
    data: Any, options: Options, rng: np.random.Generator, workers: Workers
) -> DistributedSelection:
    """Do the work of `select` for a Dask collection or `Partitions`."""
    feasible: Any = options.feasible
    constraints: Any = options.constraints
    refused = {
        f"method={options.method!r}": options.method != "auto",
        f"indicator={options.indicator!r}": options.goal.name not in _INDICATORS,
        "a mask for feasible, in place of a column,": not isinstance(feasible, str | int | None),
        "an array of constraints, in place of a list of columns,": hasattr(constraints, "shape"),
    }
    given = [option for option, is_given in refused.items() if is_given]
    if given := given + options.changed(*(name for name in Options._fields if name not in _TAKEN)):
        raise ValueError(f"{given[0]} needs the whole archive in memory, not in partitions")
    assert options.k is not None  # as `max_error` is refused

    partitions = partitions_of(data)
    header = InputTable(partitions.header)
    others = [] if feasible is None else [header.find_one("feasible", feasible)]
    others += [] if constraints is None else header.find("constraints", constraints)
    aims = find_objectives(header, options, others)
    anywhere = np.ones((1, len(aims.columns)))  # a mistake in `scale` should not wait for a pass
    fit_scale(options.scale, anywhere, anywhere[0], anywhere[0], aims, linear=False)

    most = max(SETTINGS.summary_rows, SETTINGS.rows_per_pick * options.k)
    # The search gets the generator unused, so a gathered front gives the picks it would in memory.
    least, seed = most // min(len(partitions), FAN_IN), int(deepcopy(rng).integers(2**63))
    job = Job(header, aims, options, least, most, seed)
    return _settle(Passes(partitions, job, workers), options.k, rng)


def _settle(passes: Passes, k: int, rng: np.random.Generator) -> DistributedSelection:
    """Survey until the candidates are near enough to the front, and the picks are surely on it."""
    job, workers, is_filtered = passes.job, passes.workers, passes.job.options.pareto_filter
    front = fixed = none = no_rows(len(job.objectives.columns))  # rows known to be on the front
    surveys = 0

    def reviewed(picks: RowSample, probes: RowSample) -> Review:
        visit = partial(review, job, archive.scale, picks, probes)
        return passes.reduce(visit, partial(merge_reviews, archive.scale, probes), "measuring")

    while True:
        summary, surveys = passes.survey(front), surveys + 1
        if not summary.marked:
            reasons = "".join(f", {rows} {reason}" for reason, rows in summary.dropped.items())
            raise ValueError(f"none of the {sum(summary.lengths)} rows is left{reasons}")
        sample, may_repeat = summary.sample, is_filtered and surveys < SETTINGS.max_surveys
        if summary.is_whole:
            sample = _flattened(sample, workers) if is_filtered else sample
            archive = _archive(job, sample, none, workers)
            rows = pick(archive, archive.pools[0], job.options, rng, workers).picks
            picks = sample.take(rows)
            total = measure(job, archive.scale, picks, sample)
            return DistributedSelection(
                picks, total, summary._replace(sample=sample), archive, passes
            )
        if may_repeat and 1 - sample.weights.sum() / summary.marked > SETTINGS.tolerated:
            continue

        if job.options.goal.name == "auto":
            sample = _with_favourites(passes, sample)
        if len(fixed.ids):
            sample = in_order(joined(fixed, sample).front(workers))
        archive = _archive(job, sample, fixed, workers)
        picks = _search(passes, archive, sample, rng).along_front()
        probes = joined(picks, sample.take(rng.integers(len(sample.ids), size=SETTINGS.probes)))
        total, dominators = reviewed(picks, probes if is_filtered else none)
        if is_filtered:
            front = in_order(front, dominators)
            if may_repeat and (dominators.ids != probes.ids).mean() > SETTINGS.tolerated:
                continue
            fixed = in_order(dominators.take(slice(len(picks.ids)))).distinct(workers)
            if len(fixed.ids) < k:  # one row dominated several picks: choose others
                continue
            if not np.array_equal(fixed.ids, np.sort(picks.ids)):
                total, _ = reviewed(picks := fixed.along_front(), none)
        return DistributedSelection(picks, total, summary._replace(sample=sample), archive, passes)


def _flattened(front: RowSample, workers: Workers) -> RowSample:
    """Drop the rows that only the rounding of a constant objective keeps on the front."""
    return front.take(distinct_front(front.without_rounding(workers), workers))


def _with_favourites(passes: Passes, sample: RowSample) -> RowSample:
    """Add the row that each preference likes best, since a sample would miss a sharp knee."""
    aims = passes.job.objectives
    values = sample.without_rounding(passes.workers) * aims.signs
    scale = unit_scale(*column_range(values, passes.workers), aims)
    visit = partial(favourites, scale)
    return in_order(sample, passes.reduce(visit, visit, "seeking each preference's best"))


def _archive(job: Job, sample: RowSample, fixed: RowSample, workers: Workers) -> Archive:
    """Return the sample as an archive in memory, on a scale fitted to what it stands for."""
    aims, values = job.objectives, sample.without_rounding(workers) * job.objectives.signs
    low, high = column_range(values, workers)
    ends = sample.weights.cumsum()
    draws = min(round(ends[-1]), SETTINGS.scale_draws * job.most)
    typical = values[ends.searchsorted((np.arange(draws) + 0.5) * (ends[-1] / draws))]
    scale = fit_scale(job.options.scale, typical, low, high, aims, linear=False)
    scale = scale._replace(unit=np.where(low < high, scale.unit, aims.signs * np.inf))
    pool = sample.pool(scale, workers)._replace(included=sample.ids.searchsorted(fixed.ids))
    return Archive(job.header, aims, values, low, high, scale, [pool], False, {}, None)


def _search(
    passes: Passes, archive: Archive, sample: RowSample, rng: np.random.Generator
) -> RowSample:
    """Pick from a thinned sample, then move to the rows nearest the clusters' medians."""
    (pool,), options, workers = archive.pools, passes.job.options, passes.workers
    held = pool.included
    if options.keep_extremes and not len(held):  # later on, they are among the fixed picks
        held = np.unique(extremes(archive, pool))
    pool, options = pool._replace(included=held), options._replace(keep_extremes=False)
    rows = np.sort(pick(archive, pool, options, rng, workers).picks)
    if options.goal.name != "igd" or len(held) == len(rows):
        return sample.take(rows)
    cloud = to_cloud(pool.points, pool.weights)
    start = pool.points[np.concatenate([held, np.setdiff1d(rows, held)])]
    medians = kmedians(cloud, start, len(held), SETTINGS.median_rounds, workers)
    nearest = partial(closest, archive.scale, medians)
    found = passes.reduce(nearest, nearest, "refining")
    return in_order(found) if len(found.ids) == len(rows) else sample.take(rows)
