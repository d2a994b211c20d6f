"""The plan of a distributed selection: survey, search, review, and repeat if need be."""

from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry.blocks import to_cloud
from paretoid.geometry.centres import kmedians
from paretoid.geometry.columns import column_range
from paretoid.selection.candidates.archive import Archive, Pool
from paretoid.selection.candidates.objectives import Directions, find_objectives
from paretoid.selection.candidates.scaling import ScaleOption, fit_scale
from paretoid.selection.candidates.table import Columns, InputTable
from paretoid.selection.distributed.partitions import partitions_of
from paretoid.selection.distributed.passes import Passes
from paretoid.selection.distributed.result import DistributedSelection, Outcome
from paretoid.selection.distributed.review import Space, tally
from paretoid.selection.distributed.samples import RowSample, in_order, joined, no_rows
from paretoid.selection.distributed.survey import Job, Summary
from paretoid.selection.methods import Plan
from paretoid.selection.search.picking import extremes, pick
from paretoid.workers import Workers

_SUMMARY_ROWS = 2**17
_SUMMARY_ROWS_PER_PICK = 200
_PROBES = 64  # rows of the summary that are checked along with the picks
_TOLERATED = 0.02  # the share of dominated rows among the candidates that is not worth a survey
_MAX_SURVEYS = 3  # for that reason alone
_MEDIAN_ROUNDS = 20


class Request(NamedTuple):
    k: int
    plan: Plan
    scale: ScaleOption
    keep_extremes: bool
    rng: np.random.Generator
    workers: Workers


def select_distributed(
    data: Any,
    k: int | None,
    plan: Plan,
    keep_extremes: bool,
    rng: np.random.Generator,
    workers: Workers,
    *,
    objectives: Columns | None,
    maximise: Directions,
    scale: ScaleOption,
    pareto_filter: bool,
    ref: object,
    include: object,
    by: object,
    **eligibility: Any,
) -> DistributedSelection:
    """Do the work of `select` for a Dask collection or `Partitions`."""
    feasible, constraints = eligibility["feasible"], eligibility["constraints"]
    refused = {
        "max_error": k is None,
        f"method={plan.method!r}": plan.method != "auto",
        "indicator='hypervolume'": plan.indicator == "hypervolume",
        "ref": ref is not None,
        "include": include is not None,
        "by": by is not None,
        "a mask for feasible, in place of a column,": not isinstance(feasible, str | int | None),
        "an array of constraints, in place of a list of columns,": hasattr(constraints, "shape"),
    }
    if k is None or any(refused.values()):
        option = next(option for option, is_given in refused.items() if is_given)
        raise ValueError(f"{option} needs the whole archive in memory, not in partitions")

    partitions = partitions_of(data)
    header = InputTable(partitions.header)
    others = [] if feasible is None else [header.find_one("feasible", feasible)]
    others += [] if constraints is None else header.find("constraints", constraints)
    aims = find_objectives(header, objectives, maximise, others)
    anywhere = np.zeros((1, len(aims.columns)))  # a mistake in `scale` should not wait for a pass
    fit_scale(scale, anywhere, anywhere[0], anywhere[0], aims, linear=False)

    most = max(_SUMMARY_ROWS, _SUMMARY_ROWS_PER_PICK * k)
    # The search gets the generator unused, so a gathered front gives the picks it would in memory.
    least, seed = most // min(len(partitions), 8), int(deepcopy(rng).integers(2**63))
    job = Job(header, aims, eligibility, pareto_filter, least, most, seed)
    passes = Passes(partitions, job, workers)
    outcome = _settle(passes, job, Request(k, plan, scale, keep_extremes, rng, workers))
    return DistributedSelection(outcome, passes.fetch(outcome.picks), partitions, header, plan)


