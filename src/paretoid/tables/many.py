"""Many files as the partitions of one archive, each read only by the task that needs it."""

import glob
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any, Self, TypeAlias

import pandas as pd

from paretoid.arrays import Ints
from paretoid.column_types import Spellings
from paretoid.extras import require
from paretoid.selection import CellError
from paretoid.selection.distributed import Partitions, Source
from paretoid.selection.distributed.partitions import merged
from paretoid.tables.cells import UNTYPED
from paretoid.tables.errors import NoRowsError, Option, ReadError, ask, naming, no_table_in, read_as
from paretoid.tables.formats.parquet import files_in, folder_cells, parquet
from paretoid.tables.formats.trials import as_trials
from paretoid.tables.loading import mapped
from paretoid.tables.reading import read
from paretoid.tables.stacking import Stacked, stacked
from paretoid.tables.table import Table

Patterns: TypeAlias = str | Path | list[str]

_CELLS_PER_PARTITION = 4_000_000


class Files(Partitions):
    """An archive in files. `first` is the first partition that has rows."""

    def __init__(self, parts: list["File"], first: Table) -> None:
        super().__init__(parts, first.values[:1].copy())
        self.first = first

    def spellings(self, columns: Sequence[Any], threads: int) -> dict[Any, Spellings]:
        """Return what columns hold in all the files, which takes a pass over them."""
        if not columns:
            return {}
        tasks = [self.task(partial(_spellings_in, columns), at) for at in range(len(self))]
        found: dict[Any, Spellings] = merged(_merged_spellings, tasks).compute(
            optimize_graph=False, num_workers=threads
        )
        return found

    def type_alike(self, columns: Sequence[Any], threads: int) -> None:
        """Let all the files together decide the type of these columns in each."""
        spellings = self.spellings(columns, threads)
        for part in self._parts:
            part.spellings = spellings


def matching(pattern: Patterns) -> list[str]:
    """Return the file of that name, a folder's Parquet files, or else those that match, sorted.

    For several patterns, return the files of each in turn, and none twice.
    """
    if isinstance(pattern, list):
        return list(dict.fromkeys(path for each in pattern for path in matching(each)))
    if Path(pattern := str(pattern)).is_dir():
        if not (inside := files_in(Path(pattern))):
            raise no_table_in(pattern)
        return list(map(str, inside))
    found = [pattern] if Path(pattern).is_file() else glob.glob(pattern, recursive=True)  # noqa: PTH207
    if not (paths := sorted(path for path in found if Path(path).is_file())):
        raise ValueError(f"no file matches {pattern}")
    return paths


def read_many(
    pattern: str | Path,
    *,
    convert: Callable[[Table], pd.DataFrame] = attrgetter("values"),
    **options: Any,
) -> Files:
    """Return the files that match `pattern` as one archive for `select`, in order of their names.

    A file is a partition, but a large Parquet file is split between its row groups. Folders
    such as `seed=3` right above a Parquet file become columns.

    Args:
        pattern: Such as `"runs/*.parquet"`; `**` stands for any folders.
        convert: Turns each partition's table into the frame to select from.
        **options: Those of `read`, but `join`.

    Examples:
        >>> for run in 1, 2:
        ...     _ = Path(f"run{run}.txt").write_text(f"{run} {3 - run}")
        >>> paretoid.select(read_many("run*.txt"), 2).sources
        ['run1.txt', 'run2.txt']
    """
    require("dask", "dask")
    return Files(*_parts(pattern, convert, options))


def read_together(pattern: Patterns, **options: Any) -> Stacked:
    """Return the files that match `pattern` as one table in memory, checked as by `read_many`."""
    parts, first = _parts(pattern, attrgetter("cells"), options)
    tables = []
    for part in map(File.opened, parts):
        if part.table is not None:
            if set(part.table.cells) != set(first.cells):
                ours, others = (", ".join(map(str, t.cells)) for t in (part.table, first))
                raise ValueError(
                    f"{part.name} has other columns than the rest: {ours[:200]}, not {others[:200]}"
                )
            tables.append((part.table, part.first_row))
    return stacked(_title(pattern), tables)


def _title(pattern: Patterns) -> str:
    if not isinstance(pattern, list):
        return str(pattern)
    return pattern[0] + f" and {len(pattern) - 1:,} more" * (len(pattern) > 1)


