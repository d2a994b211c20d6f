"""Tables with the same columns, one below the other."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from paretoid.arrays import Ints
from paretoid.tables.table import Table


@dataclass(kw_only=True)
class Stacked(Table):
    """Several files as one table, whose messages name each row's own file."""

    files: NDArray[np.object_]  # each row's
    positions: Ints  # each row's in its file

    def place(self, row: int, column: object, first_row: int = 0) -> str:
        line = f"row {self.positions[row]}" if self.lines is None else f"line {self.lines[row]}"
        return f"{self.files[row]}, {line}, column {column!r}"


def stacked(source: str, parts: list[tuple[Table, int]]) -> Stacked:
    """Stack tables, each given with the position in its file at which it starts."""
    tables, first = [table for table, _ in parts], parts[0][0]
    # A common type for a column that differs between files would round large integers.
    mixed = {name: object for name in first.cells if len({t.cells[name].dtype for t in tables}) > 1}
    frames = [table.cells[first.cells.columns].astype(mixed) for table in tables]
    files = np.repeat([table.source for table in tables], list(map(len, frames))).astype(object)
    lines = [table.lines for table in tables if table.lines is not None]
    # A run ends with its file, as it does at a gap in the records.
    starts = [np.diff(table.runs, prepend=int(start > 0)) > 0 for table, start in parts]
    return Stacked(
        source,
        pd.concat(frames, ignore_index=True),
        np.concatenate(lines) if len(lines) == len(tables) else None,
        first.decimal,
        first.semicolons,
        [f"{table.source}: {note}" for table in tables for note in table.notes],
        np.cumsum(np.concatenate(starts) + 1),
        first.keywords,
        files=files,
        positions=np.concatenate([start + np.arange(len(table.cells)) for table, start in parts]),
    )
