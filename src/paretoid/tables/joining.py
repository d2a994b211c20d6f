"""Tables whose rows belong side by side, such as jMetal's FUN and VAR."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd

from paretoid.arrays import Ints
from paretoid.tables.errors import ReadError
from paretoid.tables.table import Table


@dataclass
class Joined(Table):
    """Several tables as one. Each keeps its own decimal mark, and its lines for messages."""

    parts: list[Table] = field(default_factory=list)

    @cached_property
    def values(self) -> pd.DataFrame:
        return pd.concat([part.values for part in self.parts], axis=1)

    def rows(self, positions: Ints | None = None) -> pd.DataFrame:
        return pd.concat([part.rows(positions) for part in self.parts], axis=1)

    def typed(self, column: Any) -> pd.Series:
        return self._part(column).typed(column)

    def place(self, row: int, column: Any, first_row: int = 0) -> str:
        return self._part(column).place(row, column, first_row)

    def refusal(self, row: int, column: Any) -> ReadError:
        return self._part(column).refusal(row, column)

    def _part(self, column: Any) -> Table:
        return next(part for part in self.parts if column in part.cells)


def joined(first: Table, others: list[Table]) -> Table:
    """Put tables side by side. A column that two have must be equal in them, and is kept once.

    Without a header, the first table's columns are the objectives f1, f2 and so on, and those of
    the others are x1, x2 and so on.
    """
    if not first.named:
        names = [f"f{j + 1}" for j in range(first.cells.shape[1])]
        objectives = [names[j] for j in first.keywords.get("objectives", first.cells)]
        keywords = first.keywords | {"objectives": objectives}
        if bounds := keywords.get("where"):  # each starts with its column's position
            keywords["where"] = [re.sub(r"^\d+", lambda j: names[int(j[0])], b) for b in bounds]
        first = replace(first, cells=first.cells.set_axis(names, axis=1), keywords=keywords)
    parts, notes, variables = [first], list(first.notes), 0
    for table in others:
        if len(table.cells) != len(first.cells):
            raise ReadError(
                f"{first.source} has {len(first.cells):,} rows but {table.source} has "
                f"{len(table.cells):,}, so they cannot be joined"
            )
        if not table.named:
            names = [f"x{variables + j + 1}" for j in range(table.cells.shape[1])]
            table = replace(table, cells=table.cells.set_axis(names, axis=1))
            variables += len(names)
        for part in parts:
            for name in (shared := table.cells.columns.intersection(part.cells.columns)):
                _refuse_difference(part, table, name)
            table = replace(table, cells=table.cells.drop(columns=shared))
        parts.append(table)
        notes += [f"joined {table.source}", *(f"{table.source}: {note}" for note in table.notes)]
    cells = pd.concat([part.cells for part in parts], axis=1)
    known: dict[str, Any] = {"records": first.records, "keywords": first.keywords}
    return Joined(first.source, cells, first.lines, notes=notes, parts=parts, **known)


def _refuse_difference(one: Table, other: Table, name: Any) -> None:
    differs = one.text(name) != other.text(name)
    if differs.any() and one.typed(name).tolist() != other.typed(name).tolist():
        row = int(differs.argmax())
        raise ReadError(
            f"{one.place(row, name)} differs from {other.place(row, name)}: put the rows in the "
            "same order, or rename one of the columns"
        )
