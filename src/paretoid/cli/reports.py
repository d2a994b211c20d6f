"""The web reports of a file: with its name, its own cells, and each row's line."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import typer
from scipy.sparse import issparse

from paretoid import report
from paretoid.arrays import Ints
from paretoid.cli.command import shell_command
from paretoid.cli.rows import whole_rows
from paretoid.column_types import is_named_like_an_id
from paretoid.tables import Table
from paretoid.tables.stacking import Stacked
from paretoid.views import Rerun, Source


def selection_report(
    table: Table,
    picks: Any,
    best: Any,
    knees: Any,
    keywords: dict[str, Any],
    context: typer.Context,
) -> str:
    """Return the page of picks from `table`, with the command that selects again."""
    view, source = picks._decision(best, knees), _source(table)
    found, included = view.source.take, view.rerun.include

    def means(rows: Ints) -> pd.DataFrame:
        cells = whole_rows(table, picks, found(rows), keywords).reset_index(drop=True)
        return cells.iloc[:, :-2] if isinstance(table, Stacked) else cells  # without its places

    columns = {str(column): column for column in table.cells}

    def gaps(name: str) -> list[str]:
        column = columns[name]
        if table.values[column].dtype.kind not in "iuf":
            return []
        is_gap = table.values[column].isna().to_numpy()
        if not is_gap.any() or table.cells[column].dtype.kind in "iuf":
            return [""] * bool(is_gap.any())
        return list(table.text(column)[is_gap].unique())

    if "average_by" in keywords:
        source = source._replace(take=means)
    head, note = shell_command(context)
    rerun = Rerun("shell", head, "", [], included, note, columns.__contains__, gaps)
    return report.selection_page(view._replace(source=source, rerun=rerun))


def clustering_report(
    table: Table, features: Any, model: Any, left_out: dict[str, str], stability: Any
) -> str:
    """Return the page of a model that was fitted on the `features` of `table`."""
    from paretoid.clustering.appraisal.answers import answers_view

    is_described = issparse(features.X) or not features.are_vectors
    view = answers_view(model, features.X, features.terms, stability, described=is_described)
    # What the user excluded stays out of the page, unless its name says that it is the rows' id.
    excluded = [name for name in table.cells if left_out.get(str(name)) == "excluded"]
    hidden = [name for name in excluded if not is_named_like_an_id(name)]
    source, shown, take = _source(table, hidden), view.features, view.source.take
    assert take is not None
    if features.are_vectors:  # what stands beside them tells a reader more than their numbers
        beside = list(table.cells.columns.difference([*features.names, *hidden], sort=False))
        shown = [name for name in beside if name not in excluded]
        shown += view.features * (issparse(features.X) or not beside)

        def cells(rows: Ints) -> pd.DataFrame:
            if not beside:
                return pd.DataFrame(take(rows))
            own = table.rows(rows)[beside].reset_index(drop=True)
            return pd.concat([own, take(rows)], axis=1) if issparse(features.X) else own

        source = source._replace(take=cells, numbers=None)
    return report.clustering_page(view._replace(source=source, features=shown, left_out=left_out))


def _source(table: Table, hidden: Sequence[Any] = ()) -> Source:
    return Source(
        take=lambda rows: table.rows(rows).drop(columns=list(hidden)).reset_index(drop=True),
        places=partial(_places, table),
        numbers=lambda rows: table.values.iloc[rows],
        name=Path(table.source).name,
        notes=tuple(table.notes),
    )


def _places(table: Table, rows: Ints) -> dict[str, Any]:
    """Return where a reader finds each row. A cell with line breaks is one row of a sheet."""
    places: dict[str, Any] = {"row": rows}
    if isinstance(table, Stacked):
        places = {"file": table.files[rows], "row": table.positions[rows]}
    if table.lines is not None:
        places["line"] = table.lines[rows]
        if table.records is not None and not isinstance(table, Stacked):
            in_sheet = table.records - table.records[0] + table.lines[0]
            if not np.array_equal(in_sheet, table.lines):
                places["sheet_row"] = in_sheet[rows]
    return places
