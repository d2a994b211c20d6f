"""Parquet files and folders of them. Every column keeps its Arrow type."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from paretoid.column_types import as_numbers
from paretoid.tables.errors import naming, read_as
from paretoid.tables.header import distinct
from paretoid.tables.limits import LIMITS, within_limit
from paretoid.tables.loading import Bytes, mapped

_PREFIXES = "DELTA_BYTE_ARRAY"  # the encoding in which a cell repeats the start of the last
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def parquet(data: Bytes, groups: list[int] | None = None) -> pd.DataFrame:
    """Return the columns, and the index if it has a name, of all row groups or of some."""
    return _frame(_table(data, groups))


def parquet_folder(folder: Path) -> pd.DataFrame:
    """Return the files in a folder as one table, with a column for each key=value folder."""
    paths, parts, count, size = files_in(folder), [], 0, 0
    for path in paths:
        with naming(str(path.relative_to(folder))):
            part = _table(mapped(path), None)
        within_limit("cells", count := count + part.num_rows * part.num_columns)
        within_limit("bytes", size := size + part.nbytes)
        parts.append(part)
    with read_as("one table"):
        table = pa.concat_tables(parts, promote_options="default")
    keys = [folder_cells(path.relative_to(folder)) for path in paths]
    files = pa.chunked_array([pa.repeat(at, len(part)) for at, part in enumerate(parts)])
    for name in dict.fromkeys(name for cells in keys for name in cells):
        if name not in table.column_names:
            text = pa.array([cells.get(name) or None for cells in keys], pa.large_string())
            table = table.append_column(name, (as_numbers(text) or text).take(files))
    return _frame(table)


def files_in(folder: Path) -> list[Path]:
    """Return the Parquet files below a folder, less hidden and temporary ones."""
    paths = (path for path in sorted(folder.rglob("*.parquet")) if path.is_file())
    return [
        path
        for path in paths
        if not any(re.match(r"[._][^=]*$", part) for part in path.relative_to(folder).parts)
    ]


def folder_cells(path: Path) -> dict[str, str]:
    """Return the cells that Hive's layout keeps in the names of the folders right above a file."""
    cells: dict[str, str] = {}
    for folder in path.parents:
        name, _, value = folder.name.partition("=")
        if not name or "=" not in folder.name:
            break
        cells = {unquote(name): "" if value == _NO_VALUE else unquote(value)} | cells
    return cells


def _table(data: Bytes, groups: list[int] | None) -> pa.Table:
    from pyarrow.parquet import ParquetFile

    with read_as("a Parquet file"):
        file = ParquetFile(pa.BufferReader(data))
        groups = list(range(file.num_row_groups)) if groups is None else groups
        _check_size(data, file, groups)
        skipped = sum(file.metadata.row_group(at).num_rows for at in range(min(groups, default=0)))
        return _with_index(file.read_row_groups(groups), skipped, file.metadata.num_rows)


def _check_size(data: Bytes, file: Any, groups: list[int]) -> None:
    """Refuse row groups that would unpack to more than the limits, without holding them."""
    within_limit("columns", width := file.metadata.num_columns)
    chunks = [(at, file.metadata.row_group(at).column(j), j) for at in groups for j in range(width)]
    within_limit("cells", sum(chunk.num_values for _, chunk, _ in chunks))
    within_limit("bytes", sum(chunk.total_uncompressed_size for _, chunk, _ in chunks))
    within_limit("bytes", sum(c.num_values * file.schema.column(j).length for _, c, j in chunks))
    # Repeated text is saved once, so only the bound of a whole chunk in each cell holds for it.
    texts = [(at, chunk) for at, chunk, _ in chunks if chunk.physical_type == "BYTE_ARRAY"]
    if sum(c.num_values * c.total_uncompressed_size for _, c in texts) > LIMITS["bytes"]:
        _check_text(data, file, texts)


