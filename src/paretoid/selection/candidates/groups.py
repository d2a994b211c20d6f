"""Rows that belong together: the groups of `by`, and the repeats of one design."""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from paretoid.arrays import Bools, Floats, Ints
from paretoid.selection.candidates.eligibility import Eligible, per_row
from paretoid.selection.candidates.objectives import Objectives
from paretoid.selection.candidates.table import CellError, InputTable

Groups = dict[Hashable, Ints]  # the rows of each
Keys = list[NDArray[Any]]  # each has a value for every row


class Designs(NamedTuple):
    """The repeats of each design. Its first row stands for it."""

    columns: list[int]  # that name it
    firsts: Ints  # for each row, the first of its design, or itself if it is ruled out
    repeats: Ints  # for each first row
    spreads: Floats  # for each first row, the standard deviation of each objective


def group_keys(table: InputTable, by: Any, columns: list[int]) -> Keys:
    """Return the values of `by`. Any that are columns join `columns`."""
    return [per_row(table, "by", key, columns) for key in several(table, by)]


def several(table: InputTable, by: Any) -> list[Any]:
    """Return `by` as a list of keys, each a column or a value for every row."""
    if not isinstance(by, list | tuple) or not len(by):
        return [] if by is None else [by]
    if len(by) > len(table.names) and np.ndim(by[0]) == 0:
        return [by]
    if any(np.ndim(key) == 1 and len(key) == table.count for key in by):
        return list(by)
    are_names = all(isinstance(key, str) and key in table.names for key in by)
    return list(by) if are_names or len(by) != table.count else [by]


def grouped(keys: Keys, rows: Ints) -> Groups:
    """Split `rows` by name, in order of appearance. Rows without a name form a group too."""
    if not keys:
        return {None: rows}
    codes, names = factorised(keys, rows)
    parts = np.split(rows[np.argsort(codes, kind="stable")], np.bincount(codes).cumsum()[:-1])
    return dict(zip(names.tolist(), parts, strict=True))


def average(
    table: InputTable, columns: list[int], groups: Keys, eligible: Eligible, values: Floats
) -> tuple[Eligible, Designs]:
    """Replace `values` by their design's means, and keep one row of each. Groups stay apart."""
    import pandas as pd

    keys, rows = [table.cells(column) for column in columns], eligible.rows
    # Among several columns, an empty cell may be a parameter that does not apply.
    unnamed = np.all([_are_empty(key[rows]) for key in keys], axis=0)
    if unnamed.any():
        problem = "is empty, so average_by cannot tell which design it repeats"
        raise CellError(int(rows[unnamed][0]), table.names[columns[0]], problem, str)
    # Designs that a bound rules out altogether are averaged too, for the compromise's yardstick.
    some = eligible.unbounded[np.isfinite(values[eligible.unbounded]).all(axis=1)]
    codes, is_eligible = factorised(keys + groups, some)[0], np.isin(some, rows)
    counts = is_eligible | ~np.isin(codes, codes[is_eligible])
    some, codes = some[counts], codes[counts]
    firsts, spreads = np.arange(table.count), np.full_like(values, np.nan)
    firsts[some] = pd.Series(some).groupby(codes).transform("first")
    # Means are taken of the steps from the first repeat, so equal repeats give just their value.
    steps = pd.DataFrame(values[some] - values[firsts[some]]).groupby(codes)
    spreads[some] = steps.transform("std")
    values[some] = values[firsts[some]] + steps.transform("mean").to_numpy()
    eligible = eligible.keeping("averaged with a repeat", firsts[rows] == rows)
    designs = Designs(columns, firsts, np.bincount(firsts), spreads)
    return eligible._replace(unbounded=np.unique(firsts[some])), designs


def _are_empty(cells: NDArray[Any]) -> Bools:
    import pandas as pd

    column = pd.Series(cells)
    return np.asarray(column.isna() | column.isin([""]))


def design_rows(
    table: InputTable, aims: Objectives, designs: Designs, values: Floats, rows: Ints
) -> Any:
    """Return rows with their means. A table becomes a pandas frame with the count and spread."""
    import pandas as pd

    taken = table.take(rows)
    if not table.is_named and not isinstance(taken, pd.DataFrame):
        cells = np.array(taken)
        cells = cells.astype(float) if cells.dtype.kind in "biuf" else np.array(taken, object)
        cells[:, aims.columns] = values[rows]
        return cells
    frame = pd.DataFrame(taken.to_pandas() if hasattr(taken, "to_pandas") else taken, copy=True)
    for column, means in zip(aims.columns, values[rows].T, strict=True):
        frame.isetitem(column, means)
    spreads = zip(aims.names, designs.spreads[rows].T, strict=True)
    added = {"repeats": designs.repeats[rows]} | {f"{name}_std": std for name, std in spreads}
    for name, cells in added.items():
        while name in frame:
            name += "_"
        frame[name] = cells
    return frame


def factorised(keys: Keys, rows: Ints) -> tuple[Ints, Any]:
    """Return a code for each of `rows`, and the names that the codes stand for."""
    try:
        return _factorised(keys, rows)
    except TypeError:  # some cells are lists or dictionaries, such as a network's layers
        frozen = [np.frompyfunc(_frozen, 1, 1)(key) if key.dtype == object else key for key in keys]
        return _factorised(frozen, rows)


def _frozen(cell: Any) -> Any:
    """Return a cell that can be hashed: a list as a tuple, and a dictionary as its sorted items."""
    cell = cell.tolist() if isinstance(cell, np.ndarray) else cell
    if isinstance(cell, Mapping):
        cell = sorted(cell.items(), key=lambda item: str(item[0]))
    if isinstance(cell, list | tuple):
        return tuple(map(_frozen, cell))
    return frozenset(cell) if isinstance(cell, set) else cell


def _factorised(keys: Keys, rows: Ints) -> tuple[Ints, Any]:
    import pandas as pd

    if len(keys) == 1:
        return pd.Index(keys[0][rows]).factorize(use_na_sentinel=False)
    codes = np.zeros(len(rows), np.intp)
    for key in keys:  # a MultiIndex of all the rows would make a tuple of each
        own, values = pd.factorize(key[rows])
        codes, _ = pd.factorize(codes * (len(values) + 1) + own)
    firsts = rows[np.diff(np.maximum.accumulate(codes), prepend=-1) > 0]
    return codes, pd.MultiIndex.from_arrays([key[firsts] for key in keys])
