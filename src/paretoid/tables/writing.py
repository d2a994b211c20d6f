"""Write a table as CSV, xlsx, Parquet or JSON, whole or not at all."""

import datetime
import json
import math
import re
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from paretoid.checks import one_of
from paretoid.tables.table import is_named
from paretoid.workers import Workers

# Text that a number can stand for without loss: not 007, +44 or an id of twenty digits.
_WHOLE = r"0|-?[1-9]\d{0,14}"
_REAL = "|".join(
    [r"-?0(\.0*\d{1,17})?", r"-?\d(\.\d{1,18})?[eE][-+]\d{1,3}"]
    + [rf"-?[1-9]\d{{{whole}}}(\.\d{{1,{16 - whole}}})?" for whole in range(15)]
)
_TEXT = pa.large_string()
_NESTED = (np.ndarray, list, dict)
_SHEET_ROWS, _SHEET_CELL = 2**20 - 1, 32_767


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Give a draft file to write, which takes the place of `path` if the block succeeds."""
    path = Path(path).resolve()
    draft = path.with_name(f".paretoid-{secrets.token_hex(6)}{path.suffix}")
    try:
        try:
            draft.touch()
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(path)) from None
        if path.exists():
            shutil.copymode(path, draft)
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write(frame: pd.DataFrame, path: str | Path) -> None:
    """Write `frame` in the format that the extension names. Columns 0, 1, 2 get no header."""
    writer = FORMATS[one_of("the extension", Path(path).suffix.lower(), FORMATS)]
    with replacing(path) as draft, draft.open("wb") as file:
        writer(frame, file)


def write_csv(frame: pd.DataFrame, file: IO[bytes], separator: str = ",") -> None:
    """Write UTF-8 text, with quotes only where a cell needs them."""

    special = re.compile(f'["\r\n{separator}]')

    def quoted(cell: str) -> str:
        return '"' + cell.replace('"', '""') + '"' if special.search(cell) else cell

    def write_quoted(rows: Iterable[Iterable[str | None]]) -> None:
        lines = (separator.join([quoted(cell or "") for cell in row]) + "\n" for row in rows)
        file.write("".join(lines).encode())

    if is_named(frame):
        write_quoted([map(str, frame.columns)])
    bare = pyarrow.csv.WriteOptions(include_header=False, delimiter=separator, quoting_style="none")
    for block in _text_table(frame).to_batches(100_000):
        try:  # Arrow is ten times as fast, but quotes every text or none
            buffer = pa.BufferOutputStream()
            pyarrow.csv.write_csv(block, buffer, bare)
            file.write(buffer.getvalue())
        except pa.ArrowInvalid:
            write_quoted(zip(*(column.to_pylist() for column in block.columns), strict=True))


def as_text(frame: pd.DataFrame) -> pd.DataFrame:
    """Return every name and cell as text, with all its digits."""
    return pd.DataFrame(_text_table(frame).to_pandas()).fillna("")


def _spelt(cell: Any) -> str:
    """Return a cell as text. NumPy's own text would round a list and leave out its middle."""
    if isinstance(cell, _NESTED):
        return json.dumps(cell, default=lambda part: getattr(part, "tolist", part.__str__)())
    return str(cell)


def _text_table(frame: pd.DataFrame) -> pa.Table:
    def spell(column: pd.Series) -> pa.Array:
        if column.dtype == object:
            column = column.map(_spelt, na_action="ignore").astype("str")
        elif column.dtype not in ("str", "float64", "float32", "int64"):
            column = column.astype("str")
        return pc.cast(pa.array(column, from_pandas=True), _TEXT)

    with Workers() as workers:
        columns = workers.map(spell, [column for _, column in frame.items()])
    return pa.table(columns, list(map(str, frame.columns)))


def write_json(frame: pd.DataFrame, file: IO[bytes]) -> None:
    """Write a list with an object for each row. Unlike pandas, this keeps every digit."""
    typed = _all_typed(frame)
    with Workers() as workers:
        columns = workers.map(_as_json, list(typed.values()))
    parts: list[Any] = []
    for name, column in zip(typed, columns, strict=True):
        parts += [f"{',' if parts else '{'}{json.dumps(name)}:", column]
    text = _end_to_end(_joined(*parts, "},\n"), "")
    file.writelines([b"[", text[0].as_buffer()[: -len(",\n")], b"]"])


def _joined(*parts: Any) -> pa.Array:
    """Join columns of text, and constants, row by row."""
    texts = [pa.scalar(part, _TEXT) if isinstance(part, str) else part for part in (*parts, "")]
    return pc.binary_join_element_wise(*texts)


