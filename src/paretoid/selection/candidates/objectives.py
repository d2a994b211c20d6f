"""Which columns are objectives, which way each points, and options given once for each."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from paretoid.arrays import Floats
from paretoid.selection.candidates.table import InputTable
from paretoid.selection.options import Options, PerObjective


class Objectives(NamedTuple):
    columns: list[int]
    names: list[str]
    maximise: list[bool]

    @property
    def signs(self) -> Floats:
        """The factors that make every objective one to minimise."""
        return np.array([-1.0 if upwards else 1.0 for upwards in self.maximise])

    def numbers(self, option: str, given: PerObjective) -> Floats:
        """Return a finite number for each objective, from one number, a sequence or a mapping."""
        wanted = f"{option} needs a finite number for each objective ({', '.join(self.names)})"
        values: Any = given
        if (by_name := _by_name(given)) is not None:
            by_name = {str(name): value for name, value in by_name.items()}
            values = list(map(by_name.get, self.names)) if len(by_name) == len(self.names) else []
        try:
            numbers = np.array(values, dtype=float)
        except (TypeError, ValueError):
            raise ValueError(f"{wanted}, got {given!r}") from None
        if numbers.shape not in ((), (len(self.names),)) or not np.isfinite(numbers).all():
            raise ValueError(f"{wanted}, got {given!r}")
        return np.full(len(self.names), numbers)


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
    return Objectives(columns, names, _directions(table, columns, options.maximise))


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
