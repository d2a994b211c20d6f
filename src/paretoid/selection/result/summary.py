"""A selection in words."""

from collections import Counter

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.selection.candidates.archive import Archive
from paretoid.selection.candidates.objectives import unlogged
from paretoid.selection.options import Options
from paretoid.views import counted

_MAX_LISTED = 12


def describe_archive(archive: Archive, options: Options, picks: int, candidates: int) -> list[str]:
    """Return a few lines on the columns that were used, the rows dropped and the scale."""
    aims, table = archive.objectives, archive.table
    names = aims.names if table.is_named else [f"column {name}" for name in aims.names]
    rows = candidates + sum(archive.dropped.values())
    groups = f" in {counted(len(archive.pools), 'group')}" if archive.is_grouped else ""
    directions = (
        f"{name} ({'maximise' if upwards else 'minimise'})"
        for name, upwards in zip(names, aims.maximise, strict=True)
    )
    lines = [
        f"Picked {picks:,} of {counted(candidates, 'candidate')}{groups}, "
        f"from {counted(rows, 'row')}.",
        f"Objectives: {', '.join(directions)}",
    ]
    if others := [str(name) for at, name in enumerate(table.names) if at not in aims.columns]:
        more = f" and {len(others) - _MAX_LISTED} more" if len(others) > _MAX_LISTED else ""
        lines.append(f"Other columns: {', '.join(others[:_MAX_LISTED])}{more}")
    if archive.dropped:
        reasons = (f"{count:,} {reason}" for reason, count in archive.dropped.items())
        lines.append(f"Dropped: {', '.join(reasons)}")
    if 1 < picks == sum(len(pool.rows) for pool in archive.pools):
        lines.append(f"There are only {picks:,} distinct candidates, so all are returned.")
    if archive.designs is not None:
        repeats = archive.designs.repeats[archive.eligible.rows]
        counts = " to ".join(map(str, dict.fromkeys([repeats.min(), repeats.max()])))
        lines.append(f"Averaged: {counted(len(repeats), 'design')}, of {counts} rows each")
    if options.near is not None:
        lines.append(f"Near: {_spelt(archive, aims.levels('near', options.near, np.nan))}")
    logs = f", with logarithms of {', '.join(names[at] for at in aims.logs)}" * bool(aims.logs)
    lines.append(f"Scale: {archive.scale.name}{logs}")
    for at in archive.scale.tails:
        start = unlogged(archive.scale.origin + archive.scale.unit, aims.logs)[at]
        lines.append(f"Compressed the far tail of {names[at]}, beyond {start:.4g}")
    for at in archive.scale.kept_tails:
        lines.append(f"A far tail flattens {names[at]} on this linear scale; where can bound it.")
    return lines


def describe_changes(archive: Archive, picks: Ints) -> list[str]:
    """Return what became of the previous picks, if there were any, and which picks are new."""
    if archive.earlier is None:
        return []
    numbers = {row: number for number, row in enumerate(picks.tolist(), 1)}
    kept = {pick.row for pick in archive.earlier if pick.fate == "kept"}
    new = [str(number) for row, number in numbers.items() if row not in kept]
    fates = Counter(pick.fate for pick in archive.earlier)
    tally = ", ".join(f"{count} {fate}" for fate, count in fates.items()) or "none"
    lines = [f"Previous picks: {tally}. New picks: {', '.join(new) or 'none'}."]
    for values, fate, row in archive.earlier:
        if fate == "beaten":
            fate = f"dominated, and replaced by {_spelt(archive, archive.values[row])}"
        if fate != "kept":
            lines.append(f"  {_spelt(archive, values)} is {fate}")
    return lines


def _spelt(archive: Archive, values: Floats) -> str:
    form = "{} {:.6g}" if archive.table.is_named else "column {} = {:.6g}"
    pairs = zip(archive.objectives.names, values, strict=True)
    return f"({', '.join(form.format(*pair) for pair in pairs if not np.isnan(pair[1]))})"


def describe_method(options: Options) -> str:
    """Return the method, and how it was told to depart from its defaults."""
    changed = options.changed("indicator", "effort", "representative", "max_error")
    return ", ".join([options.method, *(f"{name} {getattr(options, name)}" for name in changed)])


def describe_optimum(archive: Archive, options: Options) -> str:
    """Say among which picks these are the best."""
    is_held = options.keep_extremes or any(len(pool.included) for pool in archive.pools)
    rivals = "picks" + " of a group" * archive.is_grouped + " that keep the fixed rows" * is_held
    return f"These are optimal: no other {rivals} have a better {options.goal.label}."
