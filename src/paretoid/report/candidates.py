"""Which candidates and columns of a selection a page has room for."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from paretoid.arrays import Floats, Ints
from paretoid.plots.layout import Axis, objective_axes
from paretoid.report.column import Column
from paretoid.report.pages import listing
from paretoid.report.sheet import Sheet
from paretoid.views import DecisionView, counted

MOST_ROWS, MOST_PICKS, MOST_COLUMNS = 100_000, 2_000, 2_000
_FEWEST_ROWS = 3_000  # rather than hold fewer, the page holds some columns for the picks alone
_PROBED = 200  # rows, which tell how large the others are
_ROW_BYTES, _COLUMN_BYTES = 24, 700  # besides their cells
_LONG = 40  # bytes in a cell; columns of longer ones are the first to go


class Held(NamedTuple):
    """The picks, any other rows that are marked, and then candidates in a random order."""

    rows: Ints
    picks: int
    leading: int  # the picks and the marked rows
    sheet: Sheet
    weights: Floats | None  # how many candidates each row stands for, unless all are held
    notes: list[str]

    @property
    def objectives(self) -> list[Column]:
        found = [column for column in self.sheet.columns if column.objective is not None]
        return sorted(found, key=lambda column: column.objective or 0)


def hold(view: DecisionView, room: int) -> Held:
    """Return as much of the archive as fits in `room` bytes."""
    selection = view.selection
    most_picks = min(MOST_PICKS, room // (200 * len(selection.objectives)))
    leading, picks = _leading(view, most_picks), min(len(selection.picks), most_picks)
    others = np.setdiff1d(np.flatnonzero(selection.labels >= 0), leading, assume_unique=True)
    others = np.random.default_rng(0).choice(others, min(len(others), MOST_ROWS), replace=False)
    axes = _axes(view)

    probe = _sheet(view, np.concatenate([leading, others[:_PROBED]]), axes)
    costs = np.array([column.size / max(len(column.cells), 1) for column in probe.columns])
    is_needed = np.array([column.objective is not None for column in probe.columns])
    is_id = np.array([column is probe.id for column in probe.columns])
    order = np.lexsort((np.maximum(costs, _LONG), ~is_id, ~is_needed))

    def fitting(sizes: Floats, room: float) -> Ints:
        """Return the columns that fit, the objectives among them."""
        return order.compress((np.cumsum(sizes[order]) <= room) | is_needed[order])[:MOST_COLUMNS]

    own = costs * len(leading) + _COLUMN_BYTES
    kept = fitting(own, room / 2)
    left = room - own[kept].sum()
    whole: Ints = np.intersect1d(kept, fitting(costs * min(len(others), _FEWEST_ROWS), 0.9 * left))
    if view.source.take is None:
        whole = np.flatnonzero(is_needed)
    count = max(int(left / (costs[whole].sum() + _ROW_BYTES)), 0)
    rows = np.concatenate([leading, others[:count]])

    sheet = _sheet(view, rows, axes)
    identifier = (
        sheet.columns[is_id.argmax()] if is_id.any() and view.source.take is None else sheet.id
    )
    columns, cut, lost = [], [], []
    for at, column in enumerate(sheet.columns):
        column.leading = picks
        if at not in kept:
            lost.append(column.label)
            continue
        if at not in whole and len(rows) > len(leading):
            cut.append(column.label)
            column.cells = column.cells[: len(leading)]
            if column.numbers is not None:
                column.numbers = column.numbers[: len(leading)]
                column.numbers = column.numbers if np.isfinite(column.numbers).any() else None
        columns.append(column)
    identifier = next((c for c in columns if c is identifier and c.objective is None), None)

    weights, notes = _weights(view, rows, len(leading)), []
    if weights is not None:
        notes.append(
            f"The page holds a random sample of {len(rows):,} of the {selection.candidates:,} "
            "candidates, so counts within bounds are estimates. What each pick stands for is exact."
        )
    if picks < len(selection.picks):
        notes.append(
            f"The page lists only the first {picks:,} of the {len(selection.picks):,} picks."
        )
    if cut:
        notes.append(
            f"The page holds {counted(len(cut), 'column')} only for the picks: {listing(cut)}. "
            "There you can set no bounds, and the download is empty for other candidates."
        )
    if lost:
        notes.append(f"The page has no room for {listing(lost)}, which the download lacks too.")
    return Held(rows, picks, len(leading), Sheet(columns, identifier, sheet.places), weights, notes)


def _leading(view: DecisionView, most_picks: int) -> Ints:
    marked = [view.selection.best, *(() if view.knees is None else view.knees.tolist())]
    marked += [row for _, _, row in view.earlier] + view.rerun.include
    rows = [*view.selection.picks[:most_picks].tolist(), *marked[:most_picks]]
    return np.array([row for row in dict.fromkeys(rows) if row is not None], np.int64)


def _axes(view: DecisionView) -> list[Axis]:
    """Return the objectives' axes, with room for the earlier picks that were beaten."""
    selection = view.selection
    if beaten := [values for values, fate, _ in view.earlier if fate == "beaten"]:
        selection = selection._replace(
            values=np.vstack([selection.values, *beaten]),
            labels=np.concatenate([selection.labels, np.zeros(len(beaten), int)]),
        )
    return objective_axes(selection)


def _sheet(view: DecisionView, rows: Ints, axes: list[Axis]) -> Sheet:
    """Return whole rows, with the values that were selected by, and with their groups."""
    selection = view.selection
    sheet = Sheet.of(view.source, rows, selection.rows)
    columns, names = sheet.columns, [column.name for column in sheet.columns]
    for j, (name, axis) in enumerate(zip(selection.objectives, axes, strict=True)):
        at = names.index(name) if names.count(name) == 1 else view.columns[j]
        values, cells = selection.values[rows, j], columns[at].cells[: len(rows)]
        if len(cells) < len(rows):
            rest = Column.of(name, pd.Series(values[len(cells) :])).cells
            cells = pa.concat_arrays([cells, rest])
        label = axis.name if columns[at].is_position else columns[at].label
        own = {"cells": cells, "numbers": values, "given_axis": axis._replace(name=label)}
        columns[at] = replace(columns[at], label=label, objective=j, **own)
    if selection.groups and view.by is None:
        groups = np.array([*selection.groups, ""], object)[selection.labels[rows]]
        columns.append(Column.of("group" + "_" * ("group" in names), pd.Series(groups)))
    return sheet


def _weights(view: DecisionView, rows: Ints, leading: int) -> Floats | None:
    """Share the candidates that the page lacks among those that were drawn at random."""
    selection = view.selection
    weights = (selection.labels[rows] >= 0).astype(float)
    if weights.sum() >= selection.candidates or len(rows) == leading:
        return None
    drawn = weights[leading:] if view.weights is None else view.weights[rows[leading:]]
    weights[leading:] = drawn / drawn.sum() * (selection.candidates - weights[:leading].sum())
    return weights
