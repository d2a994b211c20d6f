"""Text files as columns of text: which separator they have, and the split itself."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from contextlib import suppress
from mmap import mmap
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from paretoid.tables.errors import ReadError
from paretoid.tables.header import Layout, Rows, find_layout, is_comment, usual
from paretoid.tables.numbers import NUMBER
from paretoid.workers import Workers

Bytes: TypeAlias = bytes | mmap

SEPARATORS = {"tab": "\t", ";": ";", "|": "|", ",": ",", "space": " "}


def split(
    data: Bytes, separator: str | None, header: int | None
) -> tuple[pd.DataFrame, Layout, str]:
    """Return the cells below the header, a row for each line, with the layout and the separator."""
    top = _top(data)
    if separator is None:
        separator = _likely_separator(top)
    if separator == " ":
        data = _single_spaced(data, header)
        top = _top(data)
    layout = find_layout(_rows(top, separator), header, spaced=separator == " ")
    cells = None
    with suppress(pa.ArrowInvalid):
        cells = _split_even(data, separator, layout)
    if cells is None:
        cells = _split_uneven(data, separator, layout)
    if len(cells) and any(cell.endswith("\n") for cell in cells.iloc[-1]):
        raise ReadError(f"line {layout.start + len(cells)} opens a quote that is never closed")
    return cells, layout, separator


def _lines(data: Bytes) -> Iterator[str]:
    return io.TextIOWrapper(pa.BufferReader(data), "utf-8-sig", newline="")


def _top(data: Bytes) -> list[str]:
    """Return enough of the first lines to see a table's shape."""
    lines: list[str] = []
    filled = size = 0
    for line in _lines(data):
        if "\0\0" in line:
            raise ReadError("it is not a text file, a workbook, Parquet, .npy or .mat")
        if len(line) > 2**20:
            raise ReadError(f"line {len(lines) + 1} is past the limit of {2**20:,} characters")
        lines.append(line)
        filled += bool(line.strip()) and not line.startswith("#")
        size += len(line)
        if filled >= (100 if size < 20_000 else 20):
            break
    return lines


def _records(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _rows(lines: list[str], separator: str) -> Rows:
    rows = ([cell.strip() for cell in record] for record in _records(lines, separator))
    return {line: cells for line, cells in enumerate(rows, 1) if any(cells)}


class _Fit(NamedTuple):
    """How well a separator cuts the top of a file."""

    even: float  # the share of the later lines that get the usual number of cells
    headed: bool  # whether a line gets that many cells, all words
    numeric: float  # the share of the later lines' characters that fall into numbers


def _fit(lines: list[str], separator: str) -> _Fit:
    rows = list(_rows(lines, separator).values())
    body = rows[len(rows) // 2 :]
    if not body or (width := usual(map(len, body))) < 2:
        return _Fit(0, False, 0)

    def is_number(cell: str) -> bool:
        return bool(NUMBER.fullmatch(re.sub(r"\s(?=\d{3}\b)", "", cell)))

    cells = [cell for row in body for cell in row]
    return _Fit(
        sum(len(row) == width for row in body) / len(body),
        any(
            sum(map(bool, row)) > 1 and width - 1 <= len(row) and not any(map(is_number, row))
            for row in rows
        ),
        sum(len(cell) for cell in cells if is_number(cell)) / sum(map(len, cells)),
    )


def _likely_separator(lines: list[str]) -> str:
    """Return the separator that cuts the lines evenly and lays numbers bare.

    Spaces occur in names, so they are the last resort. Commas occur in numbers and in titles.
    """
    lines = [line for line in lines if not line.lstrip().startswith("# ")]
    spaces = _fit([" ".join(line.partition(" #")[0].split()) for line in lines], " ")
    fits = {separator: _fit(lines, separator) for separator in "\t;|,"}
    best = max(
        fits, key=lambda mark: fits[mark].even * (0.1 + fits[mark].headed + fits[mark].numeric)
    )
    fit = fits[best]
    if fit.even and fit.headed and fit.numeric:
        return best
    if not fit.even or spaces.even > fit.even or (best == "," and spaces.numeric > fit.numeric):
        return " "
    return best


def _single_spaced(data: Bytes, header: int | None) -> Bytes:
    """Leave one space between cells, and of comments only a line that is to be the header."""
    if not _is_padded(data):
        return data
    lines = data[:].removeprefix(BOM_UTF8).splitlines()
    if header and header <= len(lines):
        lines[header - 1] = lines[header - 1].lstrip(b"#% \t")
    comment = re.compile(rb"(^|\s)#(?!N/A).*")
    bare = (comment.sub(b"", line) if b"#" in line else line for line in lines)
    return b"\n".join([b" ".join(line.split()) for line in bare])


def _is_padded(data: Bytes) -> bool:
    """Tell whether there is a comment, a tab, or a space that separates nothing."""
    if data[:4].lstrip(BOM_UTF8)[:1] in b" #" or data[-1:] == b" " or data.find(b"\t", 0) >= 0:
        return True
    letters = np.frombuffer(data, np.uint8)

    def has_pair(start: int, stop: int) -> bool:
        blank = letters[start : stop + 1] <= ord(" ")
        return bool((blank[1:] & blank[:-1]).any())

    with Workers() as workers:
        return any(workers.run(has_pair, total=len(letters), chunk=2**19))


def _split_even(data: Bytes, separator: str, layout: Layout) -> pd.DataFrame | None:
    """Split on every core. This takes lines that are all as long as the header."""
    quoted = data.find(b'"', 0) >= 0
    if quoted and data.find(f'{separator} "'.encode(), 0) >= 0:
        return None  # Arrow takes a quote after a space for text
    records = csv.reader(_lines(data), delimiter=separator)
    for _ in range(layout.start):
        next(records)
    names = [str(position) for position in range(layout.width)]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(data),
        pyarrow.csv.ReadOptions(skip_rows=records.line_num, column_names=names),
        pyarrow.csv.ParseOptions(
            delimiter=separator, newlines_in_values=quoted, ignore_empty_lines=False
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    )
    frame: pd.DataFrame = table.to_pandas()
    return frame


def _split_uneven(data: Bytes, separator: str, layout: Layout) -> pd.DataFrame:
    """Split a line at a time. A line may be a comment, or lack or add empty cells."""
    rows, width = [], layout.width
    least = width if separator == " " else max(layout.numeric, default=0) + 1
    for line, cells in enumerate(_records(_lines(data), separator), 1):
        if line <= layout.start:
            continue
        if len(cells) != width:
            if not "".join(cells).strip() or is_comment(cells):
                cells = []
            elif len(cells) < least or "".join(cells[width:]).strip():
                raise ReadError(
                    f"line {line} has {len(cells)} cell{'s' * (len(cells) > 1)} "
                    f"where the table has {width}: {separator.join(cells)[:60]!r}"
                )
            cells = (cells + [""] * width)[:width]
        rows.append(cells)
    return pd.DataFrame(rows, columns=range(width), dtype="str")
