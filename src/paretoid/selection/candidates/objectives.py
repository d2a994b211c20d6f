"""Which columns are objectives, which way each points, and options given once for each."""

import math
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry.columns import column_range
from paretoid.selection.candidates.table import CellError, InputTable
from paretoid.selection.options import Options, PerObjective
from paretoid.workers import Workers


class Objectives(NamedTuple):
    columns: list[int]
    names: list[str]
    maximise: list[bool]
    logs: tuple[int, ...] = ()  # the objectives in which ratios matter

    @property
    def signs(self) -> Floats:
        """The factors that make every objective one to minimise."""
        return np.array([-1.0 if upwards else 1.0 for upwards in self.maximise])

    def ideal(self, low: Floats, high: Floats) -> Floats:
        """Return the better end of each objective's range."""
        return np.where(self.signs > 0, low, high)

    def minimised(self, values: Floats) -> Floats:
        """Return values in which less is better, and equal steps matter equally."""
        return logged(values, self.logs) * self.signs

    def levels(self, option: str, given: PerObjective, default: float | None = None) -> Floats:
        """Like `numbers`, for values that the objectives could take."""
        levels = self.numbers(option, given, default)
        for at in self.logs:
            if levels[at] <= 0:
                raise ValueError(
                    f"{option}: {self.names[at]} is on a log scale, so it must exceed 0"
                )
        return levels

    def numbers(self, option: str, given: PerObjective, default: float | None = None) -> Floats:
        """Return a finite number for each objective, from one number, a sequence or a mapping.

        A mapping may leave objectives out if they have a `default`.
        """
        which = "each objective" if default is None else "each objective, or some by name"
        wanted = f"{option} needs a finite number for {which} ({', '.join(self.names)})"
        values: Any = given
        left_out = []
        if (by_name := _by_name(given)) is not None:
            by_place = {self._place(option, name): value for name, value in by_name.items()}
            left_out = [at for at in range(len(self.names)) if at not in by_place]
            is_enough = by_place and (default is not None or not left_out)
            values = [by_place.get(at, 0) for at in range(len(self.names))] if is_enough else []
        try:
            numbers = np.array(values, dtype=float)
        except (TypeError, ValueError):
            raise ValueError(f"{wanted}, got {given!r}") from None
        if numbers.shape not in ((), (len(self.names),)) or not np.isfinite(numbers).all():
            raise ValueError(f"{wanted}, got {given!r}")
        numbers = np.full(len(self.names), numbers)
        numbers[left_out] = default
        return numbers

    def _place(self, option: str, name: object) -> int:
        for spell in str, str.casefold:
            if spell(str(name)) in (names := list(map(spell, self.names))):
                return names.index(spell(str(name)))
        raise ValueError(
            f"{option}: {name!r} is not among the objectives ({', '.join(self.names)})"
        )


def logged(values: Floats, logs: tuple[int, ...]) -> Floats:
    """Take the logarithm of some objectives. One that was negated, to be minimised, stays so."""
    if not logs:
        return values
    values, part = values.copy(), values[..., logs]
    with np.errstate(divide="ignore", invalid="ignore"):  # in rows that are ruled out
        values[..., logs] = np.sign(part) * np.log(np.abs(part))
    return values


def unlogged(values: Floats, logs: tuple[int, ...]) -> Floats:
    """Undo `logged` for positive values."""
    values = values.copy()
    values[..., logs] = np.exp(values[..., logs])
    return values


def find_objectives(table: InputTable, options: Options, others: Sequence[int]) -> Objectives:
    """Resolve `objectives` and `maximise`. "All" leaves out `others`, which have another role."""
    objectives = options.objectives
    if objectives is None and table.is_named:
        raise ValueError(
            f"say which columns are the objectives, or use objectives='all': {table.listing()}"
        )
    if objectives is None or (isinstance(objectives, str) and objectives == "all"):
        columns = [column for column in range(len(table.names)) if column not in others]
    else:
        columns = table.find("objectives", objectives)
    if not columns:
        raise ValueError(f"no column is an objective: {table.listing()}")
    names = [str(table.names[column]) for column in columns]
    logs = () if options.log is None else _logs(table, columns, options.log)
    return Objectives(columns, names, _directions(table, columns, options.maximise), logs)


def _logs(table: InputTable, columns: list[int], log: Any) -> tuple[int, ...]:
    if _is_flag(log):
        log = "all" if log else []
    found = columns if isinstance(log, str) and log == "all" else table.find("log", log)
    for column in set(found) - set(columns):
        raise ValueError(f"log: column {table.names[column]!r} is not among the objectives")
    return tuple(map(columns.index, found))


def checked_range(
    table: InputTable, aims: Objectives, values: Floats, rows: Ints, workers: Workers
) -> tuple[Floats, Floats]:
    """Return the least and greatest `values`, which are those of `rows`, or refuse a cell."""
    low, high = column_range(values, workers)
    if not all(map(math.isfinite, low.tolist() + high.tolist())):
        raise table.refuse_cell(~np.isfinite(values), rows, aims.columns)
    for at in aims.logs:
        if low[at] <= 0:
            row, problem = int(rows[values[:, at].argmin()]), "where log needs a number above 0"
            raise CellError(row, table.names[aims.columns[at]], f"is {low[at]:g}, {problem}", Real)
    return low, high


def _by_name(given: Any) -> dict[Any, Any] | None:
    """Return a mapping, or a pandas Series with labels of its own, as a dictionary."""
    if not hasattr(given, "items"):
        return None
    items = dict(given.items())
    return items if isinstance(given, Mapping) or list(items) != list(range(len(items))) else None


def _is_flag(value: object) -> bool:
    return isinstance(value, bool | np.bool_)


def _directions(table: InputTable, columns: list[int], maximise: Any) -> list[bool]:
    if maximise is None or _is_flag(maximise):
        return [bool(maximise)] * len(columns)
    if (flags := _by_name(maximise)) is not None:
        if not all(map(_is_flag, flags.values())):
            raise ValueError(f"maximise must map each name to True or False, got {flags}")
        table.find("maximise", list(flags))
        keys = [key for key, upwards in flags.items() if upwards]
    elif isinstance(maximise, str) or not isinstance(maximise, Iterable) or table.has(maximise):
        keys = [maximise]
    elif (keys := list(maximise)) and all(map(_is_flag, keys)):
        if len(keys) != len(columns):
            raise ValueError(f"maximise has {len(keys)} flags for {len(columns)} objectives")
        return [bool(key) for key in keys]
    elif len(keys) == len(columns) > 1 and all(key in (-1, 0, 1) for key in keys):
        raise ValueError(f"maximise={keys} may be flags or positions; use True and False, or names")
    upwards = set()
    for key in keys:
        found = set(table.find("maximise", [key])) & set(columns)
        if not found:
            raise ValueError(f"maximise: column {key!r} is not among the objectives")
        upwards |= found
    return [column in upwards for column in columns]