def _settle(passes: Passes, job: Job, request: Request) -> Outcome:
    """Survey until the candidates are near enough to the front, and the picks are surely on it."""
    workers = request.workers
    front = fixed = no_rows(len(job.objectives.columns))  # rows that are known to be on the front
    surveys = 0
    while True:
        summary, surveys = passes.survey(front), surveys + 1
        if not summary.marked:
            reasons = "".join(f", {rows} {reason}" for reason, rows in summary.dropped.items())
            raise ValueError(f"none of the {sum(summary.lengths)} rows is left{reasons}")
        may_repeat = job.pareto_filter and surveys < _MAX_SURVEYS
        lost = 1 - summary.sample.weights.sum() / summary.marked
        if may_repeat and not summary.is_whole and lost > _TOLERATED:
            continue

        sample = summary.sample
        if summary.is_whole:
            fixed = fixed.take(slice(0))
        elif len(fixed.ids):
            sample = in_order(joined(fixed, sample).front(workers))
        archive = _archive(job, sample, fixed, request)
        scale, signs = archive.scale, job.objectives.signs
        scale = scale._replace(origin=scale.origin * signs, unit=scale.unit * signs)
        space = Space(scale, request.plan.indicator == "igd+")
        picks = _search(passes, space, archive, sample, summary, request)
        if summary.is_whole:
            total = tally(space, picks, sample)
            return Outcome(picks, total, summary, archive, True)

        probes = joined(picks, sample.take(request.rng.integers(len(sample.ids), size=_PROBES)))
        total, champions = passes.review(space, picks, probes if job.pareto_filter else front)
        if job.pareto_filter:
            front = in_order(front, champions)
            if may_repeat and (champions.ids != probes.ids).mean() > _TOLERATED:
                continue
            fixed = in_order(champions.take(slice(len(picks.ids)))).distinct(workers)
            if len(fixed.ids) < request.k:  # one row dominated several picks: choose others
                continue
            if not np.array_equal(fixed.ids, picks.ids):
                picks, (total, _) = fixed, passes.review(space, fixed, fixed.take(slice(0)))
        return Outcome(picks, total, summary, archive, not job.pareto_filter)


def _archive(job: Job, sample: RowSample, fixed: RowSample, request: Request) -> Archive:
    """Return the sample as an archive in memory, on a scale fitted to what it stands for."""
    aims, workers, rows = job.objectives, request.workers, np.arange(len(sample.ids))
    values = sample.values * aims.signs
    low, high = column_range(values, workers)
    ends = sample.weights.cumsum()
    draws = min(round(ends[-1]), 4 * job.most)
    typical = values[ends.searchsorted((np.arange(draws) + 0.5) * (ends[-1] / draws))]
    scale = fit_scale(request.scale, typical, low, high, aims, linear=False)
    points, included = scale.apply(values, rows, workers), sample.ids.searchsorted(fixed.ids)
    pool = Pool(None, rows, rows, rows, points, sample.weights, included)
    return Archive(job.header, aims, values, low, high, scale, [pool], False, {}, None)


def _search(
    passes: Passes,
    space: Space,
    archive: Archive,
    sample: RowSample,
    summary: Summary,
    request: Request,
) -> RowSample:
    """Pick from the sample. If it is thinned, move to the rows nearest the clusters' medians."""
    k, plan, _, keep_extremes, rng, workers = request
    (pool,) = archive.pools
    held = pool.included
    if keep_extremes and not len(held):  # later on, they are among the fixed picks
        held = np.unique(extremes(archive, pool))
    rows = pick(archive, pool._replace(included=held), k, plan, False, rng, workers).picks
    if summary.is_whole or space.plus or len(held) == len(rows):
        return sample.take(rows)
    found = passes.closest(space, _medians(pool, held, rows, workers))
    return in_order(found) if len(found.ids) == len(rows) else sample.take(rows)


def _medians(pool: Pool, held: Ints, picks: Ints, workers: Workers) -> Floats:
    start = pool.points[np.concatenate([held, np.setdiff1d(picks, held)])]
    return kmedians(to_cloud(pool.points, pool.weights), start, len(held), _MEDIAN_ROUNDS, workers)
