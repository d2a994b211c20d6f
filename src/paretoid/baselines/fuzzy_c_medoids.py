"""Fuzzy c-medoids on one distance or several."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from paretoid.arrays import Floats, Ints
from paretoid.baselines.base import require_few_rows
from paretoid.checks import Seed, one_of, whole_number
from paretoid.clustering.base.estimator import FuzzyClusterer
from paretoid.clustering.base.inputs import number_above
from paretoid.clustering.base.memberships import memberships
from paretoid.clustering.evolution.prototypes import Prototypes
from paretoid.clustering.evolution.space import COMBINATIONS, Space, mixed
from paretoid.clustering.structure.kmedoids import spread_draws
from paretoid.workers import Workers

TOLERANCE = 1e-10  # of the objective: a round that gains no more is the last
_CELLS_PER_TASK = 2**16  # distances that stay in the cache while they are mixed


@dataclass(eq=False, repr=False)
class FuzzyCMedoids(FuzzyClusterer):
    """SFCMdd, MFCMdd, MFCMdd-RWL and MFCMdd-RWG (de Carvalho, Lechevallier and de Melo, 2013).

    The local weights follow a published implementation; the rest is in its usual form, not checked
    against the source. Distances are not squared. Our own choices are one medoid for each cluster,
    that no two clusters share one, and the starts. It holds an n × n matrix for each distance and
    a round takes O(n² k) time, so it takes at most 10,000 distinct rows.

    Args:
        n_clusters: The number of clusters.
        distances: One or several of "ED", "PD", "EPD" and "NEPD", as in `FMFCMDM`. One of the
            first two gives SFCMdd; a sum of them gives MFCMdd.
        weighting: None to add the distances as they are, "local" to learn their weights for each
            cluster (RWL), or "global" to learn one set (RWG).
        s: The weights' exponent. At 1 their product is 1, and above 1 their sum is.
        m: The fuzzifier, above 1.
        init: How to draw a start: "k-means++", or "random" as in the source, which often puts two
            medoids in one cluster and leaves them there.
        n_init: The number of starts, of which the least objective wins.
        max_iter: The most rounds of one start.

    Attributes:
        medoid_indices_: The medoid rows, with `labels_` and `memberships_` for the training rows.
        weights_: (clusters, distances) relevance weights.
        objective_: The sum of membership^m × weighted distance.
        n_iter_: The rounds that the winning start took.

    Examples:
        >>> X = [[0], [1], [2], [10], [11], [12]]
        >>> sorted(FuzzyCMedoids(2, distances="ED").fit(X).medoid_indices_.tolist())
        [1, 4]
    """

    n_clusters: int = 2
    _: KW_ONLY
    distances: str | Sequence[str] = ("ED", "PD")
    weighting: str | None = None
    s: float = 1.0
    m: float = 2.0
    init: str = "k-means++"
    n_init: int = 10
    max_iter: int = 150
    random_state: Seed = 0
    n_jobs: int | None = None
    progress: bool = False

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Cluster the rows of X. `y` is ignored."""
        given = self.distances if isinstance(self.distances, tuple | list) else [self.distances]
        names = [one_of("distances", name, COMBINATIONS) for name in given or [None]]
        rule, count = self._rule(), whole_number("n_init", self.n_init)
        init = one_of("init", self.init, ("k-means++", "random"))
        with self._problem(X) as (rows, k, _, _, workers, rng):
            require_few_rows(self, rows)
            space = Space(rows, workers)
            mixtures = np.array([space.mixture(name) for name in names])
            # Only NEPD has no unit: the others are weighed against it in the caller's units.
            if "NEPD" in names and len(set(names)) > 1:
                mixtures[np.array(names) == "NEPD"] /= space.unit
            if rule.weighting is None:
                mixtures = mixtures.sum(axis=0, keepdims=True)
            matrices = _matrices(space, mixtures, workers)
            tries = workers.track(range(count), "Starts")
            starts = (_start(init, matrices, space.weights, k, rng) for _ in tries)
            runs = (_run(matrices, space.weights, start, rule) for start in starts)
            best = min(runs, key=lambda run: run.objective)
            self.medoid_indices_, self.n_iter_ = space.row_of[best.medoids], best.rounds
            self.weights_ = best.weights * np.ones(len(names))
            self.objective_ = best.objective * (1 if set(names) == {"NEPD"} else space.unit)
            mixture = best.weights**rule.s @ mixtures
            self._prototypes = Prototypes(space, best.medoids, mixture, rule.m, 1)
            self._keep(self._prototypes.training_memberships())
        return self

    def _memberships(self, X: Floats, workers: Workers) -> Floats:
        return self._prototypes.memberships(X, workers)

    def _auto_range(self, rows: int) -> None:
        return None

    def _rule(self) -> "Rule":
        if self.weighting is not None:
            one_of("weighting", self.weighting, ("local", "global"))
        elif self.s != 1:
            raise ValueError(f"s={self.s!r} needs weighting='local' or 'global'")
        s = 1.0 if self.s == 1 else number_above("s, unless it is 1,", self.s, 1)
        m, rounds = number_above("m", self.m, 1), whole_number("max_iter", self.max_iter)
        return Rule(self.weighting, s, m, rounds)


