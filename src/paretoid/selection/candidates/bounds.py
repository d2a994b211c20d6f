"""The comparisons that `where` takes, such as "cost<=5" or "solver==nsga2"."""

import operator
import re
from contextlib import suppress

import numpy as np

from paretoid.arrays import Bools, Ints
from paretoid.selection.candidates.table import InputTable, number

_RELATIONS = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_BOUND = re.compile(rf"\s*(.+?)\s*({'|'.join(_RELATIONS)})\s*([^<>=]+?)\s*")


def within(table: InputTable, bound: str, rows: Ints) -> Bools:
    """Tell which of `rows` meet one comparison, made in the terms of the column's own type."""
    column, symbol, text = _parsed(table, bound)
    cells, relation, limit = table.cells(column)[rows], _RELATIONS[symbol], number(text)
    if cells.dtype.kind in "MOUT" and _DATE.match(text.strip("'\"")):
        with suppress(ValueError):  # text that only looks like a date is compared as text
            dates = cells.astype("datetime64[us]")
            return np.asarray(relation(dates, np.datetime64(text.strip("'\""))))
    if cells.dtype.kind == "M":
        raise ValueError(f"where: {text!r} in {bound!r} is not a date such as 2024-03-01")
    values = table.numbers([column])[rows]
    unknown = np.isnan(values)
    is_text = cells.dtype.kind not in "iuf" and (np.isnan(limit) or unknown.any())
    if is_text and symbol[0] not in "<>":
        words, text = cells.astype(str), text.strip("'\"")
        if text.lower() in ("true", "false"):
            words, text = np.char.lower(words), text.lower()
        return np.asarray(relation(words, text))
    if np.isnan(limit):
        raise ValueError(f"where: {text!r} in {bound!r} is not a number")
    if unknown.any():
        error = table.refuse_cell(unknown, rows, [column])
        error.add_note("an earlier comparison in where can rule such rows out")
        raise error
    # A float32 0.2 is not the float64 0.2, so the limit takes the column's precision.
    return np.asarray(relation(cells if cells.dtype.kind == "f" else values[:, 0], limit))


def _parsed(table: InputTable, bound: str) -> tuple[int, str, str]:
    parts = _BOUND.fullmatch(bound) if isinstance(bound, str) else None
    if parts is None or (re.search("[<>=]", parts[1]) and parts[1] not in table.names):
        raise ValueError(f'where takes one comparison at a time, such as "cost<=5", got {bound!r}')
    return table.find_one("where", parts[1]), parts[2], parts[3]
