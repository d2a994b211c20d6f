"""From the cells below a header to a table: names, and nothing that is not data."""

import numpy as np
import pandas as pd

from paretoid.arrays import Bools, Ints
from paretoid.tables.asides import rows_aside
from paretoid.tables.header import Layout, distinct
from paretoid.tables.table import Table


def tidy(
    source: str,
    cells: pd.DataFrame,
    layout: Layout,
    decimal: str | None,
    *,
    semicolons: bool = False,
) -> Table:
    """Name the columns, and drop empty rows, comments, empty unnamed columns and asides."""
    lines = np.arange(layout.start + 1, layout.start + 1 + len(cells))
    if len(empty := _empty_rows(cells)):
        filled = np.delete(np.arange(len(cells)), empty)
        cells, lines = cells.iloc[filled].reset_index(drop=True), lines[filled]
    names = layout.names or [""] * layout.width
    top = cells.iloc[0].tolist() if len(cells) else names
    kept = [
        j
        for j, name in enumerate(names)
        if name or str(top[j]).strip() or not _blank(cells.iloc[:, j]).all()
    ]
    named = distinct([names[j] or f"Unnamed: {j}" for j in kept])
    cells = cells.iloc[:, kept].set_axis(named if layout.names else range(len(kept)), axis=1)
    table = Table(source, cells, lines, decimal, semicolons, layout.notes)
    asides = rows_aside(table, [at for at, j in enumerate(kept) if j in layout.numeric])
    if not asides:
        return table
    notes = [f"skipped line {lines[row]}, {kind}" for row, kind in sorted(asides.items())]
    rows = np.delete(np.arange(len(cells)), list(asides))
    cells = cells.iloc[rows].reset_index(drop=True)
    return Table(source, cells, lines[rows], decimal, semicolons, [*layout.notes, *notes])


def _blank(column: pd.Series) -> Bools:
    return (column.astype("str").str.strip() == "").to_numpy()


def _empty_rows(cells: pd.DataFrame) -> Ints:
    """Return the rows that hold nothing, or only a comment."""
    first = cells.iloc[:, 0].astype("str")
    rows = np.flatnonzero(first < "$")  # a quick sieve for cells that start with a space or #
    if len(rows):  # taking even no rows from Arrow's chunks joins them all
        rows = rows[first.iloc[rows].str.fullmatch(r"\s*|#+( .*)?").to_numpy(bool)]
    for position in range(1, cells.shape[1]):
        if len(rows):
            rows = rows[_blank(cells.iloc[rows, position])]
    return rows
