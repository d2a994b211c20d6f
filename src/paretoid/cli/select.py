"""`paretoid select`: its options."""

from pathlib import Path
from typing import Annotated

from paretoid.catalogue import METHODS
from paretoid.cli import options as shared
from paretoid.cli.options import SEARCH, WRITE, given, numbers, option

_PICKS = "Picks"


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
        option(_PICKS, "Pick for each group. 'run' splits at empty lines.", metavar="COLUMN"),
    ] = None,
    zoom: Annotated[
        int | None,
        option(_PICKS, "Select again among what this pick, from 1, stands for.", metavar="PICK"),
    ] = None,
    weights: Annotated[
        str | None,
        option(_PICKS, "Find one compromise. Without -k it is the result.", metavar="NUMBERS"),
    ] = None,
    curve: Annotated[
        bool, option(_PICKS, "Give the indicator for 1 to k picks, to help choose k.", "--curve")
    ] = False,
    data: shared.Data,
    method: Annotated[str | None, option(SEARCH, f"{', '.join(METHODS)}.", metavar="NAME")] = None,
    indicator: shared.IndicatorName = "igd",
    ref: shared.Ref = None,
    effort: Annotated[str | None, option(SEARCH, "fast, normal or best.", metavar="NAME")] = None,
    representative: Annotated[
        str | None, option(SEARCH, "medoid or centroid, for clustering methods.", metavar="NAME")
    ] = None,
    random_state: shared.RandomState = 0,
    n_jobs: shared.Jobs = None,
    scheduler: Annotated[
        str | None,
        option(SEARCH, "Run on this Dask cluster, which sees the files too.", metavar="ADDRESS"),
    ] = None,
    progress: shared.Progress = None,
    output: shared.Output = None,
    details: Annotated[
        bool, option(WRITE, "Add each pick's count of candidates and their ranges.", "--details")
    ] = False,
    as_json: shared.Json = False,
    plot: shared.Plot = None,
    report: shared.Report = None,
    reading: shared.Reading,
) -> None:
    """Pick k rows that represent the trade-offs in an archive.

    Example: paretoid select designs.csv -k 10 --objectives cost,range --maximise range

    A quoted pattern, such as 'runs/*.parquet', streams many files as one archive.
    """
    if k is None and (curve or (max_error is None and weights is None)):
        raise ValueError(
            "say how many rows to pick with -k" + ", or give --max-error" * (not curve)
        )
    if curve:
        _refuse_with_curve(
            max_error=max_error, zoom=zoom, weights=weights, details=details or None, report=report
        )

    from paretoid.cli import picks
    from paretoid.cli.archive import archive, groups, naming_cells
    from paretoid.cli.destinations import Destinations
    from paretoid.cli.screen import compile_notice, wants_progress
    from paretoid.cli.source import opened

    to = Destinations(reading.files(file), output, as_json, plot, report)
    searching = given(
        max_error=max_error,
        include=include and numbers("--include", include, int),
        keep_extremes=keep_extremes or None,
        method=method,
        indicator=indicator,
        ref=ref and numbers("--ref", ref),
        effort=effort,
        representative=representative,
        random_state=random_state,
        n_jobs=n_jobs,
    )
    if scheduler is not None or (set(file) & set("*?[") and not Path(file).exists()):
        from paretoid.cli.many import send_from_many

        for name in given(by=by, zoom=zoom, weights=weights, curve=curve or None, report=report):
            raise ValueError(f"--{name} needs the whole archive in memory, not in partitions")
        searching["progress"] = wants_progress(progress, long=True)
        send_from_many(file, k, scheduler, reading, data, searching, to, details=details)
        return
    with opened(file, reading) as table, naming_cells(table), compile_notice():
        frame, keywords = archive(table, data)
        keywords |= searching | {"progress": wants_progress(progress, long=len(frame) > 100_000)}
        if by is not None:
            keywords["by"] = groups(table, frame, by, data)
        if curve and k is not None:
            picks.send_curve(table, frame, k, keywords, to)
        else:
            importance = None if weights is None else numbers("--weights", weights)
            picks.send_picks(table, frame, k, keywords, to, zoom, importance, details=details)


def _refuse_with_curve(**options: object) -> None:
    for name in given(**options):
        raise ValueError(f"--curve picks no rows, so --{name.replace('_', '-')} does not apply")
