"""`paretoid select`: the questions that can be asked of a selection."""

from typing import Any

import pandas as pd

from paretoid.cli.options import Questions, flag, given, numbers, per_objective
from paretoid.cli.rows import whole_rows
from paretoid.cli.screen import say
from paretoid.cli.source import find
from paretoid.selection import Selection, select
from paretoid.tables import Table


def answers(
    frame: pd.DataFrame, k: int | None, keywords: dict[str, Any], questions: Questions
) -> tuple[Selection, Selection | None, Selection | None]:
    """Return the result, and any compromise and knees. Without k, one of those is the result."""
    has_picks, near = k is not None or "max_error" in keywords, None
    if not has_picks:
        for name in keywords.keys() & {"include", "keep_extremes", "previous"}:
            raise ValueError(f"{flag(name)} needs -k")
        if questions.knees is None:
            keywords, near = keywords | {"near": None}, keywords.get("near")
    picks = select(frame, k if has_picks else 1, **keywords)
    if questions.zoom is not None:
        if k is None or not 1 <= questions.zoom <= len(picks):
            wanted = f"a pick from 1 to {len(picks)}"
            raise ValueError(f"--zoom needs -k, and {wanted}, got {questions.zoom}")
        picks = picks.zoom(questions.zoom - 1, k)
    best = None
    if questions.weights is not None or near is not None:
        best = picks.best(
            per_objective("--weights", questions.weights) if questions.weights else 1, near=near
        )
    knees = None if questions.knees is None else picks.knees(questions.knees)
    result = next(
        found for found in (picks if has_picks else None, knees, best) if found is not None
    )
    return result, best, knees


def follow_up(
    table: Table, picks: Selection, keywords: dict[str, Any], questions: Questions
) -> pd.DataFrame | None:
    """Return the table that a question about particular picks puts in their place."""
    if questions.alternatives is None:
        for name in given(variables=questions.variables, within=questions.within):
            raise ValueError(f"{flag(name)} applies to --alternatives")
    elif questions.versus is not None:
        raise ValueError("--versus and --alternatives each write a table, so give one of them")

    def position(option: str, pick: int) -> int:
        if not 1 <= pick <= len(picks):
            raise ValueError(f"{option} needs a pick from 1 to {len(picks)}, got {pick}")
        return pick - 1

    if questions.versus is not None:
        if len(pair := numbers("--versus", questions.versus, int)) != 2:
            raise ValueError(f"--versus takes two picks, as in 1,2, got {questions.versus!r}")
        exchange = picks.versus(*(position("--versus", pick) for pick in pair))
        return exchange.reset_index().set_axis([""] * len(exchange))
    if questions.alternatives is None:
        return None
    pick, *count = numbers("--alternatives", questions.alternatives, int)
    if len(count) > 1:
        raise ValueError("--alternatives takes a pick and how many rows, as in 2,5")
    named = questions.variables and list(map(str, find(table, "--variables", questions.variables)))
    options = given(variables=named, within=questions.within)
    found = picks.alternatives(position("--alternatives", pick), *count, **options)
    if not len(found):
        say(f"No other design does nearly as well as pick {pick}; --within allows more loss.")
    return whole_rows(table, picks, found, keywords).rename_axis("alternative")
