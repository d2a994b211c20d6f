"""A selection in words."""

from collections import Counter

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.selection.candidates.archive import Archive
from paretoid.selection.candidates.objectives import Objectives, unlogged
from paretoid.selection.candidates.scaling import Scale
from paretoid.selection.options import Options
from paretoid.views import counted

_MAX_LISTED = 12


def describe_archive(archive: Archive, options: Options, picks: int, candidates: int) -> list[str]:
    """Return a few lines on the columns that were used, the rows dropped and the scale."""
    aims, table = archive.objectives, archive.table
    rows = candidates + sum(archive.dropped.values())
    groups = f" in {counted(len(archive.pools), 'group')}" if archive.is_grouped else ""
    lines = [
        f"Picked {picks:,} of {counted(candidates, 'candidate')}{groups}, "
        f"from {counted(rows, 'row')}.",
        describe_objectives(aims.names, aims.maximise, table.is_named),
    ]
    if others := [str(name) for at, name in enumerate(table.names) if at not in aims.columns]:
        more = f" and {len(others) - _MAX_LISTED} more" if len(others) > _MAX_LISTED else ""
        lines.append(f"Other columns: {', '.join(others[:_MAX_LISTED])}{more}")
    lines += describe_dropped(archive.dropped)
    if 1 < picks == sum(len(pool.rows) for pool in archive.pools):
        lines.append(f"There are only {picks:,} distinct candidates, so all are returned.")
    if archive.designs is not None:
        repeats = archive.designs.repeats[archive.eligible.rows]
        counts = " to ".join(map(str, dict.fromkeys([repeats.min(), repeats.max()])))
        lines.append(f"Averaged: {counted(len(repeats), 'design')}, of {counts} rows each")
    if options.near is not None:
        lines.append(f"Near: {_spelt(archive, aims.levels('near', options.near, np.nan))}")
    return lines + describe_scale(archive.scale, aims, table.is_named)


def describe_objectives(names: list[str], maximise: list[bool], are_named: bool) -> str:
    """Return a line with the objectives and their directions."""
    directions = (
        f"{name} ({'maximise' if upwards else 'minimise'})"
        for name, upwards in zip(_titles(names, are_named), maximise, strict=True)
    )
    return f"Objectives: {', '.join(directions)}"


def describe_dropped(dropped: dict[str, int]) -> list[str]:
    """Return a line on the rows that were dropped, if any were."""
    reasons = (f"{count:,} {reason}" for reason, count in dropped.items())
    return [f"Dropped: {', '.join(reasons)}"] if dropped else []


def describe_scale(scale: Scale, aims: Objectives, are_named: bool) -> list[str]:
    """Return a line on the scale, and one for each far tail."""
    names = _titles(aims.names, are_named)
    logs = f", with logarithms of {', '.join(names[at] for at in aims.logs)}" * bool(aims.logs)
    lines = [f"Scale: {scale.name}{logs}"]
    for at in scale.tails:
        start = unlogged(scale.origin + scale.unit, aims.logs)[at]
        lines.append(f"Compressed the far tail of {names[at]}, beyond {start:.4g}")
    for at in scale.kept_tails:
        lines.append(f"A far tail flattens {names[at]} on this linear scale; where can bound it.")
    return lines


def _titles(names: list[str], are_named: bool) -> list[str]:
    return names if are_named else [f"column {name}" for name in names]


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
