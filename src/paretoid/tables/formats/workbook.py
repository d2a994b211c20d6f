"""Workbooks."""

import datetime
import io
import zipfile
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from paretoid.tables.errors import choose, read_as
from paretoid.tables.formats.sheet_xml import Package
from paretoid.tables.header import Layout, find_layout
from paretoid.tables.loading import Bytes


def workbook(data: Bytes, sheet: str | None, header: int | None) -> tuple[pd.DataFrame, Layout]:
    """Return the cells below the header of the sheet named, or of the only one with numbers."""
    from python_calamine import CalamineWorkbook, CellError, SheetVisibleEnum

    with read_as("a workbook"):
        package = Package(zipfile.ZipFile(io.BytesIO(data))) if data[:2] == b"PK" else None
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        wanted = shown if sheet is None else [choose("sheet", "sheet", sheet, book.sheet_names)]
        if package:
            for name in wanted:
                package.check_size(name)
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
    formulas = package.uncalculated(name) if package else {}
    for (row, position), formula in formulas.items():
        grid[row][position] = formula
    top = ([str(cell).strip() for cell in row] for row in grid[:100])
    layout = find_layout({line: row for line, row in enumerate(top, 1) if any(row)}, header)
    if len(book.sheet_names) > 1:
        layout.notes.insert(0, f"read the sheet {name!r}")
    if formulas:
        layout.notes.append("its formulas are text until a spreadsheet calculates and saves them")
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
