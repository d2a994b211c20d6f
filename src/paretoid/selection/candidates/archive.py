"""From the caller's table to the candidates: checked, filtered, grouped and scaled."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from paretoid.arrays import Floats, Ints
from paretoid.geometry.columns import column_range
from paretoid.geometry.dominance import distinct_front
from paretoid.geometry.repeats import repeats
from paretoid.selection.candidates.eligibility import eligible_rows, per_row
from paretoid.selection.candidates.objectives import Objectives, find_objectives
from paretoid.selection.candidates.scaling import Scale, fit_scale
from paretoid.selection.candidates.table import InputTable
from paretoid.selection.options import Options
from paretoid.workers import Workers

_NO_ROWS = np.arange(0)
_REF_MARGIN = 0.1  # of each range; on the worst values themselves, the extremes would not count


class Pool(NamedTuple):
    """The candidates of one group. Its points are the distinct ones, which methods pick from."""

    group: Hashable
    members: Ints  # the candidates' rows, ascending
    owners: Ints  # for each member, the point that it equals
    rows: Ints  # for each point, the row that is returned if it is picked
    points: Floats
    weights: Floats  # for each point, how many members equal it
    included: Ints  # the points that the caller wants picked


class Archive(NamedTuple):
    """The input, and its candidates in a pool for each group."""

    table: InputTable
    objectives: Objectives
    values: Floats  # every row's objectives, in the input's units and signs
    low: Floats  # the candidates' least and greatest values
    high: Floats
    scale: Scale
    pools: list[Pool]
    is_grouped: bool
    dropped: dict[str, int]
    ref: Floats | None  # as the caller gave it

    def reference(self) -> Floats:
        """Return the hypervolume's reference point, in the input's units and signs."""
        if self.ref is not None:
            return self.ref
        signs, span = self.objectives.signs, self.high - self.low
        worst = np.where(signs > 0, self.high, self.low)
        # A constant objective gets room of its own size, or every volume would be 0.
        room = np.where(span > 0, _REF_MARGIN * span, np.maximum(_REF_MARGIN * np.abs(worst), 1))
        return worst + signs * room

    def scaled_ref(self) -> Floats:
        """Return the reference point among the points of a linear scale."""
        return (self.reference() - self.scale.origin) / self.scale.unit


def read_archive(data: Any, options: Options, workers: Workers) -> Archive:
    """Check `data` against the options that describe it, and find its candidates."""
    table, by, goal = InputTable(data), options.by, options.goal
    rows, dropped, others = eligible_rows(table, options)
    if not len(rows):
        reasons = ", ".join(f"{count} {reason}" for reason, count in dropped.items())
        raise ValueError(f"none of the {table.count} rows is left to select from: {reasons}")
    groups: dict[Hashable, Ints] = {None: rows} if by is None else _groups(table, by, rows, others)
    aims = find_objectives(table, options, others)
    values = table.numbers(aims.columns, workers)
    low, high = column_range(rows_of(values, rows), workers)
    if np.isnan(low).any():
        raise table.refuse_cell(~np.isfinite(values[rows]), rows, aims.columns)
    included = _included(table, options.include, rows)
    ref = None if options.ref is None else aims.numbers("ref", options.ref)

    front, distinct = rows, options.pareto_filter
    if distinct:
        minimised = values * aims.signs if any(aims.maximise) else values
        fronts = [own[distinct_front(rows_of(minimised, own), workers)] for own in groups.values()]
        front = np.sort(np.concatenate(fronts), kind="stable")
        for (name, part), kept in zip(groups.items(), fronts, strict=True):
            groups[name] = _with_included(values, kept, included, part, workers)
        if lost := len(rows) - sum(map(len, groups.values())):
            dropped["dominated or repeated"] = lost
    # A dominated row that is included for comparison moves neither the scale nor the reference.
    if len(front) < len(rows):
        low, high = column_range(rows_of(values, front), workers)
    linear = goal.takes_ref or options.max_error is not None
    scale = fit_scale(options.scale, rows_of(values, front), low, high, aims, linear=linear)
    pools = [
        pool_of(members, values, scale, workers, name, included, distinct)
        for name, members in groups.items()
    ]
    archive = Archive(table, aims, values, low, high, scale, pools, by is not None, dropped, ref)
    if goal.takes_ref and not any((p.points < archive.scaled_ref()).all(1).any() for p in pools):
        point = archive.reference().tolist()
        raise ValueError(f"no candidate is better than ref={point} in every objective")
    return archive


def pool_of(
    members: Ints,
    values: Floats,
    scale: Scale,
    workers: Workers,
    group: Hashable = None,
    included: Ints = _NO_ROWS,
    distinct: bool = False,
) -> Pool:
    """Merge the repeats among `members`, unless they are known to be `distinct`, and scale them."""
    if distinct and not len(included):
        firsts = owners = np.arange(len(members))
    else:
        firsts, owners = repeats(rows_of(values, members), workers)
    has_repeats = len(firsts) < len(members)
    rows = members[firsts] if has_repeats else members
    weights = np.bincount(owners).astype(float) if has_repeats else np.ones(len(rows))
    if len(included):
        wanted = included[np.isin(included, members)]
        included = owners[members.searchsorted(wanted)]
        if has_repeats:
            rows[included] = wanted
        if len(clash := wanted[rows[included] != wanted]):
            raise ValueError(f"include: row {clash[0]} has the same objectives as another of them")
    as_given = len(rows) == len(values) and not len(included) and scale.is_identity()
    points = values if as_given else scale.apply(values, rows, workers)
    return Pool(group, members, owners, rows, points, weights, included)


def rows_of(values: Floats, rows: Ints) -> Floats:
    """Return `values[rows]` for ascending `rows`, without a copy if that is all of them."""
    return values if len(rows) == len(values) else values.take(rows, axis=0)


def _groups(table: InputTable, by: Any, rows: Ints, columns: list[int]) -> dict[Hashable, Ints]:
    """Split `rows` by name, in order of appearance. Rows without a name form a group too."""
    import pandas as pd

    is_several = isinstance(by, list) and 0 < len(by) != table.count and isinstance(by[0], str)
    keys = [
        pd.Index(per_row(table, "by", key, columns)[rows]) for key in (by if is_several else [by])
    ]
    names = keys[0] if len(keys) == 1 else pd.MultiIndex.from_arrays(keys)
    codes, found = names.factorize(use_na_sentinel=False)
    parts = np.split(rows[np.argsort(codes, kind="stable")], np.bincount(codes).cumsum()[:-1])
    return dict(zip(found.tolist(), parts, strict=True))


def _included(table: InputTable, include: ArrayLike | None, eligible: Ints) -> Ints:
    if include is None or not np.size(include):
        return eligible[:0]
    rows, count = np.atleast_1d(include), table.count
    if rows.dtype == bool and rows.shape == (count,):
        rows = np.flatnonzero(table.aligned("include", include))
    if rows.dtype.kind not in "iu" or rows.ndim > 1 or ((rows < 0) | (rows >= count)).any():
        raise ValueError(f"include needs row positions from 0 to {count - 1}, got {include!r}")
    if len(barred := rows[~np.isin(rows, eligible)]):
        raise ValueError(f"include: row {barred[0]} is ruled out by feasible, constraints or where")
    return np.unique(rows).astype(np.int64)


def _with_included(
    values: Floats, front: Ints, included: Ints, group: Ints, workers: Workers
) -> Ints:
    """Add a group's included rows to its front, in place of any that they repeat."""
    if not len(included):
        return front
    wanted = included[np.isin(included, group)]
    firsts, _ = repeats(values[np.concatenate([wanted, front])], workers)
    return np.union1d(wanted, front[firsts[firsts >= len(wanted)] - len(wanted)])
