"""The indicators and methods of selection, as two tables.

Checks, dispatch, summaries, pictures and help text all read them. This module imports no library,
so that help is instant, and a search is imported only when it runs.
"""

from typing import NamedTuple

FIXED = "include or keep_extremes"


class Method(NamedTuple):
    """A way to pick k candidates."""

    name: str
    search: str  # a function under `selection.search`, from a `SubsetProblem` to the picks
    honours: tuple[str, ...] = (FIXED, "previous")  # of the options that not every method can
    partitions: bool = False  # the search returns clusters instead, and each gives one pick
    nested: bool = False  # the first few picks are a selection too, so their order is kept
    presort: bool = True  # the search needs its points in spatial order, as all that partition do


class Indicator(NamedTuple):
    """A measure of how good the picks are."""

    name: str
    label: str  # in sentences and pictures
    attribute: str  # the property of a `Selection` that gives it
    purpose: str  # for help text
    methods: tuple[str, ...]  # those that can optimise it
    # A module under `selection.search`, with `measure`, a search for each method, and a `curve` if
    # it has a quicker way than to measure each k.
    # A mean distance has none: the methods' own searches minimise it.
    module: str | None = None
    plus: bool = False  # distances count only the objectives in which the pick is worse
    maximise: bool = False
    takes_ref: bool = False  # it is measured up to a reference point, so on a linear scale
    unit: str = ""
    reading: str = "Where the curve flattens, more picks add little"  # the caption of its curve
    meaning: str = ""  # for the reader of a report; without it, `purpose` stands there


def _clustering(name: str, search: str) -> Method:
    return Method(name, search, ("representative",), partitions=True)


METHODS = {
    method.name: method
    for method in [
        Method(
            "auto", "auto.search.search", (FIXED, "previous", "effort", "max_error"), presort=False
        ),
        _clustering("kmeans", "partitioning.kmeans_clusters"),
        Method("kmedoids", "partitioning.kmedoids_picks"),
        Method("greedy", "greedy.greedy", nested=True),
        Method("greedy-removal", "removal.greedy_removal"),
        _clustering("ward", "linkage.chained_clusters"),
        _clustering("weighted", "linkage.chained_clusters"),
        _clustering("single", "linkage.single_clusters"),
        _clustering("complete", "linkage.chained_clusters"),
        Method("farthest", "greedy.farthest", nested=True),
    ]
}

_OWN = "auto", "greedy"  # the methods that an indicator's own module provides

INDICATORS = {
    indicator.name: indicator
    for indicator in [
        Indicator(
            "auto",
            "regret",
            "regret",
            "covers the front and leaves little regret",
            tuple(METHODS),  # but for the others it stands for IGD: see `Options.goal`
            module="balance",
            unit="%",
            meaning="what one loses on average, whatever one's preferences, by choosing among the "
            "picks and not among all candidates. Lower is better",
        ),
        Indicator(
            "igd",
            "IGD",
            "igd",
            "mirrors the archive",
            tuple(METHODS),
            meaning="inverted generational distance, the mean distance from a candidate to its "
            "nearest pick. Lower is better",
        ),
        Indicator(
            "igd+",
            "IGD+",
            "igd_plus",
            "favours knees",
            ("auto", "greedy", "kmedoids"),
            plus=True,
            meaning="the mean distance from a candidate to its nearest pick, counting only the "
            "objectives in which the pick is worse. Lower is better",
        ),
        Indicator(
            "hypervolume",
            "hypervolume",
            "hypervolume",
            "dominates the most",
            _OWN,
            module="hypervolume",
            maximise=True,
            takes_ref=True,
            meaning="the size of the region that the picks beat, up to a reference point. Higher "
            "is better",
        ),
        Indicator(
            "epsilon",
            "epsilon",
            "epsilon",
            "bounds the worst loss",
            _OWN,
            module="epsilon",
            meaning="the most that one can lose in any objective by taking the best pick in place "
            "of a candidate. Lower is better",
        ),
        Indicator(
            "r2",
            "R2",
            "r2",
            "serves any weights",
            _OWN,
            module="r2",
            meaning="how far the best pick falls short of the ideal, on average over all ways to "
            "weigh the objectives. Lower is better",
        ),
        Indicator(
            "energy",
            "energy",
            "energy",
            "spreads evenly",
            _OWN,
            module="energy",
            reading="Where the curve steepens, the picks begin to crowd",
            meaning="how much the picks crowd each other. The lower, the more evenly they lie",
        ),
    ]
}

SCORES = tuple(name for name in INDICATORS if name != "auto")  # those that any set has
