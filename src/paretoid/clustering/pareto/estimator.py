"""The estimator: read the input, search a sample, and label every row."""

from collections.abc import Callable
from copy import copy
from dataclasses import KW_ONLY, dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_is_fitted

from paretoid.arrays import Floats, Ints
from paretoid.checks import Seed, flag, generator, whole_number
from paretoid.clustering.base.inputs import (
    ClusterCount,
    checked_weights,
    class_codes,
    cluster_range,
    number_above,
)
from paretoid.clustering.base.labelling import LabellingClusterer
from paretoid.clustering.data.coordinates import Preparation
from paretoid.clustering.data.reader import as_table, fit_reader
from paretoid.clustering.data.rows import Rows
from paretoid.clustering.data.sample import TrainingRows
from paretoid.clustering.pareto.centres import cluster_centres
from paretoid.clustering.pareto.search import Request, search
from paretoid.clustering.pareto.view import pareto_offers, pareto_view
from paretoid.clustering.prediction.labeller import Labeller
from paretoid.clustering.prediction.measures import PRECOMPUTED
from paretoid.clustering.proposers.built_in import NAMES
from paretoid.clustering.proposers.named import intake_for, named
from paretoid.clustering.view import Drawn, Offer
from paretoid.views import ClusteringView
from paretoid.workers import Workers

if TYPE_CHECKING:
    import pandas as pd


