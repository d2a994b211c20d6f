"""The first pass: find each partition's candidates, and merge samples of them."""

from collections import Counter
from itertools import chain
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from paretoid.arrays import Floats, Ints
from paretoid.geometry.dominance import distinct_front
from paretoid.selection.candidates.archive import rows_of
from paretoid.selection.candidates.eligibility import eligible_rows
from paretoid.selection.candidates.objectives import Objectives, checked_range
from paretoid.selection.candidates.table import InputTable
from paretoid.selection.distributed.partitions import Source
from paretoid.selection.distributed.samples import ROWS_PER_PARTITION, RowSample, joined, no_rows
from paretoid.selection.options import Options
from paretoid.workers import Workers

_ROWS_PER_SAMPLE = 16  # in a partition's summary, which bounds what travels


class Marks(NamedTuple):
    """What a partition keeps between passes."""

    bits: NDArray[np.uint8]  # for each row, whether it is a candidate
    checksum: int  # of the candidates' objectives, which must be the same at every reading


class Job(NamedTuple):
    """The options and columns of a selection, which every task gets, and how to read its rows."""

    header: InputTable
    objectives: Objectives
    options: Options
    least: int  # the size of a partition's summary
    most: int  # the size of any summary
    seed: int

    def table(self, source: Source) -> InputTable | None:
        """Return a partition's rows, if it has any."""
        if not len(data := source.read()):
            return None
        table = InputTable(data)
        if table.names != self.header.names:
            raise ValueError(
                f"{source.name} has other columns than the rest: in it {table.listing()}, "
                f"and elsewhere {self.header.listing()}"
            )
        return table

    def values(self, table: InputTable, rows: Ints) -> Floats:
        """Return the minimised objectives of ascending `rows`."""
        values, signs = rows_of(table.numbers(self.objectives.columns), rows), self.objectives.signs
        return values * signs if signs.min() < 0 else values

    def fetch(self, picks: RowSample, source: Source, _: int) -> Any:
        """Return the picks of one partition as whole rows."""
        positions, table = picks.ids % ROWS_PER_PARTITION, self.table(source)
        if table is None or positions.max() >= table.count:
            raise _changed(source)
        found = self.values(InputTable(table.take(positions)), np.arange(len(positions)))
        if not np.array_equal(found, picks.values):
            raise _changed(source)
        return source.take(positions)

    def candidates(self, source: Source, number: int, marks: Marks) -> RowSample:
        """Return the rows that `survey` marked."""
        rows = np.flatnonzero(np.unpackbits(marks.bits).view(bool))
        if not len(rows):
            return no_rows(len(self.objectives.columns))
        table = self.table(source)
        if table is None or len(marks.bits) != -(-table.count // 8) or rows[-1] >= table.count:
            raise _changed(source)
        values = self.values(table, rows)
        if crc32(values.data) != marks.checksum:
            raise _changed(source)
        return _sample(number, rows, values)


class Summary(NamedTuple):
    """A sample and counts of the candidates in one partition, or in several consecutive ones."""

    sample: RowSample
    is_whole: bool  # nothing was thinned, so the sample is exactly the candidates
    lengths: list[int]
    marked: int
    dropped: Counter[str]  # the rows that are not eligible
    notes: list[tuple[str, str]]  # what was passed over in reading, and in which source


def _changed(source: Source) -> ValueError:
    return ValueError(
        f"{source.name} gave other rows when it was read again; if the data is a Dask collection "
        "that was merged, shuffled or drawn at random, select from data.persist()"
    )


def survey(
    job: Job, source: Source, number: int, earlier: Summary | None, front: RowSample
) -> tuple[Marks, Summary]:
    """Mark the eligible rows that nothing here, in `front` or in an `earlier` summary dominates."""
    if (table := job.table(source)) is None:
        nothing = no_rows(len(job.objectives.columns))
        return Marks(np.empty(0, np.uint8), 0), Summary(nothing, True, [0], 0, Counter(), [])
    try:
        rows, dropped, *_ = eligible_rows(table, job.options)
    except ValueError as error:
        error.add_note(f"in {source.name}")
        raise
    values, workers = job.values(table, rows), Workers(1)
    if len(rows):
        signed = values * job.objectives.signs if job.objectives.logs else values
        checked_range(table, job.objectives, signed, rows, workers)
    if job.options.pareto_filter:
        kept = _nondominated(values, number, joined(front, earlier.sample) if earlier else front)
        rows, values = rows[kept], rows_of(values, kept)
    marks = np.zeros(table.count, bool)
    marks[rows] = True
    whole = _sample(number, rows, values)
    whole = whole if job.options.pareto_filter else whole.distinct(workers)
    size = min(max(table.count // _ROWS_PER_SAMPLE, job.least), job.most)
    part = whole.thinned(size, [job.seed, number], workers)
    notes = [(note, source.name) for note in source.notes()]
    summary = Summary(part, part is whole, [table.count], len(rows), Counter(dropped), notes)
    return Marks(np.packbits(marks), crc32(values.data)), summary


def merge(job: Job, *summaries: Summary) -> Summary:
    """Join the summaries of neighbouring partitions, filter them again and thin them."""
    samples, are_whole, lengths, marked, dropped, notes = zip(*summaries, strict=True)
    whole, workers = joined(*samples), Workers(1)
    whole = whole.front(workers) if job.options.pareto_filter else whole.distinct(workers)
    part = whole.thinned(job.most, [job.seed, len(whole.ids), *whole.ids[:1].tolist()], workers)
    is_whole, lengths_in_order = part is whole and all(are_whole), list(chain(*lengths))
    counts = sum(marked), sum(dropped, Counter[str]())
    return Summary(part, is_whole, lengths_in_order, *counts, list(chain(*notes)))


def _sample(number: int, rows: Ints, values: Floats) -> RowSample:
    return RowSample(number * ROWS_PER_PARTITION + rows, values, np.ones(len(rows)))


def _nondominated(values: Floats, number: int, rivals: RowSample) -> Ints:
    """Filter a partition among rows of others. Of equal rows, the earliest in the archive wins."""
    homes = rivals.ids // ROWS_PER_PARTITION
    before, after = rivals.values[homes < number], rivals.values[homes > number]
    together = np.vstack([before, values, after]) if len(homes) else values
    kept = distinct_front(together, Workers(1)) - len(before)
    return kept[(kept >= 0) & (kept < len(values))]
