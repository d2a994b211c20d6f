"""`paretoid compare`."""

from typing import Annotated, Any

from paretoid.catalogue import INDICATORS
from paretoid.cli import options as shared
from paretoid.cli.options import given, option, per_objective

_RUNS = "Comparison"


def compare(
    file: shared.File,
    *,
    k: Annotated[int, option(_RUNS, "How many rows to pick.", "-k", metavar="N")],
    methods: Annotated[
        str | None,
        option(_RUNS, "The rest are tested against the first. Default: all.", metavar="NAMES"),
    ] = None,
    runs: Annotated[int, option(_RUNS, "How many seeds.", metavar="N")] = 11,
    alpha: Annotated[float, option(_RUNS, "The significance level.", metavar="X")] = 0.05,
    data: shared.Data,
    indicator: shared.IndicatorName = "igd",
    ref: shared.Ref = None,
    random_state: shared.RandomState = 0,
    n_jobs: shared.Jobs = None,
    progress: shared.Progress = None,
    output: shared.Output = None,
    as_json: shared.Json = False,
    plot: shared.Plot = None,
    reading: shared.Reading,
) -> None:
    """Run the selection methods on an archive, and give each one's indicator, rank and time.

    Example: paretoid compare front.dat -k 100 --plot methods.png
    """
    from paretoid import comparison, select
    from paretoid.cli.archive import archive, naming_cells
    from paretoid.cli.destinations import Destinations
    from paretoid.cli.patterns import sources
    from paretoid.cli.screen import compile_notice, say, say_test, wants_progress
    from paretoid.cli.source import introduce, opened

    indicator = indicator or "igd"
    inputs = sources(file, reading, None)
    to = Destinations(inputs.paths, output, as_json, plot)
    with (
        opened(file, reading, is_many=inputs.is_pattern) as table,
        naming_cells(table),
        compile_notice(),
    ):
        frame, keywords = archive(table, data)
        keywords |= given(indicator=indicator, ref=ref and per_objective("--ref", ref))
        scores = comparison.compare(
            frame,
            k,
            runs=runs,
            alpha=alpha,
            random_state=random_state,
            n_jobs=n_jobs,
            progress=wants_progress(progress, long=True),
            **given(methods=methods and [name.strip() for name in methods.split(",")]),
            **keywords,
        )
        first = select(frame, k, method=scores.index[0], n_jobs=n_jobs, **keywords)
    introduce(table)
    say(*first._archive_lines())
    opening = f"Mean {INDICATORS[indicator].label} and median seconds of {runs} runs."
    say_test(opening, scores.index[0], alpha, runs)

    def draw() -> Any:
        from paretoid.plots import plot_comparison

        return plot_comparison(scores)

    rows = scores.reset_index().set_axis([""] * len(scores))
    to.send(rows, lambda: {"k": k, "indicator": indicator, "runs": runs, "alpha": alpha}, draw)
