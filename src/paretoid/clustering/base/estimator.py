"""What the clustering estimators share: check the input once, search, and keep the answer."""

import math
import sys
import warnings
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn import get_config
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from paretoid.arrays import Floats, Ints
from paretoid.checks import Seed, flag, generator
from paretoid.clustering.appraisal.methods import Appraisal
from paretoid.clustering.base.blas import one_blas_thread
from paretoid.clustering.base.inputs import (
    ClusterCount,
    checked_rows,
    class_codes,
    cluster_range,
    count_distinct,
)
from paretoid.clustering.base.memberships import labels_of
from paretoid.clustering.front import Front
from paretoid.clustering.view import Drawn, Offer, front_view, numbers_view
from paretoid.views import ClusteringView
from paretoid.workers import Workers

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Problem(NamedTuple):
    """One fit's checked input."""

    X: Floats  # finite and C-ordered, in the caller's units; may be the caller's own array
    low: int  # the least and the most clusters, both at most the number of distinct rows
    high: int
    known: Ints | None  # class codes from 0, with -1 for unknown rows
    workers: Workers
    rng: np.random.Generator


class Clusterer(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """The checks around every estimator's fit."""

    n_clusters: ClusterCount
    random_state: Seed
    n_jobs: int | None
    progress: bool
    n_clusters_: int
    labels_: Ints
    _warning: str | None = None  # that the fit gave, for its report

    def _auto_range(self, rows: int) -> tuple[int, int] | None:
        """Return the range that "auto" stands for, or None if the number must be given."""
        return 2, max(2, min(100, math.isqrt(rows)))

    @contextmanager
    def _fitting(self) -> Iterator[Workers]:
        """Give workers to a fit. One that fails or is interrupted leaves the model as it was."""
        before = dict(vars(self))
        try:
            with Workers(self.n_jobs, progress=self.progress) as workers, one_blas_thread():
                yield workers
        except BaseException:
            self.__dict__.clear()
            self.__dict__.update(before)
            raise

    @contextmanager
    def _problem(self, X: ArrayLike, known_labels: ArrayLike | None = None) -> Iterator[Problem]:
        """Check the input for a block that sets `n_clusters_`, and warn if that is the most."""
        with self._fitting() as workers:
            rows = checked_rows(self, X, fitting=True)
            distinct = partial(count_distinct, rows)
            low, high = cluster_range(
                self.n_clusters, len(rows), distinct, self._auto_range(len(rows))
            )
            known = None if known_labels is None else class_codes(known_labels, X, len(rows))
            self._known, self._warning = known, None
            yield Problem(rows, low, high, known, workers, generator(self.random_state))
        if low < high == self.n_clusters_ and high < distinct(high + 1):
            self._warn_of_bound(low, high)

    def _warn_of_bound(self, low: int, high: int) -> None:
        """Warn that the answer has the most clusters that were allowed."""
        self._warning = (
            f"found {high} clusters, the upper bound of the range searched, so there may be "
            f"more: try n_clusters=({low}, {2 * high})"
        )
        warnings.warn(self._warning, stacklevel=_depth_of_caller())


class FuzzyClusterer(Clusterer):
    """Prediction, for an estimator that can give new rows memberships."""

    memberships_: Floats

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return each row's membership in each cluster. No row affects another."""
        check_is_fitted(self, "labels_")
        with Workers(self.n_jobs) as workers:
            return self._memberships(checked_rows(self, X, fitting=False), workers)

    def predict(self, X: ArrayLike) -> Ints:
        """Return the cluster of each row's largest membership."""
        return labels_of(self.predict_proba(X))

    def _memberships(self, X: Floats, workers: Workers) -> Floats:
        """Return the memberships of checked rows, with no tie for the largest."""
        raise NotImplementedError

    def _keep(self, memberships: Floats) -> None:
        self.memberships_ = memberships
        self.labels_ = labels_of(memberships)
        self.n_clusters_ = memberships.shape[1]


class FrontClusterer(Appraisal, Clusterer):
    """An estimator that chooses one solution from a trade-off between distances, and shows them."""

    front_: Front
    solution_: int
    distance_: str
    reason_: str
    medoid_indices_: Ints
    _QUICK_ROWS = 20_000  # so many are fitted quickly enough for a report to resample them unasked

    def plot(self, X: ArrayLike, ax: "Axes | None" = None) -> "Axes":
        """Draw the training rows X, coloured by cluster."""
        from paretoid.plots.clustering import draw_clustering

        return draw_clustering(self._view(X, Drawn()), ax)

    def plot_front(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the front, and mark the chosen solution."""
        from paretoid.plots.clustering import draw_front

        return draw_front(front_view(self), ax)

    def to_html(
        self,
        X: ArrayLike,
        path: str | Path | None = None,
        *,
        names: Sequence[Hashable] | None = None,
        stability: bool | None = None,
    ) -> str:
        """Return a web page that explains the clustering of X, and save it at `path` if given.

        Args:
            X: The training rows.
            path: A name that ends in .html.
            names: The names of X's columns, as for `profile`.
            stability: Whether to measure it, which takes 20 more fits. By default, if X is small.
        """
        from paretoid.clustering.appraisal.answers import answers_view
        from paretoid.report import clustering_page

        stability = None if stability is None else flag("stability", stability)
        return clustering_page(answers_view(self, X, names, stability), path)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        """In a notebook, show a fitted model's answer in place of its parameters."""
        if not hasattr(self, "labels_") or get_config()["display"] != "diagram":
            return dict(super()._repr_mimebundle_(**options))
        from paretoid.report import clustering_card

        # scikit-learn's own diagram reads every attribute, and so would build all memberships.
        return {"text/plain": repr(self), "text/html": clustering_card(front_view(self))}

    def _view(self, X: Any, drawn: Drawn) -> ClusteringView:
        """Return the training rows X as pictures show them."""
        return numbers_view(self, X, drawn)

    def _offers(self, X: Any) -> list[Offer]:
        """Return the answers for the training rows X: the chosen one, then the most notable."""
        raise NotImplementedError


def _depth_of_caller() -> int:
    """Return the `stacklevel` that blames the first frame outside the estimators."""
    frame, depth = sys._getframe(1), 1
    inside = "paretoid.clustering.", "paretoid.baselines.", "contextlib", "sklearn."
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(inside):
        frame, depth = frame.f_back, depth + 1
    return depth
