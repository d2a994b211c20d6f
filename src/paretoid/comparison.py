"""Run several selection methods on one archive, and test how they differ."""

import time
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from paretoid.arrays import Floats
from paretoid.catalogue import INDICATORS, METHODS
from paretoid.checks import generator, one_of, whole_number
from paretoid.selection import select
from paretoid.significance import check_level, spread, standing
from paretoid.workers import Workers


def compare(
    data: Any,
    k: int,
    *,
    methods: Sequence[str] | None = None,
    indicator: str = "igd",
    runs: int = 11,
    alpha: float = 0.05,
    random_state: int | None = 0,
    progress: bool = False,
    **options: Any,
) -> pd.DataFrame:
    """Select k rows with each method over several seeds, and return a row for each method.

    The columns are the indicator's mean, under its own name, and its standard deviation, such as
    `igd` and `igd_std`; then `rank`, `seconds` (the median, after one call to warm up), and `p` and
    `mark` from Wilcoxon's rank-sum test against the first method. `igd` and `igd_std` follow if the
    indicator is another. A later method that refuses the archive is left out with a warning.

    Args:
        data: As for `select`.
        k: As for `select`.
        methods: By default all that can optimise the indicator, with `auto` first.
        indicator: What the methods optimise, and are ranked by. `"auto"` ranks by regret.
        runs: How many seeds.
        alpha: The significance level of the marks.
        random_state: Where the seeds come from.
        progress: Show a progress bar on standard error.
        **options: Those of `select` that every method can honour.

    Examples:
        >>> front = paretoid.datasets.front("DTLZ2", 3, 200)
        >>> paretoid.compare(front, 10, methods=["auto", "farthest"], runs=4)["mark"].to_dict()
        {'auto': '=', 'farthest': '-'}
    """
    goal = INDICATORS[one_of("indicator", indicator, INDICATORS)]
    methods = goal.methods if methods is None else methods
    methods = [methods] if isinstance(methods, str) else list(dict.fromkeys(methods))
    for method in methods or [""]:
        one_of("each of methods", method, METHODS)
    check_level(alpha)
    seeds = generator(random_state).integers(2**31, size=whole_number("runs", runs)).tolist()

    def measure(method: str, seed: int) -> tuple[float, float, float]:
        start = time.perf_counter()
        picks = select(data, k, method=method, indicator=indicator, random_state=seed, **options)
        seconds = time.perf_counter() - start
        return getattr(picks, goal.attribute), picks.igd, seconds

    results: dict[str, Floats] = {}
    with Workers(1, progress=progress) as workers:
        for method in methods:
            try:
                measure(method, seeds[0])
            except ValueError as refusal:
                if not results:
                    raise
                warnings.warn(f"left out {method}: {refusal}", stacklevel=2)
                continue
            results[method] = np.array([measure(method, s) for s in workers.track(seeds, method)]).T
    values, igd, seconds = map(list, zip(*results.values(), strict=True))  # one for each method
    rank, p, marks = standing(values, 0, alpha, maximise=goal.maximise)
    columns: dict[str, Any] = spread(indicator, values)
    columns |= {"rank": rank, "seconds": np.median(seconds, axis=1), "p": p, "mark": marks}
    return pd.DataFrame(columns | spread("igd", igd), pd.Index(list(results), name="method"))
