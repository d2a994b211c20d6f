"""The FMFCMDM estimator: from its options to a front of medoid sets, and on to partitions."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from paretoid.arrays import Floats, Ints
from paretoid.checks import Seed, flag, one_of, whole_number
from paretoid.clustering.base.estimator import Problem
from paretoid.clustering.base.inputs import ClusterCount, number_above, probability
from paretoid.clustering.base.labelling import LabellingClusterer
from paretoid.clustering.base.memberships import labels_of
from paretoid.clustering.data.reader import Reader, column_names
from paretoid.clustering.evolution.candidates import Choice, best_candidate
from paretoid.clustering.evolution.differential import SCHEDULES
from paretoid.clustering.evolution.prototypes import Prototypes, nearest_medoid
from paretoid.clustering.evolution.separation import require_separation
from paretoid.clustering.evolution.space import COMBINATIONS, Space, mixed
from paretoid.clustering.fmfcmdm.alternatives import different_solutions
from paretoid.clustering.fmfcmdm.search import search
from paretoid.clustering.fmfcmdm.settings import RANDOM_SHARE, Settings, auto_range, budget
from paretoid.clustering.fmfcmdm.view import fmfcmdm_offers
from paretoid.clustering.front import Front
from paretoid.clustering.prediction.labeller import Intake, Labeller
from paretoid.clustering.view import Offer
from paretoid.geometry.spanning_tree import grow


@dataclass(eq=False, repr=False)
class FMFCMDM(LabellingClusterer):
    """Fuzzy medoid clustering that searches the trade-off between Euclidean and path distance.

    This is F-MFCMDM of Liu, Chen, Chen and Liu (2019), and F-MFCMDM-UK when `n_clusters` is a
    range. The steps follow their prose; the formulas and default values are reconstructed. No
    distance matrix is built: memory is O(n (d + k)), and time is one spanning tree plus O(n k d)
    for each of at most population × (1 + 2 × generations) medoid sets.

    Args:
        n_clusters: A number, a pair (least, most) from 2 up, or "auto": 2 to 10, or to the square
            root of the number of rows if that is less.
        m: The fuzzifier, above 1. Larger values give softer memberships.
        p: The power of distance in the objectives and memberships.
        standardise: Divide each feature by its standard deviation first.
        population: By default 100, or for a range 200, or enough to seed every k on each distance.
        generations: By default 50, or 100 for a range.
        random_share: The share of the first population that is random; k-medoids seeds the rest.
        local_models: The number of line segments that RM-MEDA fits to the population.
        differential_evolution: Whether it breeds a second set of children beside RM-MEDA's.
        schedule: How the chance of its exploring operator falls: "linear" from 1 to 0, or
            "logistic" from 0.73 to 0.5.
        scales: Its scale factors, for the exploring and the converging operator.
        crossover_rates: Its crossover rates, likewise.
        random_state: The same seed gives the same answer, on any number of threads and for any
            order of the rows.
        n_jobs: Threads; by default all usable cores, and with -2 all but one.
        progress: Show a progress bar on standard error.

    Attributes:
        labels_: The cluster of each row.
        memberships_: (rows, clusters) shares that sum to 1. The largest is the label.
        medoid_indices_: The row that is each cluster's medoid.
        cluster_centers_: The medoids, in the input's units.
        n_clusters_: The number of clusters.
        distance_: What labels the rows: "ED" (Euclidean), "PD" (path), "EPD" (their sum) or
            "NEPD" (their sum once each is divided by its maximum).
        front_: Every non-dominated solution, which any of those four can decode.
        front_medoids_: The medoid rows of each solution.
        solution_: The position of the answer on the front.
        reason_: Why it was chosen.
        sample_: If X was in partitions, the rows that were drawn from them, which `labels_` and
            the other attributes then describe. Otherwise None.

    References:
        Liu, Chen, Chen and Liu, "A Fast Multiobjective Fuzzy Clustering with Multimeasures
        Combination", Mathematical Problems in Engineering, 2019.

    Examples:
        >>> X, _ = paretoid.datasets.shape("separated1", 60)
        >>> FMFCMDM((2, 5), generations=5).fit(X).memberships_.shape
        (60, 3)
    """

    n_clusters: ClusterCount = "auto"
    _: KW_ONLY
    m: float = 2.0
    p: float = 2.0
    standardise: bool = False
    population: int | None = None
    generations: int | None = None
    random_share: float = RANDOM_SHARE
    local_models: int = 5
    differential_evolution: bool = True
    schedule: str = "linear"
    scales: tuple[float, float] = (0.5, 0.5)
    crossover_rates: tuple[float, float] = (0.3, 0.9)
    random_state: Seed = 0
    n_jobs: int | None = None
    progress: bool = False
    _QUICK_ROWS = 1_000

    def _auto_range(self, rows: int) -> tuple[int, int]:
        return auto_range(rows)

    def fit(self, X: ArrayLike, y: object = None, known_labels: ArrayLike | None = None) -> Self:
        """Cluster the rows of X.

        Args:
            X: Finite numbers, a row for each object. Of a Dask collection or `read_many`, a sample
                is clustered.
            y: Ignored, so that a pipeline never leaks its labels.
            known_labels: A class for each row, as numbers or text, with -1 or an empty cell where
                it is unknown. They choose among the solutions found.
        """
        sample = self._sample_of(X, known_labels=known_labels)
        X = X if sample is None else sample
        with self._problem(X, known_labels) as problem:
            self.sample_ = sample
            settings = self._settings(problem.low, problem.high)
            space = Space(
                problem.X, problem.workers, standardise=flag("standardise", self.standardise)
            )
            solutions, objectives = search(space, problem, settings)
            self.solution_, self.distance_, self.reason_, self._runner_up = choose_candidate(
                space, solutions, problem
            )
            decoder = Decoder(space, solutions, settings.m, settings.p, self.distance_)
            self.front_ = Front(objectives, COMBINATIONS[:2], decoder)
            self.front_medoids_ = [space.row_of[medoids] for medoids in solutions]
            self.medoid_indices_ = self.front_medoids_[self.solution_]
            self.cluster_centers_ = problem.X[self.medoid_indices_]
            prototypes = decoder.prototypes(self.solution_, self.distance_)
            self.memberships_ = prototypes.training_memberships()
            self.labels_, self.n_clusters_ = labels_of(self.memberships_), len(prototypes.medoids)
            reader = Reader(column_names(X, problem.X.shape[1]), None)
            intake = Intake(reader, None, self.distance_, [], len(problem.X))
            self._labeller = Labeller(intake, prototypes.predictor, None, settings.m, False)
        return self

    def alternatives(self, n: int = 3) -> Ints:
        """Return up to n really different clusterings from the front, as rows of labels.

        The first is `labels_`. No two agree on more than nine tenths of the pairs that they join.
        """
        check_is_fitted(self, "labels_")
        positions = different_solutions(self.front_, self.solution_, whole_number("n", n))
        return np.array([self.front_.partition(i) for i in positions])

    def _offers(self, X: Any) -> list[Offer]:
        return fmfcmdm_offers(self, X)

    def _settings(self, low: int, high: int) -> Settings:
        require_separation(low, high)
        random_share = probability("random_share", self.random_share)
        return Settings(
            m=number_above("m", self.m, 1),
            p=number_above("p", self.p, 0),
            budget=budget(low, high, self.population, self.generations, random_share),
            local_models=whole_number("local_models", self.local_models),
            differential_evolution=flag("differential_evolution", self.differential_evolution),
            schedule=one_of("schedule", self.schedule, SCHEDULES),
            scales=_pair("scales", self.scales, lambda name, value: number_above(name, value, 0)),
            crossover_rates=_pair("crossover_rates", self.crossover_rates, probability),
        )


def _pair(name: str, values: object, check: Callable[[str, object], float]) -> tuple[float, float]:
    if not isinstance(values, tuple | list) or len(values) != 2:
        raise ValueError(f"{name} must be a pair, one for each operator, got {values!r}")
    return check(name, values[0]), check(name, values[1])


@dataclass(frozen=True, eq=False)
class Decoder:
    """Gives the training rows memberships under any solution and combination of distances."""

    space: Space
    solutions: list[Ints]
    m: float
    p: float
    distance: str  # the default

    def __call__(self, solution: int, distance: str | None) -> Floats:
        name = self.distance if distance is None else one_of("distance", distance, COMBINATIONS)
        return self.prototypes(solution, name).training_memberships()

    def prototypes(self, solution: int, distance: str) -> Prototypes:
        mixture = self.space.mixture(distance)
        return Prototypes(self.space, self.solutions[solution], mixture, self.m, self.p)


def choose_candidate(space: Space, solutions: list[Ints], problem: Problem) -> Choice:
    """Return the solution and the combination of distances to answer with, and why."""

    def partitions(solution: int, points: Ints) -> Ints:
        both = space.distances(solutions[solution], points)
        grown = grow(space.tree, solutions[solution])[points]
        mixtures = map(space.mixture, COMBINATIONS)
        return np.array([nearest_medoid(mixed(mix, *both), grown) for mix in mixtures], np.int32)

    return best_candidate(space, problem, len(solutions), COMBINATIONS, partitions)
