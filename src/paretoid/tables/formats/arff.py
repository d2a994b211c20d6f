"""Weka's ARFF: a list of attributes, and then CSV.

SciPy's reader refuses string attributes and accented classes, and keeps no line or spelling.
"""

import csv
import re

import numpy as np
import pandas as pd

from paretoid.arrays import Ints
from paretoid.tables.cells import TEXT, UNTYPED
from paretoid.tables.errors import ReadError
from paretoid.tables.formats.lines import lines_of
from paretoid.tables.header import distinct
from paretoid.tables.limits import within_limit
from paretoid.tables.loading import Bytes

START = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|%[^\r\n]*+)*+@relation\s", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""@attribute\s+(?:(['"])(.*?)(?<!\\)\1|([^\s{]+))\s*(\{|\w+)""", re.I)
_QUOTE = re.compile(r"""(?:^|[,\s])(['"])""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def arff(data: Bytes) -> tuple[pd.DataFrame, Ints]:
    """Return the cells and their lines. ? is an empty cell, and nominal values are categories."""
    stripped = enumerate(map(str.strip, lines_of(data)), 1)
    content = ((line, text) for line, text in stripped if text and not text.startswith("%"))
    names, kinds = [], []
    for _, text in content:
        if text.lower().startswith("@data"):
            break
        if found := _ATTRIBUTE.match(text):
            names.append(found[3] or re.sub(r"\\(.)", r"\1", found[2]))
            kinds.append(found[4].lower())
    within_limit("columns", len(names))
    rows = {line: _cells(line, text, len(names)) for line, text in content}
    cells = pd.DataFrame(list(rows.values()), columns=distinct(names), dtype=UNTYPED)
    for name, kind in zip(names, kinds, strict=True):
        if kind in ("{", "string", "date"):
            filled = cells[name].mask(cells[name] == "")
            cells[name] = filled.astype("category" if kind == "{" else TEXT)
    return cells, np.array(list(rows), int)


def _cells(line: int, text: str, width: int) -> list[str]:
    if text.startswith("{"):
        raise ReadError(f"line {line} is sparse, which is not read: save it with SparseToNonSparse")
    if quote := _QUOTE.search(text):
        text = re.sub(r"\\(.)", lambda pair: "\\" + _ESCAPES.get(pair[1], pair[1]), text)
    else:
        text = text.partition("%")[0].rstrip()
    for separator in ",\t ":
        dialect = {"delimiter": separator, "quotechar": quote[1] if quote else "'"}
        cells = next(csv.reader([text], skipinitialspace=True, escapechar="\\", **dialect))  # type: ignore[arg-type]
        if len(cells) == width:
            return [
                "" if cell.strip() == "?" else cell if quote else cell.strip() for cell in cells
            ]
    raise ReadError(f"line {line} has not one cell for each of {width} attributes: {text[:60]!r}")
