"""Repeated runs summed up: their means, and Wilcoxon's rank-sum test against a baseline."""

from collections.abc import Hashable, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from paretoid.arrays import Floats
from paretoid.catalogue import INDICATORS

_RUN_NAMES = "run", "seed"
_TOO_FEW_RUNS = 7  # of both samples together, for any order of them to be significant at 0.05


def summarise(
    scores: pd.DataFrame,
    by: Hashable | list[Hashable] = None,
    *,
    baseline: Hashable = None,
    alpha: float = 0.05,
) -> pd.DataFrame:
    """Sum up the runs in a result of `score`, and return a row for each algorithm.

    After `runs`, each indicator has five columns, such as `igd` (the mean), `igd_std`, `igd_rank`,
    and `igd_p` and `igd_mark` from Wilcoxon's rank-sum test against the baseline: "+" for better,
    "-" for worse and "=" if no difference is shown. They are computed as in `compare`. Energy
    grows with a set's size, so its mark is "?" unless `scores.attrs["equal_sizes"]` is true.

    Args:
        scores: A row for each run, and a column for each indicator.
        by: The index level or column that names the algorithm. By default it is every level but
            the one called run or seed, or else but the last. Of several, the last names the
            algorithm and the others a problem, within which algorithms are ranked and tested.
        baseline: The algorithm to test against; by default the first.
        alpha: The significance level of each mark, with no correction for their number.

    Examples:
        >>> rows = [[name, run, f, f] for run in range(4) for name, f in [("a", run), ("b", 9)]]
        >>> scores = paretoid.score(pd.DataFrame(rows), by=[0, 1])
        >>> paretoid.summarise(scores)["igd_mark"].to_dict()
        {'a': '=', 'b': '-'}
    """
    check_level(alpha)
    if not isinstance(scores, pd.DataFrame):
        kind = type(scores).__name__
        raise ValueError(f"scores must be a data frame, such as scores[['igd']], got a {kind}")
    if not len(scores):
        raise ValueError("scores has no rows")
    if not (names := [name for name in scores.columns if name in INDICATORS]):
        raise ValueError(f"scores needs a column that is one of {', '.join(INDICATORS)}")
    if len(lacking := np.argwhere(scores[names].isna().to_numpy())):
        row, column = lacking[0]
        raise ValueError(f"scores has no {names[column]} for {scores.index[row]!r}")
    algorithms, runs = runs_of(scores, by)
    problems = pd.Series([name[:-1] if algorithms.nlevels > 1 else 0 for name in algorithms])
    codes, tables = problems.factorize(use_na_sentinel=False)[0], []
    for code in range(codes.max() + 1):
        rivals = np.flatnonzero(codes == code)
        first = _position(algorithms[rivals], baseline)
        columns: dict[str, Any] = {"runs": [len(runs[at]) for at in rivals]}
        for name in names:
            samples = [runs[at][name].to_numpy(float) for at in rivals]
            rank, p, mark = standing(samples, first, alpha, maximise=INDICATORS[name].maximise)
            if name == "energy" and not scores.attrs.get("equal_sizes"):
                p, mark = [np.nan] * len(p), ["?"] * len(p)
            columns |= spread(name, samples)
            columns |= {f"{name}_rank": rank, f"{name}_p": p, f"{name}_mark": mark}
        tables.append(pd.DataFrame(columns, algorithms[rivals]))
    return pd.concat(tables)


