"""Each pass over the partitions, as a Dask graph."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numpy as np

from paretoid.selection.distributed import survey
from paretoid.selection.distributed.partitions import Partitions, merged
from paretoid.selection.distributed.samples import ROWS_PER_PARTITION, RowSample, in_order
from paretoid.selection.distributed.survey import Job, Summary
from paretoid.workers import Workers

Found = TypeVar("Found")


class Passes:
    """Runs the passes on Dask's current scheduler, which keeps the last survey's marks.

    No task depends on where or when it runs, so one that is lost with a worker is simply run again.
    """

    def __init__(self, partitions: Partitions, job: Job, workers: Workers) -> None:
        self.partitions, self.job, self.workers = partitions, job, workers
        # A pass gives Dask's optimiser nothing to cull, and it is quadratic in the partitions.
        self._options = {"optimize_graph": False, "num_workers": workers.threads}
        self._marks: list[Any] = []
        self._summary: Any = None

    def survey(self, front: RowSample) -> Summary:
        """Mark the candidates, less what `front` or the last summary dominates, and sum them up."""
        import dask

        visit, known = partial(survey.survey, self.job), dask.delayed(front, traverse=False)
        tasks = [
            self.partitions.task(visit, number, self._summary, known, nout=2)
            for number in range(len(self.partitions))
        ]
        marks, summaries = zip(*tasks, strict=True)
        root = merged(partial(survey.merge, self.job), summaries)
        for _ in self.workers.track(range(1), "filtering the partitions"):
            self._summary, *self._marks = dask.persist(root, *marks, **self._options)
            summary: Summary = self._summary.compute()
        return summary

    def reduce(
        self, visit: Callable[[RowSample], Found], merge: Callable[..., Found], label: str
    ) -> Found:
        """Call `visit` on the candidates of each partition, and `merge` what it returns."""
        task = partial(_on_candidates, self.job, visit)
        tasks = [self.partitions.task(task, *numbered) for numbered in enumerate(self._marks)]
        return cast(Found, self._compute([merged(merge, tasks)], label)[0])

    def fetch(self, picks: RowSample) -> Any:
        """Return whole rows for the picks, reading only their partitions."""
        places, picks = picks.ids.argsort().argsort(), in_order(picks)
        homes = picks.ids // ROWS_PER_PARTITION
        tasks = [
            self.partitions.task(partial(self.job.fetch, picks.take(homes == home)), home)
            for home in np.unique(homes).tolist()
        ]
        parts = self._compute(tasks, "fetching the picks", optimize_graph=True)  # culls the others
        if isinstance(parts[0], np.ndarray):
            return np.concatenate(parts)[places]
        import pandas as pd

        # A common type for a column that differs between files would round large integers.
        kinds = {name: {part[name].dtype for part in parts} for name in parts[0]}
        mixed = {name: object for name in kinds if len(kinds[name]) > 1}
        return pd.concat([part.astype(mixed) for part in parts]).iloc[places]

    def _compute(self, tasks: list[Any], label: str, **options: bool) -> Any:
        import dask

        for _ in self.workers.track(range(1), label):
            results = dask.compute(*tasks, **self._options | options)
        return results


def _on_candidates(job: Job, visit: Callable[[RowSample], Found], *partition: Any) -> Found:
    return visit(job.candidates(*partition))
