"""Which of a file's columns are clustered."""

import re
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from paretoid.arrays import Floats
from paretoid.cli import feature_cells as cells
from paretoid.cli.options import Columns
from paretoid.cli.source import find
from paretoid.column_types import is_named_like_an_id
from paretoid.tables import Table
from paretoid.tables.errors import ReadError, naming, read_as
from paretoid.tables.numbers import holds_dates

# What the method and its distances can measure: any table, complete numbers, or places on a globe.
Takes: TypeAlias = Literal["tables", "numbers", "places"]

_CLASS = re.compile(
    r"(class|label|cluster|target|category|group|species)(e?s)?([ _.-]?(\d+|name|code))?"
    r"|.*[ _.-](class|label|cluster)|membership_[\d_]+|outlier_score(_\d+)?",
    re.IGNORECASE,
)
_LATITUDE, _LONGITUDE = (
    re.compile(rf"(?i:(?<![a-z])({words})(?![a-z]))|(?<=[a-z])({words.title()})(?![a-z])")
    for words in ("lat|latitude", "lon|lng|long|longitude")
)


class Features(NamedTuple):
    """What a file gives to a fit.

    Attributes:
        X: A data frame, an array or a sparse matrix.
        names: The file's columns that X holds.
        are_vectors: Whether X's columns mean nothing by themselves, and so are not written back.
        fitting: Further keywords of `fit`.
        left_out: Why, by column.
        terms: The names of a sparse matrix's columns, if they were given.
    """

    X: Any
    names: list[Any]
    are_vectors: bool
    fitting: dict[str, Any]
    categorical: list[Any]
    left_out: dict[str, str]
    terms: list[str] | None


def choose_features(table: Table, asked: Columns, takes: Takes) -> Features:
    """Return the columns named, or else the file's vectors, or all but counters, ids, classes."""
    reasons = dict.fromkeys(_named(table, "--exclude", asked.exclude), "excluded")
    fitting: dict[str, Any] = {}
    for name in _named(table, "--known-labels", asked.known_labels, one=True):
        fitting["known_labels"], reasons[name] = table.text(name), "the known labels"
    for name in _named(table, "--sample-weight", asked.sample_weight, one=True):
        fitting["sample_weight"], reasons[name] = _weights(table, name), "the weights"
    declared = _named(table, "--categorical", asked.categorical, unless="none")
    if declared and takes != "tables":
        raise ValueError("--categorical needs distances that take categories, such as gower")

    named = _named(table, "--columns", asked.columns, unless="all")
    offered = [name for name in named or table.cells if name not in reasons]
    used, X = _vectors(table, offered, asked)
    are_vectors, otherwise = X is not None, "beside the vectors"
    if are_vectors and declared:
        raise ValueError("--categorical does not apply to vectors, whose cells are all numbers")
    if X is None:
        used, otherwise = offered, "not chosen"
        if takes == "places":
            used = _places(table, offered, are_named=bool(named))
        elif asked.columns is None:
            found = {name: _why_not(table, name, takes) for name in offered if name not in declared}
            if all(found.values()) and not declared:  # 0, 1, 2 is data when there is nothing else
                found = {name: why for name, why in found.items() if why != "a row counter"}
            reasons |= {name: why for name, why in found.items() if why}
            used = [name for name in offered if name not in reasons]
    kept = set(used)
    left_out = {str(name): reasons.get(name, otherwise) for name in table.cells if name not in kept}
    declared = [name for name in declared if name in kept]
    if X is None:
        if not used:
            listing = ", ".join(f"{name} ({reason})" for name, reason in left_out.items())
            raise ValueError(f"no column is left to cluster: {listing}; name some with --columns")
        X = _table(table, used, declared, takes)
    return Features(X, used, are_vectors, fitting, declared, left_out, _terms(table, asked.terms))


def _named(
    table: Table, option: str, text: str | None, *, one: bool = False, unless: str | None = None
) -> list[Any]:
    return [] if text is None or text == unless else find(table, option, text, one=one)


def _weights(table: Table, name: Any) -> Floats:
    weights = cells.numbers_in(table, name, complete=True, advice="every row needs a weight")
    if len(faults := np.flatnonzero(weights < 0)):
        raise ReadError(f"{table.place(faults[0], name)}: a weight cannot be negative")
    return weights


def _terms(table: Table, path: Path | None) -> list[str] | None:
    if path is None:
        return None
    if table.sparse is None:
        raise ValueError("--terms applies only to a sparse matrix")
    with naming(str(path)), read_as("UTF-8 text"):
        terms = path.read_text("utf-8-sig").removesuffix("\n").split("\n")
    if len(terms) != (columns := table.sparse.shape[1]):
        raise ValueError(f"{path} has {len(terms):,} lines, but the matrix has {columns:,} columns")
    return terms


