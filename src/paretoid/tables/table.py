"""A table from a file: its cells as they were saved, and its numbers."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from paretoid.arrays import Ints
from paretoid.column_types import Spellings, as_numbers, is_text
from paretoid.tables import numbers
from paretoid.tables.cells import TEXT, UNTYPED, text_of
from paretoid.tables.errors import Option, ReadError, ask
from paretoid.workers import Workers

_ROWS_FOR_TYPE = 50_000  # of a longer column, so many and the rows asked for decide its type
_CELLS_FOR_THREADS = 1_000  # in a column


def is_named(frame: pd.DataFrame) -> bool:
    """Tell whether the columns are anything but 0, 1, 2 and so on."""
    return not frame.columns.equals(pd.RangeIndex(frame.shape[1]))


def columns_of(frame: pd.DataFrame) -> list[pd.Series]:
    return [column for _, column in frame.items()]


def each_column(change: Callable[[pd.Series], Any], columns: list[pd.Series]) -> list[Any]:
    """Return `change` of each column, on every core if the columns are long."""
    with Workers(None if columns and len(columns[0]) > _CELLS_FOR_THREADS else 1) as workers:
        return workers.map(change, columns)


def _trimmed(column: pd.Series) -> pa.Array:
    return pc.utf8_trim_whitespace(text_of(column))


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
        records: Each row's number, if that is not its line. Empty lines and comments count too.
        keywords: What the file itself says of objectives, directions and constraints, as keywords
            of `select`. `maximise` is None if it has directions that it does not give.
        spellings: If the table is one of many files, what some columns hold in all of them.
        usual_mark: If it is, the first file's decimal mark, for numbers that show none.
        sparse: The matrix of a SciPy .npz file, which has a row for each row of `cells`.

    Examples:
        >>> table = Table("designs", pd.DataFrame({"code": ["07"], "cost": ["1.50"]}))
        >>> table.values["cost"].tolist(), table.rows()["cost"].tolist()
        ([1.5], ['1.50'])
    """

    source: str
    cells: pd.DataFrame
    lines: Ints | None = None
    decimal: str | None = None
    semicolons: bool = False
    notes: list[str] = field(default_factory=list)
    records: Ints | None = None
    keywords: dict[str, Any] = field(default_factory=dict)
    spellings: dict[Any, Spellings] = field(default_factory=dict)
    usual_mark: str | None = None
    sparse: Any = None

    @cached_property
    def values(self) -> pd.DataFrame:
        """The table with each column of numbers as floats. `complaint` explains a NaN there.

        Integers too long for a float stay integers, or text if they pass 64 bits.
        """
        mark, certain, spelt = self._mark, self.decimal is not None, self._spelt

        def convert(column: pd.Series) -> Any:
            if column.name in spelt:
                floats = numbers.parse(column, mark, certain=certain)
                is_long = np.fmax.reduce(floats) >= 2**53 or np.fmin.reduce(floats) <= -(2**53)
                return _long_integers(column, floats) if is_long else floats
            if column.dtype == UNTYPED:
                return pd.array(_trimmed(column), UNTYPED)
            return _in_usual_dtype(column)

        return self._changed(convert, self.cells.index)

    @property
    def named(self) -> bool:
        """Whether the file names its columns."""
        return is_named(self.cells)

    @property
    def runs(self) -> Ints:
        """Each row's run, from 1. Empty lines and comments end a run."""
        places = self.lines if self.records is None else self.records
        places = np.arange(len(self.cells)) if places is None else places
        return np.cumsum(np.diff(places, prepend=places[0]) > 1) + 1

    def rows(self, positions: Ints | None = None) -> pd.DataFrame:
        """Return rows as they were saved. A text file's are trimmed, and get decimal points.

        A column that is text as a whole, such as codes or versions, stays text in `write`, even if
        the rows asked for look like numbers.
        """
        asked = slice(None) if positions is None else positions
        stride = len(self.cells) // _ROWS_FOR_TYPE + 1

        def clean(column: pd.Series) -> Any:
            if column.dtype != UNTYPED:
                cells = column.iloc[asked]
                if cells.dtype != object:
                    return cells
                cells = cells.mask(cells.eq(""), None) if self.lines is not None else cells
                return cells.astype(TEXT) if pd.api.types.infer_dtype(cells) == "string" else cells
            whole = text_of(column)
            if positions is None:
                return pd.array(self._cleaned(whole, column.name), UNTYPED)
            some = whole if stride == 1 else whole.take(np.arange(0, len(whole), stride))
            both = self._cleaned(
                pa.chunked_array([*whole.take(taken).chunks, *some.chunks]), column.name
            )
            text = both[: len(taken)]
            return pd.array(text, TEXT if is_text(both) and as_numbers(text) else UNTYPED)

        taken = pa.array(np.arange(len(self.cells))[asked])
        return self._changed(clean, self.cells.index[asked])

    def text(self, column: Any) -> pd.Series:
        """Return a column as text, for names of groups or classes."""
        cells = self.cells[column]
        return pd.Series(pd.array(_trimmed(cells).fill_null(""), UNTYPED), cells.index, name=column)

    def typed(self, column: Any) -> pd.Series:
        """Return a column for `where`: numbers as numbers, codes, versions and words as text."""
        cells: pd.Series = self.cells[column]
        whole = self.spellings.get(column)
        if cells.dtype == object and (whole.is_text if whole else _has_codes(cells)):
            return self.text(column)
        if cells.dtype != UNTYPED:
            return cells
        text = self._respelt(column)
        if column in self._spelt:
            doubtful = np.asarray(pc.match_substring_regex(text, f"^{numbers.AMBIGUOUS}$"))
            if (doubtful := doubtful & self.values[column].isna().to_numpy()).any():
                raise self.refusal(int(doubtful.argmax()), column)
        words = pd.Series(pd.array(text, UNTYPED), cells.index)
        if whole.is_text if whole else is_text(text):
            return words
        values = numbers.parse(words, ".", certain=False)
        is_word = np.isnan(values)
        if is_word.any() or (whole and not whole.are_numbers):
            return pd.Series(values, cells.index, object).mask(is_word, words)
        return pd.Series(values, cells.index)

    def spellings_in(self, column: Any) -> Spellings:
        """Return what the other parts of an archive need of this one, to type a column alike."""
        is_untyped = self.cells[column].dtype == UNTYPED
        return Spellings.of(self._respelt(column) if is_untyped else text_of(self.cells[column]))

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

    @property
    def mark(self) -> str | None:
        """The decimal mark that the numbers are read with, if any of them has a mark."""
        return (
            self._mark if any("." in cell or "," in cell for cell in self._some_numbers) else None
        )

    def _respelt(self, column: Any) -> pa.Array:
        """Return a column of a text file trimmed, with its numbers in the plain notation."""
        text = _trimmed(self.cells[column])
        if column not in self._spelt:
            return text
        return pc.coalesce(numbers.plain(text, self._mark, certain=bool(self.decimal)), text)

    def _changed(self, change: Callable[[pd.Series], Any], index: pd.Index) -> pd.DataFrame:
        changed = each_column(change, self._columns)
        return pd.DataFrame(dict(zip(self.cells, changed, strict=True)), index, copy=False)

    @cached_property
    def _columns(self) -> list[pd.Series]:
        """The columns of `cells`, which pandas takes long to hand out."""
        return columns_of(self.cells)

    def _cleaned(self, text: pa.Array, column: Any) -> pa.Array:
        """Return cells of a text file trimmed, and with a point for a decimal comma."""
        text = pc.utf8_trim_whitespace(text)
        if column in self._with_commas:
            plain = numbers.plain(text, ",", certain=self.decimal is not None)
            if self.decimal is None:  # 555 123 456 may be no number at all
                plain = pc.if_else(pc.match_substring(text, ","), plain, None)
            text = pc.coalesce(plain, text)
        return text

    @cached_property
    def _with_commas(self) -> set[Any]:
        """The columns of numbers with decimal commas. 1,2 above 1,2,3 is a list, and no number."""

        def has_lists(name: Any) -> bool:
            unread = self.cells[name].array[self.values[name].isna().to_numpy()]
            return any(numbers.QUANTITY.match(str(cell).strip()) for cell in unread)

        return {name for name in self._spelt if self._mark == "," and not has_lists(name)}

    @cached_property
    def _spelt(self) -> dict[Any, pd.Series]:
        """The columns that hold numbers without having a numeric type."""
        loose = (column for column in self._columns if pd.api.types.is_string_dtype(column.dtype))
        return {column.name: column for column in loose if numbers.holds_numbers(column)}

    @cached_property
    def _some_numbers(self) -> list[str]:
        """A sample of the cells in those columns."""
        some = list(self._spelt.values())[:: len(self._spelt) // 50 + 1]
        return [
            " ".join(cell.split())
            for column in some
            for cell in numbers.sample(column, 1_000 // len(some))
            if isinstance(cell, str)
        ]

    @cached_property
    def _mark(self) -> str | None:
        usual = self.usual_mark or (None if self.semicolons else ".")
        return self.decimal or numbers.decimal_mark(self._some_numbers) or usual


def _has_codes(column: pd.Series) -> bool:
    """Tell whether a column of several types is text, as where a sheet has 1.1 and "1.10"."""
    return pd.api.types.infer_dtype(column).startswith("mixed") and is_text(text_of(column))


def _long_integers(column: pd.Series, floats: Any) -> Any:
    """Return a column exactly if it is all integers, and otherwise its `floats`."""
    text = _trimmed(column)
    if not pc.all(pc.match_substring_regex(text, r"^(-?\d+)?$")).as_py():
        return floats
    with suppress(pa.ArrowInvalid):
        integers = pc.cast(pc.if_else(pc.equal(text, ""), None, text), pa.int64())
        return pd.array(integers, pd.ArrowDtype(pa.int64()))
    return pd.array(text, UNTYPED)


def _in_usual_dtype(column: pd.Series) -> Any:
    """Return an Arrow column as pandas reads it by default, but integers as they are."""
    if not isinstance(column.dtype, pd.ArrowDtype) or column.dtype.kind in "iu":
        return column
    if column.dtype.kind == "U":
        return pd.array(text_of(column), UNTYPED)
    cells = pa.array(column)
    if pa.types.is_time(cells.type):  # pandas has no type for them
        return column
    if pa.types.is_decimal(cells.type):  # Arrow's own cast is not correctly rounded
        cells = cells.cast(pa.large_string()).cast(pa.float64())
    return cells.to_pandas().set_axis(column.index)
