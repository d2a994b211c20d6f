"""The result of a selection, and the questions that it can answer."""

from collections.abc import Hashable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.checks import Seed, generator, whole_number
from paretoid.geometry.nearest import nearest
from paretoid.selection.candidates.archive import Archive, pool_of
from paretoid.selection.candidates.objectives import PerObjective
from paretoid.selection.methods import METHODS, Plan
from paretoid.selection.result.summary import describe
from paretoid.selection.search.picking import Picked, labelled, pick, row_labels
from paretoid.selection.search.problem import Subset
from paretoid.workers import Workers

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Selection:
    """The picks, and the candidates that each stands for.

    Attributes:
        indices: The picks' positions in the input. They ascend within each group, except that
            greedy and farthest list them in the order of picking.
        rows: Those rows, whole, in the input's own type.
        labels: For each input row, the position in `indices` of its representative, or -1 if it
            was no candidate. That is its cluster's pick for kmeans and the linkages, and otherwise
            the nearest pick (by IGD+'s distance, if that was the indicator).
        objectives: The objectives' names.
        maximise: For each objective, whether it is maximised.
        values: Every input row's objectives, in the input's units and signs.
        dropped: How many rows were no candidates, for each reason.
    """

    def __init__(
        self, archive: Archive, picked: list[Picked], plan: Plan, seed: Seed, threads: int
    ) -> None:
        self._archive, self._picked, self._plan = archive, picked, plan
        self._seed, self._threads = seed, threads
        self.objectives: list[str] = archive.objectives.names
        self.maximise: list[bool] = archive.objectives.maximise
        self.values: Floats = archive.values
        self.dropped: dict[str, int] = archive.dropped
        self.indices: Ints = np.concatenate([part.pool.rows[part.picks] for part in picked])
        self.rows: Any = archive.table.take(self.indices)
        self.labels: Ints = row_labels(picked, len(archive.values))

    def __len__(self) -> int:
        return len(self.indices)

    def __repr__(self) -> str:
        return f"<Selection of {len(self)} from {self.counts.sum()} candidates, IGD {self.igd:.4g}>"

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
        from paretoid.selection.search.hypervolume import measure

        signs = self._archive.objectives.signs
        return measure(self.values[self.indices] * signs, self.ref * signs)

    @property
    def hypervolume_exact(self) -> bool:
        """Whether hypervolume is exact, or estimated because there are many objectives."""
        from paretoid.selection.search.hypervolume import is_exact

        return is_exact(len(self.objectives))

    @property
    def groups(self) -> list[Hashable] | None:
        """Each pick's value of `by`, or None without that option."""
        names = [part.pool.group for part in self._picked for _ in part.picks]
        return names if self._archive.is_grouped else None

    @cached_property
    def counts(self) -> Ints:
        """How many candidates each pick stands for, itself included."""
        return np.bincount(self.labels + 1)[1:]

    @cached_property
    def radii(self) -> Floats:
        """For each pick, the scaled distance to the farthest candidate that it stands for."""
        parts = []
        for pool, picks, labels, squared in self._picked:
            if squared is None:
                squared = np.square(pool.points - pool.points[picks][labels]).sum(axis=1)
            parts.append(np.zeros(len(picks)))
            np.maximum.at(parts[-1], labels, squared)
        return np.sqrt(np.concatenate(parts)) * self._archive.scale.factor

    @cached_property
    def ranges(self) -> Floats:
        """`ranges[i, j]` is the least and greatest value of objective j among pick i's rows."""
        order = np.argsort(self.labels.astype(np.min_scalar_type(-len(self))), kind="stable")
        values = self.values.take(order[len(order) - self.counts.sum() :], axis=0)
        starts = self.counts.cumsum() - self.counts
        return np.stack([f.reduceat(values, starts) for f in (np.minimum, np.maximum)], axis=2)

    def best(self, weights: PerObjective = 1.0) -> "Selection":
        """Return one compromise from all the candidates, as a selection of one.

        It has the least worst shortfall, where an objective's shortfall is its scaled distance from
        the best value times its weight: the greater a weight, the more that objective matters.
        """
        weights = self._archive.objectives.numbers("weights", weights)
        if weights.min() < 0 or weights.max() == 0:
            raise ValueError(f"weights must be at least 0, and not all 0, got {weights.tolist()}")
        members = np.flatnonzero(self.labels >= 0)
        with Workers(self._threads) as workers:
            pool = pool_of(None, members, self.values, self._archive.scale, members[:0], workers)
            gaps = pool.points - pool.points.min(axis=0)
            worst = (gaps * weights).max(axis=1)
            # Among equals, the least sum is a row that no other dominates.
            totals = np.where(worst == worst.min(), gaps.sum(axis=1), np.inf)
            picked = labelled(pool, Subset(np.array([totals.argmin()])), False, workers)
        return self._narrowed(picked, self._archive, Plan("achievement scalarising"))

    def zoom(self, i: int, k: int) -> "Selection":
        """Select k again among the candidates that pick i stands for, on the same scale.

        Positions in the result still refer to the whole input.
        """
        if whole_number("i", i, least=0) >= len(self):
            raise ValueError(f"i must be a position among the {len(self)} picks, got {i}")
        members = np.flatnonzero(self.labels == i)
        dropped = {**self.dropped, "outside the zoom": int(self.counts.sum()) - len(members)}
        dropped["outside the zoom"] += self.dropped.get("outside the zoom", 0)
        archive, plan = self._archive._replace(dropped=dropped), self._plan._replace(max_error=None)
        if plan.method not in METHODS:
            plan = Plan()
        with Workers(self._threads) as workers:
            pool = pool_of(None, members, self.values, archive.scale, members[:0], workers)
            picked = pick(
                archive, pool, whole_number("k", k), plan, False, generator(self._seed), workers
            )
        return self._narrowed(picked, archive, plan)

    def summary(self) -> str:
        """Return the columns and directions used, the rows dropped and why, and the quality."""
        return describe(self, self._archive, self._plan)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the picks over the archive, and return the Matplotlib axes."""
        from paretoid.plots import plot_selection

        return plot_selection(self, ax)

    def to_html(self, path: str | Path | None = None) -> str:
        """Return a self-contained web report, and write it to `path` if one is given."""
        from paretoid.report import selection_page

        return selection_page(self, path)

    def _repr_html_(self) -> str:
        from paretoid.report import selection_card

        return selection_card(self)

    def _narrowed(self, picked: Picked, archive: Archive, plan: Plan) -> "Selection":
        archive = archive._replace(pools=[picked.pool], is_grouped=False)
        return Selection(archive, [picked], plan, self._seed, self._threads)

    def _mean_distance(self, *, plus: bool) -> float:
        total = 0.0
        for pool, picks, _, squared in self._picked:
            if plus or squared is None:
                with Workers(self._threads) as workers:
                    _, squared = nearest(pool.points, pool.points[picks], workers, plus=plus)
            total += float((np.sqrt(squared) * pool.weights).sum())
        return (
            total
            * self._archive.scale.factor
            / sum(len(part.pool.members) for part in self._picked)
        )
