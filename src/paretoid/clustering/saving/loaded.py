"""A model from a file."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from paretoid.arrays import Floats
from paretoid.clustering.prediction.labeller import Model
from paretoid.clustering.prediction.methods import Predicting
from paretoid.clustering.saving import container, version_1
from paretoid.workers import thread_count

_OF_A_FIT = {
    *("labels_", "memberships_", "outlier_scores_", "medoid_indices_", "cluster_centers_"),
    *("front_", "front_medoids_", "solution_", "reason_", "columns_", "levels_", "level"),
    *("alternatives", "profile", "stability", "score", "plot", "plot_front", "to_html"),
    *("fit", "fit_predict", "fit_transform", "sample_"),
}


class SavedModel(Predicting):
    """What `load` returns. It labels rows exactly as the model that was saved did.

    It knows nothing of the fit: it has no `labels_`, front, levels or pictures.

    Attributes:
        n_clusters_: The number of clusters.
        distance_: The name of the distance that labels rows.
        n_features_in_: The number of training columns.
        feature_names_in_: Their names, if they had any.
    """

    def __init__(self, model: Model, n_jobs: int | None = None) -> None:
        self._labeller, self.n_clusters_, self.distance_, by_name = model
        names = self._labeller.intake.reader.names
        self.n_features_in_, self.n_jobs = len(names), n_jobs
        if by_name:
            self.feature_names_in_ = np.array(names, object)

    def transform(self, X: Any) -> Floats:
        """Return the memberships as features, a column for each cluster."""
        return self.predict_proba(X)

    def __repr__(self) -> str:
        return f"<SavedModel: {self.n_clusters_} clusters by {self.distance_!r} distance>"

    if not TYPE_CHECKING:  # which would then accept any name

        def __getattr__(self, name: str) -> Any:
            if name not in _OF_A_FIT:
                raise AttributeError(f"'SavedModel' object has no attribute {name!r}")
            raise AttributeError(
                f"a loaded model has no {name}: its file holds only what prediction needs. "
                "Call predict on the rows, or fit a model again"
            )

    def _compare_columns(self, table: Any) -> None:
        if table.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {table.shape[1]} features, but the model is expecting "
                f"{self.n_features_in_} features as input"
            )


def load(path: str | Path, *, n_jobs: int | None = None) -> SavedModel:
    """Open a file that `save` wrote, in this release or any earlier one. It runs no code.

    Args:
        path: The file.
        n_jobs: How many threads to predict on; by default all usable cores.

    Raises:
        ValueError: The file is damaged, is no model, or needs a newer Paretoid.

    Examples:
        >>> paretoid.ParetoClustering(2).fit([[0], [1], [2], [10], [11], [12]]).save("model")
        >>> first, second = paretoid.load("model").predict([[9], [3]])
        >>> bool(first != second)
        True
    """
    thread_count(n_jobs)
    with container.opened(path, str(path)) as description:
        return SavedModel(version_1.restore(description), n_jobs)
