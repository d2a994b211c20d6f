"""`paretoid select`: its options."""

from typing import Annotated

import typer

from paretoid.cli import options as shared
from paretoid.cli.options import SEARCH, WRITE, flag, given, numbers, option, per_objective

_PICKS = "Picks"
_ALONE = {"weights", "knees"}  # the questions that need no picks


def select(
    file: shared.File,
    *,
    k: Annotated[int | None, option(_PICKS, "How many rows to pick.", "-k", metavar="N")] = None,
    max_error: Annotated[
        float | None,
        option(_PICKS, "In place of -k: leave every candidate this near a pick.", metavar="X"),
    ] = None,
    include: Annotated[
        str | None, option(_PICKS, "Rows that must be picked, from 0.", metavar="ROWS")
    ] = None,
    keep_extremes: Annotated[
        bool, option(_PICKS, "Pick the best row of each objective.", "--keep-extremes")
    ] = False,
    by: Annotated[
        str | None,
        option(_PICKS, "Pick for each: columns, run, file, folder or parent.", metavar="NAMES"),
    ] = None,
    near: Annotated[
        str | None,
        option(_PICKS, "Pick near these levels: cost=30. Without -k, one row.", metavar="LEVELS"),
    ] = None,
    previous: Annotated[
        str | None,
        option(_PICKS, "An earlier output, whose picks stay unless beaten.", metavar="FILE"),
    ] = None,
    curve: Annotated[
        bool, option(_PICKS, "Give the indicator for 1 to k picks, to help choose k.", "--curve")
    ] = False,
    questions: shared.Questions,
    data: shared.Data,
    method: shared.MethodName = None,
    indicator: shared.IndicatorName = None,
    ref: shared.Ref = None,
    effort: shared.Effort = None,
    representative: Annotated[
        str | None, option(SEARCH, "medoid or centroid, for clustering methods.", metavar="NAME")
    ] = None,
    random_state: shared.RandomState = 0,
    n_jobs: shared.Jobs = None,
    scheduler: shared.Scheduler = None,
    progress: shared.Progress = None,
    output: shared.Output = None,
    details: Annotated[
        bool, option(WRITE, "Add each pick's count of candidates and their ranges.", "--details")
    ] = False,
    as_json: shared.Json = False,
    plot: shared.Plot = None,
    report: shared.Report = None,
    reading: shared.Reading,
    context: typer.Context,
) -> None:
    """Pick k rows that represent the trade-offs in an archive.

    Example: paretoid select designs.csv -k 10 --objectives cost,range --maximise range

    A quoted pattern, such as 'runs/*.parquet', reads many files as one archive.
    """
    asked = given(**vars(questions))
    if k is None and (curve or not (given(max_error=max_error, near=near) or _ALONE & set(asked))):
        raise ValueError(
            "say how many rows to pick with -k" + ", or give --max-error" * (not curve)
        )
    if curve:
        for name in asked | given(max_error=max_error, details=details or None, report=report):
            raise ValueError(f"--curve picks no rows, so {flag(name)} does not apply")

    from paretoid.cli import groups, many, picks
    from paretoid.cli.archive import archive, naming_cells
    from paretoid.cli.destinations import Destinations
    from paretoid.cli.head_start import head_start
    from paretoid.cli.patterns import are_small, sources
    from paretoid.cli.rows import earlier_rows
    from paretoid.cli.screen import compile_notice, wants_progress
    from paretoid.cli.source import opened

    inputs = sources(file, reading, scheduler)
    to = Destinations(inputs.paths, output, as_json, plot, report)
    searching = given(
        max_error=max_error,
        include=include and numbers("--include", include, int),
        keep_extremes=keep_extremes or None,
        near=near and per_objective("--near", near),
        method=method,
        indicator=indicator,
        ref=ref and per_objective("--ref", ref),
        effort=effort,
        representative=representative,
        random_state=random_state,
        n_jobs=n_jobs,
    )
    if inputs.is_pattern and (scheduler is not None or not are_small(inputs.paths)):
        whole = given(by=by, near=near, previous=previous, curve=curve or None, report=report)
        for name in asked | whole:
            raise ValueError(f"{flag(name)} needs the whole archive in memory, not in partitions")
        searching["progress"] = wants_progress(progress, long=True)
        many.send_from_many(file, k, scheduler, reading, data, searching, to, details=details)
        return
    is_annealed = method in (None, "auto") and indicator in (None, "auto", "igd") and not curve
    with (
        opened(file, reading, is_many=inputs.is_pattern) as table,
        naming_cells(table),
        compile_notice(),
        head_start(n_jobs if is_annealed else 1),
    ):
        frame, keywords = archive(table, data)
        keywords |= searching | {"progress": wants_progress(progress, long=len(frame) > 100_000)}
        if by is not None and (keys := groups.keys(table, frame, by, data)):
            keywords["by"] = keys if len(keys) > 1 else keys[0]
        if previous is not None:
            keywords["previous"] = earlier_rows(previous, table, keywords)
        if curve and k is not None:
            picks.send_curve(table, frame, k, keywords, to)
        else:
            picks.send_picks(table, frame, k, keywords, questions, to, context, details=details)
