"""`paretoid cluster`: its options."""

import re
from typing import Annotated, Any

from paretoid.cli import options as shared
from paretoid.cli.options import SEARCH, given, option

_DATA = "Clusters"


def cluster(
    file: shared.File,
    *,
    n_clusters: Annotated[
        str,
        option(
            _DATA, "A number, a range such as 2-10, or auto.", "-k", "--n-clusters", metavar="N"
        ),
    ] = "auto",
    columns: Annotated[
        str | None,
        option(_DATA, "The features. Default: numbers, less ids and classes.", metavar="COLUMNS"),
    ] = None,
    exclude: Annotated[
        str | None, option(_DATA, "Columns that are no features.", metavar="COLUMNS")
    ] = None,
    known_labels: Annotated[
        str | None,
        option(_DATA, "Some rows' classes; empty or -1 is unknown.", metavar="COLUMN"),
    ] = None,
    method: Annotated[
        str, option(SEARCH, "pareto, or fmfcmdm for the paper's method.", metavar="NAME")
    ] = "pareto",
    distances: Annotated[
        str | None, option(SEARCH, "For pareto: the distances to trade off.", metavar="NAMES")
    ] = None,
    standardise: Annotated[
        bool, option(SEARCH, "For fmfcmdm: give each feature the same spread.", "--standardise")
    ] = False,
    m: Annotated[
        float | None, option(SEARCH, "The fuzzifier; larger is softer.", "--m", metavar="X")
    ] = None,
    population: Annotated[
        int | None, option(SEARCH, "For fmfcmdm: solutions a generation.", metavar="N")
    ] = None,
    generations: Annotated[
        int | None, option(SEARCH, "For fmfcmdm: how long to search.", metavar="N")
    ] = None,
    random_state: shared.RandomState = 0,
    n_jobs: shared.Jobs = None,
    progress: shared.Progress = None,
    output: shared.Output = None,
    as_json: shared.Json = False,
    plot: shared.Plot = None,
    report: shared.Report = None,
    reading: shared.Reading,
) -> None:
    """Cluster rows of any shape, and write each with its cluster and memberships.

    Example: paretoid cluster points.csv -k 3 --columns x,y -o clusters.csv --report report.html
    """
    from paretoid.cli import clusters
    from paretoid.cli.destinations import Destinations
    from paretoid.cli.features import choose_features
    from paretoid.cli.screen import compile_notice, wants_progress
    from paretoid.cli.source import opened

    to = Destinations(reading.files(file), output, as_json, plot, report)
    settings = given(
        n_clusters=_count(n_clusters),
        distances=distances and [name.strip() for name in distances.split(",")],
        standardise=standardise or None,
        m=m,
        population=population,
        generations=generations,
        random_state=random_state,
        n_jobs=n_jobs,
    )
    with opened(file, reading) as table, compile_notice():
        features = choose_features(table, columns, exclude, known_labels)
        settings["progress"] = wants_progress(progress, long=features.X.size > 10_000)
        model = clusters.estimator(method, settings).fit(features.X, known_labels=features.known)
        clusters.send_clusters(table, features, model, to)


def _count(text: str) -> Any:
    if text == "auto":
        return text
    if bounds := re.fullmatch(r"(\d+)\s*(?:-|:|,|\.\.)\s*(\d+)", text):
        return int(bounds[1]), int(bounds[2])
    if not text.isdecimal() or not int(text):
        raise ValueError(f"-k takes a number from 1, a range such as 2-10, or auto, got {text!r}")
    return int(text)
