"""Which columns are objectives, which way each points, and options given once for each."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from paretoid.arrays import Floats
from paretoid.selection.table import Columns, Table

Directions: TypeAlias = bool | Sequence[bool] | Columns
PerObjective: TypeAlias = float | Sequence[float] | Floats | Mapping[Any, float]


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
        if isinstance(given, Mapping):
            by_name = {str(name): value for name, value in given.items()}
            values = (
                [by_name[name] for name in self.names] if set(by_name) == set(self.names) else []
            )
        try:
            numbers = np.array(values, dtype=float)
        except (TypeError, ValueError):
            raise ValueError(f"{wanted}, got {given!r}") from None
        if numbers.shape not in ((), (len(self.names),)) or not np.isfinite(numbers).all():
            raise ValueError(f"{wanted}, got {given!r}")
        return np.full(len(self.names), numbers)


def find_objectives(
    table: Table, objectives: Columns | None, maximise: Directions, others: Sequence[int] = ()
) -> Objectives:
    """Resolve the two options. "Every column" leaves out the `others`, which have another role."""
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
    return Objectives(columns, names, _directions(table, columns, maximise))


def _directions(table: Table, columns: list[int], maximise: Directions) -> list[bool]:
    if isinstance(maximise, bool | np.bool_):
        return [bool(maximise)] * len(columns)
    several = isinstance(maximise, Iterable) and not isinstance(maximise, str)
    keys: list[Any] = list(maximise) if several else [maximise]  # type: ignore[arg-type]
    if keys and all(isinstance(key, bool | np.bool_) for key in keys):
        if len(keys) != len(columns):
            raise ValueError(f"maximise has {len(keys)} flags for {len(columns)} objectives")
        return [bool(key) for key in keys]
    upwards = set()
    for key in keys:
        found = set(table.find("maximise", key)) & set(columns)
        if not found:
            raise ValueError(f"maximise: column {key!r} is not among the objectives")
        upwards |= found
    numbers = [key for key in keys if not isinstance(key, str)]
    if len(numbers) > len(set(numbers)):
        raise ValueError(f"maximise repeats a position in {keys}; for flags, use True and False")
    return [column in upwards for column in columns]
