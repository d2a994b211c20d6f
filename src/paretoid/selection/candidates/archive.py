"""An archive as the searches and the result see it: its candidates, in a pool for each group."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry.columns import column_range
from paretoid.geometry.repeats import repeats
from paretoid.selection.candidates.eligibility import Eligible
from paretoid.selection.candidates.groups import Designs, design_rows
from paretoid.selection.candidates.objectives import Objectives, logged, unlogged
from paretoid.selection.candidates.previous import EarlierPick
from paretoid.selection.candidates.scaling import Scale, unit_scale
from paretoid.selection.candidates.table import InputTable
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
    front: Ints  # the rows that would be its members if none were included
    outsiders: Ints = _NO_ROWS  # the points that no row of `front` equals

    @property
    def reference_weights(self) -> Floats:
        """The points' weights in the set that picks are measured against, which has no outsider.

        Searches need not know: outsiders are fixed picks, which cost nothing at any weight.
        """
        if not len(self.outsiders):
            return self.weights
        weights = self.weights.copy()
        weights[self.outsiders] = 0
        return weights

    @property
    def reference_size(self) -> float:
        """How many rows that set has."""
        return len(self.members) - float(self.weights[self.outsiders].sum())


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
    eligible: Eligible = Eligible(_NO_ROWS, {}, [], _NO_ROWS)
    front: Ints = _NO_ROWS  # the rows of every group that the scale is fitted to
    designs: Designs | None = None  # with `average_by`, whose means are then the values
    earlier: list[EarlierPick] | None = None  # with `previous`
    is_zoomed: bool = False

    def reference(self) -> Floats:
        """Return the hypervolume's reference point, in the input's units and signs."""
        if self.ref is not None:
            return self.ref
        return reference_point(self.low, self.high, self.objectives)

    def scaled_ref(self) -> Floats:
        """Return the reference point among the points of a linear scale."""
        return (logged(self.reference(), self.scale.logs) - self.scale.origin) / self.scale.unit

    def scaled_ideal(self, workers: Workers) -> Floats:
        """Return the candidates' best value in each objective, among the points."""
        best = self.objectives.ideal(self.low, self.high)
        return np.asarray(self.scale.apply(best[None], np.arange(1), workers)[0])

    def shortfalls(self, pool: Pool, workers: Workers) -> Floats:
        """Return a pool's points in float32, from 0 at best to 1 at worst over its front."""
        low, high = column_range(rows_of(self.values, pool.front), workers)
        return unit_scale(low, high, self.objectives).apply(
            self.values, pool.rows, workers, np.float32
        )

    def take(self, rows: Ints) -> Any:
        """Return whole rows, in the input's own type unless they are averaged."""
        if self.designs is None:
            return self.table.take(rows)
        return design_rows(self.table, self.objectives, self.designs, self.values, rows)


def reference_point(low: Floats, high: Floats, aims: Objectives) -> Floats:
    """Return the hypervolume's default reference point for rows with this range."""
    signs, logs = aims.signs, aims.logs
    low, high = logged(low, logs), logged(high, logs)
    worst, span = np.where(signs > 0, high, low), high - low
    # A constant objective gets room of its own size, or every volume would be 0.
    room = np.where(span > 0, _REF_MARGIN * span, np.maximum(_REF_MARGIN * np.abs(worst), 1))
    return unlogged(worst + signs * room, logs)


def pool_of(
    members: Ints,
    values: Floats,
    scale: Scale,
    workers: Workers,
    group: Hashable = None,
    included: Ints = _NO_ROWS,
    distinct: bool = False,
    front: Ints | None = None,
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
    front, outsiders = members if front is None else front, _NO_ROWS
    if len(front) < len(members):
        outsiders = with_new_values(values, front, rows, workers)
    return Pool(group, members, owners, rows, points, weights, included, front, outsiders)


def with_new_values(values: Floats, known: Ints, more: Ints, workers: Workers) -> Ints:
    """Return the positions in `more` of the rows that repeat no `known` or earlier one."""
    firsts, _ = repeats(values[np.concatenate([known, more])], workers)
    return firsts[firsts >= len(known)] - len(known)


def rows_of(values: Floats, rows: Ints) -> Floats:
    """Return `values[rows]` for ascending `rows`, without a copy if that is all of them."""
    return values if len(rows) == len(values) else values.take(rows, axis=0)
