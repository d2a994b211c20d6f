"""Which cells a spreadsheet would run as formulas when it opens a text file."""

from contextlib import suppress

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from paretoid.tables.cells import TEXT, text_of
from paretoid.tables.table import each_column

_STARTS_FORMULA = r"\s*[-+=@]"
_UNIT = r" ?[\pL°%‰$€£]+[\d²³]?([/·]\pL+[\d²³]?)*"
# Signs alone, and signed numbers with a unit, have no function, reference or operator to run.
_HARMLESS = rf"[-+=@\s]*|\s*[-+]([$€£]?[.,]?\d[\d.,' ]*([eE][-+]?\d+)?({_UNIT})*|(?i:inf|nan))\s*"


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

    columns = each_column(disarm, frame)
    names, count = disarm(pd.Series(frame.columns))
    if not (count := count + sum(changed for _, changed in columns)):
        return frame, []
    cells = pd.DataFrame({j: column.array for j, (column, _) in enumerate(columns)})
    note = f"{count:,} cell{'s' * (count > 1)} that a spreadsheet would run as a formula"
    return cells.set_axis(names.tolist(), axis=1), [f"{note} got a leading apostrophe"]


def needing_apostrophe(text: pa.Array) -> pa.Array:
    """Return a mask of the cells that an apostrophe must precede for them to stay text."""
    with suppress(pa.ArrowInvalid):  # a column of numbers, found sooner than by any pattern
        pc.cast(text[:10], pa.float64()), pc.cast(text, pa.float64())
        return pa.repeat(False, len(text))
    runs = pc.match_substring_regex(text, f"^{_STARTS_FORMULA}")
    if pc.any(runs).as_py():
        runs = pc.and_not(runs, pc.match_substring_regex(text, f"^({_HARMLESS})$"))
        guarded = pc.unique(_with_apostrophe(text.filter(runs)))
        if pc.any(pc.is_in(text, guarded)).as_py():  # =1 must not become the column's own '=1
            runs = pc.or_(runs, pc.match_substring_regex(text, f"^'+{_STARTS_FORMULA}"))
    return runs.fill_null(False)


def _with_apostrophe(text: pa.Array) -> pa.Array:
    return pc.utf8_replace_slice(text, 0, 0, "'")
