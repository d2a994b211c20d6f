"""From the caller's table to the candidates: checked, averaged, filtered, grouped and scaled."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from paretoid.arrays import Floats, Ints
from paretoid.geometry.columns import column_range
from paretoid.geometry.dominance import distinct_front
from paretoid.selection.candidates.archive import Archive, Pool, pool_of, rows_of, with_new_values
from paretoid.selection.candidates.eligibility import Eligible, bounds_of, feasible_rows
from paretoid.selection.candidates.groups import Designs, Groups, average, group_keys, grouped
from paretoid.selection.candidates.objectives import Objectives, checked_range, find_objectives
from paretoid.selection.candidates.previous import EarlierPick, trace
from paretoid.selection.candidates.scaling import ROUNDING, are_cancelled, fit_scale, nearly_equal
from paretoid.selection.candidates.table import InputTable
from paretoid.selection.candidates.yardstick import Yardstick
from paretoid.selection.options import Options
from paretoid.workers import Workers

_NEAR_SHARE = 10  # `near` keeps one candidate in this many
_SINGLE_ROUNDING = 2.0**-22  # of a value in float32


class _Rows(NamedTuple):
    """The rows that may be picked, before dominance."""

    table: InputTable
    aims: Objectives
    values: Floats
    box: tuple[Floats, Floats]  # their least and greatest values
    eligible: Eligible
    groups: Groups
    designs: Designs | None


def read_archive(data: Any, options: Options, workers: Workers) -> Archive:
    """Check `data` against the options that describe it, and find its candidates."""
    table, aims, values, _, eligible, groups, designs = rows = _read_rows(data, options, workers)
    included = included_rows(table, options.include, eligible.rows, designs)
    ref = None if options.ref is None else aims.levels("ref", options.ref)

    # Rows that are included, though dominated, move neither the scale nor the reference.
    fronts, front, low, high = _fronts(rows, options.pareto_filter, workers)
    linear = options.goal.takes_ref or options.max_error is not None
    scale = fit_scale(options.scale, rows_of(values, front), low, high, aims, linear=linear)
    earlier = None
    if options.previous is not None:
        naming = [] if designs is None else designs.columns
        earlier = trace(options, table, aims, values, naming, groups, fronts, included)
    if options.near is not None:
        yardstick = Yardstick.over(values[front], aims, options.scale)
        fronts = {name: _nearest(own, values, yardstick, options) for name, own in fronts.items()}

    pools, distinct = [], options.pareto_filter
    for name, own in fronts.items():
        wanted = _wanted(values, groups[name], included, earlier, workers)
        members = _with_wanted(values, own, wanted, distinct, workers)
        pools.append(pool_of(members, values, scale, workers, name, wanted, distinct, own))
    dropped = eligible.dropped | _passed_over(eligible.rows, front, pools)
    found = table, aims, values, low, high, scale, pools, options.by is not None, dropped, ref
    archive = Archive(*found, eligible, front, designs, earlier)
    if options.goal.takes_ref and not any(
        (p.points < archive.scaled_ref()).all(1).any() for p in pools
    ):
        point = archive.reference().tolist()
        raise ValueError(f"no candidate is better than ref={point} in every objective")
    return archive


def _read_rows(data: Any, options: Options, workers: Workers) -> _Rows:
    table = data if isinstance(data, InputTable) else InputTable(data)
    eligible = feasible_rows(table, options)
    keys = group_keys(table, options.by, eligible.columns)
    naming = [] if options.average_by is None else table.find("average_by", options.average_by)
    aims = find_objectives(table, options, eligible.columns + naming)
    values, bounds = table.numbers(aims.columns, workers), bounds_of(table, options.where)

    # A bound on an objective is one on its mean, or it would let the lucky repeats through.
    on_means = [bound for bound in bounds if naming and bound.column in aims.columns]
    eligible = eligible.bounded(table, [bound for bound in bounds if bound not in on_means])
    rows, designs = eligible.required(table.count).rows, None
    box = checked_range(table, aims, rows_of(values, rows), rows, workers)
    if naming:
        import pandas as pd

        eligible, designs = average(table, naming, keys, eligible, values)
        on_means = [bound._replace(column=aims.columns.index(bound.column)) for bound in on_means]
        eligible = eligible.bounded(InputTable(pd.DataFrame(values, columns=aims.names)), on_means)
        box = column_range(values[eligible.required(table.count).rows], workers)
    return _Rows(table, aims, values, box, eligible, grouped(keys, eligible.rows), designs)


def _fronts(
    rows: _Rows, is_filtered: bool, workers: Workers
) -> tuple[Groups, Ints, Floats, Floats]:
    """Return each group's candidates, all of those together, and their range."""
    table, aims, values, (low, high), eligible, fronts, _ = rows
    front = eligible.rows
    if is_filtered:
        minimised = values * aims.signs if any(aims.maximise) else values
        fronts = {
            n: own[distinct_front(rows_of(minimised, own), workers)] for n, own in fronts.items()
        }
        front = np.sort(np.concatenate(list(fronts.values())), kind="stable")
    if len(front) < len(eligible.rows):
        low, high = column_range(rows_of(values, front), workers)
    if _flatten(table, aims, values, low, high):
        box = column_range(rows_of(values, eligible.rows), workers)
        return _fronts(rows._replace(box=box), is_filtered, workers)
    return fronts, front, low, high