class Rule(NamedTuple):
    weighting: str | None
    s: float
    m: float
    max_iter: int


class MedoidRun(NamedTuple):
    medoids: Ints
    weights: Floats
    objective: float
    rounds: int


def _matrices(space: Space, mixtures: Floats, workers: Workers) -> Floats:
    matrices = np.empty((len(mixtures), len(space), len(space)))

    def fill(start: int, stop: int) -> None:
        both = space.distances(np.arange(start, stop))
        matrices[:, start:stop] = [mixed(mixture, *both) for mixture in mixtures]

    workers.run(fill, total=len(space), chunk=max(1, _CELLS_PER_TASK // len(space)))
    return matrices


def _start(init: str, matrices: Floats, counts: Floats, k: int, rng: np.random.Generator) -> Ints:
    if init == "random":
        return rng.choice(len(counts), k, replace=False)
    return spread_draws(lambda point: matrices[:, point].sum(axis=0), counts, k, rng)


def _run(matrices: Floats, counts: Floats, medoids: Ints, rule: Rule) -> MedoidRun:
    """Alternate memberships, medoids and weights. No step raises the objective."""
    clusters = np.arange(len(medoids))
    weights = _relevance(np.ones((len(medoids), len(matrices))), rule.s)
    objective = np.inf
    for rounds in range(rule.max_iter + 1):
        costs = np.einsum("it,tij->ij", weights**rule.s, matrices[:, medoids])
        pulls = counts * memberships(costs.T, rule.m).T ** rule.m
        previous, objective = objective, float((pulls * costs).sum())
        if previous - objective <= TOLERANCE * objective or rounds == rule.max_iter:
            break
        sums = pulls @ matrices  # (distances, clusters, candidate medoids)
        for cluster, totals in enumerate(np.einsum("it,tij->ij", weights**rule.s, sums)):
            totals[medoids[clusters != cluster]] = np.inf
            medoids[cluster] = totals.argmin()
        spread = sums[:, clusters, medoids].T
        if rule.weighting == "global":
            spread[:] = spread.sum(axis=0)
        weights = _relevance(spread, rule.s)
    return MedoidRun(medoids, weights, objective, rounds)


def _relevance(spread: Floats, s: float) -> Floats:
    """Return the weights that minimise each cluster's weighted (clusters, distances) spread."""
    if s > 1:
        return memberships(spread, s)
    logarithms = np.log(np.maximum(spread, 1e-300))
    weights: Floats = np.exp(logarithms.mean(axis=1, keepdims=True) - logarithms)
    return weights
