"""The lines of a text file, and the separator that cuts them into cells."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import pyarrow as pa

from paretoid.tables.errors import ReadError
from paretoid.tables.header import Rows, usual
from paretoid.tables.loading import Bytes
from paretoid.tables.numbers import NUMBER

_COMMENT = re.compile(r"\s*(# |#\s*$|//[^,;|\t]*$)")


def lines_of(data: Bytes) -> Iterator[str]:
    """Return the lines, each with its end."""
    return io.TextIOWrapper(pa.BufferReader(data), "utf-8-sig", newline="")


def top_lines(data: Bytes) -> list[str]:
    """Return enough of the first lines to see a table's shape."""
    lines: list[str] = []
    filled = size = 0
    for line in lines_of(data):
        if "\0\0" in line:
            raise ReadError("it is not text, a workbook, Parquet, .npy, .mat or an Optuna study")
        if len(line) > 2**20:
            raise ReadError(f"line {len(lines) + 1} is past the limit of {2**20:,} characters")
        lines.append(line)
        filled += bool(line.strip()) and not line.startswith(("#", "//"))
        size += len(line)
        if filled >= (100 if size < 20_000 else 20):
            break
    return lines


def records(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each record's first line, from 1, and its cells. A quoted cell may span lines."""
    # A wide row is one long cell under the wrong separator. The module has only this global limit.
    csv.field_size_limit(max(csv.field_size_limit(), 2**31 - 1))
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True), 1
    for cells in reader:
        yield line, cells
        line = reader.line_num + 1


def filled_rows(lines: list[str], separator: str) -> Rows:
    """Return the trimmed cells of each record that has any, by its first line."""
    rows = ((line, [cell.strip() for cell in cells]) for line, cells in records(lines, separator))
    return {line: cells for line, cells in rows if any(cells)}


class _Fit(NamedTuple):
    """How well a separator cuts the top of a file."""

    even: float  # the share of the later lines that get the usual number of cells
    headed: bool  # whether a line gets that many cells, all words
    numeric: float  # the share of the later lines' characters that fall into numbers


def _fit(lines: list[str], separator: str) -> _Fit:
    rows = list(filled_rows(lines, separator).values())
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


def likely_separator(lines: list[str]) -> str:
    """Return the separator that gives lines of equal length, whose cells are numbers.

    Spaces occur in names, so they are the last resort. Commas occur in numbers and in titles.
    """
    lines = [line for line in lines if not _COMMENT.match(line)]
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
