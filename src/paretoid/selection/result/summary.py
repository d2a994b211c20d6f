"""A selection in words."""

from typing import TYPE_CHECKING

from paretoid.selection.candidates.archive import Archive
from paretoid.selection.methods import Plan

if TYPE_CHECKING:
    from paretoid.selection.result.selection import Selection

_MAX_LISTED = 12


def describe(picks: "Selection", archive: Archive, plan: Plan) -> str:
    """Return a few lines on what was used, what was dropped and how good the picks are."""
    aims, table = archive.objectives, archive.table
    names = aims.names if table.is_named else [f"column {name}" for name in aims.names]
    candidates = int(picks.counts.sum())
    groups = f" in {len(archive.pools)} groups" if archive.is_grouped else ""
    directions = (
        f"{name} ({'maximise' if upwards else 'minimise'})"
        for name, upwards in zip(names, aims.maximise, strict=True)
    )
    lines = [
        f"Picked {len(picks):,} of {candidates:,} candidates{groups}, from {table.count:,} rows.",
        f"Objectives: {', '.join(directions)}",
    ]
    if others := [str(name) for at, name in enumerate(table.names) if at not in aims.columns]:
        more = f" and {len(others) - _MAX_LISTED} more" if len(others) > _MAX_LISTED else ""
        lines.append(f"Other columns: {', '.join(others[:_MAX_LISTED])}{more}")
    if picks.dropped:
        reasons = (f"{count:,} {reason}" for reason, count in picks.dropped.items())
        lines.append(f"Dropped: {', '.join(reasons)}")
    if len(picks) == sum(len(pool.rows) for pool in archive.pools):
        lines.append(f"There are only {len(picks):,} distinct candidates, so all are returned.")
    lines.append(f"Scale: {archive.scale.name}")
    for at in archive.scale.tails:
        start = archive.scale.origin[at] + archive.scale.unit[at]
        lines.append(f"Compressed the far tail of {names[at]}, beyond {start:.4g}")
    for at in archive.scale.kept_tails:
        lines.append(f"A far tail flattens {names[at]} on this linear scale; where can bound it.")
    lines.append(f"Method: {_method(plan)}")
    quality = f"IGD {picks.igd:.4g}; farthest candidate {picks.radii.max():.4g} from its pick"
    if plan.indicator == "igd+":
        quality = f"IGD+ {picks.igd_plus:.4g}; {quality}"
    if plan.indicator == "hypervolume" or archive.ref is not None:
        kind = "exact" if picks.hypervolume_exact else "estimated"
        ref = ", ".join(f"{value:.4g}" for value in picks.ref)
        quality = f"hypervolume {picks.hypervolume:.6g} ({kind}) up to ({ref}); {quality}"
    return "\n".join([*lines, f"Quality: {quality}"])


def _method(plan: Plan) -> str:
    changed = (
        f"{option} {value}"
        for option, value, default in zip(plan._fields[1:], plan[1:], Plan()[1:], strict=True)
        if value != default
    )
    return ", ".join([plan.method, *changed])
