"""Optuna's exported trial table, and constraints that are saved as a tuple in one cell."""

import re
from typing import Any

import numpy as np
import pandas as pd

from paretoid.arrays import Floats
from paretoid.selection import CellError

_STATES = {"COMPLETE", "FAIL", "PRUNED", "RUNNING", "WAITING"}


def is_trial_table(frame: pd.DataFrame) -> bool:
    """Tell whether `frame` came from `Study.trials_dataframe`."""
    if "state" not in frame or not _named(frame, r"values?(_.+)?"):
        return False
    return set(frame["state"].unique()) <= _STATES


def trial_options(frame: pd.DataFrame, options: dict[str, Any]) -> dict[str, Any]:
    """Return the `options` of `select`, with what the table itself says added."""
    options = {"objectives": _named(frame, r"values?(_.+)?")} | options
    if "maximise" not in options:
        values = ", ".join(_named(frame, r"values?(_.+)?"))
        raise ValueError(
            f"Optuna's table does not say which way its values ({values}) point: give --maximise "
            "with the names of those to maximise, or all, or none"
        )
    options["where"] = ["state==COMPLETE", *options.get("where", [])]
    if saved := _named(frame, r"system_attrs_constraints(:.+)?"):
        options["constraints"] = [*options.get("constraints", []), *saved]
    return options


def violations(frame: pd.DataFrame, name: Any, *, trials: bool) -> Floats:
    """Return a column of constraints as numbers. A tuple counts as its largest."""
    column = frame[name]
    values: Floats
    if column.dtype.kind in "iuf":
        values = column.to_numpy(float, na_value=np.nan, copy=True)
    else:
        values = np.array([_largest(cell, row, name) for row, cell in enumerate(column)])
    if trials:
        values[frame["state"] != "COMPLETE"] = 0  # these are dropped for their state
        if str(name).startswith("system_attrs_"):
            values[np.isnan(values)] = 0  # as in Optuna, a trial that did not set it meets it
    return values


def _named(frame: pd.DataFrame, pattern: str) -> list[str]:
    return [name for name in map(str, frame.columns) if re.fullmatch(pattern, name)]


def _largest(cell: Any, row: int, name: Any) -> float:
    cell = cell.tolist() if isinstance(cell, np.ndarray) else cell
    bare = re.sub(r"np\.\w+|array|None|[][()]", " ", str(cell))
    try:
        return float(np.max([float(item) for item in bare.replace(",", " ").split()] or np.nan))
    except ValueError:
        raise CellError(row, name, "is neither a number nor a tuple of numbers") from None
