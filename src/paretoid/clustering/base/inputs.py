"""Checks of what every clustering estimator is given."""

from collections.abc import Callable
from numbers import Real
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import validate_data

from paretoid.arrays import Floats, Ints
from paretoid.checks import whole_number
from paretoid.geometry.points import distinct_rows, require_finite

ClusterCount: TypeAlias = int | tuple[int, int] | range | Literal["auto"]

UNKNOWN = -1


def checked_rows(estimator: Any, X: ArrayLike, *, fitting: bool) -> Floats:
    """Return X as finite, C-ordered float64, and record or compare its columns."""
    options = {"order": "C", "force_writeable": True, "ensure_all_finite": False}
    try:
        rows: Floats = validate_data(estimator, X, reset=fitting, dtype=np.float64, **options)
    except (TypeError, ValueError):
        _require_numeric_columns(X)
        raise
    require_finite("X", rows, getattr(estimator, "feature_names_in_", None))
    return rows


def _require_numeric_columns(X: Any) -> None:
    """Name a data frame's first column that does not hold numbers, as scikit-learn does not."""
    for name, column in X.items() if hasattr(X, "iloc") and X.ndim == 2 else ():
        try:
            column.to_numpy(float, na_value=np.nan)
        except (TypeError, ValueError) as error:
            raise ValueError(f"X must hold numbers, but in column {name!r}: {error}") from None


def cluster_range(
    n_clusters: object,
    rows: int,
    count_distinct: Callable[[int], int],
    auto: tuple[int, int] | None,
) -> tuple[int, int]:
    """Return the least and the most clusters to try, with no more than there are distinct rows.

    `count_distinct(n)` counts those, and may stop at n.
    `auto` is the range that "auto" stands for, or None if the estimator must be told the number.
    """
    automatic = isinstance(n_clusters, str) and n_clusters == "auto"
    if isinstance(n_clusters, range) and n_clusters and n_clusters.step == 1:
        n_clusters = n_clusters[0], n_clusters[-1]
    if auto is None or isinstance(n_clusters, Real):
        low = high = whole_number("n_clusters", n_clusters)
    elif automatic:
        low, high = auto
    elif isinstance(n_clusters, tuple | list) and len(n_clusters) == 2:
        low = whole_number("the lower bound of n_clusters", n_clusters[0])
        high = whole_number("the upper bound of n_clusters", n_clusters[1], least=low)
    else:
        raise ValueError(
            f"n_clusters must be a whole number, a pair (least, most) or 'auto', got {n_clusters!r}"
        )
    distinct = count_distinct(high)
    if distinct < low and not automatic:
        raise ValueError(
            f"n_clusters={n_clusters} needs {low} distinct rows, "
            f"but X has {distinct} (n_samples={rows})"
        )
    return min(low, distinct), min(high, distinct)


def count_distinct(X: Floats, enough: int) -> int:
    """Count the distinct rows of X, or those among its first if they are `enough`."""
    count = len(distinct_rows(X[: 4 * enough])[0])
    return count if count >= enough else len(distinct_rows(X)[0])


def checked_weights(sample_weight: ArrayLike, X: object, rows: int) -> Floats:
    """Return one finite weight of at least 0 for each row, not all 0."""
    _require_same_index("sample_weight", sample_weight, X)
    try:
        weights: Floats = np.asarray(sample_weight, np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"sample_weight needs a number for each row: {error}") from None
    if weights.shape != (rows,):
        raise ValueError(
            f"sample_weight needs an entry for each of {rows} rows, got shape {weights.shape}"
        )
    if len(faults := np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))):
        raise ValueError(
            "sample_weight must be finite and at least 0, "
            f"but is {weights[faults[0]]} in row {faults[0]}"
        )
    if not weights.any():
        raise ValueError("sample_weight is zero for every row")
    return weights


def _require_same_index(name: str, values: object, X: object) -> None:
    indexes = [
        given.index for given in (X, values) if hasattr(given, "iloc") and hasattr(given, "index")
    ]
    if len(indexes) == 2 and not indexes[0].equals(indexes[1]):
        raise ValueError(
            f"{name} and X have different indexes: pass {name}.reindex(X.index) to "
            f"match rows by label, or {name}.to_numpy() to match them by position"
        )


def class_codes(known_labels: ArrayLike, X: object, rows: int) -> Ints:
    """Number the known classes from 0, with -1 for a row marked -1, missing or blank."""
    import pandas as pd

    _require_same_index("known_labels", known_labels, X)
    # NumPy turns NaN among text into "nan", and -1 in unsigned integers into their largest.
    unknown = [UNKNOWN, "-1", "-1.0", "", "nan", "NaN", "<NA>"]
    if isinstance(kind := getattr(known_labels, "dtype", None), np.dtype) and kind.kind == "u":
        unknown.append(int(np.iinfo(kind).max))
    labels = np.asarray(known_labels, dtype=object)
    if labels.shape not in ((rows,), (rows, 1)):
        raise ValueError(
            f"known_labels must have one entry for each of the {rows} rows, with -1 for an unknown "
            f"one, got shape {labels.shape}"
        )
    codes, values = pd.factorize(labels.ravel())
    names = [value.strip() if isinstance(value, str) else value for value in values]
    known = [None if name in unknown else name for name in names]
    classes, distinct = pd.factorize(np.array(known, dtype=object))
    if len(distinct) < 2:
        raise ValueError(
            f"known_labels must name at least two classes, got {len(distinct)}: "
            "-1 or an empty cell marks a row as unknown, and is not a class"
        )
    return np.append(classes, UNKNOWN)[codes]


def number_above(name: str, value: object, bound: float) -> float:
    """Return `value` as a float, if it is above `bound` and small enough to be an exponent."""
    if isinstance(value, bool) or not isinstance(value, Real) or not bound < float(value) <= 100:
        raise ValueError(f"{name} must exceed {bound:g} and be at most 100, got {value!r}")
    return float(value)


def probability(name: str, value: object) -> float:
    """Return `value` as a float, if it lies from 0 to 1."""
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise ValueError(f"{name} must be a number from 0 to 1, got {value!r}")
    return float(value)
