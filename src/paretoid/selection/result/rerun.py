"""The call that makes a selection again, for a report to add bounds to."""

from collections import Counter
from functools import partial
from typing import Any

import numpy as np

from paretoid.selection.candidates.archive import Archive
from paretoid.selection.candidates.groups import several
from paretoid.selection.candidates.reading import included_rows
from paretoid.selection.options import Options
from paretoid.views import Rerun

_UNSPELT = "k", "where", "include", "n_jobs", "progress"
_PER_ROW = "by", "feasible"
_MOST_ITEMS = 200
WHOLE_ARCHIVE = "It selects from the whole archive, not only from the part on this page."
_PARTS = "outside the zoom", "in other groups"


def python_call(archive: Archive, options: Options, question: str) -> Rerun:
    """Return the call of `select` on `data`, and then any `question` to its result.

    An array among the options stands as a name.
    """
    arguments, named = ["data", *[str(options.k)] * (options.k is not None)], []
    for name, value in options._asdict().items():
        keys = several(archive.table, value) if name in _PER_ROW else []
        text = None if any(map(np.ndim, keys)) and archive.table.count > 2 else _literal(value)
        if name not in _UNSPELT and text != repr(Options._field_defaults[name]):
            arguments.append(f"{name}={text or name}")
            named += [name] * (text is None)
    note = "Run it in Python, where data is what was selected from"
    note += f", with the same {' and '.join(named)} as before." if named else "."
    if archive.dropped.keys() & _PARTS:
        note += " " + WHOLE_ARCHIVE
    where = [options.where] if isinstance(options.where, str) else list(options.where or ())
    head = f"paretoid.select({', '.join(arguments)}"
    names = Counter(map(str, archive.table.names))
    return Rerun(
        language="python",
        head=head,
        tail=f"){question}",
        where=where,
        include=_included(archive, options),
        note=note,
        reaches=lambda name: names[name] == 1,
        gaps=partial(_gaps, archive),
    )


def _included(archive: Archive, options: Options) -> list[int]:
    """Return the rows of `include`, however it gave them."""
    if options.include is None:
        return []
    rows = included_rows(archive.table, options.include, archive.eligible.rows, archive.designs)
    return list(map(int, rows))


def _literal(value: Any) -> str | None:
    """Return Python's own spelling of a small, plain value."""
    if isinstance(value, np.generic | np.ndarray) and value.size <= _MOST_ITEMS:
        value = value.tolist()
    if value is None or isinstance(value, str | int | float):
        return repr(value)
    if not isinstance(value, list | tuple | range | dict) or len(value) > _MOST_ITEMS:
        return None
    items = list(map(_literal, value))
    values = list(map(_literal, value.values())) if isinstance(value, dict) else []
    if None in items + values:
        return None
    if isinstance(value, dict):
        return "{" + ", ".join(map("{}: {}".format, items, values)) + "}"
    listed = ", ".join(map(str, items))
    return f"({listed}{',' * (len(items) == 1)})" if isinstance(value, tuple) else f"[{listed}]"


def _gaps(archive: Archive, name: str) -> list[str]:
    import pandas as pd

    cells = pd.Series(archive.table.cells(list(map(str, archive.table.names)).index(name)))
    words = cells[pd.to_numeric(cells, errors="coerce").isna()]
    return list(words.map(str).mask(words.isna(), "").unique())
