"""Workbooks."""

import datetime
import io
import math
import re
import zipfile
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from paretoid.tables.errors import ReadError, choose, read_as
from paretoid.tables.header import Layout, find_layout
from paretoid.tables.limits import LIMITS, within_limit
from paretoid.tables.loading import Bytes

# A sheet is loaded as a full grid. It may span so many cells, and so many more for each filled one.
_FREE_SPAN, _SPAN_PER_CELL = 500_000, 50
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</)')
_ROW = re.compile(rb'<row [^>]*?\br="(\d+)"')
_BEYOND_Z = re.compile(rb'r="([A-Z]{2,3})\d')
_SHARED_TEXT = re.compile(rb'\bt="s"[^>]*>\s*<(?:\w+:)?v>(\d+)')


def workbook(data: Bytes, sheet: str | None, header: int | None) -> tuple[pd.DataFrame, Layout]:
    """Return the cells below the header of the sheet named, or of the only one with numbers."""
    from python_calamine import CalamineWorkbook, CellError, SheetVisibleEnum

    with read_as("a workbook"):
        package = zipfile.ZipFile(io.BytesIO(data)) if data[:2] == b"PK" else None
        within_limit("bytes", sum(part.file_size for part in package.infolist()) if package else 0)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        wanted = shown if sheet is None else [choose("sheet", "sheet", sheet, book.sheet_names)]
        if package and "xl/workbook.xml" in package.namelist():
            _check_sizes(package, wanted)
        grids = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                False, preserve_errors=True
            )
            for name in wanted
        }
    tables = [
        name
        for name, grid in grids.items()
        if sum(any(type(cell) in (int, float) for cell in row) for row in grid[:100]) > 1
    ]
    name = choose("sheet", "sheet", None, tables or [n for n in wanted if grids[n]] or wanted)

    def plain(cell: Any) -> Any:
        if isinstance(cell, float) and cell.is_integer() and abs(cell) <= 2**53:
            return int(cell)
        return cell.value if isinstance(cell, CellError) else cell

    grid = [list(map(plain, row)) for row in grids[name]]
    top = ([str(cell).strip() for cell in row] for row in grid[:100])
    layout = find_layout({line: row for line, row in enumerate(top, 1) if any(row)}, header)
    if len(book.sheet_names) > 1:
        layout.notes.insert(0, f"read the sheet {name!r}")
    body = np.array(grid[layout.start :], object).reshape(-1, len(grid[0]))
    for column in body.T:
        _restore_midnights(column)
    return pd.DataFrame(body, dtype=object), layout


def _restore_midnights(column: NDArray[Any]) -> None:
    """In a column of times, turn dates back into times. The library drops a time of 00:00."""
    if datetime.datetime in set(map(type, column)):
        for row, cell in enumerate(column):
            if type(cell) is datetime.date:
                column[row] = datetime.datetime.combine(cell, datetime.time())


def _check_sizes(package: zipfile.ZipFile, sheets: list[str]) -> None:
    """Refuse sheets that would unpack to far more than they hold, before the library does so.

    It fills the grid up to the farthest cell, and copies shared text into every cell that has it.
    """
    parts = {name.casefold().removeprefix("xl/"): name for name in package.namelist()}

    def content(path: str) -> bytes:
        part = parts.get(path.casefold().removeprefix("/").removeprefix("xl/"))
        return package.read(part) if part else b""

    links = ElementTree.fromstring(content("_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.attrib["Target"] for link in links}
    shared = content("sharedStrings.xml")
    lengths = list(map(len, re.split(rb"<(?:\w+:)?si\b", shared)[1:]))
    for entry in ElementTree.fromstring(content("workbook.xml")).iterfind(".//{*}sheet"):
        if (name := entry.get("name")) not in sheets:
            continue
        link = next(value for key, value in entry.items() if key.endswith("}id"))
        xml = content(targets[link])
        if max(lengths, default=0) * xml.count(b't="s"') > LIMITS["bytes"]:
            within_limit("bytes", sum(lengths[int(text)] for text in _SHARED_TEXT.findall(xml)))
        _check_span(name, xml)


def _check_span(sheet: str | None, xml: bytes) -> None:
    """Refuse a sheet whose filled cells are few for the rectangle from A1 that holds them."""
    if last := _ROW.match(xml, max(xml.rfind(b"<row "), 0)):  # a bound that takes little time
        width = max(map(_column_number, set(_BEYOND_Z.findall(xml))), default=26)
        if int(last[1]) * width <= _FREE_SPAN + _SPAN_PER_CELL * xml.count(b"</c>"):
            return
    places = _FILLED_CELL.findall(xml)
    ends = {  # the last cell of each column
        (letters + row).decode(): (_column_number(letters), int(row))
        for letters, row in dict(places).items()
    }
    span = math.prod(map(max, zip(*ends.values(), strict=True)))
    if span > _FREE_SPAN + _SPAN_PER_CELL * len(places):
        far = max(ends, key=lambda cell: math.prod(ends[cell]))
        raise ReadError(
            f"cell {far} of the sheet {sheet!r} lies far from the rest, and makes "
            f"{len(places):,} cells span {span:,}: delete it, even if it looks empty"
        )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))
