"""Text files as columns of text."""

import re
from codecs import BOM_UTF8
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from paretoid.arrays import Ints
from paretoid.tables.cells import UNTYPED
from paretoid.tables.errors import ReadError
from paretoid.tables.formats.lines import (
    filled_rows,
    likely_separator,
    lines_of,
    records,
    top_lines,
)
from paretoid.tables.formats.moea import declared
from paretoid.tables.formats.quotes import check_quotes, first_lines
from paretoid.tables.header import Layout, Rows, find_layout, is_comment
from paretoid.tables.loading import Bytes
from paretoid.tables.numbers import NUMBER
from paretoid.workers import Workers

SEPARATORS = {"tab": "\t", ";": ";", "|": "|", ",": ",", "space": " "}

# Of spaced text: a comment, or else a cell, whose quoted parts may hold spaces.
_COMMENT_OR_CELL = re.compile(rb'^\s*//.*|#(?!N/A|[A-Z/0]+[!?]).*|((?:"(?:\\"|[^"])*")+\S*|\S+)')


class Split(NamedTuple):
    """The cells below a text file's header, a row for each record, empty ones included."""

    cells: pd.DataFrame
    layout: Layout
    lines: Ints
    separator: str
    keywords: dict[str, Any]


def split(data: Bytes, separator: str | None, header: int | None) -> Split:
    """Cut a text file into cells, finding the separator and the header unless they are given."""
    top = comments = top_lines(data)
    separator = separator or likely_separator(top)
    if separator == " ":
        data = _single_spaced(data, header)
        top = top_lines(data)
    line = _header_without_row_names(top, separator, header)
    if data.find(b"\\", 0) >= 0 and (line or _has_escaped_quotes(data, separator)):
        data = data[:].replace(b'\\"', b'""')
        top = top_lines(data)
    if any(text.count('"') % 2 for text in top):
        check_quotes(data, separator)
    rows = filled_rows(top, separator)
    if line:
        rows[line].insert(0, "")
    layout = find_layout(rows, line or header, spaced=separator == " ")
    if line:
        layout.notes.append(f"line {line} has no name for the first column, which holds row names")
    cells, lines = _split_even(data, separator, layout) or _split_uneven(data, separator, layout)
    return Split(cells, layout, lines, separator, declared(comments, layout))


def _header_without_row_names(top: list[str], separator: str, header: int | None) -> int:
    """Return the header's line if the file is as R's `write.table` saves one, and otherwise 0.

    Its header is one name short. The first cells differ, and are quoted, words, or 1, 2, 3.
    """
    rows: Rows = filled_rows([text.replace('\\"', '""') for text in top], separator)
    lines = [line for line, cells in rows.items() if not is_comment(cells)]
    if len(lines) < 2 or header not in (None, lines[0]):
        return 0
    names, *body = (rows[line] for line in lines)
    labels = [cells[0] for cells in body]
    if {len(cells) for cells in body} != {len(names) + 1} or len(set(labels)) < len(labels):
        return 0
    if not all(names) or not any(cells[-1] for cells in body):  # trailing separators
        return 0
    numbers = [label for label in labels if NUMBER.fullmatch(label)]
    if all(top[line - 1].startswith('"') for line in lines):
        return lines[0] * all(map(str.isdecimal, numbers))
    if separator == "," or len(names) < 2 or any(map(NUMBER.fullmatch, names)):
        return 0  # the cell too many may come from a decimal comma, or the header be a title
    return lines[0] * (not numbers or labels == [str(row + 1) for row in range(len(labels))])


def _has_escaped_quotes(data: Bytes, separator: str) -> bool:
    """Tell whether quotes within text follow a backslash, as R's do, where CSV would allow none."""
    return data[:1] == b'"' and bool(re.search(rf'\\"[^"{separator}\s]'.encode(), data))


def _single_spaced(data: Bytes, header: int | None) -> Bytes:
    """Leave one space between cells, and of comments only a line that is to be the header."""
    if not _is_padded(data):
        return data
    lines = data[:].removeprefix(BOM_UTF8).splitlines()
    if header and header <= len(lines):
        lines[header - 1] = lines[header - 1].lstrip(b"#%/ \t")

    def cells(line: bytes) -> Any:
        if line.translate(None, b'#/"') == line:
            return line.split()
        return filter(None, _COMMENT_OR_CELL.findall(line))

    return b"\n".join([b" ".join(cells(line)) for line in lines])


def _is_padded(data: Bytes) -> bool:
    """Tell whether there is a comment, a tab, or a space that separates nothing."""
    if data[:4].lstrip(BOM_UTF8)[:1] == b" " or data[-1:] == b" ":
        return True
    if data.find(b"\t", 0) >= 0 or data.find(b"#", 0) >= 0:
        return True
    if (slash := data.find(b"/", 0)) >= 0 and data.find(b"//", slash) >= 0:
        return True
    letters = np.frombuffer(data, np.uint8)

    def has_pair(start: int, stop: int) -> bool:
        blank = letters[start : stop + 1] <= ord(" ")
        return bool((blank[1:] & blank[:-1]).any())

    with Workers() as workers:
        return any(workers.run(has_pair, total=len(letters), chunk=2**19))


def _split_even(data: Bytes, separator: str, layout: Layout) -> tuple[pd.DataFrame, Ints] | None:
    """Split on every core, or return None unless every record is as long as the header."""
    quoted = data.find(b'"', 0) >= 0
    if quoted and data.find(f'{separator} "'.encode(), 0) >= 0:
        return None  # Arrow takes a quote after a space for text
    starts = (line for line, _ in records(lines_of(data), separator) if line > layout.start)
    if not (first := next(starts, 0)):
        return None
    names = [str(position) for position in range(layout.width)]
    with suppress(pa.ArrowInvalid):
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(skip_rows=first - 1, column_names=names),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=quoted, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
        cells = table.to_pandas(types_mapper=lambda _: UNTYPED)
        return cells, first_lines(data, separator, cells, first - 1)
    return None


def _split_uneven(data: Bytes, separator: str, layout: Layout) -> tuple[pd.DataFrame, Ints]:
    """Split a record at a time. One may be a comment, or lack or add empty cells."""
    if data.find(b'"', 0) >= 0:
        check_quotes(data, separator)
    rows, lines, width = [], [], layout.width
    least = width if separator == " " else max(layout.numeric, default=0) + 1
    for line, cells in records(lines_of(data), separator):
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
        lines.append(line)
    return pd.DataFrame(rows, columns=range(width), dtype=UNTYPED), np.array(lines, int)