def _check_text(data: Bytes, file: Any, chunks: list[tuple[int, Any]]) -> None:
    """Count the bytes of text in chunks, unless even their longest in every cell is in bounds."""
    from pyarrow.parquet import ParquetFile

    paths = list({chunk.path_in_schema for _, chunk in chunks})
    encoded = ParquetFile(pa.BufferReader(data), metadata=file.metadata, read_dictionary=paths)

    def leaves(group: int, chunk: Any, rows: int) -> Iterator[pa.Array]:
        reader = file if _PREFIXES in chunk.encodings else encoded
        for batch in reader.iter_batches(rows, [group], [chunk.path_in_schema]):
            yield from _leaves(batch.column(0))

    def longest(group: int, chunk: Any) -> int:
        """Bound the text that a cell can repeat. The first row brings the whole dictionary."""
        if _PREFIXES in chunk.encodings:
            return int(chunk.total_uncompressed_size)
        first = next(leaves(group, chunk, 1), None) if chunk.has_dictionary_page else None
        if first is None or not pa.types.is_dictionary(first.type):
            return 0
        return pc.max(pc.binary_length(first.dictionary)).as_py() or 0

    if sum(longest(at, chunk) * chunk.num_values for at, chunk in chunks) <= LIMITS["bytes"]:
        return
    size = 0
    for at, chunk in chunks:
        for text in leaves(at, chunk, 64 if _PREFIXES in chunk.encodings else 2**16):
            if pa.types.is_dictionary(text.type):
                size += pc.sum(pc.binary_length(text.dictionary).take(text.indices)).as_py() or 0
            else:
                size += text.nbytes
            within_limit("bytes", size)


def _leaves(array: pa.Array) -> Iterator[pa.Array]:
    """Yield the arrays within lists, maps and structs, or else the array itself."""
    if not pa.types.is_nested(array.type):
        yield array
        return
    for part in array.flatten() if pa.types.is_struct(array.type) else [array.values]:
        yield from _leaves(part)


def _with_index(table: pa.Table, skipped: int, total: int) -> pa.Table:
    """Put the named levels of pandas' index first, unless a column holds the same, and drop others.

    The table is the part of a file of `total` rows that follows `skipped` rows.
    """
    saved = table.schema.pandas_metadata or {}
    names = {column.get("field_name"): column["name"] for column in saved.get("columns", [])}
    table, levels = table.replace_schema_metadata(), []
    for level in saved.get("index_columns", []):
        if isinstance(level, dict):  # a range, which is saved as its ends alone
            whole = pd.RangeIndex(level["start"], level["stop"], level["step"])
            if level["name"] is not None and len(whole) == total:
                levels.append((level["name"], pa.array(whole[skipped : skipped + len(table)])))
        elif level in table.column_names:
            levels += [] if names[level] is None else [(names[level], table[level])]
            table = table.drop_columns(level)
    for name, cells in reversed(levels):
        if (name := str(name)) not in table.column_names:
            table = table.add_column(0, name, cells)
        elif not pd.Series(cells).equals(pd.Series(table[name])):
            table = table.add_column(0, f"{name}_index", cells)
    return table


def _frame(table: pa.Table) -> pd.DataFrame:
    def column(cells: pa.ChunkedArray) -> Any:
        """NumPy's types hold only columns without nulls, and pandas takes their NaN for one."""
        if cells.type == pa.string_view():  # from which Arrow cannot take rows
            cells = cells.cast(pa.large_string())
        dtype = pd.ArrowDtype(cells.type)
        if pa.types.is_primitive(cells.type) and dtype.kind in "biuf" and not cells.null_count:
            values = cells.to_numpy()
            if not (values != values).any():
                return values
        return pd.arrays.ArrowExtensionArray(cells)

    names = distinct(table.column_names)
    counted = names == [str(position) for position in range(len(names))]
    labels = range(len(names)) if counted else names
    return pd.DataFrame(dict(zip(labels, map(column, table.columns), strict=True)), copy=False)
