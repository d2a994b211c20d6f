"""`paretoid cluster` on files in partitions: fit on a sample, then label each where it lives."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from paretoid.checks import generator
from paretoid.cli import partitioned, patterns
from paretoid.cli.cluster_answer import summarise
from paretoid.cli.features import Features, Takes, choose_features
from paretoid.cli.new_rows import Wanted, wanted_by
from paretoid.cli.options import Columns, Reading
from paretoid.cli.screen import compile_notice, say
from paretoid.clustering.base.blas import one_blas_thread
from paretoid.clustering.distributed import draw
from paretoid.workers import Workers


def cluster_partitions(
    sources: patterns.Sources,
    reading: Reading,
    columns: Columns,
    takes: Takes,
    model: Any,
    fit: Callable[[Features], Any],
    output: Path | None,
    save: Path | None,
    *,
    with_stability: bool,
) -> None:
    """Cluster the files with `fit`. With `save` and no `output`, no row is labelled."""
    files, outputs = partitioned.files_of(sources, reading), None
    if output is not None or save is None:
        outputs = partitioned.Outputs.at(output, sources.paths)
        outputs.names(files)
    features = choose_features(files.first, columns, takes)
    wanted = _as_in_first_file(features, complete=takes != "tables")
    if features.categorical:
        model.set_params(categorical=features.categorical)
    with patterns.connected(sources.scheduler), compile_notice():
        with Workers(model.n_jobs, progress=model.progress) as workers, one_blas_thread():
            read = partial(partitioned.features_in, wanted)
            drawn = draw(files, model, generator(model.random_state), workers, read)
        rows = drawn.rows.reset_index(drop=True) if wanted.layout else drawn.rows
        model = fit(features := features._replace(X=rows))
        say(f"{sources.file}: {len(sources.paths):,} files, {drawn.seen:,} rows")
        if len(rows) < drawn.seen:
            say(f"The clusters were found in a sample of {len(rows):,} rows, described here.")
        summarise(features, model, with_stability=with_stability)
        if outputs is not None:
            wanted = wanted_by(model, files.first) if wanted.layout else wanted
            tally = outputs.write(files, model, wanted, marked=False)
            say("", *tally.lines(), outputs.written(files))
    if save is not None:
        model.save(save)
        say(f"Wrote {save}")


def _as_in_first_file(features: Features, *, complete: bool) -> Wanted:
    """Read each column of every file as numbers or as categories, as it was in the first."""
    if not hasattr(features.X, "columns"):
        return Wanted(features.names, {}, complete, None)
    kinds = {name: features.X[name].dtype.kind for name in features.names}
    categories = {
        name: () if kind in "biuf" else None
        for name, kind in kinds.items()
        if kind not in "iufmM" or name in features.categorical
    }
    return Wanted(features.names, categories, complete, features.names)