def runs_of(
    scores: pd.DataFrame, by: Hashable | list[Hashable]
) -> tuple[pd.Index, list[pd.DataFrame]]:
    """Return the algorithms, in order of appearance, and the rows of each."""
    labels = scores.drop(columns=list(INDICATORS), errors="ignore")
    levels = list(scores.index.names)
    if by is None and not isinstance(scores.index, pd.MultiIndex):
        if levels == [None]:
            raise ValueError(
                "the scores' index names no algorithm: give `by` to score, or to summarise"
            )
        keys = [scores.index]
    elif by is None:
        named = (at for at, name in enumerate(levels) if str(name).casefold() in _RUN_NAMES)
        run = max(named, default=len(levels) - 1)
        keys = [_level(scores, at) for at in range(len(levels)) if at != run]
    else:
        keys = []
        for name in by if isinstance(by, list) else [by]:
            if name not in levels and name not in labels:
                known = ", ".join(str(each) for each in [*levels, *labels] if each is not None)
                raise ValueError(f"by: the scores have no {name!r}, but {known or 'no names'}")
            is_level = name in levels
            keys.append(_level(scores, levels.index(name)) if is_level else pd.Index(labels[name]))
    index: Any = keys[0] if len(keys) == 1 else pd.MultiIndex.from_arrays(keys)
    codes, algorithms = index.factorize(use_na_sentinel=False)
    return algorithms.set_names(index.names), [scores[codes == at] for at in range(len(algorithms))]


def _level(scores: pd.DataFrame, position: int) -> pd.Index:
    """Return a level of the index by its position, even where the levels' names are numbers."""
    index = scores.index
    level = index.set_names([None] * index.nlevels).get_level_values(position)
    return level.rename(index.names[position])


def _position(rivals: pd.Index, baseline: Hashable) -> int:
    names = [name[-1] if rivals.nlevels > 1 else name for name in rivals.tolist()]
    if baseline is not None and baseline not in names:
        raise ValueError(f"baseline must be one of {', '.join(map(str, names))}, got {baseline!r}")
    return 0 if baseline is None else names.index(baseline)


class Standing(NamedTuple):
    """Each sample's place among the others."""

    rank: list[int]  # of its mean, from 1 for the best; equal means share one
    p: list[float]
    mark: list[str]


def standing(samples: Sequence[Floats], baseline: int, alpha: float, *, maximise: bool) -> Standing:
    """Rank samples of an indicator, and test each against the one at position `baseline`."""
    losses = [-sample if maximise else sample for sample in samples]
    p, marks = zip(*(rank_sum(own, losses[baseline], alpha) for own in losses), strict=True)
    means = _settled([own.mean() for own in losses])
    return Standing((np.searchsorted(sorted(means), means) + 1).tolist(), list(p), list(marks))


def spread(name: str, samples: Sequence[Floats]) -> dict[str, list[float]]:
    """Return each sample's mean and standard deviation, which is exactly 0 for equal runs."""
    with np.errstate(invalid="ignore"):  # infinite values have none
        deviations = [float(np.std(sample - sample[0])) for sample in samples]
    return {name: [float(sample.mean()) for sample in samples], f"{name}_std": deviations}


def rank_sum(values: ArrayLike, baseline: ArrayLike, alpha: float) -> tuple[float, str]:
    """Return the p-value of Wilcoxon's two-sided rank-sum test, and its mark.

    The mark is "+" if `values` are significantly lower than `baseline`, "-" if higher, else "=".
    """
    from scipy.stats import mannwhitneyu

    ours, theirs = _settled(values), _settled(baseline)
    if len({*ours, *theirs}) == 1:
        return 1.0, "="
    # With ties SciPy would approximate, and in so few runs find differences that chance explains.
    are_few = len(ours) + len(theirs) <= _TOO_FEW_RUNS
    higher, p = mannwhitneyu(ours, theirs, method="exact" if are_few else "auto")
    return float(p), "=" if p >= alpha else "+" if 2 * higher < len(ours) * len(theirs) else "-"


def check_level(alpha: float) -> None:
    """Refuse a significance level that is no probability."""
    if not (isinstance(alpha, Real) and 0 < float(alpha) < 1):
        raise ValueError(f"alpha must lie between 0 and 1, got {alpha!r}")


def _settled(values: ArrayLike) -> list[float]:
    """Drop the last digits, which depend on the order of a sum and would break ties."""
    return [float(f"{value:.10e}") for value in np.ravel(values)]
