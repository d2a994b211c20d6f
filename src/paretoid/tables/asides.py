"""Rows that people add around a table's data: units below the header, totals and footnotes."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from paretoid.tables.numbers import NO_VALUE, QUANTITY
from paretoid.tables.table import Table

_MAX_FOOTER = 8  # rows
_MAX_SHEET = 100_000  # rows; in longer tables, only a label makes a sum worth computing
_STATISTICS: dict[str, Callable[[pd.DataFrame], pd.Series]] = {
    r"(grand |sub)?totals?|sum|summe|gesamt|somme|suma|totale?": pd.DataFrame.sum,
    r"average|avg|mean|mittelwert|moyenne|media": pd.DataFrame.mean,
    r"median": pd.DataFrame.median,
    r"min(imum)?": pd.DataFrame.min,
    r"max(imum)?": pd.DataFrame.max,
    r"sd|std|stdev|standard deviation": pd.DataFrame.std,
    r"count": pd.DataFrame.count,
}


def rows_aside(table: Table, numeric: list[int]) -> dict[int, str]:
    """Return the rows that are no data, with what each is. `numeric` are the columns of numbers."""
    count, found = len(table.cells), {}
    if count < 3:
        return {}
    if table.named and _holds_units([_text(table, 0)[j] for j in numeric]):
        found[0] = "a row of units"
    while count > 2 and len(found) < _MAX_FOOTER and _is_footnote(table, count - 1, numeric):
        count -= 1
        found[count] = "a footnote"

    first = count
    while first > max(2, count - _MAX_FOOTER) and _labelled(table, first - 1):
        first -= 1
    # A design may be called "Max", so a label counts only where the numbers bear it out.
    for start in range(first, count):
        if all(_bears_out(table, row, start) for row in range(start, count)):
            return found | dict.fromkeys(range(start, count), "a row of totals or other statistics")
    if table.named and 5 < count < _MAX_SHEET and _is_sum(table, count - 1):
        found[count - 1] = "a row of totals"
    return found


def _text(table: Table, row: int) -> list[str]:
    return [str(cell).strip() for cell in table.cells.iloc[row]]


def _holds_units(cells: list[str]) -> bool:
    """Words such as EUR and kg differ from each other, where those of a failed run do not."""
    words = {cell for cell in cells if cell and not NO_VALUE.fullmatch(cell)}
    return len(words) > 1 and not any(map(QUANTITY.match, words))


def _is_footnote(table: Table, row: int, numeric: list[int]) -> bool:
    first, *rest = _text(table, row)
    if len(numeric) < 2 or any(rest) or QUANTITY.match(first) or NO_VALUE.fullmatch(first):
        return False
    return ": " in first or bool(table.runs[row] > table.runs[row - 1])


def _labelled(table: Table, row: int) -> Callable[[pd.DataFrame], pd.Series] | None:
    """Return the statistic that a row is labelled as, as in "Total (3 designs)"."""
    cells = _text(table, row)
    for label, statistic in _STATISTICS.items():
        if any(re.match(rf"({label})\b", cell, re.IGNORECASE) for cell in cells):
            return statistic
    return None


def _bears_out(table: Table, row: int, data_rows: int) -> bool:
    statistic = _labelled(table, row)
    assert statistic is not None
    matches = _matches(table, row, data_rows, statistic, tolerance=0.01)
    # A row of totals may hold an average or a count among its sums.
    return any(matches) if statistic is pd.DataFrame.sum else bool(matches) and all(matches)


def _is_sum(table: Table, row: int) -> bool:
    matches = _matches(table, row, row, pd.DataFrame.sum, tolerance=1e-6)
    return len(matches) > 1 and all(matches)


def _matches(
    table: Table,
    row: int,
    data_rows: int,
    statistic: Callable[[pd.DataFrame], pd.Series],
    tolerance: float,
) -> list[bool]:
    """Tell, for each number in a row other than 0, whether it is that statistic of the data."""
    numbers = table.values.select_dtypes("number")
    given = numbers.iloc[row].to_numpy(float)
    with np.errstate(all="ignore"):
        close = np.isclose(given, statistic(numbers.iloc[:data_rows]), rtol=tolerance, atol=0)
    return list(close[np.isfinite(given) & (given != 0)])
