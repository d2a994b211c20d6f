"""A table from a file: its cells as they were saved, and its numbers."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from paretoid.arrays import Floats, Ints
from paretoid.tables import numbers
from paretoid.tables.errors import Option, ReadError, ask
from paretoid.workers import Workers


def is_named(frame: pd.DataFrame) -> bool:
    """Tell whether the columns are anything but 0, 1, 2 and so on."""
    return not frame.columns.equals(pd.RangeIndex(frame.shape[1]))


def _each_column(change: Callable[[pd.Series], Any], frame: pd.DataFrame) -> pd.DataFrame:
    with Workers() as workers:
        columns = workers.map(change, [column for _, column in frame.items()])
    return pd.DataFrame(dict(zip(frame, columns, strict=True)), copy=False)


def _trimmed(column: pd.Series) -> pd.Series:
    return column.str.strip() if column.dtype == "str" else column


@dataclass
class Table:
    """A table from a file. Without a header, its columns are 0, 1, 2 and so on.

    Attributes:
        source: The file's name, for messages.
        cells: The cells as they were saved: text from a text file, the stored types otherwise.
        lines: Each row's line in a text file or sheet. Other files have none.
        decimal: The decimal mark, if the user stated it.
        semicolons: Whether they separate the cells, which makes a decimal comma likely.
        notes: What was passed over in reading.
    """

    source: str
    cells: pd.DataFrame
    lines: Ints | None = None
    decimal: str | None = None
    semicolons: bool = False
    notes: list[str] = field(default_factory=list)

    @cached_property
    def values(self) -> pd.DataFrame:
        """The table with each column of numbers as floats. `complaint` explains a NaN there."""
        mark, certain, spelt = self._mark, self.decimal is not None, set(self._spelt)

        def convert(column: pd.Series) -> pd.Series | Floats:
            if column.name in spelt:
                return numbers.parse(column, mark, certain=certain)
            return _trimmed(column)

        return _each_column(convert, self.cells)

    @property
    def named(self) -> bool:
        """Whether the file names its columns."""
        return is_named(self.cells)

    @property
    def runs(self) -> Ints:
        """Each row's run, from 1. Empty lines and comments end a run."""
        lines = np.arange(len(self.cells)) if self.lines is None else self.lines
        return np.cumsum(np.diff(lines, prepend=lines[0]) > 1) + 1

    def rows(self, positions: Ints | None = None) -> pd.DataFrame:
        """Return rows as they were saved, but trimmed and with a point for a decimal comma."""
        rows = self.cells if positions is None else self.cells.iloc[positions]
        commas = set(self._spelt) if self._mark == "," else set()

        def clean(column: pd.Series) -> pd.Series:
            column = _trimmed(column)
            if column.name not in commas or column.dtype != "str":
                return column
            unread = self.cells[column.name][self.values[column.name].isna()]
            if unread.str.strip().str.match(numbers.QUANTITY.pattern).any():
                return column  # such as 1,2 above 1,2,3: a list, and no number
            text = pa.array(column, pa.large_string())
            plain = numbers.plain(text, ",", certain=self.decimal is not None)
            if self.decimal is None:  # 555 123 456 may be no number at all
                plain = pc.if_else(pc.match_substring(text, ","), plain, None)
            return pd.Series(pc.coalesce(plain, text), column.index, dtype="str")

        return _each_column(clean, rows)

    def text(self, column: Any) -> pd.Series:
        """Return a column as text, for names of groups or classes."""
        return _trimmed(self.cells[column].astype("str").fillna(""))

    def place(self, row: int, column: Any, first_row: int = 0) -> str:
        """Say where a cell is. `first_row` is where the table starts, if it is part of a file."""
        line = f"row {first_row + row}" if self.lines is None else f"line {self.lines[row]}"
        return f"{self.source}, {line}, column {column!r}"

    def complaint(self, row: int, column: Any) -> str:
        """Say where a cell is, and why it is not a finite number."""
        return str(self.refusal(row, column))

    def refusal(self, row: int, column: Any) -> ReadError:
        """Return the `complaint` as an error."""
        cell, place = self.cells[column].iloc[row], self.place(row, column)
        text = "NaN" if cell is None or cell is pd.NA else str(cell).strip()
        if not text:
            return ReadError(f"{place}: the cell is empty (NaN)")
        if re.fullmatch(r"[-+]?(nan|inf|infinity)", text, re.IGNORECASE):
            return ReadError(f"{place}: {text.replace('nan', 'NaN')} is not a finite number")
        if re.fullmatch(numbers.AMBIGUOUS, text):
            marks = Option("decimal", "."), Option("decimal", ",")
            return ask(f"{place}: {text!r} can be read in two ways", *marks)
        if numbers.NUMBER.fullmatch(text) and numbers.OTHER_MARK[self._mark or "."] in text:
            problem = f"{text!r} is not a number with the decimal mark {self._mark!r}"
            return ReadError(f"{place}: {problem} (", Option("decimal"), ")")
        return ReadError(f"{place}: {text[:60]!r} is not a number")

    @cached_property
    def _spelt(self) -> list[Any]:
        """The columns that hold numbers without having a numeric type."""
        loose = (self.cells.dtypes == "str") | (self.cells.dtypes == "object")
        columns = self.cells.columns[loose]
        return [name for name in columns if numbers.holds_numbers(self.cells[name])]

    @property
    def mark(self) -> str | None:
        """The decimal mark that the numbers are read with, if any of them has a mark."""
        return (
            self._mark if any("." in cell or "," in cell for cell in self._some_numbers) else None
        )

    @cached_property
    def _some_numbers(self) -> list[str]:
        some = self._spelt[:: len(self._spelt) // 50 + 1]
        return [
            " ".join(cell.split())
            for name in some
            for cell in numbers.sample(self.cells[name], 1_000 // len(some))
            if isinstance(cell, str)
        ]

    @cached_property
    def _mark(self) -> str | None:
        return self.decimal or numbers.decimal_mark(self._some_numbers, doubt=self.semicolons)