@dataclass(eq=False, repr=False)
class ParetoClustering(LabellingClusterer):
    """Cluster tables, embeddings, sparse text or points of any shape, with one set of defaults.

    Several distances propose partitions of a sample. In up to three dimensions a product of
    criteria chooses among them, and in more their consensus does. The answer then labels every row.

    Args:
        n_clusters: A number, a pair (least, most), or "auto", which may find a single cluster or
            thousands.
        distances: One or a list of the built-in "euclidean", "standardised", "mahalanobis", "path"
            and "diffusion"; "cosine", "manhattan", "haversine" and "gower"; functions `f(A, B)`
            that return the matrix of distances between the rows of A and of B; and square matrices
            of distances between the training rows. With "precomputed" alone, X is such a matrix.
            Only the distances given are used, on the numbers as they are.
        categorical: Columns to read as categories whatever they hold, by name, by position or as a
            mask. With False, numbers are taken as they are: never as flags, as counts to leave
            out, or by their logarithms.
        noise: Whether to label background rows -1: those whose outlier score is above 0.5.
        m: The fuzzifier, above 1. A larger one softens the memberships, and changes no label.
        random_state: The same value gives the same clusters, on any number of threads.
        n_jobs: How many threads to use; by default all usable cores.
        progress: Whether to show progress on standard error.

    Attributes:
        labels_: Each row's cluster, from 0.
        n_clusters_: The number of clusters.
        columns_: What was done with each column of a table, in words.
        medoid_indices_: A typical row of each cluster. These need not determine the labels.
        distance_: The name of the distance that labels rows.
        reason_: A short statement of the answer and of how close the runner-up was.
        front_: The partitions that no other beats under every distance, less any that beat the
            answer so.
        solution_: The answer's position on the front.
        sample_: If X was in partitions, the rows that were drawn from them, which `labels_` and
            the other attributes then describe. Otherwise None.

    Examples:
        >>> X, _ = paretoid.datasets.shape("circle", 600)
        >>> model = ParetoClustering().fit(X)
        >>> model.n_clusters_, model.memberships_.shape
        (3, (600, 3))
    """

    n_clusters: ClusterCount = "auto"
    _: KW_ONLY
    distances: Any = None
    categorical: Any = None
    noise: bool = False
    m: float = 2.0
    random_state: Seed = 0
    n_jobs: int | None = None
    progress: bool = False

    def fit(
        self,
        X: Any,
        y: object = None,
        known_labels: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Cluster the rows of X.

        Args:
            X: An array, a SciPy sparse matrix, or a pandas, polars or Arrow table, which may hold
                text and empty cells. Of a Dask collection or `read_many`, a sample is clustered.
            y: Ignored, so that a pipeline never leaks its labels.
            known_labels: A class for each row, as numbers or text, with -1 or an empty cell where
                it is unknown. They choose among the solutions found.
            sample_weight: How much each row counts. A whole weight acts as that many repeats.
        """
        with self._fitting() as workers:
            sample = self._sample_of(X, known_labels=known_labels, sample_weight=sample_weight)
            X, self.sample_ = X if sample is None else sample, sample
            wanted, m = named(self.distances), number_above("m", self.m, 1)
            table = as_table(X, self.categorical)
            count = table.shape[0]
            weights = None if sample_weight is None else checked_weights(sample_weight, X, count)
            reader, rows = fit_reader(self, table, self.categorical, weights)
            known = None if known_labels is None else class_codes(known_labels, X, count)
            intake = intake_for(reader, wanted, count)
            rows = intake.prepare(rows, {name: wanted[name] for name in intake.matrices})
            training, self._known = TrainingRows(rows, weights, known), known
            auto = 1, max(2, count)
            low, high = cluster_range(self.n_clusters, count, lambda _: len(training), auto)
            is_auto = isinstance(self.n_clusters, str)
            how: Preparation = "as given" if self.categorical is False else "infer"
            request = Request(wanted, how, low, high, True, is_auto)
            if intake.embedding is not None:
                request = request._replace(distances=named(None), preparation="one unit")
            elif self.distances is not None:
                request = request._replace(preparation="as given", is_default=False)
            found = search(training, request, generator(self.random_state), workers)
            if intake.embedding is not None:
                found = found.credited_to(intake.embedding)
            self._solutions, self._weights = found, None if weights is None else weights.copy()
            self.columns_ = reader.described(found.kinds if intake.embedding is None else [])
            (best,) = found.ranking(1)
            predictor = found.candidates[best].proposal.predictor
            self._labeller = Labeller(intake, predictor, None, m, flag("noise", self.noise))
            self._answer_with(best, workers)
            self._warning = None
        if low < found.high == self.n_clusters_ < len(training) and found.high > 2 * is_auto:
            self._warn_of_bound(low, found.high)
        return self

    @cached_property
    def memberships_(self) -> Floats:
        """Each row's share in each cluster; the largest is its label. Computed when first read."""
        return self._on_training_rows(Labeller.memberships)

    @cached_property
    def outlier_scores_(self) -> Floats:
        """How unusual each row is in its cluster, from 0 to 1. Computed when first read."""
        return self._on_training_rows(Labeller.outlier_scores)

    @cached_property
    def cluster_centers_(self) -> Floats:
        """Each cluster's mean, in the input's units; NaN in columns of text. It labels no row."""
        check_is_fitted(self, "labels_")
        solutions, intake = self._solutions, self._labeller.intake
        return cluster_centres(
            intake, solutions.data, solutions.inverse, self.labels_, self._weights, self.n_clusters_
        )

    @property
    def levels_(self) -> "pd.DataFrame":
        """The good answers from coarse to fine: `k`, `score` (1 is the best's) and `chosen`.

        The runner-up is always among them, even if it divides the rows into as many clusters.
        """
        import pandas as pd

        check_is_fitted(self, "labels_")
        levels = self._solutions.levels()
        scores = np.array([self._solutions.candidates[i].score for i in levels])
        columns = {
            "k": [self._solutions.candidates[i].k for i in levels],
            "score": np.exp(scores.min() - scores),
            "chosen": np.equal(levels, self._chosen),
        }
        return pd.DataFrame(columns).rename_axis("level")

    def level(self, i: int) -> Self:
        """Return a fitted model that gives the answer in row `i` of `levels_`."""
        check_is_fitted(self, "labels_")
        levels = self._solutions.levels()
        if whole_number("i", i, least=-len(levels)) >= len(levels):
            raise ValueError(f"there are levels 0 to {len(levels) - 1}, got {i}")
        model = copy(self)
        with model._fitting() as workers:
            model._answer_with(levels[i], workers)
        return model

    def alternatives(self, n: int = 3) -> Ints:
        """Return up to n really different clusterings, best first, as rows of labels.

        The first is `labels_`. No two agree on more than nine tenths of the pairs that they join.
        """
        check_is_fitted(self, "labels_")
        _, *others = self._solutions.ranking(whole_number("n", n), self._chosen)
        with Workers(self.n_jobs) as workers:
            labellers = [self._labeller_for(i) for i in others]
            more = [self._solutions.apply(labeller.labels, workers) for labeller in labellers]
        return np.array([self.labels_, *more])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        entries = self.distances if isinstance(self.distances, list | tuple) else [self.distances]
        names = [entry if isinstance(entry, str) else "" for entry in entries]
        tags.input_tags.pairwise = PRECOMPUTED in names
        # The tag for sparse input stays off: scikit-learn takes it to cover three columns too.
        tags.input_tags.allow_nan = self.distances is None or set(names) <= {*NAMES, "gower"}
        return tags

    def _view(self, X: Any, drawn: Drawn) -> ClusteringView:
        return pareto_view(self, X, drawn)

    def _offers(self, X: Any) -> list[Offer]:
        return pareto_offers(self)

    def _labeller_for(self, chosen: int) -> Labeller:
        predictor = self._solutions.candidates[chosen].proposal.predictor
        return self._labeller._replace(
            predictor=predictor, outliers=self._solutions.outliers(chosen)
        )

    def _answer_with(self, chosen: int, workers: Workers) -> None:
        """Set the attributes that follow from one of the candidates."""
        solutions = self._solutions
        for name in "memberships_", "outlier_scores_", "cluster_centers_":
            self.__dict__.pop(name, None)
        self._chosen, self._labeller = chosen, self._labeller_for(chosen)
        self.distance_, self.n_clusters_ = (
            solutions.candidates[chosen].distance,
            solutions.candidates[chosen].k,
        )
        self.labels_ = solutions.apply(self._labeller.labels, workers)
        self.medoid_indices_ = solutions.exemplars(chosen, self.labels_)
        self.front_, self.solution_ = solutions.front(chosen, self._labeller.m, self.n_jobs)
        left_out = [
            f"{name} ({kind.removeprefix('left out: ')})"
            for name, kind in self.columns_.items()
            if kind.startswith("left out")
        ]
        more = f" and {len(left_out) - 8} more" * (len(left_out) > 8)
        self.reason_ = solutions.reason(chosen, self.labels_)
        self.reason_ += f" Columns left out: {', '.join(left_out[:8])}{more}." * bool(left_out)

    def _on_training_rows(self, method: Callable[[Labeller, Rows], NDArray[Any]]) -> NDArray[Any]:
        check_is_fitted(self, "labels_")
        with Workers(self.n_jobs) as workers:
            return self._solutions.apply(partial(method, self._labeller), workers)
