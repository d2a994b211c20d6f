"""The reference front: the caller's, or the joint front of all the groups."""

from typing import Any

import numpy as np

from paretoid.arrays import Floats
from paretoid.geometry.dominance import distinct_front
from paretoid.selection import CellError
from paretoid.selection.candidates.archive import Archive, rows_of
from paretoid.selection.candidates.objectives import checked_range
from paretoid.selection.candidates.table import InputTable
from paretoid.workers import Workers


class ReferenceCellError(CellError):
    """A cell of the reference front, not of the data, is at fault."""

    def __str__(self) -> str:
        return f"reference: {super().__str__()}"


def joint_front(archive: Archive, workers: Workers) -> Floats:
    """Return the values of the distinct rows that no row of any group dominates."""
    values = rows_of(archive.values, archive.front)
    return values[distinct_front(values * archive.objectives.signs, workers)]


def given_front(reference: Any, archive: Archive, workers: Workers) -> Floats:
    """Return all the rows of `reference`, with a column for each of the archive's objectives."""
    try:
        table = InputTable(reference)
    except ValueError as error:
        raise ValueError(f"reference: {error}") from None
    aims = archive.objectives._replace(columns=_matching_columns(table, archive))
    values = table.numbers(aims.columns, workers)
    try:
        checked_range(table, aims, values, np.arange(table.count), workers)
    except CellError as error:
        raise ReferenceCellError(*error.args) from None
    return values


def _matching_columns(table: InputTable, archive: Archive) -> list[int]:
    """Find the objectives by name if both tables have names, and otherwise by position."""
    data, aims, width = archive.table, archive.objectives, len(table.names)
    if data.is_named and table.is_named:
        return [_named(table, name) for name in aims.names]
    if width == len(data.names) and (width > len(aims.columns) or not data.is_named):
        return aims.columns
    if width == len(aims.columns):
        return list(range(width))
    raise ValueError(
        f"reference has {width} columns for {len(aims.columns)} objectives "
        f"({', '.join(aims.names)}): give it just those, in that order, or name the columns of both"
    )


def _named(table: InputTable, objective: str) -> int:
    for spell in str, str.casefold:
        found = [at for at, name in enumerate(table.names) if spell(str(name)) == spell(objective)]
        if len(found) > 1:
            raise ValueError(f"reference: {len(found)} columns are named {objective!r}")
        if found:
            return found[0]
    raise ValueError(f"reference has no column for the objective {objective!r}; {table.listing()}")
