"""The result of a distributed selection."""

from typing import Any

import numpy as np

from paretoid.arrays import Ints
from paretoid.selection.candidates.archive import Archive, pool_of
from paretoid.selection.distributed.passes import Passes
from paretoid.selection.distributed.samples import ROWS_PER_PARTITION, RowSample, in_order
from paretoid.selection.distributed.survey import Summary
from paretoid.selection.result.selection import Selection
from paretoid.selection.result.statistics import Statistics
from paretoid.selection.result.view import decision_view, selection_view
from paretoid.selection.search.assignment import Assignment
from paretoid.views import DecisionView, SelectionView, Source

_MAX_NAMED = 10  # of the files that a note is about


class DistributedSelection(Selection):
    """The picks from a partitioned archive. Figures are of all candidates, pictures of a sample.

    It holds nothing for each input row, so it has no `labels`, `values`, `best`, `zoom`, `knees`
    or `alternatives`. Its `regret`, `epsilon` and `r2` are measured on the sample, which is all
    the candidates unless the summary says otherwise.

    Attributes:
        sources: For each pick, its file, or else its partition, as "partition 7".
        positions: Each pick's position in that, from 0.
        exact: Whether the candidates are just those that a selection in memory would have. If not,
            they are the front and some dominated rows that no partition could rule out.

    Examples:
        >>> import dask.array as da
        >>> picks = paretoid.select(da.from_array([[0, 2], [3, 3], [1, 1], [2, 0]], 2), 1)
        >>> picks.indices.tolist(), picks.sources, picks.positions.tolist()
        ([2], ['partition 1'], [0])
    """

    def __init__(
        self,
        picks: RowSample,
        total: Statistics,
        summary: Summary,
        archive: Archive,
        passes: Passes,
    ) -> None:
        options, shown = passes.job.options, in_order(summary.sample, picks)
        values, rows = (
            shown.without_rounding(passes.workers) * archive.objectives.signs,
            np.arange(len(shown.ids)),
        )
        pool = pool_of(rows, values, archive.scale, passes.workers, distinct=True)
        dropped = dict(summary.dropped)
        if beaten := sum(summary.lengths) - summary.dropped.total() - int(total.counts.sum()):
            dropped["dominated or repeated"] = beaten
        archive = archive._replace(values=values, pools=[pool], dropped=dropped)
        part = Assignment(pool, shown.ids.searchsorted(picks.ids), options.n_jobs)
        super().__init__(archive, [part], options, passes.fetch(picks))
        self._statistics, self._summary = total, summary

        homes, positions = np.divmod(shown.ids, ROWS_PER_PARTITION)
        names, firsts = zip(*map(passes.partitions.place, range(len(summary.lengths))), strict=True)
        self._weights = shown.weights
        self._places = {
            "file": np.array(names, object)[homes],
            "row": positions + np.take(firsts, homes),
        }
        self.indices = (np.cumsum([0, *summary.lengths])[homes] + positions)[self._picks]
        self.sources: list[str] = self._places["file"][self._picks].tolist()
        self.positions: Ints = self._places["row"][self._picks]
        self.exact: bool = summary.is_whole or not options.pareto_filter

    def __repr__(self) -> str:
        return f"<DistributedSelection of {len(self)} from {self.counts.sum()}, IGD {self.igd:.4g}>"

    def _refuse(self) -> Any:
        raise AttributeError(
            "labels, values, best, zoom, knees and alternatives need the whole archive in memory"
        )

    labels = values = best = zoom = knees = alternatives = property(_refuse)

    def summary(self) -> str:
        """Return the columns used, the rows dropped, the quality and what it is measured on."""
        sample, is_whole, lengths, *_ = self._summary
        text = f"{super().summary()}\nPartitions: {len(lengths):,}"
        if not is_whole:
            text += f"; scale and search from a sample of {len(sample.ids):,} rows"
        if not self.exact:
            text += (
                "\nThe front is too large to gather. No row dominates a pick, but the candidates, "
                "and so the IGD, include any dominated rows that their own partition and the "
                "sample did not expose."
            )
        sources: dict[str, list[str]] = {}
        for note, source in self._summary.notes:
            sources.setdefault(note, []).append(source)
        for note, names in sources.items():
            more = f" and {len(names) - _MAX_NAMED:,} more" * (len(names) > _MAX_NAMED)
            text += f"\n{', '.join(names[:_MAX_NAMED])}{more}: {note}"
        return text

    def view(self, best: Selection | None = None) -> SelectionView:
        """Return the plain data that pictures and reports draw."""
        return selection_view(self, None)

    def _decision(self, best: Selection | None, knees: Selection | None) -> DecisionView:
        source = Source(None, lambda rows: {name: at[rows] for name, at in self._places.items()})
        return decision_view(self, None, None)._replace(source=source, weights=self._weights)

    def _mean_distance(self, *, plus: bool) -> float:
        total = self._statistics.distances[int(plus)]
        return float(total * self._archive.scale.factor / self.counts.sum())
