"""What each column of a data frame holds, and its cells as numbers."""

import re
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from paretoid.arrays import Bools, Floats, Ints
from paretoid.column_types import is_named_like_an_id

MOST_LEVELS = 32  # the commonest values of a category; rarer ones count as empty cells
FEW_LEVELS = 20  # up to this many distinct texts are a category, however few the rows

_EMPTY = re.compile(r"|nan|n/?a|null|none|<na>|nat|[-–?.]+|#n/a", re.IGNORECASE)
_AMOUNT = re.compile(r"-?[$€£]\s?[\d.,]+|[-+]?[\d.,]+(\s?[%$€£]|\s[^\s\d]{1,4})?")


class Schema(NamedTuple):
    """The columns that are read, by position, and the reason for leaving out each other one.

    Attributes:
        levels: The values of each category, in the order of their codes. Numbers have None.
    """

    names: Sequence[Hashable]
    levels: dict[int, list[str] | None]
    left_out: dict[int, str]

    @property
    def categorical(self) -> Bools:
        """Whether each column of `cells` holds the codes of a category."""
        return np.array([levels is not None for levels in self.levels.values()], bool)

    def cells(self, frame: pd.DataFrame) -> Floats:
        """Return numbers and codes, with NaN for an empty cell or a category not seen before."""
        used = frame.iloc[:, list(self.levels)]
        if not self.categorical.any() and all(
            kind in (np.float32, np.float64) for kind in used.dtypes
        ):
            return used.to_numpy()
        cells = np.empty(used.shape)
        for at, (position, levels) in enumerate(self.levels.items()):
            column = frame.iloc[:, position]
            if levels is None:
                cells[:, at] = _numbers(column, self.names[position])
            else:
                codes, texts = _texts(column)
                known = {level: code for code, level in enumerate(levels)}
                cells[:, at] = np.array([*(known.get(t, np.nan) for t in texts), np.nan])[codes]
        return cells


def infer_schema(frame: pd.DataFrame, categorical: list[int], weights: Floats | None) -> Schema:
    """Decide what each column holds. Those at the positions in `categorical` are categories."""
    schema = Schema(list(frame.columns), {}, {})
    for position, (name, column) in enumerate(frame.items()):
        declared = position in categorical
        if not declared and column.dtype.kind in "iufmM":
            if frame.shape[1] > 1 and _is_id(name, column):
                schema.left_out[position] = "an id"
            else:
                schema.levels[position] = None
            continue
        codes, texts = _texts(column)
        totals = np.bincount(codes + 1, weights, len(texts) + 1)[1:]
        counts = pd.Series(totals, pd.Index(texts, dtype=object)).groupby(level=0).sum()
        counts = counts[[not is_empty(text) or declared for text in counts.index]]
        declared |= isinstance(column.dtype, pd.CategoricalDtype) and len(counts) <= MOST_LEVELS
        commonest = counts.sort_values(ascending=False, kind="stable")[:MOST_LEVELS]
        if not declared and _spells_numbers(counts):
            schema.levels[position] = None
        elif not declared and (why := _why_no_category(counts, commonest)):
            schema.left_out[position] = why
        else:
            schema.levels[position] = sorted(commonest.index)
    return schema


def is_empty(text: str) -> bool:
    """Tell whether a cell's text, such as NA or ?, says that it has no value."""
    return bool(_EMPTY.fullmatch(text))


def _is_id(name: Hashable, column: pd.Series) -> bool:
    """Tell whether numbers are whole and distinct, under a name that says they identify rows."""
    if column.dtype.kind in "mM" or not is_named_like_an_id(name):
        return False
    return bool(column.is_unique and (column % 1 == 0).all())


def _texts(column: pd.Series) -> tuple[Ints, list[str]]:
    """Return each cell's code, or -1 if it is missing, and the text of each code."""
    try:
        codes, values = pd.factorize(column)
    except TypeError:  # lists and other cells that cannot be hashed
        codes, values = pd.factorize(column.map(str))

    def spell(value: Any) -> str:
        # One empty cell turns a column of integers into floats, and 1.0 must still be 1.
        is_whole = isinstance(value, float | np.floating) and float(value).is_integer()
        return str(int(value) if is_whole else value).strip()

    return codes, list(map(spell, values.tolist()))


def _parsed(texts: list[str]) -> Floats:
    """Return the number that each text spells, or NaN."""
    return pd.to_numeric(pd.Series(texts, dtype=object), errors="coerce").to_numpy(float)


def _spells_numbers(counts: pd.Series) -> bool:
    """Tell whether texts, given with their counts, are meant as numbers: mistyped ones too."""
    some = counts.iloc[:: len(counts) // 1000 + 1]
    numeric = np.isfinite(_parsed(list(some.index)))
    if len(counts) <= FEW_LEVELS and (some[~numeric] > 2).any():
        return False  # such as 1, 2 and "3 or more": a typing error does not repeat
    numeric |= np.array([bool(_AMOUNT.fullmatch(text)) for text in some.index], bool)
    return bool(2 * some[numeric].sum() > some.sum())


def _why_no_category(counts: pd.Series, commonest: pd.Series) -> str | None:
    many = len(counts) > FEW_LEVELS and 2 * len(counts) > counts.sum()
    if many or len(counts) == counts.sum() > 2 or 4 * commonest.sum() < counts.sum():
        words = np.mean([len(text.split()) for text in commonest.index])
        return "free text" if words > 3 else "an id"
    return None


def _numbers(column: pd.Series, name: Hashable) -> Floats:
    numbers: Floats
    if column.dtype.kind in "mM":
        origin = pd.Timestamp(0, tz=column.dt.tz) if column.dtype.kind == "M" else pd.Timedelta(0)
        numbers = (column - origin).dt.total_seconds().to_numpy(float, na_value=np.nan)
    elif column.dtype.kind in "biuf":
        numbers = column.to_numpy(float, na_value=np.nan)
    else:
        codes, texts = _texts(column)
        values = _parsed(texts)
        for code in np.flatnonzero(np.isnan(values)):
            if not is_empty(texts[code]):
                raise ValueError(
                    f"X has {texts[code][:60]!r} in row {np.argmax(codes == code)}, column "
                    f"{name!r}, which is not a number: mend it, or name the column in categorical"
                )
        numbers = np.append(values, np.nan)[codes]
    return numbers
