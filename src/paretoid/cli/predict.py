"""`paretoid predict`: its options."""

from pathlib import Path
from typing import Annotated

import typer

from paretoid.cli import options as shared
from paretoid.cli.options import option


def predict(
    model: Annotated[
        Path, typer.Argument(metavar="MODEL", help="A file that cluster --save wrote.")
    ],
    file: shared.File,
    *,
    columns: Annotated[
        str | None,
        option("Columns", "The features in order, if the model's had no names.", metavar="COLUMNS"),
    ] = None,
    n_jobs: shared.Jobs = None,
    scheduler: shared.Scheduler = None,
    output: shared.Output = None,
    as_json: shared.Json = False,
    reading: shared.Reading,
) -> None:
    """Label new rows with a saved model, and mark those unlike any training row.

    Example: paretoid predict model next_month.csv -o segments.csv
    """
    from paretoid.cli import new_rows, partitioned, patterns
    from paretoid.cli.destinations import Destinations
    from paretoid.cli.screen import compile_notice, say
    from paretoid.cli.source import opened
    from paretoid.clustering.saving.loaded import load

    loaded, sources = load(model, n_jobs=n_jobs), patterns.sources(file, reading, scheduler)
    if sources.are_partitions(output):
        partitioned.refuse({"--json": as_json})
        outputs = partitioned.Outputs.at(output, [*sources.paths, str(model)])
        files = partitioned.files_of(sources, reading)
        wanted = new_rows.wanted_by(loaded, files.first, columns)
        with patterns.connected(scheduler), compile_notice():
            tally = outputs.write(files, loaded, wanted, marked=True)
        say(f"{file}: {len(sources.paths):,} files", *tally.lines(), outputs.written(files))
        return
    to = Destinations([*sources.paths, str(model)], output, as_json)
    with opened(file, reading, is_many=sources.is_pattern, sparse=True) as table, compile_notice():
        new_rows.send_labels(table, loaded, new_rows.wanted_by(loaded, table, columns), to)