def _vectors(table: Table, offered: list[Any], asked: Columns) -> tuple[list[Any], Any]:
    """Return the columns that hold the rows' vectors and the matrix of them, or None for it."""
    if table.sparse is not None:
        if asked.columns is not None:
            raise ValueError("--columns does not apply to a sparse matrix, which is taken whole")
        return [], table.sparse
    is_whole = asked.columns is None and len(offered) == table.cells.shape[1]
    if is_whole and len(offered) > cells.WIDEST_ARRAY and _is_array(table):
        return offered, table.cells.to_numpy()
    found = [name for name in offered if cells.holds_vectors(table, name)]
    if len(found) > 1 or (found and asked.columns is not None and len(offered) > 1):
        listing = " or ".join(map(str, found))
        raise ValueError(f"a column of vectors is clustered by itself: give --columns {listing}")
    return found, cells.vectors_in(table, found[0]) if found else None


def _is_array(table: Table) -> bool:
    """Tell whether the file is a bare matrix of numbers, as in a .npy file."""
    kind, *others = set(table.cells.dtypes)
    return not table.named and not others and isinstance(kind, np.dtype) and kind.kind in "biuf"


def _places(table: Table, offered: list[Any], *, are_named: bool) -> list[Any]:
    """Return the columns of latitude and longitude. Their names count for more than their order."""
    north, east = (
        [name for name in offered if words.search(str(name))] for words in (_LATITUDE, _LONGITUDE)
    )
    if len(north) == len(east) == 1 and north != east and (len(offered) == 2 or not are_named):
        pair = north + east
    elif are_named and len(offered) == 2:
        pair = offered[::-1] if north == offered[1:] or east == offered[:1] else offered
    else:
        raise ValueError("haversine needs two columns: give --columns LATITUDE,LONGITUDE")
    for name, what, most in zip(pair, ("latitude", "longitude"), (90, 360), strict=True):
        degrees = cells.numbers_in(table, name, complete=True, advice="every row needs a place")
        if len(faults := np.flatnonzero(np.abs(degrees) > most)):
            raise ReadError(
                f"{table.place(faults[0], name)}: {degrees[faults[0]]:g} is no {what}; "
                "haversine takes latitude and then longitude, in degrees"
            )
    return pair


def _why_not(table: Table, name: Any, takes: Takes) -> str | None:
    column = table.values[name]
    if column.dtype.kind in "iuf" and _is_counter(name, column):
        return "a row counter"
    if is_named_like_an_id(name) or _CLASS.fullmatch(str(name)):
        return "named like an id or a class"
    if cells.is_meant_as_numbers(table, name):
        return None if column.notna().any() or len(cells.unread(table, name)) else "no values"
    if takes != "tables":
        return None if column.dtype.kind in "iuf" else "not numbers"
    if column.dtype.kind in "mM" or holds_dates(column):
        return "dates or times"
    return "codes in digits" if _holds_codes(table, name) else None


def _holds_codes(table: Table, name: Any) -> bool:
    """Tell whether text such as versions or addresses has too many values to be a category."""
    is_text = table.values[name].dtype.kind not in "biuf"
    return is_text and cells.passes_for_numbers(table.text(name))


def _is_counter(name: Any, column: pd.Series) -> bool:
    numbers = column.to_numpy(float, na_value=np.nan)
    steps = np.diff(numbers)
    if len(steps) > 1 and (numbers[0] in (0, 1) or len(steps) >= 100) and (steps == 1).all():
        return True
    return bool(name == "Unnamed: 0" and (numbers % 1 == 0).all())


def _table(table: Table, used: list[Any], declared: list[Any], takes: Takes) -> Any:
    """Return the columns as a data frame, or as the file's own array if they are all of it."""

    def read(name: Any) -> Any:
        if takes != "tables":
            return cells.numbers_in(table, name, complete=True)
        if name not in declared and table.values[name].dtype.kind in "mM":
            return table.values[name]
        if name in declared or not (
            cells.is_meant_as_numbers(table, name) or _holds_codes(table, name)
        ):
            return cells.categories_in(table, name)
        advice = "mend it, or name the column in --exclude or --categorical"
        return cells.numbers_in(table, name, complete=False, advice=advice)

    columns = {name: read(name) for name in used}
    if _is_array(table) and used == list(table.cells):
        return table.cells.to_numpy()
    return pd.DataFrame(columns, table.cells.index)
