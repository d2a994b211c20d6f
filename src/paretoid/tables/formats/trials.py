"""Optuna's trials: a study in SQLite, `trials_dataframe` saved, or the dashboard's CSV."""

import re
import shutil
from dataclasses import fields, replace
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from paretoid.arrays import Floats
from paretoid.extras import require
from paretoid.tables.cells import with_typed_text
from paretoid.tables.errors import NoRowsError, ReadError, choose, read_as
from paretoid.tables.loading import Bytes
from paretoid.tables.table import Table

_STATES = {"COMPLETE", "FAIL", "PRUNED", "RUNNING", "WAITING"}


class Trials(Table):
    """A table of trials. In `values`, each column of Optuna's constraints holds its violation."""

    @cached_property
    def values(self) -> pd.DataFrame:
        values = super().values
        for name in self.keywords.get("constraints", []):
            # As in Optuna, a trial that did not set a constraint meets it.
            amounts = largest_in_cells(self, values[name])
            values[name] = np.where(np.isnan(amounts), 0, amounts)
        return values


def study_table(source: str, data: Bytes, name: str | None) -> Table:
    """Return the trials of the study named, or of the only one.

    Optuna writes to a database that it opens, so it gets a copy, with any pending changes.
    """
    require("optuna", "optuna")
    import optuna

    with TemporaryDirectory() as folder, read_as("an Optuna study"):
        (copy := Path(folder, "study")).write_bytes(data)
        for suffix in "-wal", "-journal":
            if (log := Path(f"{Path(source).resolve()}{suffix}")).is_file():
                shutil.copyfile(log, f"{copy}{suffix}")
        storage = optuna.storages.RDBStorage(f"sqlite:///{copy}")
        try:
            names = optuna.get_all_study_names(storage)
            name = choose("study", "Optuna study", name, names)
            study = optuna.load_study(study_name=name, storage=storage)
            cells, trials = study.trials_dataframe(), study.get_trials(deepcopy=False)
            directions, metrics = study.directions, study.metric_names
        finally:
            storage.remove_session()
            storage.engine.dispose()
    if cells.empty:
        raise NoRowsError(f"the study {name!r} has no trials")
    for kind in "params", "user_attrs":  # pandas makes floats of integers that some trial lacks
        for key in {key for trial in trials for key in getattr(trial, kind)}:
            given = pd.Series([getattr(trial, kind).get(key) for trial in trials], dtype=object)
            if pd.api.types.infer_dtype(given) == "integer":
                cells[f"{kind}_{key}"] = given
    stem = "values" if len(directions) > 1 else "value"
    labels = metrics or range(len(directions))
    columns = [f"{stem}_{label}" for label in labels] if metrics or len(labels) > 1 else [stem]
    pairs = zip(columns, directions, strict=True)
    upwards = [column for column, direction in pairs if direction.name == "MAXIMIZE"]
    notes = [f"read the study {name!r}"] * (len(names) > 1)
    table = as_trials(Table(source, with_typed_text(cells), notes=notes))
    table.keywords |= {"objectives": columns, "maximise": upwards}
    return table


def as_trials(table: Table) -> Table:
    """Return a table with the keywords that `select_trials` would use, if it holds trials."""
    names = list(map(str, table.cells.columns))
    if names[:2] == ["Number", "State"]:
        state = "State"
        values = list(
            takewhile(lambda name: not re.match("Param |UserAttribute ", name), names[2:])
        )
    else:
        state, values = "state", [name for name in names if re.fullmatch(r"values?(_.+)?", name)]
    if state not in names or not values or not set(table.text(state).unique()) <= _STATES:
        return table
    finite = [f"{name}{bound}" for name in values for bound in ("<inf", ">-inf")]
    keywords: dict[str, Any] = {"objectives": values, "maximise": None, "tolerance": 0}
    keywords["where"] = [f"{state}==COMPLETE", *finite]
    if limits := [name for name in names if re.fullmatch(r"system_attrs_constraints(:.+)?", name)]:
        keywords["constraints"] = limits
    known = {field.name: getattr(table, field.name) for field in fields(table)}
    return replace(Trials(**known), keywords=keywords)


def largest_in_cells(table: Table, column: pd.Series) -> Floats:
    """Return constraints as numbers. A tuple counts as its largest, and a NaN in it as inf."""
    if column.dtype.kind in "iuf":
        return column.to_numpy(float, na_value=np.nan, copy=True)

    def largest(row: int, cell: Any) -> float:
        text = str(cell.tolist() if isinstance(cell, np.ndarray) else cell)
        if text == "nan":  # an empty cell
            return np.nan
        items = re.sub(r"np\.\w+|array|None|<NA>|[][(),]", " ", text.replace("nan", "inf")).split()
        try:
            return max(map(float, items), default=np.nan)
        except ValueError:
            place = table.place(row, column.name)
            raise ReadError(f"{place} is neither a number nor a tuple of numbers") from None

    return np.array([largest(row, cell) for row, cell in enumerate(column)])
