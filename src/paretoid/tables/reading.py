"""The one reader: any supported file to a `Table`."""

import csv
import gzip
import io
import lzma
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from paretoid.checks import one_of
from paretoid.tables import text
from paretoid.tables.header import Layout, find_layout
from paretoid.tables.limits import LIMITS, within_limit
from paretoid.tables.table import Table

# Files are known by their first bytes, so standard input can be any of them.
_PACKED: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"\xfd7zXZ": lzma.open}
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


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
    if separator is not None:
        separator = text.SEPARATORS[one_of("--separator", separator, text.SEPARATORS)]
    if decimal is not None and decimal not in (".", ","):
        raise ValueError(f"--decimal must be a point or a comma, got {decimal!r}")
    given = {"sheet": sheet, "header": header, "separator": separator, "encoding": encoding}

    def takes(*options: str) -> None:
        for name, value in given.items():
            if value is not None and name not in options:
                raise ValueError(f"--{name} does not apply to this kind of file")

    try:
        data = _load(path)
        if data.startswith(_WORKBOOKS):
            takes("sheet", "header")
            table = _tidy(source, *_workbook(data, sheet, header))
        elif data.startswith(b"PAR1"):
            takes()
            table = Table(source, _parquet(data))
        elif data.startswith(b"\x93NUMPY"):
            takes()
            with _damage(".npy file"):
                table = Table(source, _frame(np.load(io.BytesIO(data), allow_pickle=False)))
        elif data.startswith(b"MATLAB ") or source.lower().endswith(".mat"):
            takes("sheet")
            table = Table(source, _matlab(data, sheet))
        else:
            takes("header", "separator", "encoding")
            if encoding is not None:
                data = data.decode(encoding).encode()
            cells, layout, separator = text.split(data, separator, header)
            table = _tidy(source, cells, layout)
        if table.cells.empty:
            raise ValueError("it has no rows")
    except UnicodeError as error:
        raise ValueError(
            f"{source} is not {encoding or 'UTF-8'} text: give its encoding, such as "
            "--encoding cp1252 or --encoding utf-16"
        ) from error
    except (ValueError, LookupError, csv.Error) as error:
        raise ValueError(f"{source}: {error}") from error
    table.decimal, table.semicolons = decimal, separator == ";"
    return table


def _load(path: str | Path) -> bytes:
    if str(path) == "-":
        data = sys.stdin.buffer.read(LIMITS["bytes"] + 1)
    else:
        status = Path(path).stat()
        within_limit("bytes", status.st_size)
        with Path(path).open("rb") as file:
            data = file.read(status.st_size or LIMITS["bytes"] + 1)
    for magic, unpack in _PACKED.items():
        if data.startswith(magic):
            try:
                data = unpack(io.BytesIO(data)).read(LIMITS["bytes"] + 1)
            except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
                raise ValueError(f"it cannot be unpacked: {error}") from error
    within_limit("bytes", len(data))
    return data


@contextmanager
def _damage(kind: str) -> Iterator[None]:
    """Restate what a library raises on a damaged file, which can be of any class."""
    try:
        yield
    except Exception as error:
        raise ValueError(f"it cannot be read as a {kind}: {error}") from error


def _workbook(data: bytes, sheet: str | None, header: int | None) -> tuple[pd.DataFrame, Layout]:
    from python_calamine import CalamineWorkbook, CellError, SheetVisibleEnum

    with _damage("workbook"):
        if data.startswith(b"PK"):
            parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
            within_limit("bytes", sum(part.file_size for part in parts))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    wanted = shown if sheet is None else [_choose("sheet", sheet, book.sheet_names)]
    with _damage("workbook"):
        grids = {
            name: book.get_sheet_by_name(name).to_python(False, preserve_errors=True)
            for name in wanted
        }
    tables = [
        name
        for name, grid in grids.items()
        if sum(any(type(cell) in (int, float) for cell in row) for row in grid[:100]) > 1
    ]
    name = _choose("sheet", None, tables or [name for name in wanted if grids[name]] or wanted)

    def plain(cell: Any) -> Any:
        if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15:
            return int(cell)
        return cell.value if isinstance(cell, CellError) else cell

    grid = [list(map(plain, row)) for row in grids[name]]
    top = ([str(cell).strip() for cell in row] for row in grid[:100])
    layout = find_layout({line: row for line, row in enumerate(top, 1) if any(row)}, header)
    if len(book.sheet_names) > 1:
        layout.notes.insert(0, f"read the sheet {name!r}")
    return pd.DataFrame(grid[layout.start :], columns=range(layout.width), dtype=object), layout


