"""What fitted and loaded models do with new rows."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from paretoid.arrays import Bools, Floats, Ints
from paretoid.clustering.data.rows import Rows
from paretoid.clustering.prediction.labeller import Labeller, Model
from paretoid.clustering.predictors import in_chunks
from paretoid.workers import Workers

Method = Callable[[Labeller, Rows], NDArray[Any]]


def is_partitioned(X: Any) -> bool:
    """Tell whether X is a Dask collection, or the files of `read_many`."""
    return hasattr(type(X), "to_delayed")


class Predicting:
    """The methods that need nothing but a `Labeller`."""

    n_jobs: int | None
    n_clusters_: int
    distance_: str
    _labeller: Labeller

    def predict(self, X: Any, precomputed: Any = None) -> Ints:
        """Return the cluster of each row's largest membership, or -1 for noise if that is on.

        Args:
            X: Rows like the training rows. If those had named columns, a table's are found by
                name, in any order and among any others. A Dask collection or the files of
                `read_many` give a Dask result, which labels each partition where it lives.
            precomputed: If `distances` held matrices, one or a list of them for the new rows,
                with a column for each training row.
        """
        return self._on_new_rows(Labeller.labels, X, precomputed)

    def predict_proba(self, X: Any, precomputed: Any = None) -> Floats:
        """Return each row's membership in each cluster. No row affects another.

        Far from every training row the memberships even out, though the label's stays the largest.
        """
        return self._on_new_rows(Labeller.memberships, X, precomputed)

    def score_samples(self, X: Any, precomputed: Any = None) -> Floats:
        """Return minus each row's outlier score: as in scikit-learn, lower is more unusual."""
        return -self._on_new_rows(Labeller.outlier_scores, X, precomputed)

    def unfamiliar(self, X: Any, precomputed: Any = None) -> Bools:
        """Tell whether each row is unlike any training row, so that its label means little."""
        return self._on_new_rows(Labeller.unfamiliar, X, precomputed)

    def save(self, path: str | Path) -> None:
        """Write what prediction needs to a file that `paretoid.load` opens, whole or not at all.

        The file holds plain arrays and no code. Training rows are among them, so guard it as you
        would the data: a sample of the rows, or for `FMFCMDM` all of them.

        Raises:
            ValueError: The model measures with a function of your own.
        """
        from paretoid.clustering.saving.writing import save

        save(self._model(), path)

    def _model(self) -> Model:
        self._require_fitted()
        by_name = hasattr(self, "feature_names_in_")
        return Model(self._labeller, self.n_clusters_, self.distance_, by_name)

    def _require_fitted(self) -> None:
        """Raise unless there is a labeller."""

    def _on_new_rows(self, method: Method, X: Any, precomputed: Any) -> NDArray[Any]:
        self._require_fitted()
        if is_partitioned(X):
            from paretoid.clustering.distributed import lazily
            from paretoid.clustering.saving.loaded import SavedModel

            if precomputed is not None:
                raise ValueError("precomputed needs the rows in memory, not in partitions")
            results: NDArray[Any] = lazily(SavedModel(self._model(), n_jobs=1), method, X)
            return results
        with Workers(self.n_jobs) as workers:
            rows = self._labeller.read(self, X, precomputed)
            return in_chunks(partial(method, self._labeller), rows, workers)
