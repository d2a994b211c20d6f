"""The estimator: check the distances, search a sample, and label every row."""

import math
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from paretoid.arrays import Floats, Ints
from paretoid.checks import Seed, one_of
from paretoid.clustering.base.estimator import Answer, FrontClusterer, Problem
from paretoid.clustering.base.inputs import ClusterCount, number_above
from paretoid.clustering.base.memberships import labels_of
from paretoid.clustering.choice.criteria import FEATURES
from paretoid.clustering.data.sample import Sample
from paretoid.clustering.front import Front
from paretoid.clustering.pareto.search import Candidate, search
from paretoid.clustering.predictors import Predictor, one_cluster, predict_memberships
from paretoid.clustering.proposers import custom
from paretoid.clustering.proposers.built_in import NAMES, built_in
from paretoid.clustering.proposers.custom import PRECOMPUTED
from paretoid.clustering.proposers.protocol import Distance
from paretoid.clustering.structure.gaussians import cluster_means
from paretoid.clustering.structure.survey import Survey
from paretoid.workers import Workers

MOST_AUTO = 128


class ParetoClustering(FrontClusterer):
    """Cluster data of any shape, by letting several distances propose and judge partitions.

    The search sees up to 20,000 distinct rows, and labelling all n takes O(nk) time and memory.

    Args:
        n_clusters: A number, a pair (least, most), or "auto" for 2 up to a fifth of the rows, and
            at most 128.
        distances: One or a list of "euclidean", "standardised", "mahalanobis", "path" and
            "diffusion" (by default all five); functions `f(A, B)` that return the matrix of
            distances between the rows of A and of B; and square matrices of distances between the
            training rows. With "precomputed" alone, X is such a matrix.
        m: The fuzzifier, above 1. A larger one softens the memberships, and changes no label.
        random_state: The same value gives the same clusters, on any number of threads.
        n_jobs: Threads; by default all usable cores, and with -2 all but one.
        progress: Whether to show progress on standard error.

    Attributes:
        labels_: Each row's cluster, from 0.
        memberships_: Each row's share in each cluster; the largest is its label.
        n_clusters_: The number of clusters.
        medoid_indices_: A typical row of each cluster. These need not determine the labels.
        distance_: The name of the distance that proposed the answer, and that labels new rows.
        reason_: A short statement of the answer and of how close the runner-up was.
        front_: The partitions that no other beats under every distance.
        solution_: The answer's position on the front.
    """

    def __init__(
        self,
        n_clusters: ClusterCount = "auto",
        *,
        distances: Any = None,
        m: float = 2.0,
        random_state: Seed = 0,
        n_jobs: int | None = None,
        progress: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.distances = distances
        self.m = m
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.progress = progress

    def predict_proba(self, X: ArrayLike, precomputed: Any = None) -> Floats:
        """Return each row's membership in each cluster. No row affects another.

        If `distances` held matrices, `precomputed` gives one or a list of them for the new rows,
        with a column for each training row.
        """
        return self._predict_proba(X, precomputed=precomputed)

    def predict(self, X: ArrayLike, precomputed: Any = None) -> Ints:
        """Return the cluster of each row's largest membership."""
        return labels_of(self.predict_proba(X, precomputed))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        entries = self.distances if isinstance(self.distances, list | tuple) else [self.distances]
        tags.input_tags.pairwise = any(isinstance(e, str) and e == PRECOMPUTED for e in entries)
        return tags

    def _auto_range(self, rows: int) -> tuple[int, int]:
        return 2, min(max(2, math.isqrt(rows), rows // 5), MOST_AUTO)

    def _memberships(self, X: Floats, workers: Workers, precomputed: Any = None) -> Floats:
        matrices = [] if precomputed is None else [precomputed]
        if isinstance(precomputed, list | tuple) and all(np.ndim(m) == 2 for m in precomputed):
            matrices = list(precomputed)
        names = [name for name in self._matrices if name != PRECOMPUTED]
        if len(matrices) != len(names):
            raise ValueError(
                "precomputed needs the distances from the new rows to the training rows for each "
                f"matrix in distances: {len(names)}, got {len(matrices)}"
            )
        rows = custom.as_rows(X, dict(zip_longest(self._matrices, matrices)), len(self.labels_))
        return predict_memberships(self._predictor, rows, self.n_clusters_, self._m, workers)

    def _search(self, problem: Problem) -> Answer:
        X, low, high, _, workers, rng = problem
        wanted = custom.named(self.distances)
        own = {name: entry for name, entry in wanted.items() if name not in NAMES}
        matrices = {name: entry for name, entry in own.items() if not callable(entry)}
        self._m, self._matrices = number_above("m", self.m, 1), list(matrices)
        data = custom.as_rows(X, matrices, len(X))
        if (X[0] == X).all():
            return self._alike(wanted, len(X))
        sample = Sample(data, problem, quadratic=bool(own))

        survey, graphs, available = None, {}, {}
        if set(wanted) & set(NAMES):
            features = sample.rows.features
            survey = Survey(features, sample.weights, low, high, rng, workers)
            graphs = {FEATURES: [view.graph for view in survey.views]}
            available = built_in(features, survey, high, rng, workers)
        customs = custom.custom_distances(wanted, sample, problem)
        graphs |= {name: [distance.graph] for name, distance in customs.items()}
        distances = {name: (available | customs)[name] for name in wanted}
        result = search(distances, graphs, survey, sample, problem)
        for distance in customs.values():
            distance.release()

        answer = result.front[result.solution]
        self._predictor: Predictor = answer.proposal.predictor
        solutions = _Solutions(sample, distances, result.front, self._m, self.n_jobs)
        core = next(iter(graphs.values()))[0].reachability.core
        exemplars = _exemplars(answer.proposal.labels, sample.weights, survey, core)
        if len(set(self._predictor(sample.rows[exemplars])[1].tolist())) < len(exemplars):
            raise ValueError(
                f"{answer.distance} distance cannot tell {len(exemplars)} clusters apart, "
                "because it is 0 between too many rows"
            )
        return Answer(
            Front(result.objectives, tuple(distances), solutions.memberships),
            result.solution,
            answer.distance,
            result.reason,
            sample.positions[exemplars],
        )

    def _alike(self, wanted: dict[str, Any], count: int) -> Answer:
        self._predictor = one_cluster
        front = Front(np.zeros((1, len(wanted))), tuple(wanted), _Whole(count))
        return Answer(front, 0, front.distances[0], "All rows are alike.", np.zeros(1, np.int64))


@dataclass(frozen=True)
class _Whole:
    rows: int

    def __call__(self, i: int, distance: str | None) -> Floats:
        return np.ones((self.rows, 1))


@dataclass(frozen=True)
class _Solutions:
    """What the front needs to label the training rows."""

    sample: Sample
    distances: dict[str, Distance]
    candidates: list[Candidate]
    m: float
    n_jobs: int | None

    def memberships(self, i: int, distance: str | None) -> Floats:
        own, (labels, predictor, _), _ = self.candidates[i]
        if distance not in (None, own):
            predictor = self.distances[one_of("distance", distance, self.distances)].predictor(
                labels
            )
        distinct, inverse = self.sample.distinct, self.sample.inverse
        with Workers(self.n_jobs) as workers:
            return predict_memberships(
                predictor, distinct, int(labels.max()) + 1, self.m, workers, inverse
            )


def _exemplars(labels: Ints, weights: Floats, survey: Survey | None, core: Floats) -> Ints:
    """Return each cluster's member nearest to its mean or, without features, its densest one."""
    remoteness = core
    if survey is not None:
        points = survey.views[0].points
        remoteness = ((points - cluster_means(points, weights, labels)[labels]) ** 2).sum(axis=1)
    order = np.argsort(remoteness, kind="stable")
    return order[np.unique(labels[order], return_index=True)[1]]
