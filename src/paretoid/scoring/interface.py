"""`score`: read the sets as `select` does, reduce them if asked, and measure each."""

from __future__ import annotations  # so that help shows the types' names, not their expansions

import warnings
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from paretoid.arrays import Floats, Ints
from paretoid.catalogue import SCORES
from paretoid.checks import Seed, generator, one_of
from paretoid.scoring.groups import group_index, worst_scores
from paretoid.scoring.reference import given_front, joint_front
from paretoid.scoring.standard import Standard
from paretoid.selection import ParetoArchive
from paretoid.selection.candidates.archive import Archive, rows_of
from paretoid.selection.candidates.reading import read_archive
from paretoid.selection.candidates.scaling import nearly_equal
from paretoid.selection.options import Columns, Directions, Options, PerObjective, ScaleOption
from paretoid.selection.result.summary import describe_scale
from paretoid.selection.search.hypervolume.measuring import is_affordable
from paretoid.selection.search.picking import pick
from paretoid.workers import Workers

_ROWS_FOR_THREADS = 50  # smaller sets spend their time in Python, where threads only queue
_PROBLEM_NAMES = "problem", "instance", "benchmark", "function", "dataset"
_GROUPS_PER_STEP = 8  # of the progress bar, for each thread


def score(
    data: Any,
    k: int | None = None,
    *,
    by: Columns | ArrayLike | None = None,
    reference: Any = None,
    indicators: str | Iterable[str] = SCORES,
    objectives: Columns | None = None,
    maximise: Directions = False,
    scale: ScaleOption = "auto",
    log: Columns | None = None,
    ref: PerObjective | None = None,
    pareto_filter: bool | None = None,
    feasible: ArrayLike | str | int | None = None,
    constraints: Columns | ArrayLike | None = None,
    tolerance: float = 1e-9,
    where: str | Iterable[str] | None = None,
    average_by: Columns | None = None,
    method: str = "auto",
    indicator: str = "auto",
    effort: str = "normal",
    random_state: Seed = 0,
    n_jobs: int | None = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Measure sets of solutions, and return a row for each set and a column for each indicator.

    The columns are `igd`, `igd+`, `hypervolume`, `epsilon`, `r2` and `energy`; lower is better for
    all but the hypervolume. The index holds the values of `by`. A group without a feasible row has
    a hypervolume of 0, and is infinite in the rest. `attrs` says what the sets were measured by.

    For a set of n rows and a reference of r, time is O(nr) at worst, and O(n²) for energy. Memory
    is linear. Beyond five objectives, the hypervolume is estimated unless all the sets are small.

    Args:
        data: An array, nested lists or a data frame, with one solution in each row.
        k: Reduce each group to the k rows that `select` picks, so that sets of unlike sizes compare
            fairly. The joint front is still that of all the rows.
        by: Columns such as `["algorithm", "run"]`, or a value for each row. By default the data is
            one set.
        reference: The reference front, in the input's units and signs. Its columns are found by
            name, or without names are the objectives in order. By default it is the joint front:
            the distinct rows that no row of any group dominates.
        indicators: The columns to compute.
        objectives: As for `select`.
        maximise: As for `select`.
        scale: As for `select`, but fitted to the reference front. It holds for the hypervolume too.
            With `None`, every indicator is in the input's units.
        log: As for `select`.
        ref: The hypervolume's reference point, in the input's units and signs. By default it lies
            10% of each range beyond the worst of the reference front.
        pareto_filter: Whether each group first loses its dominated rows, which count only for IGD
            and energy. By default a set is measured as it is, but k picks come from its front.
        feasible: As for `select`. Like the next four, it does not apply to `reference`.
        constraints: As for `select`.
        tolerance: As for `select`.
        where: As for `select`.
        average_by: As for `select`.
        method: With k, as for `select`.
        indicator: With k, what the picks optimise, as for `select`.
        effort: With k, as for `select`.
        random_state: With k, as for `select`.
        n_jobs: As for `select`.
        progress: As for `select`.

    Examples:
        >>> rows = [[0, 4], [2, 2], [4, 0], [1, 4], [4, 1]]
        >>> scores = paretoid.score(rows, by=list("aaabb"), scale=None, ref=[5, 5])
        >>> scores[["hypervolume", "epsilon"]].to_dict("index")
        {'a': {'hypervolume': 13.0, 'epsilon': 0.0}, 'b': {'hypervolume': 7.0, 'epsilon': 2.0}}
    """
    given = {name: value for name, value in locals().items() if name in Options._fields}
    _refuse_a_misplaced_front(k, ref)
    options, names, rng = _checked(given), _indicators(indicators), generator(random_state)
    if hasattr(type(data), "to_delayed"):
        raise ValueError("score needs the data in memory: call compute() on it first")
    if isinstance(data, ParetoArchive):
        raise ValueError("score takes an archive's values: pass archive.values, and any maximise")
    with Workers(n_jobs, progress=progress) as workers:
        # Picks optimise the hypervolume up to the point that they are measured by, which is not
        # known yet; a set that lies beyond it is no error here, and has a hypervolume of 0.
        archive = read_archive(data, options._replace(ref=None), workers)
        aims = archive.objectives
        values = rows_of(archive.values, archive.eligible.rows)
        if reference is None:
            front = joint_front(archive, workers)
        else:
            front = given_front(reference, archive, workers)
        point = None if ref is None else aims.levels("ref", ref)
        standard = Standard(
            front, values if reference is None else None, aims, scale, point, workers
        )
        if isinstance(scale, str):
            _warn_of_no_range(standard, values, aims.names)
        sets = [pool.rows for pool in archive.pools]
        if k is not None:
            sets = _picked(archive._replace(ref=standard.ref), options, rng, workers)
        is_exact = is_affordable(len(aims.names), max(map(len, sets)))  # for all sets or for none
        measure = partial(standard.measure, indicators=names, exactly=is_exact)
        measured = _for_each(lambda rows: measure(archive.values[rows]), sets, workers)
    index, places = group_index(archive, options)
    _warn_of_several_problems(index)
    cells = np.tile(worst_scores(names), (len(index), 1))
    cells[places] = measured
    scores = pd.DataFrame(cells, index, names)
    if "hypervolume" in names and not scores["hypervolume"].any():
        _warn_of_no_volume(standard.ref, is_given=ref is not None)
    scores.attrs = {
        "objectives": aims.names,
        "maximise": aims.maximise,
        "dropped": archive.dropped,
        "empty_groups": len(index) - len(places),
        "equal_sizes": len(set(map(len, sets))) == 1,
        "reference_rows": len(front),
        "scale": describe_scale(standard.scale, aims, archive.table.is_named),
        "ideal": standard.ideal.tolist(),
        "ref": standard.ref.tolist(),
        "hypervolume_exact": is_exact,
    }
    return scores


def _refuse_a_misplaced_front(k: Any, ref: Any) -> None:
    """Other libraries take the reference front second, or call it `ref`."""
    for name, value, meaning in ("k", k, "a number of picks"), ("ref", ref, "one point"):
        if getattr(value, "ndim", 0) == 2 and len(value) > 1:
            raise ValueError(f"{name} is {meaning}; give a reference front as reference=")


def _warn_of_several_problems(index: pd.Index) -> None:
    for name in index.names:
        if str(name).casefold() in _PROBLEM_NAMES and (count := len(index.unique(name))) > 1:
            warnings.warn(
                f"all {count} values of {name!r} are measured against one reference front; if they "
                "are different problems, score each by itself",
                stacklevel=3,
            )


def _warn_of_no_range(standard: Standard, values: Floats, names: list[str]) -> None:
    flat = np.flatnonzero(standard.is_flat)
    varies = ~nearly_equal(values[:, flat], standard.ideal[flat]).all(axis=0)
    if unscaled := [names[at] for at in flat[varies]]:
        warnings.warn(
            f"the reference front has no range in {', '.join(unscaled)}, so distances there are "
            "in the input's units; give scale a unit for each objective",
            stacklevel=3,
        )


def _warn_of_no_volume(ref: Floats, *, is_given: bool) -> None:
    """One poor run may have no volume. If all have none, units or signs are likely wrong."""
    cause = "ref is" if is_given else "ref lies just beyond the reference front, which must be"
    warnings.warn(
        f"every hypervolume is 0, since no row is better than ref={ref.tolist()} in every "
        f"objective; {cause} in the input's units and signs",
        stacklevel=3,
    )


def _checked(given: dict[str, Any]) -> Options:
    options = Options(**given)
    if options.k is None:
        for name in options.changed("method", "indicator", "effort"):
            advice = "; to choose the columns, use indicators" * (name == "indicator")
            raise ValueError(f"{name} says how k rows are picked, so it needs k{advice}")
    if given["pareto_filter"] is None:
        options = options._replace(pareto_filter=options.k is not None)
    return options._replace(k=1 if options.k is None else options.k).checked()


def _indicators(wanted: str | Iterable[str]) -> list[str]:
    is_one = isinstance(wanted, str) or not isinstance(wanted, Iterable)
    names = [wanted] if is_one else list(wanted) or [""]
    return list(dict.fromkeys(one_of("each of indicators", name, SCORES) for name in names))


def _picked(
    archive: Archive, options: Options, rng: np.random.Generator, workers: Workers
) -> list[Ints]:
    pools = workers.track(archive.pools, "picking")
    return [pool.rows[pick(archive, pool, options, rng, workers).picks] for pool in pools]


def _for_each(
    measure: Callable[[Ints], list[float]], sets: list[Ints], workers: Workers
) -> list[list[float]]:
    if max(map(len, sets)) < _ROWS_FOR_THREADS:
        return [measure(rows) for rows in workers.track(sets, "scoring")]
    step = _GROUPS_PER_STEP * workers.threads
    starts = workers.track(range(0, len(sets), step), "scoring")
    return [row for start in starts for row in workers.map(measure, sets[start : start + step])]
