"""The comments at the top of MOEA Framework's result files, which say what the columns are."""

import re
from typing import Any

from paretoid.tables.header import Layout

_SETTING = re.compile(r"#\s*(?:NumberOf)?([\w.]+)\s*=\s*(.*\S)")
_DEFINITION = re.compile(r'(?:[\w.]+\.)?(\w+)\((?:".*",)?([-+\d.,E ]+)\)')
_RELATIONS = {
    "Equal": ["=="],
    "NotEqual": ["!="],
    "LessThan": ["<"],
    "LessThanOrEqual": ["<="],
    "GreaterThan": [">"],
    "GreaterThanOrEqual": [">="],
    "Between": [">=", "<="],
}


def declared(top: list[str], layout: Layout) -> dict[str, Any]:
    """Return the keywords of `select` for rows of variables, objectives and perhaps constraints."""
    settings = {found[1]: found[2] for found in map(_SETTING.match, top) if found}
    counts = [settings.get(name, "") for name in ("Variables", "Objectives")]
    if layout.names or not all(map(str.isdecimal, counts)):
        return {}
    if (end := sum(map(int, counts))) > layout.width:
        return {}
    keywords: dict[str, Any] = {"objectives": list(range(int(counts[0]), end))}
    if any("Maximize" in value for value in settings.values()):
        keywords["maximise"] = None
    if settings.get("Constraints") == str(layout.width - end):
        for number, column in enumerate(range(end, layout.width), 1):
            definition = settings.get(f"Constraint.{number}.Definition", "Equal(0)")
            if bounds := _bounds(definition):
                keywords.setdefault("where", []).extend(f"{column}{bound}" for bound in bounds)
            else:
                layout.notes.append(f"did not apply the constraint {definition} in column {column}")
    return keywords


def _bounds(definition: str) -> list[str]:
    """Return a definition such as LessThanOrEqual(0.0) as comparisons, or none if it is unknown."""
    parts = _DEFINITION.fullmatch(definition)
    if not parts or parts[1] not in _RELATIONS:
        return []
    relations, limits = _RELATIONS[parts[1]], parts[2].split(",")
    return list(map(str.__add__, relations, limits)) if len(relations) == len(limits) else []
