"""Which method can honour which option, and how each is run."""

from typing import NamedTuple

from paretoid.arrays import Floats
from paretoid.checks import one_of
from paretoid.selection.search.problem import Subset, SubsetProblem

_CLUSTERINGS = ("kmeans", "ward", "weighted", "single", "complete")
METHODS = ("auto", "kmeans", "kmedoids", "greedy", "greedy-removal", *_CLUSTERINGS[1:], "farthest")
NESTED = ("greedy", "farthest")  # their first few picks are a selection too, so order matters
EFFORTS = ("fast", "normal", "best")
REPRESENTATIVES = ("medoid", "centroid")
_TAKING_INDICATOR = {
    "igd": METHODS,
    "igd+": ("auto", "greedy", "kmedoids"),
    "hypervolume": ("auto", "greedy"),
}
INDICATORS = tuple(_TAKING_INDICATOR)


class Plan(NamedTuple):
    """How to pick."""

    method: str = "auto"
    indicator: str = "igd"
    effort: str = "normal"
    representative: str = "medoid"
    max_error: float | None = None

    def check(self, *, has_fixed: bool) -> None:
        """Refuse unknown values, and any option that the method would have to ignore."""
        method = one_of("method", self.method, METHODS)
        one_of("indicator", self.indicator, INDICATORS)
        one_of("effort", self.effort, EFFORTS)
        one_of("representative", self.representative, REPRESENTATIVES)
        needs = {f"indicator={self.indicator!r}": _TAKING_INDICATOR[self.indicator]}
        if self.effort != "normal":
            needs["effort"] = ("auto",)
        if self.representative != "medoid":
            needs["representative"] = _CLUSTERINGS
        if has_fixed:
            needs["include or keep_extremes"] = tuple(m for m in METHODS if m not in _CLUSTERINGS)
        if self.max_error is not None:
            needs["max_error"] = ("auto",)
            if (self.indicator, self.effort) != ("igd", "normal"):
                raise ValueError(
                    "max_error bounds plain distance, and takes no indicator or effort"
                )
        for option, methods in needs.items():
            if method not in methods:
                raise ValueError(
                    f"method {method!r} cannot honour {option}; use {', '.join(methods)}"
                )


def run(plan: Plan, problem: SubsetProblem, ref: Floats, radius: float) -> Subset:
    """Run a method. `ref` and `radius` are the reference point and `max_error`, scaled as points.

    Each method is imported when it is first used, which keeps the command line quick to start.
    """
    if plan.indicator == "hypervolume":
        from paretoid.selection.search import hypervolume

        given = problem.points, problem.k, ref, problem.fixed
        if plan.method == "greedy":
            return Subset(hypervolume.greedy(*given, problem.rng, problem.workers))
        return Subset(hypervolume.search(*given, plan.effort, problem.rng, problem.workers))
    if plan.method == "auto" and plan.max_error is None:
        from paretoid.selection.search.auto import search

        return Subset(search(problem, plan.effort))

    problem, order = problem.sorted()
    picks, clusters = _run_in_order(plan, problem, radius)
    if clusters is not None:
        clusters[order] = clusters.copy()
    return Subset(order[picks], clusters)


def _run_in_order(plan: Plan, problem: SubsetProblem, radius: float) -> Subset:
    from paretoid.selection.search import cover, greedy, linkage, partitioning, removal

    match plan.method:
        case "auto":
            return Subset(cover.cover(problem, radius))
        case "greedy":
            return Subset(greedy.greedy(problem))
        case "farthest":
            return Subset(greedy.farthest(problem))
        case "greedy-removal":
            return Subset(removal.greedy_removal(problem))
        case "kmedoids":
            return Subset(partitioning.kmedoids_picks(problem))
        case "kmeans":
            clusters = partitioning.kmeans_clusters(problem)
        case "single":
            clusters = linkage.single_clusters(problem)
        case _:
            clusters = linkage.chained_clusters(problem, plan.method)
    return Subset(partitioning.representatives(problem, clusters, plan.representative), clusters)
