"""The one reader: any supported file to a `Table`."""

import csv
import gzip
import io
import lzma
import sys
import zlib
from contextlib import nullcontext
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import Any

from paretoid.tables import binary, text
from paretoid.tables.errors import NoRowsError, Option, ReadError, naming
from paretoid.tables.limits import LIMITS, within_limit
from paretoid.tables.table import Table
from paretoid.tables.text import Bytes
from paretoid.tables.tidying import tidy

# Files are known by their first bytes, so standard input can be any of them.
_PACKED: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"\xfd7zXZ": lzma.open}
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MAPPED_FROM = 2**20  # bytes; mapping a file saves a copy of it


def read(
    path: str | Path,
    *,
    sheet: str | None = None,
    header: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Table:
    """Read text, a workbook, Parquet, .npy or .mat, plain or packed with gzip or xz.

    Args:
        path: The file, or "-" for standard input.
        sheet: The workbook's sheet or the .mat file's variable, if there are several.
        header: The line that names the columns, from 1, or 0 if none does. Default: look for it.
        separator: One of `,` `;` `|` `tab` `space`. Default: the one that fits.
        decimal: The decimal mark, `.` or `,`. Default: the one that the numbers show.
        encoding: A text file's encoding. Default: UTF-8.

    Raises:
        ValueError: The file is damaged, too large, or can be read in two ways.
    """
    source = "standard input" if str(path) == "-" else str(path)
    if separator is not None and separator not in text.SEPARATORS:
        choices = " ".join(text.SEPARATORS)
        raise ReadError(Option("separator"), f" must be one of {choices}, got {separator!r}")
    if decimal is not None and decimal not in (".", ","):
        raise ReadError(Option("decimal"), f" must be a point or a comma, got {decimal!r}")
    separator = separator and text.SEPARATORS[separator]
    given = {"sheet": sheet, "header": header, "separator": separator, "encoding": encoding}

    def takes(*options: str) -> None:
        for name, value in given.items():
            if value is not None and name not in options:
                raise ReadError(Option(name), " does not apply to this kind of file")

    with naming(source):
        data = _load(path)
        start = data[:8]
        if start.startswith(_WORKBOOKS):
            takes("sheet", "header")
            table = tidy(source, *binary.workbook(data, sheet, header), decimal)
        elif start.startswith(b"PAR1"):
            takes()
            table = Table(source, binary.parquet(data), decimal=decimal)
        elif start.startswith(b"\x93NUMPY"):
            takes()
            table = Table(source, binary.npy(data))
        elif start.startswith(b"MATLAB ") or source.lower().endswith(".mat"):
            takes("sheet")
            table = Table(source, binary.matlab(data, sheet))
        else:
            takes("header", "separator", "encoding")
            try:
                if encoding is not None:
                    data = data[:].decode(encoding).encode()
                cells, layout, separator = text.split(data, separator, header)
            except UnicodeError as error:
                problem = f"it is not {encoding or 'UTF-8'} text: give its encoding, such as "
                likely = Option("encoding", "cp1252"), " or ", Option("encoding", "utf-16")
                raise ReadError(problem, *likely) from error
            except (LookupError, csv.Error) as error:
                raise ReadError(str(error)) from error
            table = tidy(source, cells, layout, decimal, semicolons=separator == ";")
        if table.cells.empty:
            raise NoRowsError("it has no rows", names=list(table.cells) if table.named else [])
    return table


def _load(path: str | Path) -> Bytes:
    data: Bytes
    size = 0 if str(path) == "-" else Path(path).stat().st_size  # a pipe has none
    within_limit("bytes", size)
    with nullcontext(sys.stdin.buffer) if str(path) == "-" else Path(path).open("rb") as file:
        if size > _MAPPED_FROM:
            data = mmap(file.fileno(), 0, access=ACCESS_READ)
        else:
            data = file.read(size or LIMITS["bytes"] + 1)
    for magic, unpack in _PACKED.items():
        if data[:16].startswith(magic):
            try:
                data = unpack(io.BytesIO(data)).read(LIMITS["bytes"] + 1)
            except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
                raise ReadError(f"it cannot be unpacked: {error}") from error
    within_limit("bytes", len(data))
    return data
