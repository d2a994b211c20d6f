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
from paretoid.selection.candidates.archive import Archive, pool_of
from paretoid.selection.options import Options, PerObjective
from paretoid.selection.result.statistics import Statistics, total_distance
from paretoid.selection.result.summary import describe_archive, describe_method
from paretoid.selection.search.picking import Assignment, load, pick, to_nearest
from paretoid.views import SelectionView
from paretoid.workers import Workers

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Selection:
    """The picks, and the candidates that each stands for.

    Attributes:
        indices: The picks' positions in the input. They ascend within each group, except that
            greedy and farthest list them in the order of picking.
        rows: Those rows, whole, in the input's own type.
        objectives: The objectives' names.
        maximise: For each objective, whether it is maximised.
        dropped: How many rows were no candidates, for each reason.

    Examples:
        >>> picks = paretoid.select([[0, 9], [1, 8], [2, 7], [7, 2], [8, 1], [9, 0]], 2)
        >>> picks.indices.tolist(), picks.labels.tolist(), round(picks.igd, 3)
        ([1, 4], [0, 0, 0, 1, 1, 1], 0.105)
        >>> picks.zoom(0, 3).rows, picks.best([3, 1]).rows
        ([[0, 9], [1, 8], [2, 7]], [[2, 7]])
    """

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
        self.rows: Any = archive.table.take(self._picks) if rows is None else rows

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

    @property
    def ref(self) -> Floats:
        """The hypervolume's reference point, in the input's units and signs."""
        return self._archive.reference()

    @cached_property
    def hypervolume(self) -> float:
        """The volume that the picks dominate up to `ref`, in the input's units."""
        return self._measure("hypervolume")

    @property
    def hypervolume_exact(self) -> bool:
        """Whether hypervolume is exact, or estimated because there are many objectives."""
        from paretoid.selection.search.hypervolume import is_exact

        return is_exact(len(self.objectives))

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

    def best(self, weights: PerObjective = 1.0) -> "Selection":
        """Return one compromise from all the candidates, as a selection of one.

        It has the least worst shortfall, where an objective's shortfall is its scaled distance from
        the best value times its weight: the greater a weight, the more that objective matters.
        """
        weights = self._archive.objectives.numbers("weights", weights)
        if weights.min() < 0 or weights.max() == 0:
            raise ValueError(f"weights must be at least 0, and not all 0, got {weights.tolist()}")
        members, given = np.flatnonzero(self.labels >= 0), self._options
        with Workers(given.n_jobs) as workers:
            pool = pool_of(members, self.values, self._archive.scale, workers)
            gaps = pool.points - pool.points.min(axis=0)
            worst = (gaps * weights).max(axis=1)
            # Among equals, the least sum is a row that no other dominates.
            totals = np.where(worst == worst.min(), gaps.sum(axis=1), np.inf)
            part = to_nearest(pool, np.array([totals.argmin()]), workers)
        options = Options(1, ref=given.ref, random_state=given.random_state, n_jobs=given.n_jobs)
        archive = self._archive._replace(pools=[pool], is_grouped=False)
        compromise = Selection(archive, [part], options)
        compromise._method = "achievement scalarising"
        return compromise

    def zoom(self, i: int, k: int) -> "Selection":
        """Select k again among the candidates that pick i stands for, on the same scale.

        Positions in the result still refer to the whole input.
        """
        if whole_number("i", i, least=0) >= len(self):
            raise ValueError(f"i must be a position among the {len(self)} picks, got {i}")
        members = np.flatnonzero(self.labels == i)
        outside = self.dropped.get("outside the zoom", 0) + int(self.counts.sum()) - len(members)
        dropped = self.dropped | {"outside the zoom": outside}
        k = whole_number("k", k)
        options = self._options._replace(k=k, max_error=None, keep_extremes=False)
        with Workers(options.n_jobs) as workers:
            pool = pool_of(members, self.values, self._archive.scale, workers)
            archive = self._archive._replace(pools=[pool], is_grouped=False, dropped=dropped)
            part = pick(archive, pool, options, generator(options.random_state), workers)
        return Selection(archive, [part], options)

    def summary(self) -> str:
        """Return the columns and directions used, the rows dropped and why, and the quality."""
        shown = dict.fromkeys([*self._options.reported, INDICATORS["igd"]])
        quality = "; ".join(map(self._stated, shown))
        farthest = f"farthest candidate {self.radii.max():.4g} from its pick"
        lines = describe_archive(self._archive, len(self), int(self.counts.sum()))
        return "\n".join([*lines, f"Method: {self._method}", f"Quality: {quality}; {farthest}"])

    def view(self) -> SelectionView:
        """Return the plain data that pictures and reports draw."""
        return SelectionView(
            objectives=self.objectives,
            maximise=self.maximise,
            values=self._archive.values,
            positions=np.arange(len(self._labels)),
            labels=self._labels,
            picks=self._picks,
            groups=self.groups,
            counts=self.counts,
            ranges=self.ranges,
            rows=self.rows,
            summary=self.summary(),
        )

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the picks over the archive, and return the Matplotlib axes."""
        from paretoid.plots.selection import draw_selection

        return draw_selection(self.view(), ax)

    def to_html(self, path: str | Path | None = None) -> str:
        """Return a self-contained web report, and write it to `path` if one is given."""
        from paretoid.report import selection_page

        return selection_page(self.view(), path)

    def _repr_html_(self) -> str:
        from paretoid.report import selection_card

        return selection_card(self.view())

    @cached_property
    def _labels(self) -> Ints:
        count, first = len(self._archive.values), 0
        if len(self._parts[0].labels) == count:  # every row is a point of its own
            return self._parts[0].labels.astype(np.int64)
        result = np.full(count, -1)
        for pool, picks, labels, _ in self._parts:
            result[pool.members] = (labels + first)[pool.owners]
            first += len(picks)
        return result

    @cached_property
    def _statistics(self) -> Statistics:
        groups = [
            Statistics.of(pool, self.values, pool.points[picks], labels, squared)
            for pool, picks, labels, squared in self._parts
        ]
        return Statistics.joined(*groups)

    def _mean_distance(self, *, plus: bool) -> float:
        total, count = 0.0, 0
        for pool, picks, _, squared in self._parts:
            if plus or squared is None:
                with Workers(self._options.n_jobs) as workers:
                    _, squared = nearest(pool.points, pool.points[picks], workers, plus=plus)
            total, count = total + total_distance(pool, squared), count + len(pool.members)
        return total * self._archive.scale.factor / count

    def _measure(self, indicator: str) -> float:
        measure = load(f"{INDICATORS[indicator].module}.measure")
        return float(measure(self._archive, [part.picks for part in self._parts]))

    def _stated(self, indicator: Indicator) -> str:
        value = getattr(self, indicator.attribute)
        if not indicator.takes_ref:
            return f"{indicator.label} {value:.4g}"
        kind = "exact" if getattr(self, f"{indicator.attribute}_exact") else "estimated"
        ref = ", ".join(f"{bound:.4g}" for bound in self.ref)
        return f"{indicator.label} {value:.6g} ({kind}) up to ({ref})"
