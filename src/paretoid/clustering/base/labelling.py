"""scikit-learn's habits, for the estimators that label new rows with a `Labeller`."""

from typing import Any

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.metrics import pairwise_distances, silhouette_score
from sklearn.utils.validation import check_is_fitted, validate_data

from paretoid.arrays import Floats, Ints
from paretoid.checks import generator
from paretoid.clustering.base.blas import one_blas_thread
from paretoid.clustering.base.estimator import FrontClusterer
from paretoid.clustering.prediction.methods import Predicting, is_partitioned
from paretoid.clustering.predictors import FullSearch
from paretoid.geometry.paths import path_rows
from paretoid.geometry.spanning_tree import leaf_order, matrix_spanning_tree
from paretoid.workers import Workers

SCORED_ROWS = 2_000
_LANDMARKS = 64


class LabellingClusterer(
    Predicting,
    ClassNamePrefixFeaturesOutMixin,  # type: ignore[misc]
    TransformerMixin,  # type: ignore[misc]
    FrontClusterer,
):
    """A clusterer that can be searched over, and be a middle step of a pipeline."""

    sample_: Any

    def fit_predict(self, X: Any, y: object = None, **fitting: Any) -> Ints:
        """Fit, and return each row's cluster. For rows in partitions, that is a Dask result."""
        self.fit(X, **fitting)
        return self.predict(X) if is_partitioned(X) else self.labels_

    def transform(self, X: Any) -> Floats:
        """Return the memberships as features, a column for each cluster."""
        return self.predict_proba(X)

    def score(self, X: Any, y: object = None, precomputed: Any = None) -> float:
        """Return how well the model separates the rows of X, from -1 to 1. `y` is ignored.

        It is the mean silhouette of their labels, by Euclidean or by path distance among them,
        whichever is higher, so that clusters of any shape can score well. Noise rows and a single
        cluster score 0. At most 2,000 rows are drawn.
        """
        self._require_fitted()
        X = X if (sample := self._sample_of(X, precomputed=precomputed)) is None else sample
        rows, rating = self._labeller.read(self, X, precomputed), self._labeller.rating
        drawn = np.random.default_rng(0).permutation(rows.features.shape[0])[:SCORED_ROWS]
        labels = self._labeller.labels(rows := rows[drawn])
        clustered = np.flatnonzero(labels >= 0)
        rows, labels = rows[clustered], labels[clustered]
        if rating is None or not 1 < len(np.unique(labels)) < len(labels):
            return 0.0
        if isinstance(search := rating.search, FullSearch):
            # A matrix has no distances between new rows, so some training rows place them.
            points = search.measure(rows, np.arange(0, search.size, -(-search.size // _LANDMARKS)))
        else:
            points = search.scaling(rows.features)
        euclidean = pairwise_distances(points)
        order, gaps = leaf_order(matrix_spanning_tree(euclidean))
        best = max(
            silhouette_score(euclidean, labels, metric="precomputed"),
            silhouette_score(
                path_rows(gaps, np.arange(len(order))), labels[order], metric="precomputed"
            ),
        )
        return float(best) * len(clustered) / len(drawn)

    def _sample_of(self, X: Any, **for_each_row: Any) -> Any:
        """Return the rows to fit on if X is in partitions, and otherwise None."""
        if not is_partitioned(X):
            return None
        from paretoid.clustering.distributed import draw

        for name in (name for name, values in for_each_row.items() if values is not None):
            raise ValueError(f"{name} needs the rows in memory, not in partitions")
        with Workers(self.n_jobs, progress=self.progress) as workers, one_blas_thread():
            return draw(X, self, generator(self.random_state), workers).rows

    @property
    def _n_features_out(self) -> int:
        return self.n_clusters_

    def _require_fitted(self) -> None:
        check_is_fitted(self, "labels_")

    def _compare_columns(self, table: Any) -> None:
        validate_data(self, table, reset=False, skip_check_array=True)
