"""Which of a file's columns are clustered."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from paretoid.arrays import Floats
from paretoid.cli.source import find
from paretoid.tables import Table
from paretoid.tables.errors import ReadError
from paretoid.tables.numbers import holds_amounts

_ID = re.compile(
    r"(.*[ _.-])?(id|uuid|guid)|id[ _.-].*|(?-i:.*[a-z]I[dD])|#|no\.?|nr\.?|index|idx|row"
    r"|(class|label|cluster|target|category|group|species)(e?s)?([ _.-]?(\d+|name|code))?"
    r"|.*[ _.-](class|label|cluster)|membership_[\d_]+",
    re.IGNORECASE,
)


class Features(NamedTuple):
    X: pd.DataFrame
    known: pd.Series | None
    left_out: dict[str, str]  # why, by column


def choose_features(
    table: Table, columns: str | None, exclude: str | None, known_labels: str | None
) -> Features:
    """Return the columns named, or else those of numbers that are no counter, id or class."""
    values, known = table.values, None
    reasons = dict.fromkeys(find(table, "--exclude", exclude) if exclude else [], "excluded")
    if known_labels is not None:
        (name,) = find(table, "--known-labels", known_labels, one=True)
        known, reasons[name] = table.text(name), "the known labels"
    if columns is None:
        found = {name: _why_not(table, name) for name in values if name not in reasons}
        reasons |= {name: reason for name, reason in found.items() if reason}
        if len(reasons) == values.shape[1]:  # 0, 1, 2 is data when there is nothing else
            reasons = {name: why for name, why in reasons.items() if why != "a row counter"}
        used = [name for name in values if name not in reasons]
    else:
        wanted = list(values) if columns == "all" else find(table, "--columns", columns)
        used = [name for name in wanted if name not in reasons]
    left_out = {str(name): reasons.get(name, "not chosen") for name in values if name not in used}
    if not used:
        listing = ", ".join(f"{name} ({reason})" for name, reason in left_out.items())
        raise ValueError(f"no column is left to cluster: {listing}; name some with --columns")
    return Features(pd.DataFrame({name: _finite(table, name) for name in used}), known, left_out)


def _why_not(table: Table, name: Any) -> str | None:
    column = table.values[name]
    if _ID.fullmatch(str(name)):
        return "named like an id or a class"
    if column.dtype.kind not in "iuf":
        # Amounts such as "12 kg" are meant as numbers: their first cell is refused by name.
        return None if holds_amounts(column) else "not numbers"
    if column.isna().all() and not holds_amounts(table.cells[name]):
        return "no values"
    numbers = column.to_numpy(float, na_value=np.nan)
    steps = np.diff(numbers)
    if len(steps) > 1 and (numbers[0] in (0, 1) or len(steps) >= 100) and (steps == 1).all():
        return "a row counter"
    if name == "Unnamed: 0" and (numbers % 1 == 0).all():
        return "a row counter"
    return None


def _finite(table: Table, name: Any) -> Floats:
    column = table.values[name]
    if column.dtype.kind not in "biuf":
        column = pd.to_numeric(column.astype("str"), errors="coerce")
    numbers: Floats = column.to_numpy(float, na_value=np.nan)
    if len(faults := np.flatnonzero(~np.isfinite(numbers))):
        raise ReadError(*table.refusal(faults[0], name).args, "; mend it, or --exclude the column")
    return numbers
