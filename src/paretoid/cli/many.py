"""`paretoid select` on many files, or on a Dask cluster."""

from functools import partial
from typing import Any

import pandas as pd

from paretoid.cli.archive import archive, typed_by_cells
from paretoid.cli.destinations import Destinations, added
from paretoid.cli.options import Data, Reading
from paretoid.cli.patterns import connected
from paretoid.cli.picks import pick_figures
from paretoid.cli.rows import pick_details
from paretoid.cli.screen import compile_notice, say
from paretoid.column_types import as_numbers
from paretoid.extras import require
from paretoid.selection import select
from paretoid.tables import Table
from paretoid.tables.cells import TEXT, UNTYPED, text_of
from paretoid.tables.many import Files, matching, read_many
from paretoid.workers import thread_count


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
    require("dask", "dask")
    files = read_many(pattern, convert=partial(_frame, data), **reading.keywords())
    _, keywords = archive(files.first, data)
    threads = thread_count(searching.get("n_jobs"))
    with connected(scheduler), compile_notice():
        files.type_alike(typed_by_cells(files.first, data), threads)
        picks: Any = select(files, k, **keywords, **searching)
        rows = _with_codes_as_text(picks.rows, files, threads) if to.has_types else picks.rows
    say(f"{pattern}: {len(paths):,} files", picks.summary())

    rows = rows.set_axis(pd.RangeIndex(1, len(picks) + 1, name="pick"))
    places = {"file": picks.sources, "row": picks.positions}

    def figures() -> dict[str, Any]:
        more = {"files": picks.sources, "positions": picks.positions, "exact": picks.exact}
        return pick_figures(picks, searching) | more

    to.send(added(rows, (pick_details(picks) if details else {}) | places), figures, picks.plot)


def _frame(data: Data, table: Table) -> pd.DataFrame:
    return archive(table, data)[0]


def _with_codes_as_text(rows: pd.DataFrame, files: Files, threads: int) -> pd.DataFrame:
    """Mark the columns that are text in the whole archive, though the picks look like numbers."""
    untyped = [name for name, dtype in rows.dtypes.items() if dtype == UNTYPED]
    found = files.spellings([name for name in untyped if as_numbers(text_of(rows[name]))], threads)
    return rows.astype({name: TEXT for name in found if found[name].is_text})
