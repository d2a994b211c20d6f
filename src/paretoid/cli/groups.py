"""What `--by` names: columns, and the run, file or folders that a row is in."""

import os
import unicodedata
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from paretoid.cli.archive import compared_exactly
from paretoid.cli.options import Data
from paretoid.cli.source import find, listed
from paretoid.tables import Table
from paretoid.tables.stacking import Stacked

PLACES = "file", "folder", "parent"  # each holds the one before it


def keys(table: Table, frame: pd.DataFrame, by: str, data: Data) -> list[Any]:
    """Return the keyword `by`: names of columns of `frame`, and a series for each other word."""
    own = {str(name).casefold() for name in table.cells.columns}
    items = list(dict.fromkeys(map(str, listed(table, by))))
    words = [None if item.casefold() in own else item.casefold() for item in items]
    runs, wanted = pd.Series(table.runs, frame.index, name="run"), set(PLACES) & set(words)
    files = files_of(table, frame) if wanted else pd.Series()
    places = {word: place_of(files, word) for word in PLACES if word in wanted}
    if places and not isinstance(table, Stacked) and Path(table.source).is_dir():
        raise ValueError(
            f"a folder is read as one table, so --by {next(iter(places))} needs a pattern in "
            f"quotes, such as '{Path(table.source) / '**/*.parquet'}'"
        )
    if places and "run" in words:  # each place's count from 1
        innermost = next(iter(places.values()))
        runs = runs.groupby(innermost, observed=True).rank("dense").astype(int)
    places["run"] = runs
    result: list[Any] = []
    for item, word in zip(items, words, strict=True) if words != ["none"] else ():
        if word in places:
            result.append(places[word])
        else:
            result += [_column(table, frame, name, data) for name in find(table, "--by", item)]
    return result


def files_of(table: Table, frame: pd.DataFrame) -> pd.Series:
    """Return the file that each row is in."""
    paths = table.files if isinstance(table, Stacked) else table.source
    return pd.Series(paths, frame.index, "category", name="file")


def place_of(files: pd.Series, word: str) -> pd.Series:
    """Return the files themselves, their folders, or the folders that hold those."""
    above = {"folder": lambda path: str(Path(path).parent), "parent": _parent_of}
    return (files.map(above[word]) if word in above else files).rename(word)


def _parent_of(path: str) -> str:
    return os.path.normpath(Path(path).parent / os.pardir)


def _column(table: Table, frame: pd.DataFrame, name: Any, data: Data) -> str:
    """Make a column of `frame` hold its cells' text, in which 007 and 7 are different groups."""
    if name not in compared_exactly(table, data):  # which has its own type already
        codes, texts = table.text(name).factorize()
        names = np.array([unicodedata.normalize("NFC", text) for text in texts], object)
        frame[name] = names[codes]
    return str(name)
