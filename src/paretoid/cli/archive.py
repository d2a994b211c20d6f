"""From a file and its options to what `select` takes: shared by the commands that select."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from paretoid.cli.options import Data, given, numbers
from paretoid.cli.source import find, listed
from paretoid.selection import CellError
from paretoid.selection.candidates.bounds import Bound, parse_bound
from paretoid.selection.candidates.eligibility import eligible_rows
from paretoid.selection.candidates.table import InputTable
from paretoid.selection.options import Options
from paretoid.tables import Table
from paretoid.tables.cells import UNTYPED
from paretoid.tables.formats.trials import largest_in_cells
from paretoid.tables.tidying import ROW_NAMES


def archive(table: Table, data: Data) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Return the data, and the keywords of `select` that describe it."""
    frame = table.values.copy(deep=False)
    scale, feasible, constraints = data.scale, data.feasible, data.constraints
    naming = find(table, "--average-by", data.average_by) if data.average_by else []
    options = given(
        objectives=_words_or_columns(table, data.objectives, {"all": "all"}),
        maximise=_words_or_columns(table, data.maximise, {"all": True, "none": False}),
        scale=scale.lower() if scale.isalpha() else numbers("--scale", scale),
        log=_words_or_columns(table, data.log, {"all": "all"}),
        average_by=list(map(str, naming)) or None,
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
    options = _with_own(table, frame, options)
    if data.tolerance is not None and "constraints" not in options:
        raise ValueError("--tolerance applies to --constraints, and there are none")
    if table.named and "objectives" not in options:
        raise ValueError(
            "say which columns are the objectives with --objectives, or --objectives all: "
            + InputTable(frame).listing()
        )
    if options.get("objectives") == "all" and frame.columns[0] == ROW_NAMES:
        is_compared = ROW_NAMES in dict(_bounds(frame, data))
        frame = frame if is_compared else frame.drop(columns=ROW_NAMES)
    for name in naming:
        frame[name] = table.typed(name)  # 1.1 and 1.10 are different designs
    if exact := compared_exactly(table, data):
        for name in exact - set(_named(frame, "objectives", options.get("objectives", "all"))):
            frame[name] = table.typed(name)
    for name, bound in _bounds(table.cells, data):
        if bound.is_date and name in table.spellings:  # any file may show that days come first
            cells = table.text(name)
            known = dict.fromkeys([*table.spellings[name].cells.to_pylist(), *cells.unique()])
            frame[name] = pd.Categorical(cells, list(known))
    if constraints:
        own = eligible_rows(InputTable(frame), Options(where=table.keywords.get("where"))).rows
        for name in find(table, "--constraints", constraints):
            if len(own) == len(frame) and frame[name].dtype.kind in "iuf":
                continue
            # A row that the file itself rules out, such as a failed trial, may have no amount.
            amounts = np.zeros(len(frame))
            amounts[own] = largest_in_cells(table, table.values[name])[own]
            frame[name] = amounts
    return frame, options


def _with_own(table: Table, frame: pd.DataFrame, options: dict[str, Any]) -> dict[str, Any]:
    """Add what the file says of itself. Its bounds, constraints and directions always hold."""
    own = table.keywords
    merged = own | options
    for name in own.keys() & options.keys() & {"where", "constraints"}:
        merged[name] = [*own[name], *options[name]]
    if "maximise" not in own:
        return merged
    if merged["maximise"] is None:
        raise ValueError(
            f"{table.source} does not say which way its values "
            f"({', '.join(map(str, own['objectives']))}) point: give --maximise with the names of "
            "those to maximise, or all, or none"
        )
    if own["maximise"] is not None:
        chosen = _named(frame, "objectives", merged["objectives"])
        stated = [name for name in chosen if name in own["maximise"]]
        asked = options.get("maximise", [])
        upwards = chosen if asked is True else _named(frame, "maximise", asked or [])
        if (asked is False and stated) or set(upwards) & set(own["objectives"]) - set(stated):
            listing = ", ".join(own["maximise"]) or "nothing"
            raise ValueError(f"--maximise contradicts the study, which maximises {listing}")
        merged["maximise"] = [*stated, *upwards] or False
    return merged


def _named(frame: pd.DataFrame, option: str, wanted: Any) -> list[Any]:
    """Return the columns that a keyword of `select` stands for."""
    return list(frame if wanted == "all" else frame.columns[InputTable(frame).find(option, wanted)])


def _bounds(frame: pd.DataFrame, data: Data) -> list[tuple[Any, Bound]]:
    """Return each comparison of --where, after the name of its column."""
    bounds = (parse_bound(InputTable(frame), text) for text in data.where or [])
    return [(frame.columns[bound.column], bound) for bound in bounds]


def compared_exactly(table: Table, data: Data) -> set[Any]:
    """Return the columns that --where needs in their own type: all but text compared by size."""
    return {
        name
        for name, bound in _bounds(table.cells, data)
        if not (bound.orders and pd.api.types.is_string_dtype(table.cells[name].dtype))
    }


def typed_by_cells(table: Table, data: Data) -> list[Any]:
    """Return the columns in which --where depends on other cells than the one it compares."""
    return [
        name
        for name, bound in _bounds(table.cells, data)
        if (table.cells[name].dtype in (UNTYPED, object) and not bound.orders)
        or (bound.is_date and pd.api.types.is_string_dtype(table.cells[name].dtype))
    ]


@contextmanager
def naming_cells(table: Table) -> Iterator[None]:
    """Restate the library's complaint about a cell with the file's own line and text."""
    try:
        yield
    except CellError as error:
        raise restated(table, error, error.row) from None


def restated(table: Table, error: CellError, row: int) -> ValueError:
    """Return the complaint about a cell in that row of the table."""
    if error.expected is float:
        return table.refusal(row, error.column)
    return ValueError(f"{table.place(row, error.column)} {error.problem}")


def _words_or_columns(table: Table, text: str | None, words: dict[str, Any]) -> Any:
    if text is None:
        return None
    return words[text] if text in words else listed(table, text)
