"""A selection in words."""

from paretoid.selection.candidates.archive import Archive
from paretoid.selection.options import Options

_MAX_LISTED = 12


def describe_archive(archive: Archive, picks: int, candidates: int) -> list[str]:
    """Return a few lines on the columns that were used, the rows dropped and the scale."""
    aims, table = archive.objectives, archive.table
    names = aims.names if table.is_named else [f"column {name}" for name in aims.names]
    rows = candidates + sum(archive.dropped.values())
    groups = f" in {len(archive.pools)} groups" if archive.is_grouped else ""
    directions = (
        f"{name} ({'maximise' if upwards else 'minimise'})"
        for name, upwards in zip(names, aims.maximise, strict=True)
    )
    lines = [
        f"Picked {picks:,} of {candidates:,} candidates{groups}, from {rows:,} rows.",
        f"Objectives: {', '.join(directions)}",
    ]
    if others := [str(name) for at, name in enumerate(table.names) if at not in aims.columns]:
        more = f" and {len(others) - _MAX_LISTED} more" if len(others) > _MAX_LISTED else ""
        lines.append(f"Other columns: {', '.join(others[:_MAX_LISTED])}{more}")
    if archive.dropped:
        reasons = (f"{count:,} {reason}" for reason, count in archive.dropped.items())
        lines.append(f"Dropped: {', '.join(reasons)}")
    if picks == sum(len(pool.rows) for pool in archive.pools):
        lines.append(f"There are only {picks:,} distinct candidates, so all are returned.")
    lines.append(f"Scale: {archive.scale.name}")
    for at in archive.scale.tails:
        start = archive.scale.origin[at] + archive.scale.unit[at]
        lines.append(f"Compressed the far tail of {names[at]}, beyond {start:.4g}")
    for at in archive.scale.kept_tails:
        lines.append(f"A far tail flattens {names[at]} on this linear scale; where can bound it.")
    return lines


def describe_method(options: Options) -> str:
    """Return the method, and how it was told to depart from its defaults."""
    changed = options.changed("indicator", "effort", "representative", "max_error")
    return ", ".join([options.method, *(f"{name} {getattr(options, name)}" for name in changed)])
