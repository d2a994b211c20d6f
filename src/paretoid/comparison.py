"""Run several selection methods on one archive, and test how they differ."""

import time
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from paretoid.arrays import Floats
from paretoid.checks import generator, one_of, whole_number
from paretoid.selection import select
from paretoid.selection.methods import METHODS
from paretoid.workers import Workers


def compare(
    data: Any,
    k: int,
    *,
    methods: Sequence[str] = METHODS,
    runs: int = 11,
    alpha: float = 0.05,
    random_state: int | None = 0,
    progress: bool = False,
    **options: Any,
) -> pd.DataFrame:
    """Select k rows with each method over several seeds, and return a row for each method.

    The columns are `igd` (the mean), `igd_std`, `rank`, `seconds` (the median, after one call to
    warm up), and `p` and `mark` from `rank_sum` against the first method. A later method that
    refuses the archive, as too large for it, is left out with a warning.

    Args:
        data: As for `select`.
        k: As for `select`.
        methods: By default all, with `auto` first.
        runs: How many seeds.
        alpha: The significance level of the marks.
        random_state: Where the seeds come from.
        progress: Show a progress bar on standard error.
        **options: Those of `select` that every method can honour.
    """
    methods = [methods] if isinstance(methods, str) else list(dict.fromkeys(methods))
    for method in methods or [""]:
        one_of("each of methods", method, METHODS)
    if not 0 < alpha < 1:
        raise ValueError(f"alpha must lie between 0 and 1, got {alpha!r}")
    seeds = generator(random_state).integers(2**31, size=whole_number("runs", runs)).tolist()

    def measure(method: str, seed: int) -> tuple[float, float]:
        start = time.perf_counter()
        picks = select(data, k, method=method, random_state=seed, **options)
        seconds = time.perf_counter() - start
        return picks.igd, seconds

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
    baseline = results[methods[0]][0]
    scores = pd.DataFrame(
        [
            (igd.mean(), np.std(igd - igd[0]), np.median(seconds), *rank_sum(igd, baseline, alpha))
            for igd, seconds in results.values()
        ],
        index=pd.Index(list(results), name="method"),
        columns=["igd", "igd_std", "seconds", "p", "mark"],
    )
    scores.insert(
        2, "rank", pd.Series(_settled(scores["igd"]), scores.index).rank(method="min").astype(int)
    )
    return scores


def rank_sum(values: ArrayLike, baseline: ArrayLike, alpha: float) -> tuple[float, str]:
    """Return the p-value of Wilcoxon's two-sided rank-sum test, and its mark.

    The mark is "+" if `values` are significantly lower than `baseline`, "-" if higher, else "=".
    """
    from scipy.stats import mannwhitneyu

    ours, theirs = _settled(values), _settled(baseline)
    if len({*ours, *theirs}) == 1:
        return 1.0, "="
    higher, p = mannwhitneyu(ours, theirs)
    return float(p), "=" if p >= alpha else "+" if 2 * higher < len(ours) * len(theirs) else "-"


def _settled(values: ArrayLike) -> list[float]:
    """Drop the last digits, which depend on the order of a sum and would break ties."""
    return [float(f"{value:.10e}") for value in np.ravel(values)]
