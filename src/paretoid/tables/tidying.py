"""From the cells below a header to a table: names, and nothing that is not data."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from paretoid.arrays import Bools, Ints
from paretoid.tables.asides import rows_aside
from paretoid.tables.cells import text_of
from paretoid.tables.header import Layout, distinct
from paretoid.tables.table import Table
from paretoid.tables.totals import row_text

ROW_NAMES = "Unnamed: 0"  # a first column without a name, as R and pandas write theirs


def tidy(table: Table, layout: Layout, footer: int | None) -> Table:
    """Name the columns, and drop empty rows, comments, empty unnamed columns and asides.

    `table` has a row for every record below the header, and its line.
    """
    table = replace(table, records=np.arange(len(table.cells)), notes=layout.notes)
    table = _without(table, _empty_rows(table, layout))
    cells, names = table.cells, layout.names or [""] * layout.width
    top = row_text(table, 0) if len(cells) else names
    kept = [
        j for j, name in enumerate(names) if name or top[j] or not _blank(cells.iloc[:, j]).all()
    ]
    named = distinct([names[j] or f"Unnamed: {j}" for j in kept])
    cells = cells if len(kept) == cells.shape[1] else cells.iloc[:, kept]
    table = replace(
        table, cells=cells.set_axis(named if layout.names else range(len(kept)), axis=1)
    )
    asides = rows_aside(table, np.flatnonzero(np.isin(kept, layout.numeric)).tolist(), footer)
    assert table.lines is not None
    table.notes += [f"skipped line {table.lines[row]}, {asides[row]}" for row in sorted(asides)]
    return _without(table, np.array(list(asides), int))


def _without(table: Table, rows: Ints) -> Table:
    if not len(rows):
        return table
    assert table.lines is not None
    assert table.records is not None
    kept = np.delete(np.arange(len(table.cells)), rows)
    cells = table.cells.iloc[kept].reset_index(drop=True)
    return replace(table, cells=cells, lines=table.lines[kept], records=table.records[kept])


def _blank(column: pd.Series) -> Bools:
    return np.asarray(pc.equal(pc.utf8_trim_whitespace(text_of(column)), ""), bool)


def _empty_rows(table: Table, layout: Layout) -> Ints:
    """Return the rows that hold nothing, or only a comment."""
    cells = table.cells
    first = text_of(cells.iloc[:, 0])
    rows = np.flatnonzero(pc.less(first, "$"))  # a quick sieve for cells that start with space or #
    if not len(rows):  # taking even no rows from Arrow's chunks joins them all
        return rows
    starts = first.take(rows)

    def matching(pattern: str) -> Ints:
        return np.compress(pc.match_substring_regex(starts, pattern), rows)

    # Where a number belongs, "# run 2, seed 5" is a comment, whatever cells its commas make.
    comments = matching(r"^#+ +\S") if 0 in layout.numeric else rows[:0]
    rows = np.union1d(rows[_blank(cells.iloc[rows, 0])], matching(r"^#+( |$)"))
    for position in range(1, cells.shape[1]):
        if len(rows):
            rows = rows[_blank(cells.iloc[rows, position])]
    return np.union1d(rows, comments)
