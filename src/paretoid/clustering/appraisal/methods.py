"""The methods by which a fitted model explains and tests its clusters."""

from collections.abc import Hashable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from paretoid.arrays import Floats, Ints
from paretoid.checks import generator
from paretoid.clustering.data.reader import as_table
from paretoid.workers import Workers

if TYPE_CHECKING:
    import pandas as pd

    from paretoid.clustering.appraisal.profile import Profile
    from paretoid.clustering.appraisal.stability import Stability

_COPIED_CELLS = 30_000_000  # of a larger X, one resample at a time is held, and gets all threads


class Appraisal:
    """`profile` and `stability`, for a scikit-learn estimator that has `predict`."""

    _known: Ints | None = None  # what the fit was given besides X
    _weights: Floats | None = None

    def profile(self, X: Any, names: Sequence[Hashable] | None = None) -> "pd.DataFrame":
        """Return a row for each cluster, and one labelled -1 if there is noise.

        Its columns are `size`, `share`, a short `description`, the `distinctive` columns or terms
        with the strongest first, and then each column's median or commonest value.

        Args:
            X: The training rows, or new ones. If distances were given as matrices, any table with
                a row for each training row.
            names: The names of X's columns, such as a vectoriser's `get_feature_names_out()`.
        """
        model: Any = self
        return profile_of(model, *_labelled(model, X), model.n_clusters_, names).table

    def stability(self, X: Any) -> "Stability":
        """Return how well each cluster comes back in 20 resamples of the training rows X.

        The result is a pandas Series of mean Jaccard indices, from 0 to 1, and its `reading` gives
        them in words. Each resample is fitted for as many clusters, with the same settings.
        """
        model: Any = self
        return stability_of(model, *_labelled(model, X))


def categories_of(model: Any) -> list[Hashable]:
    """Return the columns that a fitted model read as categories."""
    return [name for name, kind in getattr(model, "columns_", {}).items() if "category" in kind]


def profile_of(
    model: Any, table: Any, labels: Ints, k: int, names: Sequence[Hashable] | None
) -> "Profile":
    """Return the profile of k clusters of `table`, with its columns as `model` read them."""
    from paretoid.clustering.appraisal.profile import profile

    if _is_precomputed(model):
        table = (
            table[:, :0]
            if table.shape[0] == table.shape[1] and not hasattr(table, "iloc")
            else table
        )
    elif hasattr(table, "iloc") and hasattr(model, "feature_names_in_") and names is None:
        table = table[[name for name in model.feature_names_in_ if name in table]]
    given = list(getattr(table, "columns", range(table.shape[1])))
    renamed = dict(zip(given, given if names is None else names, strict=False))
    categories = [renamed[name] for name in categories_of(model) if name in renamed]
    return profile(table, labels, k, names, categories)


def stability_of(model: Any, table: Any, labels: Ints) -> "Stability":
    """Return the stability of the `labels` that `model` gives to the rows of `table`."""
    from paretoid.clustering.appraisal.stability import stability

    if model._known is not None or model._weights is not None:
        _require_training_rows(model, table)
    with Workers(model.n_jobs, progress=model.progress) as workers:
        at_once = workers.threads if table.size <= _COPIED_CELLS else 1
        refit = partial(_refit, model, table, workers.threads // at_once)
        rng = generator(model.random_state)
        return stability(labels, model.n_clusters_, refit, rng, workers, at_once)


def _refit(model: Any, table: Any, threads: int, rows: Ints, seed: int) -> Ints:
    settings = model.get_params(deep=False)
    if model.n_clusters_ > 1:  # one cluster would always come back, so there the search stays open
        settings["n_clusters"] = model.n_clusters_
    settings |= {"random_state": seed, "n_jobs": threads, "progress": False}
    if _has_matrices(model):
        settings["distances"] = [
            np.asarray(entry)[np.ix_(rows, rows)] if _is_matrix(entry) else entry
            for entry in _distances(model)
        ]
    if _is_precomputed(model):
        X = np.asarray(table)[np.ix_(rows, rows)]
    else:
        X = table.iloc[rows] if hasattr(table, "iloc") else table[rows]
    given = {"known_labels": model._known, "sample_weight": model._weights}
    fitting = {name: values[rows] for name, values in given.items() if values is not None}
    labels: Ints = type(model)(**settings).fit(X, **fitting).labels_
    return labels


def _labelled(model: Any, X: Any) -> tuple[Any, Ints]:
    """Return X as a table, and its rows' clusters."""
    check_is_fitted(model)
    X = X if (sample := model._sample_of(X)) is None else sample
    table = as_table(X, getattr(model, "categorical", None))
    if not (_is_precomputed(model) or _has_matrices(model)):
        return table, model.predict(X)
    _require_training_rows(model, table)
    return table, model.labels_


def _require_training_rows(model: Any, table: Any) -> None:
    if table.shape[0] != (rows := len(model.labels_)):
        raise ValueError(f"X must be the {rows} rows that were clustered, got shape {table.shape}")


def _distances(model: Any) -> list[Any]:
    distances = getattr(model, "distances", None)
    return list(distances) if isinstance(distances, list | tuple) else [distances]


def _is_matrix(entry: Any) -> bool:
    return not (entry is None or isinstance(entry, str) or callable(entry))


def _has_matrices(model: Any) -> bool:
    return any(map(_is_matrix, _distances(model)))


def _is_precomputed(model: Any) -> bool:
    return bool(model.__sklearn_tags__().input_tags.pairwise)
