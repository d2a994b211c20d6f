"""`select`: check the options once, pick, and wrap the result."""

from __future__ import annotations  # so that help shows the types' names, not their expansions

from collections.abc import Iterable
from typing import Any

from numpy.typing import ArrayLike

from paretoid.checks import Seed, generator
from paretoid.selection.candidates.reading import read_archive
from paretoid.selection.options import Columns, Directions, Options, PerObjective, ScaleOption
from paretoid.selection.result.selection import Selection
from paretoid.selection.search.picking import pick
from paretoid.workers import Workers


def select(
    data: Any,
    k: int | None = None,
    *,
    objectives: Columns | None = None,
    maximise: Directions = False,
    scale: ScaleOption = "auto",
    log: Columns | None = None,
    pareto_filter: bool = True,
    method: str = "auto",
    indicator: str = "auto",
    ref: PerObjective | None = None,
    effort: str = "normal",
    representative: str = "medoid",
    max_error: float | None = None,
    include: ArrayLike | None = None,
    keep_extremes: bool = False,
    previous: Any = None,
    near: PerObjective | None = None,
    feasible: ArrayLike | str | int | None = None,
    constraints: Columns | ArrayLike | None = None,
    tolerance: float = 1e-9,
    where: str | Iterable[str] | None = None,
    by: ArrayLike | str | int | None = None,
    average_by: Columns | None = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Selection:
    """Select k rows that represent a Pareto archive.

    With the default method, time and memory grow about linearly with the rows.

    Args:
        data: An array, nested lists or a data frame, with one solution in each row. One from
            Dask stays where it is, and gives a `DistributedSelection`.
        k: How many rows to pick. If there are no more distinct candidates, all come back.
        objectives: Names, patterns such as `"values_*"`, positions, or `"all"`. A table with named
            columns must be told; otherwise the default is every column.
        maximise: A bool, a bool for each objective, or the columns to maximise.
        scale: `"auto"` is min-max over the candidates with any far tail compressed, `"range"` is
            plain min-max, `None` keeps the units, and a sequence gives each objective's unit.
        log: Objectives in which ratios matter, which are scaled by their logarithms.
        pareto_filter: Whether the candidates are the distinct non-dominated rows, or all rows. In
            the second case repeats count as weight, but are picked at most once.
        method: `"auto"`, or another of the manual's methods, such as `"greedy"` or `"kmeans"`.
        indicator: What to optimise: `"igd"`, `"igd+"`, `"hypervolume"`, `"epsilon"`, `"r2"` or
            `"energy"`. `"auto"` covers the front evenly and leaves little regret; with another
            method, `max_error` or no Pareto filter it is `"igd"`.
        ref: The hypervolume's reference point, in the input's units and signs. By default it lies
            10% of each range beyond the worst candidate.
        effort: `"fast"`, `"normal"` or `"best"`, for auto. With two objectives, `"best"` finds the
            optimum of any indicator but `"auto"` and `"energy"`, where the result says `optimal`.
        representative: `"medoid"`, or the row nearest the `"centroid"`, for kmeans and linkages.
        max_error: In place of k: make few picks that leave every candidate within this scaled
            distance of one.
        include: Positions of rows that must be picked, even if dominated. They count towards k.
        keep_extremes: Whether to pick the best row of each objective. They count towards k.
        previous: The `rows` of an earlier selection. Each stays unless a candidate dominates it.
        near: Aspiration levels, such as `{"cost": 30}`. Only the tenth of the candidates that
            come closest, and at least k, are picked from.
        feasible: A boolean mask or column. Other rows are dropped before dominance is checked.
        constraints: Columns, or an array of floats, whose values must be at most `tolerance`.
        tolerance: How far above 0 a constraint may be.
        where: Comparisons of a column with a value, such as `"cost<=5"`, that must all hold.
        by: Columns, or a value for each row: k picks for each group, on one shared scale.
        average_by: Columns whose values the repeats of one design share. A design is judged by the
            means of its objectives.
        random_state: The same seed gives the same picks, on any number of threads.
        n_jobs: Threads; by default all usable cores, and with -2 all but one.
        progress: Whether to show progress on standard error.

    Raises:
        ValueError: For bad input, and for an option that the method cannot honour.

    References:
        Chen, Ishibuchi and Shang, "Clustering-Based Subset Selection in Evolutionary
        Multiobjective Optimization" (2021), for the problem and the methods other than auto.

    Examples:
        >>> archive = [[9, 0], [8, 1], [2, 2], [1, 8], [0, 9], [9, 9]]
        >>> picks = paretoid.select(archive, 3)
        >>> picks.rows, picks.dropped
        ([[0, 9], [2, 2], [9, 0]], {'dominated or repeated': 1})
    """
    arguments = locals()
    options = Options._make([arguments[name] for name in Options._fields]).checked()
    rng = generator(random_state)
    with Workers(n_jobs, progress=progress) as workers:
        if hasattr(type(data), "to_delayed"):
            from paretoid.selection.distributed import select_distributed

            return select_distributed(data, options, rng, workers)
        archive = read_archive(data, options, workers)
        assignments = [pick(archive, pool, options, rng, workers) for pool in archive.pools]
    return Selection(archive, assignments, options)
