"""MATLAB's .mat files: which of their variables is the table, and its columns."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from paretoid.tables.cells import with_typed_text
from paretoid.tables.errors import ReadError, choose
from paretoid.tables.formats.arrays import array_frame
from paretoid.tables.formats.mat_files import variables
from paretoid.tables.header import distinct
from paretoid.tables.limits import within_limit
from paretoid.tables.loading import Bytes
from paretoid.tables.table import Table

_MAX_DEPTH = 5  # of structs and cells within each other; objects may refer to themselves
_PLATEMO = {"dec": "x", "obj": "f", "con": "g"}  # a solution's fields, and their columns' names


class _Rank(IntEnum):
    """How sure it is that a value is the table. The only one of the highest rank is read."""

    IF_NAMED = 0
    VECTOR = 1  # as a variable of its own
    TABLE = 2
    RESULT = 3


class _Found(NamedTuple):
    name: str  # as MATLAB would reach it, such as result{3,2} or run.F
    rank: _Rank
    value: Any  # an array, a data frame, or the columns of each field


def matlab(source: str, data: Bytes, variable: str | None) -> Table:
    """Return the variable or the part of one that is named, or else the only table."""
    loaded, kinds = variables(data, variable)
    found = {part.name: part for name in loaded for part in _tables(name, loaded[name], 0)}
    named = [name for name in found if variable and name.casefold() == variable.casefold()]
    within = [name for name in found if not variable or _is_within(name, variable)]
    best = max((found[name].rank for name in within), default=_Rank.IF_NAMED)
    likely = named or [name for name in within if found[name].rank == best > _Rank.IF_NAMED]
    if not likely:
        held = ", ".join(f"{name} ({kind})" for name, kind in kinds.items()) or "nothing"
        where = f" in {variable!r}" * bool(variable)
        raise ReadError(f"it has no table of real numbers{where}: it holds {held}")
    name, _, value = found[choose("sheet", "numeric variable", variable if named else None, likely)]
    others = [other for other in kinds if not _is_within(name, other)]
    note = f"read the variable {name!r}" + f", not {', '.join(others)[:200]}" * bool(others)
    cells, keywords = _frame(value), {}
    if isinstance(value, dict) and _is_population(value):
        keywords = {"objectives": list(cells.filter(regex=r"^f\d+$"))}
        keywords |= {"constraints": list(cells.filter(regex=r"^g\d+$"))} if "con" in value else {}
    return Table(source, cells, notes=[note] * (list(kinds) != [name]), keywords=keywords)


def _is_within(name: str, whole: str) -> bool:
    return bool(re.match(rf"{re.escape(whole)}(?!\w)", name, re.IGNORECASE))


def _tables(name: str, value: Any, depth: int) -> Iterator[_Found]:
    """Yield all that could be read as a table, in a value and within it."""
    if isinstance(value, pd.DataFrame):
        yield _Found(name, _Rank.TABLE, value)
    elif _is_numeric(value):
        is_matrix, is_data = min(value.shape) > 1, value.size > 1 and value.dtype != bool
        rank = _Rank.TABLE if is_matrix else _Rank.IF_NAMED if depth else _Rank.VECTOR
        yield _Found(name, rank if is_data else _Rank.IF_NAMED, value)
    elif depth == _MAX_DEPTH:
        return
    elif records := _records(value):
        yield from _in_structs(name, records, depth)
    elif isinstance(value, np.ndarray) and value.dtype == object and value.ndim == 2:
        # PlatEMO saves a row for each snapshot: the number of evaluations, and the population.
        counts = all(_is_numeric(cell) and cell.size == 1 for cell in value[:, :1].flat)
        are_snapshots = name == "result" and value.shape[1] == 2 and counts
        for (i, j), cell in np.ndenumerate(value):
            for part in _tables(f"{name}{{{i + 1},{j + 1}}}", cell, depth + 1):
                is_final = i + 1 == len(value) and part.rank >= _Rank.TABLE
                rank = _Rank.RESULT if is_final else _Rank.IF_NAMED
                yield part._replace(rank=rank) if are_snapshots else part


def _in_structs(name: str, records: list[dict[str, Any]], depth: int) -> Iterator[_Found]:
    """An array of structs has a row in each. A single struct has columns in its fields."""
    if len(records) > 1 or (_is_population(records[0]) and len(records[0]["obj"]) == 1):
        stacks = {key: _stacked([record.get(key) for record in records]) for key in records[0]}
        fields = {key: stack for key, stack in stacks.items() if stack is not None}
        is_table = any(map(_is_numeric, fields.values()))
    else:
        blocks = {key: b for key, cell in records[0].items() if (b := _block(cell)) is not None}
        height = max(map(len, blocks.values()), default=0)
        fields = {key: block for key, block in blocks.items() if len(block) == height > 1}
        is_table = len(fields) > 1 and any(map(_is_numeric, fields.values()))
    if is_table:
        yield _Found(name, _Rank.RESULT if _is_population(fields) else _Rank.TABLE, fields)
    for at, record in enumerate(records):
        for key, cell in record.items():
            is_column = is_table and key in fields
            if not is_column or len(records) == 1:
                path = f"{name}({at + 1}).{key}" if len(records) > 1 else f"{name}.{key}"
                for part in _tables(path, cell, depth + 1):
                    yield part._replace(rank=_Rank.IF_NAMED) if is_column else part


def _records(value: Any) -> list[dict[str, Any]]:
    """Return the fields of each struct or object in a value, or nothing for any other."""
    if isinstance(value, np.ndarray) and value.dtype.names:
        return [dict(zip(value.dtype.names, item, strict=True)) for item in value.ravel("F")]
    items = value.ravel("F") if isinstance(value, np.ndarray) and value.dtype == object else [value]
    fields = [getattr(item, "properties", None) for item in items]
    return [part for part in fields if isinstance(part, dict)] if all(fields) else []


def _is_numeric(value: Any) -> bool:
    is_array = isinstance(value, np.ndarray) and value.ndim == 2 and value.size > 0
    return is_array and value.dtype.kind in "biuf"


def _is_population(fields: dict[str, Any]) -> bool:
    return "dec" in fields and _is_numeric(fields.get("obj"))


def _text(value: Any) -> str | None:
    """Return a character vector or a single string as text."""
    is_text = isinstance(value, np.ndarray) and value.dtype.kind in "UT" and value.size <= 1
    return "".join(value.ravel().tolist()) if is_text else None


def _block(value: Any) -> NDArray[Any] | None:
    """Return a field of a single struct as columns. A vector is one, whichever way it lies."""
    if _is_numeric(value):
        return np.asarray(value.T if len(value) == 1 else value)
    if not isinstance(value, np.ndarray) or value.size != max(value.shape, default=0):
        return None
    if value.dtype.kind in "UTMm":
        return value.reshape(-1, 1).astype(object if value.dtype.kind in "UT" else value.dtype)
    return _stacked(list(value.flat)) if value.dtype == object and value.size else None


def _stacked(cells: list[Any]) -> NDArray[Any] | None:
    """Return one field of many structs as columns, if it is text or vectors of one length.

    An empty value, [], among numbers becomes NaN.
    """
    filled = [cell for cell in cells if getattr(cell, "size", 1)]
    if filled and all(_text(cell) is not None for cell in filled):
        return np.array([[_text(cell)] for cell in cells], object)
    if not all(_is_numeric(cell) and min(cell.shape) == 1 for cell in filled):
        return None
    if len(sizes := {cell.size for cell in filled}) != 1:
        return None
    empty = np.full(sizes.pop(), np.nan)
    return np.array([cell.ravel() if cell.size else empty for cell in cells])


def _frame(value: Any) -> pd.DataFrame:
    if isinstance(value, np.ndarray):
        return array_frame(value)
    if isinstance(value, pd.DataFrame):  # its index holds row names or times, if it has any
        is_counter = isinstance(value.index, pd.RangeIndex)
        frame = value.rename_axis(str(value.index.name or "Row")).reset_index(drop=is_counter)
        texts: dict[str, Any] = {
            str(name): [_text(cell) for cell in column]
            for name, column in frame.items()
            if column.dtype == object and all(_text(cell) is not None for cell in column)
        }
        return with_typed_text(frame.assign(**texts))
    within_limit("columns", sum(block.shape[1] for block in value.values()))
    letters = _PLATEMO if _is_population(value) else {}
    stems = {key: letters.get(key, f"{key}_") for key in value}
    columns = [
        (f"{stems[key]}{j}" if block.shape[1] > 1 or key in letters else key, column)
        for key, block in value.items()
        for j, column in enumerate(block.T, 1)
    ]
    distinct([name for name, _ in columns])
    return with_typed_text(pd.DataFrame(dict(columns)))
