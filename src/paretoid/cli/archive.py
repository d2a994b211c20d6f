"""From a file and its options to what `select` takes: shared by `select` and `compare`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd

from paretoid.arrays import Ints
from paretoid.cli import trials
from paretoid.cli.options import Data, given, numbers
from paretoid.cli.source import find, listed
from paretoid.selection import CellError
from paretoid.selection.candidates.table import InputTable
from paretoid.tables import Table


def archive(table: Table, data: Data) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Return the data, and the keywords of `select` that describe it."""
    frame = table.values.copy(deep=False)
    scale, feasible, constraints = data.scale, data.feasible, data.constraints
    options = given(
        objectives=_words_or_columns(table, data.objectives, {"all": "all"}),
        maximise=_words_or_columns(table, data.maximise, {"all": True, "none": False}),
        scale=scale.lower() if scale.isalpha() else numbers("--scale", scale),
        pareto_filter=data.pareto_filter,
        feasible=feasible and str(find(table, "--feasible", feasible, one=True)[0]),
        constraints=constraints and list(map(str, find(table, "--constraints", constraints))),
        tolerance=data.tolerance,
        where=data.where or None,
    )
    if isinstance(upwards := options.get("maximise"), list):  # or 0,1 would look like flags
        columns = dict(enumerate(map(str, frame.columns)))
        options["maximise"] = [columns.get(key, key) for key in upwards]
    if scale.lower() == "none":
        options["scale"] = None
    if is_trials := trials.is_trial_table(frame):
        options = trials.trial_options(frame, options)
    if data.tolerance is not None and "constraints" not in options:
        raise ValueError("--tolerance applies to --constraints, and there are none")
    if table.named and "objectives" not in options:
        raise ValueError(
            "say which columns are the objectives with --objectives, or --objectives all: "
            + InputTable(frame).listing()
        )
    for name in frame.columns:
        if str(name) in options.get("constraints", []):
            frame[name] = trials.violations(frame, name, trials=is_trials)
    return frame, options


def groups(table: Table, frame: pd.DataFrame, by: str) -> str | Ints:
    """Return the keyword `by`: a column of `frame`, or the run that each row is in."""
    if by.casefold() == "run" and "run" not in [str(name).casefold() for name in frame.columns]:
        return table.runs
    (name,) = find(table, "--by", by, one=True)
    frame[name] = table.text(name)  # 007 and 7 are different groups
    return str(name)


@contextmanager
def naming_cells(table: Table) -> Iterator[None]:
    """Restate the library's complaint about a cell with the file's own line and text."""
    try:
        yield
    except CellError as error:
        if error.expected is float:
            raise table.refusal(error.row, error.column) from None
        raise ValueError(f"{table.place(error.row, error.column)} {error.problem}") from None


def _words_or_columns(table: Table, text: str | None, words: dict[str, Any]) -> Any:
    if text is None:
        return None
    return words[text] if text in words else listed(table, text)
