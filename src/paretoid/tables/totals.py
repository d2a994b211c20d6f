"""Rows of totals and other statistics at a table's foot. One is skipped only if that is certain."""

import re
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import pandas as pd

from paretoid.arrays import Bools, Floats
from paretoid.tables.table import Table

MAX_FOOTER = 8  # rows
_MAX_SHEET = 100_000  # rows; in longer tables, only a label makes a sum worth computing
_ROUNDING = 1e-9  # relative, of a sum in another order


class Verdict(IntEnum):
    """Whether a row is a statistic of the rows above it."""

    NO = 0
    PERHAPS = 1
    YES = 2


_SUMS = (
    r"(grand |sub|gesamt)?(totals?|summe|sum)|gesamt|somme|total[et]|totaal|summ?a|soma|i alt|razem"
    r"|celkem|összesen|yhteensä|toplam|итого|всего|[合总總][计計]|합계"
)
_STATISTICS = {
    _SUMS: "sum",
    r"average|avg|mean|mittelwert|durchschnitt|moyenne|media|promedio": "mean",
    r"median": "median",
    r"min(imum)?": "min",
    r"max(imum)?": "max",
    r"sd|std|stdev|standard deviation": "std",
    r"count": "count",
}


class _Numbers(NamedTuple):
    """A row's numbers, and the data above them."""

    given: Floats
    unit: Floats  # of each one's last digit
    data: Floats

    def are(self, statistic: str, units: float | Floats = 0.5, **options: int) -> Bools:
        """Tell which are that statistic of pandas, to within so many units of their last digit."""
        with np.errstate(all="ignore"):
            error = np.abs(self.given - getattr(pd.DataFrame(self.data), statistic)(**options))
        return np.asarray(error <= units * self.unit + _ROUNDING * np.abs(self.given))

    @property
    def have_digits(self) -> Bools:
        """Which have two significant digits or more."""
        return np.abs(self.given) >= 9.5 * self.unit

    @property
    def are_unlikely_sums(self) -> Bools:
        """Which could hardly be a sum by chance: unlike one digit, or a count of flags."""
        addends = np.nan_to_num(self.data)
        are_flags = np.isin(addends, (0, 1)).all(axis=0)
        return np.asarray(self.have_digits & ~are_flags & (np.count_nonzero(addends, axis=0) > 1))


def find_totals(table: Table, end: int) -> tuple[int, Verdict]:
    """Return where the statistics start among the rows before `end`, and how sure that is."""
    top = max(2, end - MAX_FOOTER)
    foot = enumerate(table.cells.iloc[top:end].to_numpy(object), top)
    labelled = [row for row, cells in foot if _label([str(cell).strip() for cell in cells])]
    for start in labelled:
        verdicts = [_labelled(table, row, start) for row in range(start, end)]
        if min(verdicts) > Verdict.NO:
            return start, min(verdicts)
        if verdicts[0] == Verdict.YES:  # and yet something else follows
            return start, Verdict.PERHAPS
    if end - 1 not in labelled and table.named and 3 < end < _MAX_SHEET:
        return end - 1, _unlabelled(table, end - 1)
    return end, Verdict.NO


def row_text(table: Table, row: int) -> list[str]:
    """Return a row's cells as trimmed text."""
    return [str(cell).strip() for cell in table.cells.iloc[row]]


def _label(cells: list[str]) -> tuple[int, str] | None:
    """Return the column of a label such as "Total (3 designs)", and the statistic that it names."""
    words = [(j, cell) for j, cell in enumerate(cells) if cell[:1].isalpha()]
    for pattern, statistic in _STATISTICS.items():
        for column, cell in words:
            if re.match(rf"({pattern})(?!-?\w)", cell, re.IGNORECASE):
                return column, statistic
    return None


def _numbers(table: Table, row: int, data_rows: int) -> _Numbers:
    numeric = [j for j, dtype in enumerate(table.values.dtypes) if dtype.kind == "f"]
    values, cells = table.values.iloc[:, numeric].to_numpy(float), row_text(table, row)
    filled = np.flatnonzero(np.isfinite(values[row]))
    notation = re.compile(rf".*?(?:[{table.mark or '.'}](\d*))?(?:[eE]([-+]?\d+))?", re.DOTALL)
    parts = [found.groups("") for j in filled if (found := notation.fullmatch(cells[numeric[j]]))]
    units = [float(f"1e{int(exponent or 0) - len(decimals)}") for decimals, exponent in parts]
    return _Numbers(values[row, filled], np.array(units), values[:data_rows, filled])


def _labelled(table: Table, row: int, data_rows: int) -> Verdict:
    """Judge a row whose label names a statistic."""
    cells = row_text(table, row)
    label, numbers = _label(cells), _numbers(table, row, data_rows)
    if label is None or not len(numbers.given):
        return Verdict.NO
    column, statistic = label
    verdict = _as_totals(numbers) if statistic == "sum" else _as_statistic(numbers, statistic)
    names = table.text(table.cells.columns[column]).str.lower()
    has_name = any(cell[:1].isalpha() for cell in cells[:column])
    is_like_data = has_name or (names[:data_rows] == names[row]).any()
    return min(verdict, Verdict.PERHAPS) if is_like_data else verdict


def _as_statistic(numbers: _Numbers, statistic: str) -> Verdict:
    if statistic in ("min", "max"):
        if not numbers.are(statistic).all():
            return Verdict.NO
        # An extreme rounded to one digit may as well be a row that beats all the others.
        is_clear = numbers.are(statistic, 0) | numbers.have_digits
        return Verdict.YES if is_clear.all() else Verdict.PERHAPS
    if numbers.are(statistic).all() or (statistic == "std" and numbers.are("std", ddof=0).all()):
        return Verdict.YES
    cut_short = np.where(numbers.unit < 1, 1, 0.5)  # and not rounded
    return Verdict.PERHAPS if numbers.are(statistic, cut_short).all() else Verdict.NO


def _as_totals(numbers: _Numbers) -> Verdict:
    """A row of totals may hold an average, a count or an extreme among its sums."""
    sums = numbers.are("sum")
    usual = sums | numbers.are("mean") | numbers.are("count", 0)
    for statistic in "min", "max", "median":
        usual |= numbers.are(statistic, 0)
    if usual.all():
        return Verdict.YES if (sums & (numbers.given != 0)).any() else Verdict.PERHAPS
    # Cells that were rounded after they were added leave a sum that is nearly right.
    nearly = numbers.are("sum", np.where(numbers.unit < 1, len(numbers.data) / 2, 0.5))
    is_near = (sums & numbers.are_unlikely_sums).any() or (usual | nearly).all()
    return Verdict.PERHAPS if is_near else Verdict.NO


def _unlabelled(table: Table, row: int) -> Verdict:
    """Judge a row without such a label. Sums are totals if only this row has no name at all."""
    numbers = _numbers(table, row, row)
    if not numbers.are("sum", 0).all() or np.count_nonzero(numbers.are_unlikely_sums) < 2:
        return Verdict.NO
    cells = row_text(table, row)
    blank = [name for name, cell in zip(table.cells, cells, strict=True) if not cell]
    is_nameless = len(blank) + len(numbers.given) == len(cells) and any(
        (table.text(name)[:row] != "").all() for name in blank
    )
    return Verdict.YES if is_nameless else Verdict.PERHAPS
