"""Which cells a spreadsheet would run as formulas when it opens a text file."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from paretoid.tables.cells import TEXT, text_of
from paretoid.tables.table import columns_of, each_column

_STARTS_FORMULA = r"\s*[-+=@]"
_UNIT = r" ?[\pL°%‰$€£]+[\d²³]?([/·]\pL+[\d²³]?)*"
_NOT_FINITE = "(?i:inf|infinity|nan)"
# Signs alone, and signed numbers with a unit, have no function, reference or operator to run.
_HARMLESS = rf"[-+=@\s]*|\s*[-+]([$€£]?[.,]?\d[\d.,' ]*([eE][-+]?\d+)?({_UNIT})*|{_NOT_FINITE})\s*"


def disarmed(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Put an apostrophe before each such cell and name. Also return a note, if there are any."""

    def disarm(column: pd.Series) -> tuple[pd.Series, int]:
        if column.dtype.kind in "biufmM":
            return column, 0
        runs = needing_apostrophe(text := text_of(column))
        if count := pc.sum(runs).as_py() or 0:
            cells = pc.if_else(runs, _with_apostrophe(text), text)
            column = pd.Series(pd.array(cells, TEXT), column.index)
        return column, count

    columns = each_column(disarm, columns_of(frame))
    names, count = disarm(pd.Series(frame.columns))
    if not (count := count + sum(changed for _, changed in columns)):
        return frame, []
    cells = pd.DataFrame({j: column.array for j, (column, _) in enumerate(columns)})
    note = f"{count:,} cell{'s' * (count > 1)} that a spreadsheet would run as a formula"
    return cells.set_axis(names.tolist(), axis=1), [f"{note} got a leading apostrophe"]


def needing_apostrophe(text: pa.Array) -> pa.Array:
    """Return a mask of the cells that an apostrophe must precede for them to stay text."""
    if not _may_start_formula(text) or _are_numbers(text):
        return pa.repeat(False, len(text))
    runs = pc.match_substring_regex(text, f"^{_STARTS_FORMULA}")
    if pc.any(runs).as_py():
        runs = pc.and_not(runs, pc.match_substring_regex(text, f"^({_HARMLESS})$"))
        guarded = pc.unique(_with_apostrophe(text.filter(runs)))
        if pc.any(pc.is_in(text, guarded)).as_py():  # =1 must not become the column's own '=1
            runs = pc.or_(runs, pc.match_substring_regex(text, f"^'+{_STARTS_FORMULA}"))
    return runs.fill_null(False)


def _may_start_formula(text: pa.Array) -> bool:
    """Look at each cell's first byte, which is ten times as fast as any pattern."""
    if isinstance(text, pa.ChunkedArray):
        return any(map(_may_start_formula, text.chunks))
    _, offsets, letters = text.cast(pa.large_string()).buffers()
    starts = np.frombuffer(offsets, np.int64)[text.offset :][: len(text)]
    firsts = np.frombuffer(letters or b" ", np.uint8).take(starts, mode="clip").tobytes()
    return any(letter in firsts for letter in b"-+=@ \t\n\f\r")


def _are_numbers(text: pa.Array) -> bool:
    try:
        pc.cast(text[:10], pa.float64()), pc.cast(text, pa.float64())  # a failure takes long
    except pa.ArrowInvalid:
        return False
    return True


def _with_apostrophe(text: pa.Array) -> pa.Array:
    return pc.utf8_replace_slice(text, 0, 0, "'")
