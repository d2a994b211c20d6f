"""The files that are not text: workbooks, Parquet, .npy and .mat."""

import io
import re
import zipfile
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from paretoid.tables.errors import ReadError, choose, read_as
from paretoid.tables.header import Layout, distinct, find_layout
from paretoid.tables.limits import within_limit
from paretoid.tables.text import Bytes


def workbook(data: Bytes, sheet: str | None, header: int | None) -> tuple[pd.DataFrame, Layout]:
    """Return the cells below the header of the sheet named, or of the only one with numbers."""
    from python_calamine import CalamineWorkbook, CellError, SheetVisibleEnum

    with read_as("a workbook"):
        if data[:16].startswith(b"PK"):
            parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
            within_limit("bytes", sum(part.file_size for part in parts))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    wanted = shown if sheet is None else [choose("sheet", "sheet", sheet, book.sheet_names)]
    with read_as("a workbook"):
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
    name = choose(
        "sheet", "sheet", None, tables or [name for name in wanted if grids[name]] or wanted
    )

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


def parquet(data: Bytes, groups: list[int] | None = None) -> pd.DataFrame:
    """Return the columns, and the index if it has a name, of all row groups or of some."""
    import pyarrow as pa
    import pyarrow.parquet

    with read_as("a Parquet file"):
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
        groups = list(range(file.num_row_groups)) if groups is None else groups
        rows = sum(file.metadata.row_group(group).num_rows for group in groups)
        within_limit("cells", rows * file.metadata.num_columns)
        within_limit("columns", file.metadata.num_columns)
        table = file.read_row_groups(groups)
        # With nulls, integers would turn into floats and lose digits.
        exact = {c.type: pd.ArrowDtype(c.type) for c in table.columns if c.null_count}
        frame: pd.DataFrame = table.to_pandas(
            types_mapper=lambda kind: exact.get(kind) if pa.types.is_integer(kind) else None
        )
        for index in (file.schema_arrow.pandas_metadata or {}).get("index_columns", []):
            if isinstance(index, dict) and index["name"] and groups:
                # A range is saved as its ends alone, which Arrow applies only to a whole file.
                skipped = sum(file.metadata.row_group(g).num_rows for g in range(groups[0]))
                whole = pd.RangeIndex(
                    index["start"], index["stop"], index["step"], name=index["name"]
                )
                if len(whole) == file.metadata.num_rows:
                    frame.index = whole[skipped : skipped + rows]
    frame = frame.reset_index(drop=not any(frame.index.names))
    names = [str(name) for name in frame.columns]
    counted = names == [str(position) for position in range(len(names))]
    return frame.set_axis(range(len(names)) if counted else distinct(names), axis=1)


def npy(data: Bytes) -> pd.DataFrame:
    """Return the array, which may have named fields."""
    with read_as("a .npy file"):
        array = np.load(io.BytesIO(data), allow_pickle=False)
    return _frame(array)


def matlab(data: Bytes, variable: str | None) -> pd.DataFrame:
    """Return the variable named, or the only matrix."""
    import scipy.io

    if data[:16].startswith(b"MATLAB 7.3"):
        raise ReadError("it is a version 7.3 .mat file: save it with -v7")
    file: Any = io.BytesIO(data)
    with read_as("a .mat file"):
        listed = scipy.io.whosmat(file)
    shapes = {
        name: shape for name, shape, kind in listed if re.fullmatch(r"double|single|u?int\d+", kind)
    }
    matrices = [name for name, shape in shapes.items() if min(shape) > 1 and variable is None]
    name = choose("sheet", "numeric variable", variable, matrices or list(shapes))
    within_limit("cells", prod(shapes[name]))
    with read_as("a .mat file"):
        matrix = scipy.io.loadmat(file, variable_names=[name])[name]
    return _frame(matrix)


def _frame(array: np.ndarray[Any, Any]) -> pd.DataFrame:
    if array.ndim not in (1, 2) or array.dtype.kind not in "biufV":
        raise ReadError(f"a table of real numbers is needed, got {array.dtype} {array.shape}")
    within_limit("columns", prod(array.shape[1:]))
    return pd.DataFrame(array.astype(array.dtype.newbyteorder("="), copy=False), copy=False)
