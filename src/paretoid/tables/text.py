"""Text files as columns of text: which separator they have, and the split itself."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from statistics import mode

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from paretoid.tables.header import Layout, Rows, find_layout, is_comment
from paretoid.tables.numbers import NUMBER

SEPARATORS = {"tab": "\t", ";": ";", "|": "|", ",": ",", "space": " "}


def split(
    data: bytes, separator: str | None, header: int | None
) -> tuple[pd.DataFrame, Layout, str]:
    """Return the cells below the header, a row for each line, with the layout and the separator."""
    top = _top(data)
    if separator is None:
        separator = max(SEPARATORS.values(), key=lambda candidate: _fit(top, candidate))
    if separator == " ":
        data = _single_spaced(data, header)
        top = _top(data)
    layout = find_layout(_rows(top, separator), header)
    cells = None
    with suppress(pa.ArrowInvalid):
        cells = _split_even(data, separator, layout)
    if cells is None:
        cells = _split_uneven(data, separator, layout)
    if b'"' in data and len(cells) and any(cell.endswith("\n") for cell in cells.iloc[-1]):
        raise ValueError(f"line {layout.start + len(cells)} opens a quote that is never closed")
    return cells, layout, separator


def _lines(data: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", newline="")


def _top(data: bytes) -> list[str]:
    """Return enough of the first lines to see a table's shape."""
    lines, filled, size = [], 0, 0
    for line in _lines(data):
        if "\0\0" in line:
            raise ValueError("it is not a text file, a workbook, Parquet, .npy or .mat")
        if len(line) > 2**20:
            raise ValueError(f"line {len(lines) + 1} is past the limit of {2**20:,} characters")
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


def _fit(lines: list[str], separator: str) -> float:
    """Score a separator by how evenly it cuts the lines, and how much it lays bare of numbers."""
    lines = [line for line in lines if not line.lstrip().startswith("# ")]
    if separator == " ":
        lines = [" ".join(line.partition(" #")[0].split()) for line in lines]
    rows = list(_rows(lines, separator).values())
    width = mode(map(len, rows)) if rows else 0
    if width < 2:
        return 1e-9 if separator == " " else 0
    even = [cells for cells in rows if len(cells) == width]
    cells = [cell for row in even for cell in row]
    numbers = sum(
        len(cell) for cell in cells if NUMBER.fullmatch(re.sub(r"\s(?=\d{3}\b)", "", cell))
    )
    return len(even) / len(rows) * (0.1 + numbers / sum(map(len, cells)))


def _single_spaced(data: bytes, header: int | None) -> bytes:
    """Leave one space between cells, and of comments only a line that is to be the header."""
    blank = np.frombuffer(data, np.uint8) <= ord(" ")
    if not (b"#" in data or b"\t" in data or blank[:1].any() or (blank[1:] & blank[:-1]).any()):
        return data
    lines = data.removeprefix(b"\xef\xbb\xbf").splitlines()
    if header and header <= len(lines):
        lines[header - 1] = lines[header - 1].lstrip(b"#% \t")
    comment = re.compile(rb"(^|\s)#(?!N/A).*")
    bare = (comment.sub(b"", line) if b"#" in line else line for line in lines)
    return b"\n".join([b" ".join(line.split()) for line in bare])


def _split_even(data: bytes, separator: str, layout: Layout) -> pd.DataFrame | None:
    """Split on every core. This takes lines that are all as long as the header."""
    quoted = b'"' in data
    if quoted and separator.encode() + b' "' in data:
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


def _split_uneven(data: bytes, separator: str, layout: Layout) -> pd.DataFrame:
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
                raise ValueError(
                    f"line {line} has {len(cells)} cells where the table has {width}: "
                    f"{separator.join(cells)[:60]!r}"
                )
            cells = (cells + [""] * width)[:width]
        rows.append(cells)
    return pd.DataFrame(rows, columns=range(width), dtype="str")
