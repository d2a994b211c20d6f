"""`paretoid score`: the scores as rows, figures and words."""

import json
from io import BytesIO
from typing import Any, NamedTuple

import pandas as pd

from paretoid.catalogue import INDICATORS
from paretoid.cli.destinations import Destinations, added
from paretoid.cli.screen import say, say_test
from paretoid.cli.source import introduce
from paretoid.selection.result.summary import describe_dropped, describe_objectives
from paretoid.significance import runs_of, summarise
from paretoid.tables import Table, write_json
from paretoid.views import counted

_MAX_LISTED = 40  # algorithms in the summary on standard error


class Test(NamedTuple):
    """The options of `summarise`."""

    baseline: Any
    alpha: float


def send(
    scores: pd.DataFrame,
    table: Table,
    reference: Table | None,
    k: int | None,
    test: Test,
    to: Destinations,
    *,
    as_summary: bool,
) -> None:
    """Say what was measured and how the algorithms differ, and write the scores or the summary."""
    is_grouped, summary = scores.index.names != [None], None
    if scores.index.nlevels > 1 or as_summary or test.baseline is not None:
        names = runs_of(scores, None)[0].get_level_values(-1)
        test = test._replace(baseline={str(n): n for n in names}.get(test.baseline, test.baseline))
        summary = summarise(scores, **test._asdict())
    for source in filter(None, [table, reference]):
        introduce(source)
    say(*_basis(scores, table, reference, k))
    if not is_grouped and table.runs[-1] > 1:
        say(f"The file has {table.runs[-1]:,} runs, which --by run would score apart.")
    if summary is not None:
        _say_summary(summary, list(scores), test, k)

    def figures() -> dict[str, Any]:
        result = {"k": k} | {str(name): fact for name, fact in scores.attrs.items()}
        if summary is not None:
            write_json(_rows(summary), text := BytesIO())
            result |= test._asdict() | {"summary": json.loads(text.getvalue())}
        return result

    def draw() -> Any:
        from paretoid.plots import plot_scores

        return plot_scores(scores, **test._asdict())

    to.send(_rows(summary if as_summary and summary is not None else scores), figures, draw)


def _rows(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a table with the names of its groups as its first columns."""
    if frame.index.names != [None]:
        names = frame.index.to_frame(index=False).rename(columns=str)
        frame = added(names, {name: frame[name].to_numpy() for name in frame.columns})
    return frame.set_axis([""] * len(frame))


def _basis(scores: pd.DataFrame, table: Table, reference: Table | None, k: int | None) -> list[str]:
    facts, reduced = scores.attrs, "" if k is None else f", each reduced to at most {k:,} picks"
    rows = counted(facts["reference_rows"], "row")
    front = f"their joint front of {rows}" if reference is None else f"{rows} of {reference.source}"
    if reference is None and len(scores) == 1:
        front = f"its own front of {rows}; give --reference for another"
    lines = [
        f"Scored {counted(len(scores), 'set')}{reduced}{',' * bool(reduced)} against {front}.",
        describe_objectives(facts["objectives"], facts["maximise"], table.named),
        *describe_dropped(facts["dropped"]),
    ]
    if empty := facts["empty_groups"]:
        lines.append(f"No row is left of {counted(empty, 'set')}, scored as the worst.")
    lines += facts["scale"]
    if "hypervolume" in scores:
        kind = "exact" if facts["hypervolume_exact"] else "estimated"
        lines.append(f"Hypervolume: {kind}, up to ({', '.join(f'{x:.6g}' for x in facts['ref'])})")
    return lines


def _say_summary(summary: pd.DataFrame, indicators: list[Any], test: Test, k: int | None) -> None:
    """List each algorithm's means and marks."""
    first = summary.index.get_level_values(-1)[0] if test.baseline is None else test.baseline
    say_test("Means of the runs.", first, test.alpha, int(summary["runs"].max()))
    if summary["runs"].max() == 1:
        say(
            "--by names the algorithm and then the run: algorithm,run for columns, folder,file "
            "for algorithm/FUN1.tsv, or parent,folder for algorithm/1/FUN.tsv."
        )
    shown = summary.iloc[:_MAX_LISTED]
    cells = {
        INDICATORS[name].label: shown[name].map("{:.4g} ".format) + shown[f"{name}_mark"]
        for name in indicators
    }
    say(*pd.DataFrame({"runs": shown["runs"]} | cells).to_string(index_names=False).splitlines())
    if "?" in set(summary.get("energy_mark", [])):
        advice = "give -k" if k is None else f"some sets have fewer than {k:,} rows"
        say(f"?: energy grows with a set's size, so it is tested only at one size; {advice}.")
    if len(shown) < len(summary):
        say(f"and {len(summary) - len(shown):,} more: write them all with --summary")
