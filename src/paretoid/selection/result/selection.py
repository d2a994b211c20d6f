"""The result of a selection, and the questions that it can answer."""

from collections.abc import Hashable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.catalogue import INDICATORS, Indicator
from paretoid.checks import generator, whole_number
from paretoid.geometry.nearest import nearest
from paretoid.selection.candidates.archive import Archive, Pool, pool_of
from paretoid.selection.options import Columns, Options, PerObjective
from paretoid.selection.result.alternatives import unlike_equals
from paretoid.selection.result.compromise import compromise, whole_yardstick
from paretoid.selection.result.knees import sharpest_knees
from paretoid.selection.result.statistics import Statistics, total_distance
from paretoid.selection.result.summary import (
    describe_archive,
    describe_changes,
    describe_method,
    describe_optimum,
)
from paretoid.selection.result.versus import exchange
from paretoid.selection.result.view import (
    COMPROMISE,
    KNEES,
    decision_view,
    marked_compromise,
    marked_knees,
    selection_view,
)
from paretoid.selection.search.assignment import Assignment
from paretoid.selection.search.picking import along_front, load, pick
from paretoid.views import DecisionView, SelectionView, group_name
from paretoid.workers import Workers

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_MAX_GROUPS = 30  # whose quality the summary lists


class Selection:
    """The picks, and the candidates that each stands for.

    Attributes:
        indices: The picks' positions in the input. Within each group they run along the front,
            best first in the first objective, but greedy and farthest keep the order of picking.
        rows: Those rows, whole, in the input's own type.
        objectives: The objectives' names.
        maximise: For each objective, whether it is maximised.
        dropped: How many rows were no candidates, for each reason.

    Examples:
        >>> archive = [[0, 9], [1, 8], [2, 7], [7, 2], [8, 1], [9, 0]]
        >>> picks = paretoid.select(archive, 2, indicator="igd")
        >>> picks.indices.tolist(), picks.labels.tolist(), round(picks.igd, 3)
        ([1, 4], [0, 0, 0, 1, 1, 1], 0.105)
        >>> picks.zoom(0, 3).rows, picks.best([3, 1]).rows
        ([[0, 9], [1, 8], [2, 7]], [[2, 7]])
    """

    _preference: tuple[PerObjective, PerObjective | None] = 1.0, None  # if it is a compromise

    def __init__(
        self, archive: Archive, parts: list[Assignment], options: Options, rows: Any = None
    ) -> None:
        self._archive, self._parts, self._options = archive, parts, options
        self._method = describe_method(options)
        self.objectives: list[str] = archive.objectives.names
        self.maximise: list[bool] = archive.objectives.maximise
        self.dropped: dict[str, int] = archive.dropped
        self._picks = np.concatenate([part.pool.rows[part.picks] for part in parts])
        self.indices: Ints = self._picks
        self._cells = archive.take(self._picks) if rows is None else rows
        cargo = archive.table.cargo
        self.rows: Any = self._cells if cargo is None else cargo(self._picks)

    def __len__(self) -> int:
        return len(self.indices)

    def __repr__(self) -> str:
        return f"<Selection of {len(self)} from {self.counts.sum()} candidates, IGD {self.igd:.4g}>"

    @property
    def labels(self) -> Ints:
        """For each input row, the position in `indices` of its pick, or -1 if it is no candidate.

        That is its cluster's pick for kmeans and the linkages, and otherwise the nearest pick (by
        IGD+'s distance, if that was the indicator).
        """
        return self._labels

    @property
    def values(self) -> Floats:
        """Every input row's objectives, in the input's units and signs."""
        return self._archive.values

    @cached_property
    def igd(self) -> float:
        """The mean scaled distance from a candidate to the nearest pick of its group."""
        return self._mean_distance(plus=False)

    @cached_property
    def igd_plus(self) -> float:
        """Like `igd`, but counting only the objectives in which the pick is worse."""
        return self._mean_distance(plus=True)

    @cached_property
    def regret(self) -> float:
        """What choosing among the picks loses against choosing among all candidates, in per cent.

        It is the mean over preferences: weights from the simplex, in a weighted sum or worst case
        of the objectives, each scaled to 0..1 over the group's candidates.
        """
        return self._measure("auto")

    @property
    def ref(self) -> Floats:
        """The hypervolume's reference point, in the input's units and signs."""
        return self._archive.reference()

    @cached_property
    def hypervolume(self) -> float:
        """The volume that the picks dominate up to `ref`, in the input's units.

        With `by`, that is all the picks together: `per_group` has each group's own.
        """
        return self._measure("hypervolume")

    @property
    def hypervolume_exact(self) -> bool:
        """Whether hypervolume is exact, or estimated because there are many objectives."""
        from paretoid.selection.search.hypervolume import is_exact

        return is_exact(len(self.objectives))

    @cached_property
    def epsilon(self) -> float:
        """The most by which a candidate's best pick is worse in a scaled objective."""
        return self._measure("epsilon")

    @cached_property
    def r2(self) -> float:
        """The mean, over weights, of the picks' least weighted worst scaled gap to the ideal."""
        return self._measure("r2")

    @cached_property
    def energy(self) -> float:
        """The Riesz energy of the scaled picks, which is the lower the more evenly they lie."""
        return self._measure("energy")

    @property
    def optimal(self) -> bool:
        """Whether the picks are proven the best for their indicator, given any that were fixed.

        With `by`, each group's are the best for that group.
        """
        return all(part.is_optimal for part in self._parts)

    @property
    def groups(self) -> list[Hashable] | None:
        """Each pick's value of `by`, or None without that option."""
        names = [part.pool.group for part in self._parts for _ in part.picks]
        return names if self._archive.is_grouped else None

    @cached_property
    def counts(self) -> Ints:
        """How many candidates each pick stands for, itself included."""
        return self._statistics.counts.astype(np.int64)

    @cached_property
    def radii(self) -> Floats:
        """For each pick, the scaled distance to the farthest candidate that it stands for."""
        return self._statistics.radii * self._archive.scale.factor

    @property
    def ranges(self) -> Floats:
        """`ranges[i, j]` is the least and greatest value of objective j among pick i's rows."""
        return self._statistics.ranges

    @property
    def repeats(self) -> Ints | None:
        """How many rows each pick is the mean of, or None without `average_by`."""
        designs = self._archive.designs
        return None if designs is None else designs.repeats[self._picks]

    @property
    def spreads(self) -> Floats | None:
        """`spreads[i, j]` is the standard deviation of objective j among pick i's repeats."""
        designs = self._archive.designs
        return None if designs is None else designs.spreads[self._picks]

    @property
    def changes(self) -> list[str] | None:
        """For each row of `previous`: "kept", "beaten", "ruled out" or "missing"."""
        earlier = self._archive.earlier
        return None if earlier is None else [pick.fate for pick in earlier]

    @cached_property
    def per_group(self) -> "dict[Hashable, Selection]":
        """Each group's picks as a selection of its own, on the shared scale and `ref`."""
        archive = self._archive._replace(is_grouped=False, earlier=None)
        return {
            part.pool.group: self._derived(_within(archive, [part.pool], "in other groups"), [part])
            for part in self._parts
        }

    def best(self, weights: PerObjective = 1.0, *, near: PerObjective | None = None) -> "Selection":
        """Return one compromise from all the candidates, as a selection of one.

        It has the least worst shortfall, but for gains that are almost free. A shortfall is the
        scaled distance from an objective's best value, times its weight. A bound in `where` does
        not change that scale, nor does an outlier.

        Args:
            weights: The greater, the more an objective matters. One that is left out weighs 1.
            near: Aspiration levels, which replace the best values; by default those of `select`.
                If some are left out, the compromise meets the others as far as it can.
        """
        archive = self._archive._replace(is_grouped=False, earlier=None)
        with Workers(self._options.n_jobs) as workers:
            pool, *others = archive.pools
            if others:
                front = self._insiders(self._members)
                pool = pool_of(self._members, self.values, archive.scale, workers, front=front)
            row = compromise(self._archive, pool.rows, self._options, weights, near, workers)
        part = Assignment(pool, np.flatnonzero(pool.rows == row), self._options.n_jobs)
        result = self._derived(archive._replace(pools=[pool]), [part], COMPROMISE)
        result._preference = weights, near
        return result

    def knees(self, n: int = 1) -> "Selection":
        """Return the n sharpest knees among the candidates of each group, or all that there are.

        At a knee, a little more of one objective costs much of another, whichever way one goes. A
        straight or concave front has none, and gives an empty selection.
        """
        n, archive, parts = whole_number("n", n), self._archive._replace(earlier=None), []
        with Workers(self._options.n_jobs) as workers:
            for pool in archive.pools:
                values = self.values[pool.rows]
                found = sharpest_knees(values, archive.objectives, workers)[:n]
                found = found[along_front(values[found] * archive.objectives.signs)]
                parts += [Assignment(pool, found, self._options.n_jobs)] if len(found) else []
        if not parts:
            return NoKnees(archive, self._options)
        archive = _within(archive, [part.pool for part in parts], "in groups without a knee")
        return self._derived(archive, parts, KNEES)

    def versus(self, i: int, j: int) -> "pd.DataFrame":
        """Return what is gained and lost from pick i to pick j, with a row for each objective.

        The columns are `from`, `to`, their `difference`, that in `per_cent` of `from`, the
        `verdict`, and for each objective that gains an exchange rate such as `per_cost`: how far
        the row's objective moves for each unit gained. All are in the input's units.
        """
        rows = self._picks[[self._position("i", i), self._position("j", j)]]
        start, end = self._archive.values[rows]
        return exchange(start, end, self._archive.objectives)

    def alternatives(
        self, i: int, n: int = 3, *, variables: Columns | None = None, within: float = 0.05
    ) -> Any:
        """Return up to n whole rows that do nearly as well as pick i, and differ most from it.

        They may be dominated, but not ruled out. The most different comes first, and each next one
        differs most from the pick and from those before it.

        Args:
            i: A position among the picks.
            n: How many rows at most.
            variables: The columns in which to differ; by default Optuna's parameters, or else all
                that have no other role and do not just count the rows.
            within: How much worse than the pick a row may be, as a share of each objective's range.
        """
        row, n = self._picks[self._position("i", i)], whole_number("n", n)
        with Workers(self._options.n_jobs) as workers:
            yardstick = whole_yardstick(self._archive, self._options, workers)
        return self._archive.take(
            unlike_equals(self._archive, yardstick, row, n, variables, within)
        )

    def zoom(self, i: int, k: int) -> "Selection":
        """Select k again among the candidates that pick i stands for, on the same scale.

        Positions in the result still refer to the whole input.
        """
        members, k = np.flatnonzero(self.labels == self._position("i", i)), whole_number("k", k)
        options = self._options._replace(k=k, max_error=None, keep_extremes=False)
        archive = self._archive._replace(is_grouped=False, earlier=None, is_zoomed=True)
        with Workers(options.n_jobs) as workers:
            pool = pool_of(self._insiders(members), self.values, archive.scale, workers)
            archive = _within(archive, [pool], "outside the zoom")
            part = pick(archive, pool, options, generator(options.random_state), workers)
        return Selection(archive, [part], options)

    def summary(self) -> str:
        """Return the columns and directions used, the rows dropped and why, and the quality."""
        lines = [*self._archive_lines(), f"Method: {self._method}"]
        if self.optimal and self._options.goal.name != "auto":
            lines.append(describe_optimum(self._archive, self._options))
        if self._archive.is_grouped:
            groups = list(self.per_group.items())
            for name, own in groups[:_MAX_GROUPS]:
                lines.append(f"Quality of {group_name(name)}: {own._quality()}")
            if len(groups) > _MAX_GROUPS:
                lines.append(f"Quality of {len(groups) - _MAX_GROUPS:,} more groups: see per_group")
        else:
            lines.append(f"Quality: {self._quality()}")
        return "\n".join([*lines, *describe_changes(self._archive, self._picks)])

    def view(self, best: "Selection | None" = None) -> SelectionView:
        """Return the plain data that pictures and reports draw, with `best` as for `plot`."""
        return selection_view(self, marked_compromise(self, best))

    def plot(self, ax: "Axes | None" = None, *, best: "Selection | None" = None) -> "Axes":
        """Draw the picks over the archive, and return the Matplotlib axes.

        A star marks `best`, a result of that method: by default the one for equal weights.
        """
        from paretoid.plots.selection import draw_selection

        return draw_selection(self.view(best), ax)

    def to_html(
        self,
        path: str | Path | None = None,
        *,
        best: "Selection | None" = None,
        knees: "Selection | None" = None,
    ) -> str:
        """Return a self-contained web report, and write it to `path` if one is given.

        It marks `best` and `knees`, which are results of those methods: by default the compromise
        for equal weights, and the three sharpest knees or each group's sharpest.
        """
        from paretoid.report import selection_page

        return selection_page(self._decision(best, knees), path)

    def _repr_html_(self) -> str:
        from paretoid.report import selection_card

        return selection_card(self.view())

    def _decision(self, best: "Selection | None", knees: "Selection | None") -> DecisionView:
        return decision_view(self, marked_compromise(self, best), marked_knees(self, knees))

    def _derived(
        self, archive: Archive, parts: list[Assignment], method: str | None = None
    ) -> "Selection":
        """Return another selection from these candidates. A `method` of its own optimises none."""
        plain: dict[str, Any] = {"method": "auto", "indicator": "igd", "representative": "medoid"}
        result = Selection(archive, parts, self._options._replace(**plain if method else {}))
        result._method = method or self._method
        return result

    def _position(self, name: str, i: int) -> int:
        if whole_number(name, i, least=0) >= len(self):
            raise ValueError(f"{name} must be a position among the {len(self)} picks, got {i}")
        return int(i)

    @property
    def _members(self) -> Ints:
        return np.sort(np.concatenate([pool.members for pool in self._archive.pools]))

    def _insiders(self, members: Ints) -> Ints:
        """Leave out the rows that are members only by being included, unless that is all."""
        outsiders = np.concatenate([pool.rows[pool.outsiders] for pool in self._archive.pools])
        rest = members[~np.isin(members, outsiders)]
        return rest if len(rest) else members

    @cached_property
    def _labels(self) -> Ints:
        count, first = len(self._archive.values), 0
        if len(self._parts[0].labels) == count:  # every row is a point of its own
            return self._parts[0].labels.astype(np.int64)
        result = np.full(count, -1)
        for part in self._parts:
            result[part.pool.members] = (part.labels + first)[part.pool.owners]
            first += len(part.picks)
        return result

    @cached_property
    def _statistics(self) -> Statistics:
        groups = [
            Statistics.of(p.pool, self.values, p.pool.points[p.picks], p.labels, p.squared)
            for p in self._parts
        ]
        return Statistics.joined(*groups)

    def _mean_distance(self, *, plus: bool) -> float:
        total, count = 0.0, 0.0
        for part in self._parts:
            pool, squared = part.pool, None if plus else part.squared
            if squared is None:
                with Workers(self._options.n_jobs) as workers:
                    _, squared = nearest(pool.points, pool.points[part.picks], workers, plus=plus)
            total, count = total + total_distance(pool, squared), count + pool.reference_size
        return total * self._archive.scale.factor / count

    def _measure(self, indicator: str) -> float:
        measure = load(f"{INDICATORS[indicator].module}.measure")
        with Workers(self._options.n_jobs) as workers:
            return float(measure(self._archive, [part.picks for part in self._parts], workers))

    def _archive_lines(self) -> list[str]:
        """Return the part of the summary that holds whichever method picked."""
        return describe_archive(self._archive, self._options, len(self), int(self.counts.sum()))

    def _quality(self) -> str:
        shown = dict.fromkeys([*self._options.reported, INDICATORS["igd"]])
        farthest = f"farthest candidate {self.radii.max():.4g} from its pick"
        return "; ".join([*map(self._stated, shown), farthest])

    def _stated(self, indicator: Indicator) -> str:
        value = getattr(self, indicator.attribute)
        if not indicator.takes_ref:
            return f"{indicator.label} {value:.{2 if indicator.unit else 4}g}{indicator.unit}"
        kind = "exact" if getattr(self, f"{indicator.attribute}_exact") else "estimated"
        ref = ", ".join(f"{bound:.4g}" for bound in self.ref)
        return f"{indicator.label} {value:.6g} ({kind}) up to ({ref})"


class NoKnees(Selection):
    """The empty selection that a front without knees gives. No pick stands for any candidate."""

    def __init__(self, archive: Archive, options: Options) -> None:
        none = np.arange(0)
        parts = [
            Assignment(pool, none, clusters=np.full(len(pool.rows), -1)) for pool in archive.pools
        ]
        super().__init__(archive, parts, options)
        self._statistics = Statistics(np.empty(0), np.empty(0), np.empty((0, len(archive.low), 2)))
        self.igd = self.igd_plus = self.regret = self.epsilon = self.r2 = np.inf
        self.energy = 0.0

    def __repr__(self) -> str:
        return "<Selection of 0 knees>"

    def summary(self) -> str:
        """Say that there is no knee."""
        return f"There is no knee among the {len(self._members):,} candidates."


def _within(archive: Archive, pools: list[Pool], reason: str) -> Archive:
    """Return the archive with other pools, and count the candidates that they lack as dropped."""
    before, after = (sum(len(pool.members) for pool in some) for some in (archive.pools, pools))
    lost = archive.dropped.get(reason, 0) + before - after
    return archive._replace(pools=pools, dropped=archive.dropped | ({reason: lost} if lost else {}))
