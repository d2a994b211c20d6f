"""The one reader: any supported file to a `Table`."""

import csv
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from paretoid.tables.errors import NoRowsError, Option, ReadError, naming, no_table_in
from paretoid.tables.formats import arff, arrays, matlab, parquet, text, trials, workbook
from paretoid.tables.joining import joined
from paretoid.tables.loading import Bytes, load
from paretoid.tables.table import Table
from paretoid.tables.tidying import tidy


class _Options(NamedTuple):
    sheet: str | None
    study: str | None
    header: int | None
    footer: int | None
    separator: str | None
    decimal: str | None
    encoding: str | None


class _Format(NamedTuple):
    """A kind of file, which is known by its first bytes, so that standard input can be any."""

    starts: tuple[bytes, ...]
    options: set[str]  # those that apply, besides the decimal mark
    read: Any


def read(
    path: str | Path,
    *,
    join: str | Path | Sequence[str | Path] = (),
    sheet: str | None = None,
    study: str | None = None,
    header: int | None = None,
    footer: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sparse: bool = False,
) -> Table:
    r"""Read text, ARFF, a workbook, Parquet, .npy, .mat or an Optuna study, perhaps gzip or xz.

    Args:
        path: The file, a folder of Parquet files, or "-" for standard input.
        join: More files, whose rows belong beside the first one's. They get the same options.
        sheet: The workbook's sheet or the .mat file's variable, if there are several.
        study: The Optuna study, if there are several.
        header: The line that names the columns, from 1, or 0 if none does. Default: look for it.
        footer: How many rows at the foot are no data. Default: notes and certain totals.
        separator: One of `,` `;` `|` `tab` `space`. Default: the one that fits.
        decimal: The decimal mark, `.` or `,`. Default: the one that the numbers show.
        encoding: A text file's encoding. Default: UTF-8.
        sparse: Whether `path` may be a SciPy .npz file, whose matrix becomes `Table.sparse`.

    Raises:
        ValueError: The file is damaged, too large, or can be read in two ways.

    Examples:
        >>> _ = Path("designs.csv").write_text("name;cost\nA;1,5\nB;2,5\nTotal;4\n")
        >>> table = read("designs.csv")
        >>> table.values["cost"].tolist(), table.notes
        ([1.5, 2.5], ['skipped line 4, a row of totals or other statistics'])
    """
    if separator is not None and separator not in text.SEPARATORS:
        choices = " ".join(text.SEPARATORS)
        raise ReadError(Option("separator"), f" must be one of {choices}, got {separator!r}")
    if decimal is not None and decimal not in (".", ","):
        raise ReadError(Option("decimal"), f" must be a point or a comma, got {decimal!r}")
    if footer is not None and footer < 0:
        raise ReadError(Option("footer"), f" must be a number of rows, got {footer!r}")
    options = _Options(sheet, study, header, footer, separator, decimal, encoding)
    files = [_File(each) for each in [path, *([join] if isinstance(join, str | Path) else join)]]
    for name, value in options._asdict().items():
        if value is not None and name != "decimal" and not any(f.takes(name) for f in files):
            raise ReadError(
                f"{files[0].name}: ", Option(name), " does not apply to this kind of file"
            )
    for file in files[sparse:]:
        if file.format is _SPARSE:
            raise ReadError(
                f"{file.name}: an .npz file is no table: it can be clustered, if it is sparse"
            )
    first = files[0].read(options)
    if not join:
        return first
    table = joined(first, [file.read_beside(first, options) for file in files[1:]])
    table.sparse = first.sparse
    return table


class _File:
    """A file's bytes and its format."""

    def __init__(self, path: str | Path) -> None:
        self.name = "standard input" if str(path) == "-" else str(path)
        self.data: Bytes = b""
        if str(path) != "-" and Path(path).is_dir():
            if not parquet.files_in(Path(path)):
                raise no_table_in(path)
            self.format = _PARQUET
            return
        with naming(self.name):
            self.data = load(path)
        known = (kind for kind in _FORMATS if self.data[:16].startswith(kind.starts))
        is_mat = self.name.lower().endswith(".mat")  # version 4 has no mark
        is_npz = arrays.NPZ_START.match(self.data[:300])  # a zip file, as a workbook is
        self.format = _SPARSE if is_npz else next(known, _MATLAB if is_mat else _TEXT)

    def takes(self, option: str) -> bool:
        return option in self.format.options

    def read(self, options: _Options) -> Table:
        with naming(self.name):
            table: Table = self.format.read(self.name, self.data, options)
            if table.sparse is not None:
                return table
            if table.cells.empty:
                raise NoRowsError("it has no rows", names=list(table.cells) if table.named else [])
        return table if table.keywords else trials.as_trials(table)

    def read_beside(self, first: Table, options: _Options) -> Table:
        """Beside a table without a header, a file of as many lines has none, whatever it holds."""
        if not first.named and options.header is None:
            with suppress(ReadError):
                if len((table := self.read(options._replace(header=0))).cells) == len(first.cells):
                    return table
        return self.read(options)


def _text(name: str, data: Bytes, options: _Options) -> Table:
    try:
        if options.encoding is not None:
            data = data[:].decode(options.encoding).encode()
        if arff.START.match(data):
            return Table(name, *arff.arff(data), decimal=".")
        separator = options.separator and text.SEPARATORS[options.separator]
        cells, layout, lines, separator, keywords = text.split(data, separator, options.header)
    except UnicodeError as error:
        problem = f"it is not {options.encoding or 'UTF-8'} text: give its encoding, such as "
        likely = Option("encoding", "cp1252"), " or ", Option("encoding", "utf-16")
        raise ReadError(problem, *likely) from error
    except (LookupError, csv.Error) as error:
        raise ReadError(str(error)) from error
    table = Table(name, cells, lines, options.decimal, separator == ";", keywords=keywords)
    return tidy(table, layout, options.footer)


def _workbook(name: str, data: Bytes, options: _Options) -> Table:
    cells, layout = workbook.workbook(data, options.sheet, options.header)
    lines = np.arange(len(cells)) + layout.start + 1
    return tidy(Table(name, cells, lines, options.decimal), layout, options.footer)


def _parquet(name: str, data: Bytes, options: _Options) -> Table:
    cells = parquet.parquet(data) if data else parquet.parquet_folder(Path(name))
    return Table(name, cells, decimal=options.decimal)


def _sparse(name: str, data: Bytes, _: _Options) -> Table:
    matrix = arrays.sparse_npz(data)
    return Table(name, pd.DataFrame(index=range(matrix.shape[0])), sparse=matrix)


_SPARSE = _Format((), set(), _sparse)
_TEXT = _Format((), {"header", "footer", "separator", "encoding"}, _text)
_PARQUET = _Format((b"PAR1",), set(), _parquet)
_MATLAB = _Format(
    (b"MATLAB ",), {"sheet"}, lambda name, data, o: matlab.matlab(name, data, o.sheet)
)
_FORMATS = [
    _PARQUET,
    _MATLAB,
    _Format((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"), {"sheet", "header", "footer"}, _workbook),
    _Format((b"\x93NUMPY",), set(), lambda name, data, _: Table(name, arrays.npy(name, data))),
    _Format(
        (b"SQLite format 3",), {"study"}, lambda n, data, o: trials.study_table(n, data, o.study)
    ),
]
