"""The result of a distributed selection."""

from copy import copy
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.selection.candidates.archive import Archive, pool_of
from paretoid.selection.candidates.table import InputTable
from paretoid.selection.distributed.partitions import Partitions
from paretoid.selection.distributed.review import Tally
from paretoid.selection.distributed.samples import ROWS_PER_PARTITION, RowSample, in_order
from paretoid.selection.distributed.survey import Summary
from paretoid.selection.methods import Plan
from paretoid.selection.result.selection import Selection
from paretoid.selection.result.summary import describe
from paretoid.selection.search.picking import labelled
from paretoid.selection.search.problem import Subset
from paretoid.workers import Workers

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Outcome(NamedTuple):
    picks: RowSample  # in the archive's order
    total: Tally
    summary: Summary
    archive: Archive  # of the summary
    is_exact: bool


class DistributedSelection:
    """The picks from a partitioned archive. It holds nothing for each input row, so no labels.

    `indices`, `rows`, `objectives`, `maximise`, `dropped`, `igd`, `igd_plus`, `counts`, `radii` and
    `ranges` are as in `Selection`.

    Attributes:
        sources: For each pick, its file, or else its partition, as "partition 7".
        positions: Each pick's position in that, from 0.
        exact: Whether the candidates are just those that a selection in memory would have. If not,
            they are the front and some dominated rows that no partition could rule out.
    """

    def __init__(
        self, outcome: Outcome, rows: Any, partitions: Partitions, header: InputTable, plan: Plan
    ) -> None:
        self._outcome, self._plan = outcome, plan
        picks, total, summary, archive, self.exact = outcome
        aims, factor = archive.objectives, archive.scale.factor
        homes, positions = np.divmod(picks.ids, ROWS_PER_PARTITION)
        places = [partitions.place(home) for home in homes]
        self.indices: Ints = np.cumsum([0, *summary.lengths])[homes] + positions
        self.sources: list[str] = [name for name, _ in places]
        self.positions: Ints = positions + [first for _, first in places]
        self.rows: Any = rows
        self.objectives: list[str] = aims.names
        self.maximise: list[bool] = aims.maximise
        self.groups = None
        self.counts: Ints = total.counts.astype(np.int64)
        self.igd, self.igd_plus = map(float, total.distances * factor / self.counts.sum())
        self.radii: Floats = total.high[:, -1] * factor
        ends = np.stack([total.low, total.high[:, :-1]], axis=2) * aims.signs[:, None]
        self.ranges: Floats = np.sort(ends, axis=2)
        self.dropped: dict[str, int] = dict(summary.dropped)
        if beaten := sum(summary.lengths) - summary.dropped.total() - int(self.counts.sum()):
            self.dropped["dominated or repeated"] = beaten

        header = copy(header)
        header.count = sum(summary.lengths)
        self._text = describe(cast(Any, self), archive._replace(table=header), plan)
        self._text += f"\nPartitions: {len(partitions):,}"
        if not summary.is_whole:
            self._text += f"; scale and search from a sample of {len(summary.sample.ids):,} rows"
        if not self.exact:
            self._text += (
                "\nThe front is too large to gather. No row dominates a pick, but the candidates, "
                "and so the IGD, include any dominated rows that their own partition and the "
                "sample did not expose."
            )

    def __len__(self) -> int:
        return len(self.indices)

    def __repr__(self) -> str:
        return f"<DistributedSelection of {len(self)} from {self.counts.sum()}, IGD {self.igd:.4g}>"

    def summary(self) -> str:
        """Return the columns used, the rows dropped, the quality and what it is measured on."""
        return self._text

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the picks over the sample that was searched, and return the Matplotlib axes."""
        picks, _, summary, archive, _ = self._outcome
        shown, workers = in_order(summary.sample, picks), Workers(1)
        values, rows = shown.values * archive.objectives.signs, np.arange(len(shown.ids))
        pool = pool_of(None, rows, values, archive.scale, rows[:0], workers, distinct=True)
        picked = labelled(pool, Subset(shown.ids.searchsorted(picks.ids)), False, workers)
        table = InputTable(values)
        table.is_named = archive.table.is_named
        archive = archive._replace(table=table, values=values, pools=[pool])
        drawn = Selection(archive, [picked], self._plan, 0, 1)
        drawn.counts = self.counts  # the title counts all the candidates
        return drawn.plot(ax)
