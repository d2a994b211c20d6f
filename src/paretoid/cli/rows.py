"""`paretoid select`: rows as they are written, and as a later run reads them back."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from paretoid import tables
from paretoid.cli.destinations import added
from paretoid.selection import Selection
from paretoid.tables import Table
from paretoid.tables.stacking import Stacked


def whole_rows(
    table: Table,
    picks: Selection,
    found: pd.DataFrame,
    keywords: dict[str, Any],
    *,
    details: bool = False,
) -> pd.DataFrame:
    """Return rows of the library's as the file has them, with their means and where they are."""
    at = found.index.to_numpy()
    rows = table.rows(at).set_axis(pd.RangeIndex(1, len(at) + 1, name="pick"))
    more = pick_details(picks) if details else {}
    if "average_by" in keywords:
        for name in rows.columns[rows.columns.astype(str).isin(picks.objectives)]:
            rows[name] = found[name].to_numpy()
        counted = found.iloc[:, -len(picks.objectives) - 1 :]
        more = {str(name): cells.to_numpy() for name, cells in counted.items()} | more
    for key in by if isinstance(by := keywords.get("by"), list) else [by]:
        if isinstance(key, pd.Series) and key.name == "run":
            more = {"run": key.to_numpy()[at]} | more
    if isinstance(table, Stacked):
        more |= {"file": table.files[at], "row": table.positions[at]}
    return added(rows, more) if more else rows


def pick_details(picks: Selection) -> dict[str, Any]:
    columns: dict[str, Any] = {"pick": np.arange(len(picks)) + 1, "row": picks.indices}
    columns |= {"count": picks.counts, "radius": picks.radii}
    for j, name in enumerate(picks.objectives):
        columns[f"{name}_min"], columns[f"{name}_max"] = picks.ranges[:, j].T
    return columns


def earlier_rows(file: str, archive: Table, keywords: dict[str, Any]) -> pd.DataFrame:
    """Read what an earlier run wrote from an `archive` like this one."""
    if (kind := Path(file).suffix.lower()) == ".json":
        try:
            saved = json.loads(Path(file).read_bytes())
            return pd.DataFrame(saved["rows"] if isinstance(saved, dict) else saved)
        except (ValueError, KeyError):
            raise ValueError(f"--previous: {file} is not JSON that select wrote") from None
    header = None
    if not archive.named and kind in (".csv", ".tsv", ".xlsx"):
        # Columns 0, 1, 2 got a header only if others, such as the run, were added to them.
        header = int(tables.read(file, header=0).values.shape[1] > archive.values.shape[1])
    table = tables.read(file, header=header)
    rows = table.values.copy()
    for name in set(rows) & set(keywords.get("average_by", [])):
        cells = table.text(name)  # 007 and 7 may be different designs
        is_disarmed = cells.str.startswith("'") & ~cells.isin(archive.text(name))
        rows[name] = cells.mask(is_disarmed, cells.str[1:])
    return rows