def _parts(
    pattern: Patterns, convert: Callable[[Table], pd.DataFrame], options: dict[str, Any]
) -> tuple[list["File"], Table]:
    """Return the partitions, and the first that has rows."""
    stated = {name: value for name, value in options.items() if value is not None}
    if stated.pop("join", None):
        raise ReadError(Option("join"), " takes single files, and no pattern")
    make = partial(File, convert=convert, options=stated)
    pieces = [(path, *piece) for path in matching(pattern) for piece in _pieces(path)]
    first = next((table for piece in pieces if (table := make(*piece).opened().table)), None)
    if first is None:
        raise ValueError(f"the files that match {_title(pattern)} have no rows")
    make = partial(make, columns=list(first.cells), mark=first.mark, keywords=first.keywords)
    return [make(*piece) for piece in pieces], first


class File(Source):
    """A file, or some row groups of a Parquet file."""

    def __init__(
        self,
        path: str,
        groups: list[int] | None,
        first_row: int,
        *,
        convert: Callable[[Table], pd.DataFrame],
        options: dict[str, Any],
        columns: Sequence[Any] = (),
        mark: str | None = None,
        keywords: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(path, first_row=first_row)
        self._path = Path(path).absolute()  # workers have working folders of their own
        self._groups, self._convert, self._options = groups, convert, options
        self._columns, self._mark, self._keywords = list(columns), mark, keywords
        self.spellings: dict[Any, Spellings] = {}
        self.table: Table | None = None  # once it is opened, unless it has no rows

    def opened(self) -> Self:
        file = copy(self)  # the graph keeps this object, and must not keep the rows
        try:
            file.table = replace(self._load(), spellings=self.spellings, usual_mark=self._mark)
        except NoRowsError as error:
            if error.names and self._columns and set(error.names) != set(self._columns):
                held = ", ".join(map(str, error.names))[:60]
                raise ValueError(
                    f"{self.name} holds neither rows nor the columns, but {held!r}"
                ) from None
        if file.table and {file.table.mark, self._mark} == {".", ","}:
            problem = f"{self.name} and the first file seem to differ in decimal mark"
            raise ask(problem, Option("decimal"))
        if file.table and self._keywords and file.table.keywords:
            ours, first = (words.get("maximise") for words in (file.table.keywords, self._keywords))
            if ours != first:
                raise ValueError(f"{self.name} maximises {ours}, but the first file {first}")
        return file

    def read(self) -> pd.DataFrame:
        if self.table is None:
            return pd.DataFrame()
        if set(self.table.cells) != set(self._columns):
            return self.table.cells  # to be refused
        if list(self.table.cells) != self._columns:  # their order does not matter
            self.table = replace(self.table, cells=self.table.cells[self._columns])
        return self._convert(self.table)

    def take(self, positions: Ints) -> pd.DataFrame:
        assert self.table is not None
        return self.table.rows(positions).set_axis(positions + self.first_row)

    def complaint(self, error: CellError) -> str:
        assert self.table is not None
        if error.expected is float and self.table.lines is not None:
            raise self.table.refusal(error.row, error.column)
        return f"{self.table.place(error.row, error.column, self.first_row)} {error.problem}"

    def notes(self) -> list[str]:
        return self.table.notes if self.table else []

    def _load(self) -> Table:
        if self._groups is None or self._options.keys() - {"decimal"}:
            return replace(read(self._path, **self._options), source=self.name)
        with naming(self.name):
            cells = parquet(mapped(self._path), self._groups)
        for name, cell in folder_cells(Path(self.name)).items():
            if name not in cells:
                cells[name] = pd.Series(cell, cells.index, UNTYPED)
        return as_trials(Table(self.name, cells, **self._options))


def _spellings_in(columns: Sequence[Any], file: File, _: int) -> dict[Any, Spellings]:
    table = file.table
    return {name: table.spellings_in(name) for name in columns if table and name in table.cells}


def _merged_spellings(*parts: dict[Any, Spellings]) -> dict[Any, Spellings]:
    names = {name for part in parts for name in part}
    return {name: Spellings.merged(*(p[name] for p in parts if name in p)) for name in names}


def _pieces(path: str) -> list[tuple[list[int] | None, int]]:
    """Return each partition's row groups, or None for a whole file, and its first row."""
    import pyarrow.parquet

    with Path(path).open("rb") as file:
        if file.read(4) != b"PAR1" and not path.lower().endswith(".parquet"):
            return [(None, 0)]
    with naming(path), read_as("a Parquet file"):
        layout = pyarrow.parquet.read_metadata(path)
    pieces: list[tuple[Any, int]] = []
    row = 0
    for group in range(layout.num_row_groups):
        end = row + layout.row_group(group).num_rows
        if not pieces or (end - pieces[-1][1]) * layout.num_columns > _CELLS_PER_PARTITION:
            pieces.append(([], row))
        pieces[-1][0].append(group)
        row = end
    return pieces if row else []
