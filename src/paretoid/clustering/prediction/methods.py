"""What fitted and loaded models do with new rows."""

from collections.abc import Callable
from functools import partial
from typing import Any

from numpy.typing import NDArray

from paretoid.arrays import Bools, Floats, Ints
from paretoid.clustering.data.rows import Rows
from paretoid.clustering.prediction.labeller import Labeller
from paretoid.clustering.predictors import in_chunks
from paretoid.workers import Workers

Method = Callable[[Labeller, Rows], NDArray[Any]]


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
                name, in any order and among any others.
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

    def _require_fitted(self) -> None:
        """Raise unless there is a labeller."""

    def _on_new_rows(self, method: Method, X: Any, precomputed: Any) -> NDArray[Any]:
        self._require_fitted()
        with Workers(self.n_jobs) as workers:
            rows = self._labeller.intake.read(self, X, precomputed)
            return in_chunks(partial(method, self._labeller), rows, workers)
