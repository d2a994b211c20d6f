"""The call that makes a selection again, for a report to add bounds to."""

from functools import partial
from typing import Any

import numpy as np

from paretoid.selection.candidates.archive import Archive
from paretoid.selection.candidates.reading import included_rows
from paretoid.selection.options import Options
from paretoid.views import Rerun

_UNSPELT = "k", "where", "include", "n_jobs", "progress"
_MOST_ITEMS = 50  # a longer list has an item for each row
WHOLE_ARCHIVE = "It selects from the whole archive, not only from the part on this page."
_PARTS = "outside the zoom", "in other groups"


def python_call(archive: Archive, options: Options) -> Rerun:
    """Return the call of `select` on `data`. An array among its options stands as a name."""
    arguments, named = ["data", *[str(options.k)] * (options.k is not None)], []
    for name, value in options._asdict().items():
        text = _literal(value)
        if name not in _UNSPELT and text != repr(Options._field_defaults[name]):
            arguments.append(f"{name}={text or name}")
            named += [name] * (text is None)
    note = "Run it in Python, where data is what was selected from"
    note += f", with the same {' and '.join(named)} as before." if named else "."
    if archive.dropped.keys() & _PARTS:
        note += " " + WHOLE_ARCHIVE
    where = [options.where] if isinstance(options.where, str) else list(options.where or ())
    head = f"paretoid.select({', '.join(arguments)}"
    return Rerun("python", head, where, _included(archive, options), note, partial(_gaps, archive))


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


def _gaps(archive: Archive, name: str) -> list[str] | None:
    import pandas as pd

    found = [at for at, own in enumerate(archive.table.names) if str(own) == name]
    if len(found) != 1:
        return None
    if found[0] in archive.objectives.columns:  # a row with a gap there is ruled out already
        return []
    cells = pd.Series(archive.table.cells(found[0]))
    words = cells[pd.to_numeric(cells, errors="coerce").isna()]
    return list(dict.fromkeys("" if pd.isna(word) else str(word) for word in words.unique()))