def _parquet(data: bytes) -> pd.DataFrame:
    import pyarrow as pa
    import pyarrow.parquet

    with _damage("Parquet file"):
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
        within_limit("cells", file.metadata.num_rows * file.metadata.num_columns)
        within_limit("columns", file.metadata.num_columns)
        table = file.read()
        # With nulls, integers would turn into floats and lose digits.
        exact = {c.type: pd.ArrowDtype(c.type) for c in table.columns if c.null_count}
        frame: pd.DataFrame = table.to_pandas(
            types_mapper=lambda kind: exact.get(kind) if pa.types.is_integer(kind) else None
        )
    frame = frame.reset_index(drop=not any(frame.index.names))
    names = [str(name) for name in frame.columns]
    counted = names == [str(position) for position in range(len(names))]
    return frame.set_axis(range(len(names)) if counted else _distinct(names), axis=1)


def _matlab(data: bytes, variable: str | None) -> pd.DataFrame:
    import scipy.io

    if data.startswith(b"MATLAB 7.3"):
        raise ValueError("it is a version 7.3 .mat file: save it with -v7")
    with _damage(".mat file"):
        listed = scipy.io.whosmat(io.BytesIO(data))
    shapes = {
        name: shape for name, shape, kind in listed if re.fullmatch(r"double|single|u?int\d+", kind)
    }
    matrices = [name for name, shape in shapes.items() if min(shape) > 1 and variable is None]
    name = _choose("numeric variable", variable, matrices or list(shapes))
    within_limit("cells", prod(shapes[name]))
    with _damage(".mat file"):
        matrix = scipy.io.loadmat(io.BytesIO(data), variable_names=[name])[name]
    return _frame(matrix)


def _frame(array: np.ndarray[Any, Any]) -> pd.DataFrame:
    if array.ndim not in (1, 2) or array.dtype.kind not in "biufV":
        raise ValueError(f"a table of real numbers is needed, got {array.dtype} {array.shape}")
    within_limit("columns", prod(array.shape[1:]))
    return pd.DataFrame(array.astype(array.dtype.newbyteorder("="), copy=False), copy=False)


def _choose(kind: str, wanted: str | None, names: list[str]) -> str:
    """Return the sheet or variable that the user named, or the only one."""
    if wanted in names:
        return wanted
    found = [name for name in names if wanted is None or name.casefold() == wanted.casefold()]
    if len(found) == 1:
        return found[0]
    if not names:
        raise ValueError(f"it has no {kind}")
    problem = f"it has several {kind}s" if wanted is None else f"it has no {kind} {wanted!r}"
    raise ValueError(f"{problem}: give --sheet with one of {', '.join(map(repr, names))}")


def _tidy(source: str, cells: pd.DataFrame, layout: Layout) -> Table:
    """Name the columns, and drop empty rows, comments, empty unnamed columns and a totals row."""
    cells = cells.set_axis(range(layout.width), axis=1)

    def blank(column: pd.Series) -> np.ndarray[Any, Any]:
        return (column.astype("str").str.strip() == "").to_numpy()

    first = cells[0].astype("str")
    empty = np.flatnonzero(blank(first) | first.str.startswith("# ") | (first == "#"))
    for position in range(1, layout.width):
        if len(empty):
            empty = empty[blank(cells[position].iloc[empty])]
    if len(empty):
        cells = cells.drop(index=empty)
    names = layout.names or [""] * layout.width
    void = [j for j, name in enumerate(names) if not name and blank(cells[j].iloc[:9]).all()]
    cells = cells.drop(columns=[j for j in void if blank(cells[j]).all()])
    if layout.names:
        cells.columns = pd.Index(_distinct([names[j] or f"Unnamed: {j}" for j in cells.columns]))
    else:
        cells.columns = pd.RangeIndex(cells.shape[1])
    lines = cells.index.to_numpy() + layout.start + 1
    table = Table(source, cells.reset_index(drop=True), lines, notes=layout.notes)
    if _ends_in_totals(table.cells):
        table.cells, table.lines = table.cells.iloc[:-1], lines[:-1]
        table.notes.append(f"skipped line {lines[-1]}, a row of totals")
    return table


def _ends_in_totals(cells: pd.DataFrame) -> bool:
    if len(cells) < 3:
        return False
    return any(
        re.fullmatch(r"\s*((grand )?totals?|sum):?\s*", str(last), re.IGNORECASE)
        and (cells[name] == last).sum() == 1
        for name, last in cells.iloc[-1].items()
    )


def _distinct(names: list[str]) -> list[str]:
    repeated = pd.Index(names)[pd.Index(names).duplicated()]
    if len(repeated):
        raise ValueError(f"two columns are named {repeated[0]!r}: rename one, or give --header")
    return names
