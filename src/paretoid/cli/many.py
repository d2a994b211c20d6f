"""`paretoid select` on many files, or on a Dask cluster."""

from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from paretoid.cli.archive import archive
from paretoid.cli.destinations import Destinations, added
from paretoid.cli.options import Data, Reading
from paretoid.cli.picks import pick_details, pick_figures
from paretoid.cli.screen import compile_notice, say
from paretoid.extras import require
from paretoid.selection import select
from paretoid.tables import Table
from paretoid.tables.many import matching, read_many


def send_from_many(
    pattern: str,
    k: int | None,
    scheduler: str | None,
    reading: Reading,
    data: Data,
    searching: dict[str, Any],
    to: Destinations,
    *,
    details: bool,
) -> None:
    """Select from the files that `pattern` matches, and write each pick with its file and row."""
    paths = matching(pattern)
    require("dask", "dask", *(["distributed"] if scheduler else []))
    replace(to, sources=paths)  # refuses to overwrite one
    files = read_many(pattern, convert=partial(_frame, data), **reading.keywords())
    _, keywords = archive(files.first, data)
    with _connected(scheduler), compile_notice():
        picks: Any = select(files, k, **keywords, **searching)
    say(f"{pattern}: {len(paths):,} files", picks.summary())

    rows = picks.rows.set_axis(pd.RangeIndex(1, len(picks) + 1, name="pick"))
    places = {"file": picks.sources, "row": picks.positions}

    def figures() -> dict[str, Any]:
        more = {"files": picks.sources, "positions": picks.positions, "exact": picks.exact}
        return pick_figures(picks, slice(None), searching) | more

    to.send(added(rows, (pick_details(picks) if details else {}) | places), figures, picks.plot)


def _frame(data: Data, table: Table) -> pd.DataFrame:
    return archive(table, data)[0]


def _connected(scheduler: str | None) -> Any:
    if scheduler is None:
        return nullcontext()
    from distributed import Client

    return Client(scheduler)
