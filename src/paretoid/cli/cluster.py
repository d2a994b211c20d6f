"""`paretoid cluster`: its options, and the fit that they ask for."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from paretoid.cli import options as shared
from paretoid.cli.options import SEARCH, WRITE, given, option

if TYPE_CHECKING:
    from paretoid.cli.features import Takes

_DATA = "Clusters"
_ESTIMATORS = {"pareto": "ParetoClustering", "fmfcmdm": "FMFCMDM"}
_DISTANCES = (
    "cosine, manhattan, gower, haversine (of latitude, longitude), or some of euclidean, "
    "standardised, mahalanobis, path and diffusion"
)


def cluster(
    file: shared.File,
    *,
    n_clusters: Annotated[
        str,
        option(
            _DATA, "A number, a range such as 2-10, or auto.", "-k", "--n-clusters", metavar="N"
        ),
    ] = "auto",
    level: Annotated[
        int | None, option(_DATA, "Another of the levels that the summary lists.", metavar="N")
    ] = None,
    noise: Annotated[bool, option(_DATA, "Label background rows -1.", "--noise")] = False,
    stability: Annotated[
        bool, option(_DATA, "Say how well each comes back in 20 resamples.", "--stability")
    ] = False,
    columns: shared.Columns,
    method: Annotated[
        str, option(SEARCH, "pareto, or fmfcmdm for the paper's method.", metavar="NAME")
    ] = "pareto",
    distances: Annotated[
        str | None, option(SEARCH, f"For pareto: {_DISTANCES}.", metavar="NAMES")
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
    scheduler: shared.Scheduler = None,
    progress: shared.Progress = None,
    output: shared.Output = None,
    as_json: shared.Json = False,
    plot: shared.Plot = None,
    report: shared.Report = None,
    save: Annotated[
        Path | None, option(WRITE, "Write the model, for paretoid predict.", metavar="FILE")
    ] = None,
    reading: shared.Reading,
) -> None:
    """Cluster a table, vectors or sparse rows, and write each row with its cluster.

    Example: paretoid cluster customers.csv --noise -o segments.csv --report report.html
    """
    from paretoid.cli import patterns
    from paretoid.cli.cluster_answer import send_clusters
    from paretoid.cli.destinations import Destinations
    from paretoid.cli.features import Features, choose_features
    from paretoid.cli.screen import compile_notice, wants_progress
    from paretoid.cli.source import opened

    sources = patterns.sources(file, reading, scheduler)
    is_in_parts = sources.are_partitions(output)
    to = Destinations(sources.paths, None if is_in_parts else output, as_json, plot, report, save)
    settings = given(
        n_clusters=_count(n_clusters),
        distances=distances and [name.strip().lower() for name in distances.split(",")],
        categorical=columns.categorical and False,
        noise=noise or None,
        standardise=standardise or None,
        m=m,
        population=population,
        generations=generations,
        random_state=random_state,
        n_jobs=n_jobs,
    )
    model = _estimator(method, settings, given(level=level, sample_weight=columns.sample_weight))
    takes = _takes(model)

    def fit(features: Features) -> Any:
        if features.categorical:
            model.set_params(categorical=features.categorical)
        model.set_params(progress=wants_progress(progress, long=features.X.size > 10_000))
        model.fit(features.X, **features.fitting)
        return model if level is None else _at_level(model, level)

    if is_in_parts:
        from paretoid.cli.cluster_many import cluster_partitions
        from paretoid.cli.partitioned import refuse

        refuse({"--json": as_json, "--plot": plot, "--report": report})
        refuse({"--known-labels": columns.known_labels, "--sample-weight": columns.sample_weight})
        model.set_params(progress=wants_progress(progress, long=True))
        cluster_partitions(
            sources, reading, columns, takes, model, fit, output, save, with_stability=stability
        )
        return
    with opened(file, reading, is_many=sources.is_pattern, sparse=True) as table, compile_notice():
        if table.sparse is not None and method.lower() != "pareto":
            raise ValueError(f"--method {method} does not take a sparse matrix")
        features = choose_features(table, columns, takes)
        send_clusters(table, features, fit(features), to, with_stability=stability)


def _estimator(method: str, settings: dict[str, Any], for_pareto: dict[str, Any]) -> Any:
    """Return the estimator that `--method` names, refusing options that it does not have."""
    import paretoid
    from paretoid.checks import one_of

    name = one_of("--method", method.lower(), _ESTIMATORS)
    model = getattr(paretoid, _ESTIMATORS[name])()
    for keyword in [
        *(settings.keys() - model.get_params()),
        *(for_pareto if name != "pareto" else ()),
    ]:
        raise ValueError(f"{shared.flag(keyword)} does not apply to --method {method}")
    return model.set_params(**settings)


def _takes(model: Any) -> "Takes":
    from sklearn.utils import get_tags

    from paretoid.clustering.proposers.named import named

    if "haversine" in named(getattr(model, "distances", None)):
        return "places"
    return "tables" if get_tags(model).input_tags.allow_nan else "numbers"


def _at_level(model: Any, level: int) -> Any:
    from paretoid.cli.cluster_summary import level_listing

    levels = model.levels_.assign(chosen=False).to_dict("records")
    if level not in range(len(levels)):
        raise ValueError(f"there is no --level {level}; the levels are {level_listing(levels)}")
    return model.level(level)


def _count(text: str) -> Any:
    if text == "auto":
        return text
    if bounds := re.fullmatch(r"(\d+)\s*(?:-|:|,|\.\.)\s*(\d+)", text):
        return int(bounds[1]), int(bounds[2])
    if not text.isdecimal() or not int(text):
        raise ValueError(f"-k takes a number from 1, a range such as 2-10, or auto, got {text!r}")
    return int(text)
