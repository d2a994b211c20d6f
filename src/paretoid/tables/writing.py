"""Write a table as CSV, xlsx, Parquet or JSON, whole or not at all."""

import datetime
import json
import math
import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from paretoid.checks import one_of
from paretoid.column_types import as_numbers, end_to_end
from paretoid.drafts import replacing
from paretoid.tables import formulas
from paretoid.tables.cells import (
    UNTYPED,
    arrow_of,
    for_json,
    is_untyped,
    objects_of,
    spelt,
    text_of,
)
from paretoid.tables.table import columns_of, each_column, is_named

PLAIN_TEXT = ".csv", ".tsv"
_TEXT = pa.large_string()
_SHEET_ROWS, _SHEET_CELL = 2**20 - 1, 32_767
# A sheet spells these as _x000D_ and so on: what XML cannot hold, and what would be read as such.
_ESCAPED_IN_SHEETS = re.compile(r"[\0-\10\13-\37\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def write(frame: pd.DataFrame, path: str | Path) -> list[str]:
    """Write `frame` in the format that the extension names. Columns 0, 1, 2 get no header.

    Columns keep their types. Text in pandas' usual dtype has none, like the cells of a CSV file,
    and becomes numbers if no cell changes by that. Text in an Arrow dtype stays text.

    Returns:
        A note if, in .csv or .tsv, cells got an apostrophe so that no spreadsheet runs them.

    Examples:
        >>> write(pd.DataFrame({"note": ["=1+1", "-5 mm"]}), "notes.csv")
        ['1 cell that a spreadsheet would run as a formula got a leading apostrophe']
        >>> Path("notes.csv").read_text().splitlines()
        ['note', "'=1+1", '-5 mm']
    """
    extension = one_of("the extension", Path(path).suffix.lower(), FORMATS)
    frame, notes = formulas.disarmed(frame) if extension in PLAIN_TEXT else (frame, [])
    with replacing(path) as draft, draft.open("wb") as file:
        FORMATS[extension](frame, file)
    return notes


def write_csv(frame: pd.DataFrame, file: IO[bytes], separator: str = ",") -> None:
    r"""Write every cell exactly, as UTF-8 text, with quotes only where a cell needs them.

    Examples:
        >>> import io
        >>> write_csv(pd.DataFrame({"a": [0.1], "b": ["x, y"]}), file := io.BytesIO())
        >>> file.getvalue()
        b'a,b\n0.1,"x, y"\n'
    """
    special = re.compile(f'["\r\n{separator}]')

    def quoted(cell: str) -> str:
        return '"' + cell.replace('"', '""') + '"' if special.search(cell) else cell

    def write_quoted(rows: Iterable[Iterable[str | None]]) -> None:
        lines = (separator.join([quoted(cell or "") for cell in row]) + "\n" for row in rows)
        file.write("".join(lines).encode())

    if is_named(frame):
        write_quoted([map(str, frame.columns)])
    bare = pyarrow.csv.WriteOptions(include_header=False, delimiter=separator, quoting_style="none")
    for block in _table(text_of, frame).to_batches(100_000):
        try:  # Arrow is ten times as fast, but quotes every text or none
            buffer = pa.BufferOutputStream()
            pyarrow.csv.write_csv(block, buffer, bare)
            file.write(buffer.getvalue())
        except pa.ArrowInvalid:
            write_quoted(zip(*(column.to_pylist() for column in block.columns), strict=True))


def as_text(frame: pd.DataFrame) -> pd.DataFrame:
    """Return every name and cell as text, with all its digits.

    Examples:
        >>> as_text(pd.DataFrame([[0.1 + 0.2, None]])).to_dict("list")
        {'0': ['0.30000000000000004'], '1': ['']}
    """
    table = _table(lambda column: text_of(column).fill_null(""), frame)
    return pd.DataFrame(table.to_pandas(types_mapper=lambda _: UNTYPED))


def write_json(frame: pd.DataFrame, file: IO[bytes]) -> None:
    """Write a list with an object for each row. Unlike pandas, this keeps every digit.

    Examples:
        >>> import io
        >>> write_json(pd.DataFrame({"code": ["07"], "cost": ["1.5"]}), file := io.BytesIO())
        >>> file.getvalue()
        b'[{"code":"07","cost":1.5}]'
    """
    parts: list[Any] = []
    for name, column in zip(frame, each_column(_as_json, columns_of(frame)), strict=True):
        parts += [f"{',' if parts else '{'}{json.dumps(str(name))}:", column]
    text = end_to_end(_joined(*parts, "},\n"), "")
    file.writelines([b"[", text[0].as_buffer()[: -len(",\n")] if len(frame) else b"", b"]"])


def _table(convert: Callable[[pd.Series], pa.Array], frame: pd.DataFrame) -> pa.Table:
    return pa.table(each_column(convert, columns_of(frame)), list(map(str, frame.columns)))


def _joined(*parts: Any) -> pa.Array:
    """Join columns of text, and constants, row by row."""
    texts = [pa.scalar(part, _TEXT) if isinstance(part, str) else part for part in (*parts, "")]
    return pc.binary_join_element_wise(*texts)


def _typed(column: pd.Series) -> pd.Series:
    """Turn a column of untyped text into numbers, if no cell changes by that."""
    numbers = as_numbers(text_of(column)) if is_untyped(column) else None
    return column if numbers is None else pd.Series(pd.arrays.ArrowExtensionArray(numbers))


def _as_json(column: pd.Series) -> pa.Array:
    if is_untyped(column) and (numbers := as_numbers(text := text_of(column))) is not None:
        is_short = pc.starts_with(text, "."), pc.starts_with(text, "-."), pc.ends_with(text, ".")
        if numbers.null_count or any(pc.any(cells).as_py() for cells in is_short):  # not JSON's
            return pc.cast(numbers, _TEXT).fill_null("null")
        return text
    if column.dtype.kind in "iufU" or column.dtype == UNTYPED:
        text = text_of(column)
        if column.dtype.kind in "iuf":
            if column.dtype.kind != "f" or np.isfinite(column.to_numpy(float, na_value=0)).all():
                return text.fill_null("null")
        elif not pc.any(pc.match_substring_regex(text, r'["\\\x00-\x1f]')).as_py():
            return _joined('"', text, '"').fill_null("null")
    return pa.array([json.dumps(for_json(cell)) for cell in objects_of(column)], _TEXT)


def _write_parquet(frame: pd.DataFrame, file: IO[bytes]) -> None:
    from pyarrow import parquet

    table = _table(arrow_of, frame)
    repeating = [field.name for field in table.schema if not pa.types.is_floating(field.type)]
    parquet.write_table(table, file, use_dictionary=repeating)


def _write_xlsx(frame: pd.DataFrame, file: IO[bytes]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    if len(frame) > _SHEET_ROWS:
        raise ValueError(f"a sheet holds {_SHEET_ROWS:,} rows, not {len(frame):,}: write Parquet")
    book = Workbook(write_only=True)
    sheet = book.create_sheet("paretoid")

    def cell(value: Any) -> Any:
        if value is None or (isinstance(value, float | str) and (value != value or value == "")):
            return None
        if isinstance(value, bool) or _is_sheet_time(value):
            return value
        text = _ESCAPED_IN_SHEETS.sub(lambda found: f"_x{ord(found[0]):04X}_", spelt(value))
        if len(text) > _SHEET_CELL:
            raise ValueError(f"a sheet's cell holds {_SHEET_CELL:,} characters, not {len(text):,}")
        # The type is set by hand, or openpyxl would round numbers and take "=..." for a formula.
        made = WriteOnlyCell(sheet, text)
        made.data_type = "n" if _is_sheet_number(value) else "s"
        return made

    if is_named(frame):
        sheet.append([cell(str(name)) for name in frame.columns])
    for row in zip(*(objects_of(_typed(column)) for _, column in frame.items()), strict=True):
        sheet.append([cell(value) for value in row])
    book.save(file)


def _is_sheet_number(value: Any) -> bool:
    """A sheet shows fifteen digits, so longer integers and decimals would look alike."""
    if isinstance(value, int | Decimal):
        return -(10**15) < value < 10**15 and Decimal(f"{float(value):.15g}") == value
    return isinstance(value, float) and math.isfinite(value)


def _is_sheet_time(value: Any) -> bool:
    """A sheet's times have whole milliseconds and no zone, and its calendar is right from 1900."""
    if not isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return False
    fraction = any(getattr(value, name, 0) % 1000 for name in ("microsecond", "microseconds"))
    fraction |= any(getattr(value, name, 0) for name in ("nanosecond", "nanoseconds"))
    is_early = isinstance(value, datetime.date) and (value.year, value.month) < (1900, 3)
    return not (fraction or is_early or getattr(value, "tzinfo", None))


FORMATS: dict[str, Callable[[pd.DataFrame, IO[bytes]], None]] = {
    ".csv": write_csv,
    ".tsv": lambda frame, file: write_csv(frame, file, "\t"),
    ".xlsx": _write_xlsx,
    ".parquet": _write_parquet,
    ".json": write_json,
}
