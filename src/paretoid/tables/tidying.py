"""From the cells below a header to a table: names, and nothing that is not data."""

import re

import numpy as np
import pandas as pd

from paretoid.arrays import Bools, Ints
from paretoid.tables.header import Layout, distinct
from paretoid.tables.table import Table

_TOTAL = re.compile(r"\s*((grand )?totals?|sum):?\s*", re.IGNORECASE)


def tidy(
    source: str,
    cells: pd.DataFrame,
    layout: Layout,
    decimal: str | None,
    *,
    semicolons: bool = False,
) -> Table:
    """Name the columns, and drop empty rows, comments, empty unnamed columns and a totals row."""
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
    if not _ends_in_totals(table):
        return table
    notes = [*layout.notes, f"skipped line {lines[-1]}, a row of totals"]
    return Table(source, cells.iloc[:-1], lines[:-1], decimal, semicolons, notes)


def _blank(column: pd.Series) -> Bools:
    return (column.astype("str").str.strip() == "").to_numpy()


def _empty_rows(cells: pd.DataFrame) -> Ints:
    """Return the rows that hold nothing, or only a comment."""
    first = cells.iloc[:, 0].astype("str")
    rows = np.flatnonzero(first < "$")  # a quick sieve for cells that start with a space or #
    rows = rows[first.iloc[rows].str.fullmatch(r"\s*|#+( .*)?").to_numpy(bool)]
    for position in range(1, cells.shape[1]):
        if len(rows):
            rows = rows[_blank(cells.iloc[rows, position])]
    return rows


def _ends_in_totals(table: Table) -> bool:
    """Tell whether the last row is called a total, and is one in some column."""
    if len(table.cells) < 3 or not any(_TOTAL.fullmatch(str(c)) for c in table.cells.iloc[-1]):
        return False
    numbers = table.values.select_dtypes("number").to_numpy(float)
    sums = np.nansum(numbers[:-1], axis=0)
    return bool((np.isclose(numbers[-1], sums, rtol=1e-3, atol=0) & (sums != 0)).any())
