"""Quoted cells in a text file: whether each is closed, and how many lines it takes."""

import re
from codecs import BOM_UTF8

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from paretoid.arrays import Ints
from paretoid.tables.cells import text_of
from paretoid.tables.errors import ReadError
from paretoid.tables.loading import Bytes

_LINE_END = r"\r\n|\r|\n"
_BYTES_AT_ONCE = 2**19


def check_quotes(data: Bytes, separator: str, start: int = 0) -> None:
    """Refuse a quote that is never closed, which parsers let swallow the lines below it.

    A later cell's opening quote does not close it: a cell of several lines ends at its quote.
    """
    ends = re.escape(separator) + r"\r\n"
    on_one_line = rf'"(?:[^"\r\n]++|"")*+"[^{ends}]*+'
    on_several = r'"(?:[^"]++|"")*+"[ \t]*?'
    cell = rf' *+(?:(?!")[^{ends}]*+|{on_one_line}|{on_several})'
    start = start or len(BOM_UTF8) * (data[:3] == BOM_UTF8)
    valid = re.compile(rf"(?:{cell}(?:[{ends}]|\Z))*+".encode()).match(data, start)
    if valid and valid.end() < len(data):
        line = len(re.findall(_LINE_END.encode(), data[: valid.end()])) + 1
        raise ReadError(f"line {line} opens a quote that is never closed")


def first_lines(data: Bytes, separator: str, cells: pd.DataFrame, skipped: int) -> Ints:
    """Return the line where each row starts, below `skipped` lines, and check the quotes."""
    lines = np.arange(skipped + 1, skipped + 1 + len(cells))
    if data.find(b'"', 0) < 0:
        return lines
    letters = np.frombuffer(data, np.uint8)
    blocks = (letters[at : at + _BYTES_AT_ONCE] for at in range(0, len(data), _BYTES_AT_ONCE))
    count = sum(np.count_nonzero(block == ord("\n")) for block in blocks) + (data[-1:] != b"\n")
    if count == skipped + len(cells):  # a line for each row, so only the last can be open
        check_quotes(data, separator, data.rfind(b"\n", 0, len(data) - 1) + 1)
        return lines
    check_quotes(data, separator)
    for _, column in cells.items():
        breaks = pc.count_substring_regex(text_of(column), _LINE_END)
        lines[1:] += np.cumsum(breaks, dtype=int)[:-1]
    return lines