def _as_json(column: pd.Series) -> pa.Array:
    def spell(cell: Any) -> str:
        if isinstance(cell, _NESTED):
            return json.dumps(json.loads(_spelt(cell), parse_constant=lambda _: None))
        if pd.isna(cell) is True:
            return "null"
        is_plain = isinstance(cell, str | int) or (isinstance(cell, float) and math.isfinite(cell))
        return json.dumps(cell if is_plain else str(cell))

    if column.dtype.kind in "iuf" and np.isfinite(column.to_numpy(float, na_value=np.nan)).all():
        return pc.cast(pa.array(column), _TEXT)
    if column.dtype == "str" and not column.str.contains(r'["\\\x00-\x1f]', na=True).any():
        return _joined('"', pa.array(column, _TEXT), '"')
    return pa.array(map(spell, column.tolist()), _TEXT)


def _all_typed(frame: pd.DataFrame) -> dict[str, pd.Series]:
    with Workers() as workers:
        columns = workers.map(_typed, [column for _, column in frame.items()])
    return dict(zip(map(str, frame.columns), columns, strict=True))


def _typed(column: pd.Series) -> pd.Series:
    """Turn a column of text into numbers, if no cell loses by it."""
    if column.dtype != "str":
        return column
    text = pa.array(column, _TEXT)
    if pc.any(is_empty := pc.equal(text, "")).as_py():
        text = pc.if_else(is_empty, None, text)
    filled = text.drop_null()
    for pattern, kind in (_WHOLE, pa.int64()), (_REAL, pa.float64()):
        if len(filled) and _all_match(filled[:100], pattern) and _all_match(filled, pattern):
            with suppress(pa.ArrowInvalid):  # a cell of several lines
                return pd.Series(pc.cast(text, kind), column.index, dtype=pd.ArrowDtype(kind))
    return column


def _all_match(text: pa.Array, pattern: str) -> bool:
    """Match all the cells as the lines of one text, which is four times as fast as one by one."""
    lines = _end_to_end(text, "\n")
    return bool(pc.match_substring_regex(lines, f"^({pattern})(\n({pattern}))*$")[0].as_py())


def _end_to_end(text: pa.Array, separator: str) -> pa.Array:
    """Return an array of one text: all the cells, joined."""
    cells = pa.chunked_array(text if isinstance(text, pa.ChunkedArray) else [text]).combine_chunks()
    whole = pa.LargeListArray.from_arrays([0, len(cells)], cells)
    return pc.binary_join(whole, pa.scalar(separator, _TEXT))


def _write_parquet(frame: pd.DataFrame, file: IO[bytes]) -> None:
    from pyarrow import parquet

    def array(column: pd.Series) -> pa.Array:
        try:
            return pa.array(column, from_pandas=True)
        except (pa.ArrowInvalid, pa.ArrowTypeError):  # a sheet's column of mixed cells
            return pa.array(_typed(column.astype("str")))

    table = pa.table({name: array(column) for name, column in _all_typed(frame).items()})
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
        value = _spelt(value) if isinstance(value, _NESTED) else value
        if value is None or value is pd.NA or value != value or value == "":
            return None
        dated = isinstance(value, datetime.date | datetime.time | datetime.timedelta)
        if isinstance(value, bool) or (dated and getattr(value, "tzinfo", None) is None):
            return value
        text = str(value)
        if len(text) > _SHEET_CELL:
            raise ValueError(f"a sheet's cell holds {_SHEET_CELL:,} characters, not {len(text):,}")
        # The type is set by hand, or openpyxl would round numbers and take "=..." for a formula.
        made = WriteOnlyCell(sheet, re.sub(r"[\0-\10\13\14\16-\37]", _escape, text))
        is_float = isinstance(value, float) and math.isfinite(value)
        made.data_type = "n" if is_float or (type(value) is int and abs(value) < 1e15) else "s"
        return made

    if is_named(frame):
        sheet.append([cell(str(name)) for name in frame.columns])
    for row in zip(*(column.tolist() for column in _all_typed(frame).values()), strict=True):
        sheet.append([cell(value) for value in row])
    book.save(file)


def _escape(control: re.Match[str]) -> str:
    return f"_x{ord(control[0]):04X}_"


FORMATS: dict[str, Callable[[pd.DataFrame, IO[bytes]], None]] = {
    ".csv": write_csv,
    ".tsv": lambda frame, file: write_csv(frame, file, "\t"),
    ".xlsx": _write_xlsx,
    ".parquet": _write_parquet,
    ".json": write_json,
}
