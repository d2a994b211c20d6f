"""`paretoid score`: its options."""

from typing import Annotated

import typer

from paretoid.catalogue import SCORES
from paretoid.cli import options as shared
from paretoid.cli.options import flag, given, option, per_objective

_SETS, _TEST = "Sets", "Summary by algorithm"


def score(
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE...", help="As for select. Several files, or a pattern, are each a set."
        ),
    ],
    *,
    by: Annotated[
        str | None,
        option(_SETS, "Columns, run, file, folder or parent; or none.", metavar="NAMES"),
    ] = None,
    k: Annotated[
        int | None, option(_SETS, "First reduce each set to N picks.", "-k", metavar="N")
    ] = None,
    reference: Annotated[
        str | None,
        option(_SETS, "The reference front. Default: the sets' joint front.", metavar="FILE"),
    ] = None,
    reference_reading: Annotated[
        list[str] | None,
        option(_SETS, "Its reading option, as sheet=front. May be repeated.", metavar="NAME=VALUE"),
    ] = None,
    indicators: Annotated[
        str | None, option(_SETS, f"Some of {', '.join(SCORES)}.", metavar="NAMES")
    ] = None,
    ref: Annotated[
        str | None,
        option(
            _SETS, "The hypervolume's reference point, in the input's units.", metavar="NUMBERS"
        ),
    ] = None,
    summary: Annotated[
        bool, option(_TEST, "Write the summary in place of each set's scores.", "--summary")
    ] = False,
    baseline: Annotated[
        str | None,
        option(_TEST, "What to test against. Default: the first.", metavar="NAME"),
    ] = None,
    alpha: Annotated[float, option(_TEST, "The significance level.", metavar="X")] = 0.05,
    data: shared.Data,
    method: shared.MethodName = None,
    indicator: shared.IndicatorName = None,
    effort: shared.Effort = None,
    random_state: shared.RandomState = 0,
    n_jobs: shared.Jobs = None,
    progress: shared.Progress = None,
    output: shared.Output = None,
    as_json: shared.Json = False,
    plot: shared.Plot = None,
    reading: shared.Reading,
) -> None:
    """Measure sets of solutions by IGD, IGD+, hypervolume, epsilon, R2 and energy.

    Example: paretoid score runs.csv --objectives 'f*' --by algorithm,run --reference front.txt

    Sets are measured as they are, unless you give --pareto-filter or -k.
    """
    picking = given(method=method, indicator=indicator, effort=effort)
    for name in picking if k is None else ():
        advice = "; to choose the columns, use --indicators" * (name == "indicator")
        raise ValueError(f"{flag(name)} says how rows are picked, so it needs -k{advice}")
    if reference_reading and reference is None:
        raise ValueError("--reference-reading applies to --reference, and there is none")

    from paretoid import scoring
    from paretoid.cli import scores, study
    from paretoid.cli.archive import archive, naming_cells
    from paretoid.cli.destinations import Destinations
    from paretoid.cli.screen import compile_notice, wants_progress
    from paretoid.cli.source import opened
    from paretoid.significance import check_level

    check_level(alpha)
    paths, is_many = study.matched(files)
    front = study.Reference.named(reference, reference_reading or [])
    to = Destinations([*paths, *(reading.join or []), *front.paths], output, as_json, plot)
    with (
        opened(files if is_many else files[0], reading, is_many=is_many) as table,
        naming_cells(table),
        compile_notice(),
    ):
        frame, keywords = archive(table, data)
        keys = study.keys(table, frame, by, data)
        if not keys and (summary or baseline is not None):
            raise ValueError("a summary needs sets: give --by, such as --by algorithm,run")
        keywords |= picking | given(
            indicators=indicators and [name.strip().lower() for name in indicators.split(",")],
            ref=ref and per_objective("--ref", ref),
            by=keys or None,
        )
        shown = wants_progress(progress, long=len(frame) > 100_000)
        with front.opened(by_name=table.named) as (source, rows):
            keywords |= {"random_state": random_state, "n_jobs": n_jobs, "progress": shown}
            result = scoring.score(frame, k, reference=rows, **keywords)
    result = study.with_empty_files(result, table, paths)
    scores.send(result, table, source, k, scores.Test(baseline, alpha), to, as_summary=summary)
