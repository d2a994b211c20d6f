"""Rows of the input as a page holds them: their columns, their ids and their places."""

import os
import re
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from paretoid.arrays import Ints
from paretoid.column_types import is_named_like_an_id
from paretoid.report.column import Column
from paretoid.tables import formulas
from paretoid.views import Source

_NAMES_A_ROW = re.compile(r"name|key|code|number|trial|design|sample|case", re.IGNORECASE)
_LONGEST_ID = 60  # characters
_PAPER = 85  # characters across, beside the numbers and counts that a table adds


class Sheet(NamedTuple):
    """Some rows. A column may hold only the first few of them."""

    columns: list[Column]
    id: Column | None
    places: dict[str, Any]

    @classmethod
    def of(cls, source: Source, rows: Ints, frame: Any = None) -> Self:
        """Read `rows` of the source, unless `frame` holds the first of them already."""
        frame = as_frame(source.take(rows) if source.take else frame)
        numbers = None if source.numbers is None else source.numbers(rows)
        columns = [
            Column.of(
                name, cells, numbers[name] if numbers is not None and name in numbers else None
            )
            for name, cells in frame.items()
        ]
        index = _index_columns(frame.index, rows)
        found = index[0] if index else _identifier(columns)
        return cls(columns + index, found, _without_folder(source.places(rows)))

    def where(self, row: int) -> str:
        """Say where a row is in the input, as the script does."""
        at = {name: cells[row] for name, cells in self.places.items()}
        place = f"line {at['line']}" if "line" in at else f"row {at['row']}"
        place += f" (row {at['sheet_row']} in a spreadsheet)" if "sheet_row" in at else ""
        return f"{at['file']}, {place}" if "file" in at else place

    def name(self, row: int) -> str:
        """Return a row's id, if it has one, and its place."""
        if self.id is None or row >= len(self.id.cells):
            return self.where(row)
        return f"{self.id.label} {self.id.cells[row].as_py()}, {self.where(row)}"

    def is_wide(self, columns: list[Column]) -> bool:
        """Tell whether a table of these columns, with the rows' names, is too wide for paper."""

        def letters(column: Column) -> int:
            cells = map(column.shown, range(min(len(column.cells), 50)))
            return 2 + max(map(len, " ".join([column.label, *cells, "-"]).split()))

        named = [*columns, self.id]
        return (
            sum(map(letters, filter(None, named))) + len(max(self.where(0).split(), key=len))
            > _PAPER
        )

    @property
    def counting(self) -> str:
        """How to read what `where` says."""
        if "line" in self.places:
            return (
                "Lines are those of the file, from 1, as an editor or a spreadsheet numbers them."
            )
        return f"Rows are counted from 0{' in each part of the input' * ('file' in self.places)}."

    def data(self) -> dict[str, Any]:
        """Return what the script's `Sheet` is made from."""
        places, saved = dict(self.places), []
        if "file" in places:
            places["file"], names = pd.factorize(places["file"])
            places["files"] = names
            saved = formulas.disarmed(pd.DataFrame({"file": names}))[0]["file"].tolist()
        return {
            "columns": [column.data() for column in self.columns],
            "id": self.id and self.columns.index(self.id),
            "places": places,
            "guardedFiles": saved,
        }


def as_frame(rows: Any) -> pd.DataFrame:
    """Return rows of any type that `select` takes as a pandas frame."""
    if hasattr(rows, "to_pandas"):
        return pd.DataFrame(rows.to_pandas())
    return pd.DataFrame(list(rows) if isinstance(rows, tuple) else rows)


def _index_columns(index: pd.Index, rows: Ints) -> list[Column]:
    """Return the levels of an index that does more than count the rows."""
    counts = index.dtype.kind in "iu" and (
        (isinstance(index, pd.RangeIndex) and index.equals(pd.RangeIndex(len(index))))
        or np.array_equal(index, rows[: len(index)])
    )
    if counts and index.name is None:
        return []
    columns = []
    for level, name in enumerate(index.names):
        name = f"index{f' {level}' * (index.nlevels > 1)}" if name is None else str(name)
        columns.append(Column.of(name, pd.Series(index.get_level_values(level))))
        columns[-1].is_index = True
    return columns


def _identifier(columns: list[Column]) -> Column | None:
    """Return the first column of short, distinct cells that is named like an id, or holds words."""

    def is_distinct(column: Column) -> bool:
        longest = pc.max(pc.utf8_length(column.cells)).as_py() or 0
        return len(pc.unique(column.cells)) == len(column.cells) and longest <= _LONGEST_ID

    named = [column for column in columns if is_named_like_an_id(column.name)]
    others = (c for c in columns if c.is_words or _NAMES_A_ROW.fullmatch(c.name))
    return next(filter(is_distinct, chain(named, others)), named[0] if named else None)


def _without_folder(places: dict[str, Any]) -> dict[str, Any]:
    """Cut the folder that all the files share, which the page's readers need not know."""
    if "file" not in places:
        return places
    codes, names = pd.factorize(places["file"])
    start = os.path.commonprefix(list(names)).rfind(os.sep) + 1  # noqa: RUF071
    return places | {"file": np.array([name[start:] for name in names], object)[codes]}
