"""Cells as numbers, in the notations that people write."""

import re
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from paretoid.arrays import Floats
from paretoid.tables.cells import UNTYPED, text_of

OTHER_MARK = {".": ",", ",": "."}
# 1.234 and 1,234 are about one in some countries and over a thousand in the others.
AMBIGUOUS = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"

NUMBER = re.compile(r"[-+−]?(\d+([.,]\d{3})*([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")
_AMOUNT = re.compile(rf"-?[$€£]\s?{NUMBER.pattern}|{NUMBER.pattern}(\s?[%$€£]|\s[^\s\d]{{1,4}})")
_DATE = re.compile(r"\d{1,4}([-./])\d\d?\1\d{1,4}([T ,].*)?|\d\d?:\d\d(:[\d.]+)?( ?[AP]M)?")
_GROUPING = re.compile(r"[\s'](?=\d{3})")
# A quantity or a try at one, such as "12 kg", "$5" or "(3)"; and the ways to say there is none.
QUANTITY = re.compile(r"[-+−($€£]{0,2}[.,]?\d")
NO_VALUE = re.compile(r"[-+]?(inf|infinity)|nan|n/?a|null|none|[-–?]+|#[A-Z/0]+[!?]|#N/A", re.I)
_PREFIXED = r"[GMkcmµμun]?(m|g|s|N|Pa|J|W|Wh|V|A|Hz|K|[lL]|t|B|bit|mol|bar|Nm)"
_OTHER_UNITS = r"USD|EUR|GBP|JPY|CNY|CHF|h|hr|min|sec|dB|rpm|ppm|rad|deg|in|ft|lbs?|psi|pts|units?"
_TIMES = r"(?i:(milli)?second|minute|hour|day|week|month|year|point|percent|dollar|euro)s?"
UNIT = re.compile(
    rf"[\[(].+[\])]|\w*[%‰°$€£¥]\w*|\S+/\S+|({_PREFIXED}|{_OTHER_UNITS}|{_TIMES})\^?[23²³]?"
)
_WITH_UNIT = re.compile(  # but 12A is a seat
    rf"{NUMBER.pattern}\s?(?![A-Z]$)(°[CF]?|({_PREFIXED}|{_OTHER_UNITS}|{_TIMES})[23²³]?)"
)


def sample(column: pd.Series, size: int = 200) -> list[Any]:
    """Return about `size` cells, in a few stretches from all along a column."""
    if len(column) <= size:
        return column.tolist()
    cells, length = column.array, size // 5
    starts = np.linspace(0, len(cells) - length, 5, dtype=int)
    return [cell for start in starts for cell in cells[start : start + length].tolist()]


def holds_numbers(column: pd.Series) -> bool:
    """Tell whether a column of text or mixed cells is meant as numbers, mistyped ones allowed."""
    return _mostly(NUMBER, column)


def holds_amounts(column: pd.Series) -> bool:
    """Tell whether a column holds numbers with a unit or currency, such as 12 kg, 5% or $3."""
    return _mostly(_AMOUNT, column)


def holds_units(column: pd.Series) -> bool:
    """Tell whether a column holds numbers with a known unit, such as 12kg or 3 months."""
    return _mostly(_WITH_UNIT, column)


def holds_dates(column: pd.Series) -> bool:
    """Tell whether a column holds dates or times of day in digits, such as 31.12.2024 or 9:30."""
    return _mostly(_DATE, column)


def decimal_mark(cells: Iterable[str]) -> str | None:
    """Return the decimal mark that most cells show, if any does."""
    telling = [cell for cell in cells if not re.fullmatch(AMBIGUOUS, cell)]
    notations = {mark: re.compile(_notation(mark)) for mark in OTHER_MARK}
    votes = {
        mark: sum(mark in cell and bool(notation.fullmatch(cell)) for cell in telling)
        for mark, notation in notations.items()
    }
    if votes[","] > votes["."]:
        return ","
    return "." if votes["."] else None


def parse(column: pd.Series, mark: str | None, *, certain: bool) -> Floats:
    """Return a column's numbers, with NaN for each cell that is none or could be two.

    Unless the user is `certain` of the mark, 1,234 among decimal points is NaN: it may be a
    thousand or a mistyped decimal.
    """
    if column.dtype == object:  # a worksheet's column: numbers, and text that may spell some
        is_text = np.array([isinstance(cell, str) for cell in column])
        values = np.array(
            [cell if type(cell) in (int, float, Decimal) else np.nan for cell in column], float
        )
        values[is_text] = parse(column[is_text].astype(UNTYPED), mark, certain=certain)
        return values
    text = text_of(column)
    if mark is not None:
        with suppress(pa.ArrowInvalid):
            return _floats(text if mark == "." else _marks_swapped(text))
    return _floats(plain(text, mark, certain=certain))


def plain(text: pa.Array, mark: str | None, *, certain: bool) -> pa.Array:
    """Respell numbers with a decimal point and no grouping; other cells become null."""
    text = pc.utf8_trim_whitespace(text)
    if not pc.all(pc.string_is_ascii(text)).as_py():
        text = pc.replace_substring(pc.utf8_normalize(text, "NFKC"), "−", "-")
    valid = pc.match_substring_regex(text, f"^({_notation(mark or '.')})$")
    if mark is None or not certain:
        doubtful = AMBIGUOUS if mark is None else AMBIGUOUS.replace(".,", OTHER_MARK[mark])
        valid = pc.and_not(valid, pc.match_substring_regex(text, f"^{doubtful}$"))
    text = pc.replace_substring_regex(text, f"[ '{OTHER_MARK[mark or '.']}]", "")
    return pc.if_else(valid, pc.replace_substring(text, ",", "."), None)


def _mostly(pattern: re.Pattern[str], column: pd.Series) -> bool:
    for size in 20, 200:  # wide tables are settled by the first, small sample
        cells = [
            _GROUPING.sub("", str(cell).strip())
            for cell in sample(column, size)
            if cell is not None and cell is not pd.NA
        ]
        if cells and all(map(pattern.fullmatch, cells)):
            return True
    cells = [cell for cell in cells if cell and not NO_VALUE.fullmatch(cell)]
    return 2 * sum(bool(pattern.fullmatch(cell)) for cell in cells) >= len(cells) > 0


def _notation(mark: str) -> str:
    whole = rf"\d+|[1-9]\d{{0,2}}([ '{OTHER_MARK[mark]}]\d{{3}})+"
    return rf"[-+]?((({whole})([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?|(?i:inf|infinity))"


def _marks_swapped(text: pa.Array) -> pa.ChunkedArray:
    """Exchange points and commas, ten times as fast as a replace: they differ in one bit."""
    chunks = []
    for chunk in pa.chunked_array(text if isinstance(text, pa.ChunkedArray) else [text]).chunks:
        *shape, data = chunk.buffers()
        letters = np.frombuffer(data, np.uint8)
        swapped = pa.py_buffer(letters ^ (letters | 2 == ord(".")) * np.uint8(2))
        chunks.append(
            pa.Array.from_buffers(chunk.type, len(chunk), [*shape, swapped], offset=chunk.offset)
        )
    return pa.chunked_array(chunks, text.type)


def _floats(text: pa.Array) -> Floats:
    return np.asarray(pc.cast(text, pa.float64()).to_numpy(zero_copy_only=False))