def _passed_over(eligible: Ints, front: Ints, pools: list[Pool]) -> dict[str, int]:
    """Count the eligible rows that are no candidates."""
    if not (lost := len(eligible) - sum(len(pool.members) for pool in pools)):
        return {}
    remote = min(len(front) - sum(len(pool.front) for pool in pools), lost)
    reasons = {"dominated or repeated": lost - remote, "not near the aspiration": remote}
    return {reason: count for reason, count in reasons.items() if count}


def _flatten(
    table: InputTable, aims: Objectives, values: Floats, low: Floats, high: Floats
) -> bool:
    """Make constant each objective that is so but for rounding, and tell whether there was one."""
    is_changed = False
    for at, (least, most) in enumerate(zip(low.tolist(), high.tolist(), strict=True)):
        column = values[:, at]
        if 0 < most - least <= _SINGLE_ROUNDING * abs(most):
            is_single = table.cells(aims.columns[at]).dtype == np.float32
            rounding = _SINGLE_ROUNDING if is_single else ROUNDING
            if nearly_equal(low[at], high[at], rounding):
                with np.errstate(invalid="ignore"):  # in rows that are ruled out
                    is_same = nearly_equal(column, low[at], rounding)
                column[is_same & np.isfinite(column)], is_changed = least, True
        elif 0 < most - least <= 2 * ROUNDING and are_cancelled(low, high)[at]:
            column[np.abs(column) <= ROUNDING], is_changed = least, True
    return is_changed


def _nearest(front: Ints, values: Floats, yardstick: Yardstick, options: Options) -> Ints:
    assert options.near is not None
    count = max(-(-len(front) // _NEAR_SHARE), options.k or 1)
    order = yardstick.remoteness(values[front], options.near).argsort(kind="stable")
    if not options.pareto_filter:  # k of them must be distinct
        firsts = np.sort(np.unique(values[front[order]], axis=0, return_index=True)[1])
        count = max(count, firsts[: options.k or 1][-1] + 1)
    return np.sort(front[order[:count]])


def included_rows(
    table: InputTable, include: ArrayLike | None, eligible: Ints, designs: Designs | None
) -> Ints:
    if include is None or not np.size(include):
        return eligible[:0]
    rows, count = np.atleast_1d(include), table.count
    if rows.dtype == bool and rows.shape == (count,):
        rows = np.flatnonzero(table.aligned("include", include))
    if rows.dtype.kind not in "iu" or rows.ndim > 1 or ((rows < 0) | (rows >= count)).any():
        raise ValueError(f"include needs row positions from 0 to {count - 1}, got {include!r}")
    rows = rows if designs is None else designs.firsts[rows]
    if len(barred := rows[~np.isin(rows, eligible)]):
        raise ValueError(f"include: row {barred[0]} is ruled out by feasible, constraints or where")
    return np.unique(rows).astype(np.int64)


def _wanted(
    values: Floats, group: Ints, included: Ints, earlier: list[EarlierPick] | None, workers: Workers
) -> Ints:
    """Return a group's included rows, then its earlier picks or their heirs, unless repeats."""
    wanted = included[np.isin(included, group)] if len(included) else included
    if earlier:
        ranked = sorted(earlier, key=lambda pick: pick.fate != "kept")
        rows = np.array([pick.row for pick in ranked if pick.row is not None], int)
        wanted = _added(values, wanted, rows[np.isin(rows, group)], workers)
    return wanted


def _with_wanted(
    values: Floats, front: Ints, wanted: Ints, distinct: bool, workers: Workers
) -> Ints:
    if not len(wanted):
        return front
    return _added(values, wanted, front, workers) if distinct else np.union1d(wanted, front)


def _added(values: Floats, rows: Ints, more: Ints, workers: Workers) -> Ints:
    """Return `rows`, and those of `more` whose values are new, in ascending order."""
    if not len(more):
        return rows
    return np.union1d(rows, more[with_new_values(values, rows, more, workers)])
