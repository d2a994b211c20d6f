"""What the clustering estimators share: check the input once, search, and keep the answer."""

import math
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from paretoid.arrays import Floats, Ints
from paretoid.checks import Seed, generator, whole_number
from paretoid.clustering.base.alternatives import different_solutions
from paretoid.clustering.base.inputs import ClusterCount, checked_rows, class_codes, cluster_range
from paretoid.clustering.base.memberships import labels_of
from paretoid.clustering.front import Front
from paretoid.clustering.view import clustering_view, front_view
from paretoid.geometry.points import distinct_rows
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


class Answer(NamedTuple):
    """What a search returns: the front, and the solution chosen from it."""

    front: Front
    solution: int
    distance: str  # front.memberships(solution) must be the memberships under this distance
    reason: str
    medoid_indices: Ints


class Clusterer(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """The checks around every estimator's fit."""

    n_clusters: ClusterCount
    random_state: Seed
    n_jobs: int | None
    progress: bool
    n_clusters_: int
    labels_: Ints

    def _auto_range(self, rows: int) -> tuple[int, int] | None:
        """Return the range that "auto" stands for, or None if the number must be given."""
        return 2, max(2, min(100, math.isqrt(rows)))

    @contextmanager
    def _problem(self, X: ArrayLike, known_labels: ArrayLike | None = None) -> Iterator[Problem]:
        """Check the input for a block that sets `n_clusters_`, and warn if that is the most."""
        before = dict(vars(self))
        try:
            rows = checked_rows(self, X, fitting=True)
            low, high = cluster_range(self.n_clusters, rows, self._auto_range(len(rows)))
            known = None if known_labels is None else class_codes(known_labels, X, len(rows))
            with Workers(self.n_jobs, progress=self.progress) as workers:
                yield Problem(rows, low, high, known, workers, generator(self.random_state))
        except BaseException:  # a fit that fails or is interrupted leaves the model as it was
            self.__dict__.clear()
            self.__dict__.update(before)
            raise
        if low < high == self.n_clusters_ and high < len(distinct_rows(rows)[0]):
            warnings.warn(
                f"found {high} clusters, the upper bound of the range searched, so there may be "
                f"more: try n_clusters=({low}, {2 * high})",
                stacklevel=_depth_of_caller(),
            )


class FuzzyClusterer(Clusterer):
    """Prediction, for an estimator that can give new rows memberships."""

    memberships_: Floats

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return each row's membership in each cluster. No row affects another."""
        return self._predict_proba(X)

    def predict(self, X: ArrayLike) -> Ints:
        """Return the cluster of each row's largest membership."""
        return labels_of(self._predict_proba(X))

    def _memberships(self, X: Floats, workers: Workers) -> Floats:
        """Return the memberships of checked rows, with no tie for the largest."""
        raise NotImplementedError

    def _predict_proba(self, X: ArrayLike, **extra: Any) -> Floats:
        check_is_fitted(self, "labels_")
        with Workers(self.n_jobs) as workers:
            return self._memberships(checked_rows(self, X, fitting=False), workers, **extra)

    def _keep(self, memberships: Floats) -> None:
        self.memberships_ = memberships
        self.labels_ = labels_of(memberships)
        self.n_clusters_ = memberships.shape[1]


class FrontClusterer(FuzzyClusterer):
    """An estimator that searches a trade-off between distances and chooses one solution."""

    def fit(self, X: ArrayLike, y: object = None, known_labels: ArrayLike | None = None) -> Self:
        """Cluster the rows of X.

        Args:
            X: Finite numbers, a row for each object.
            y: Ignored, so that a pipeline never leaks its labels.
            known_labels: A class for each row, as numbers or text, with -1 or an empty cell where
                it is unknown. They choose among the solutions found.
        """
        return self._fit(X, known_labels)

    def alternatives(self, n: int = 3) -> Ints:
        """Return up to n really different clusterings from the front, as rows of labels.

        The first is `labels_`. No two agree on more than nine tenths of the pairs that they join.
        """
        check_is_fitted(self, "labels_")
        positions = different_solutions(self.front_, self.solution_, whole_number("n", n))
        return np.array([self.front_.partition(i) for i in positions])

    def plot(self, X: ArrayLike, ax: "Axes | None" = None) -> "Axes":
        """Draw the training rows X, coloured by cluster."""
        from paretoid.plots.clustering import draw_clustering

        return draw_clustering(clustering_view(self, X), ax)

    def plot_front(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the front, and mark the chosen solution."""
        from paretoid.plots.clustering import draw_front

        return draw_front(front_view(self), ax)

    def to_html(self, X: ArrayLike, path: str | Path | None = None) -> str:
        """Return a web page that explores the clustering of X, and save it at `path` if given."""
        from paretoid.report import clustering_page

        return clustering_page(clustering_view(self, X), path)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        """In a notebook, show a fitted model's answer in place of its parameters."""
        bundle: dict[str, str] = super()._repr_mimebundle_(**options)
        if hasattr(self, "labels_") and "text/html" in bundle:
            from paretoid.report import clustering_card

            bundle["text/html"] = clustering_card(front_view(self))
        return bundle

    def _search(self, problem: Problem) -> Answer:
        raise NotImplementedError

    def _fit(self, X: ArrayLike, known_labels: ArrayLike | None, **extra: Any) -> Self:
        with self._problem(X, known_labels) as problem:
            answer = self._search(problem, **extra)
            self.front_ = answer.front
            self.solution_ = answer.solution
            self.distance_ = answer.distance
            self.reason_ = answer.reason
            self.medoid_indices_ = answer.medoid_indices
            self._keep(answer.front.memberships(answer.solution))
        return self


def _depth_of_caller() -> int:
    """Return the `stacklevel` that blames the first frame outside the estimators."""
    frame, depth = sys._getframe(1), 1
    inside = "paretoid.clustering.", "paretoid.baselines.", "contextlib", "sklearn."
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(inside):
        frame, depth = frame.f_back, depth + 1
    return depth
