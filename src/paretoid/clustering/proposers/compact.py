"""The distances that propose compact clusters: k-means and Gaussian mixtures."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.clustering.choice.criteria import FEATURES, Criteria
from paretoid.clustering.choice.dips import has_dips
from paretoid.clustering.data.coordinates import Scale
from paretoid.clustering.data.sample import Labelled
from paretoid.clustering.predictors import ByCentres, ByMixture, Predictor
from paretoid.clustering.proposers.protocol import Proposal, shortlist
from paretoid.clustering.structure.gaussians import (
    MAX_ROUNDS,
    Moments,
    cluster_means,
)
from paretoid.clustering.structure.micro_clusters import WardTree, compact
from paretoid.clustering.structure.survey import Survey
from paretoid.geometry.nearest import nearest_in_order
from paretoid.workers import Workers

KMEANS_BUDGET = 8_000_000  # rows × columns × clusters, summed over the runs
MOST_RUNS = 10
CONFIRMING_RUNS, SAME_ERROR = 3, 1e-4  # no more runs are made if the first ones all end alike
CONCENTRIC, OFF_CENTRE = 0.1, 0.5  # shares of the variance that k-means explains
DECISIVE = 0.25  # nats a row and axis, which heavy tails alone do not gain


class Euclidean:
    """Distance to a cluster's mean. The objective is the share of variance within clusters."""

    def __init__(
        self, scaling: Scale, points: Floats, survey: Survey, rng: np.random.Generator
    ) -> None:
        self.scaling, self.points, self.weights = scaling, points, survey.weights
        self._survey, self._rng = survey, rng
        self._found: list[Proposal] = []

    def propose(self, low: int, high: int, workers: Workers) -> Iterator[Proposal]:
        if not self._found:  # two distances and the mixtures may all ask
            is_shared = self.points is self._survey.points
            micro = self._survey.hierarchy(low, high, workers).micro if is_shared else None
            tree = WardTree(self.points, self.weights, low, high, self._rng, workers, micro)
            counts = shortlist(tree.merges.losses, low, high)
            self._found = [self._proposal(*tree.centres(k, workers)) for k in counts]
        yield from self._found

    def best_of_many(self, k: int, workers: Workers, micro: Ints | None = None) -> Proposal:
        """Return the best of enough full runs of k-means that the seed hardly matters.

        Each starts from micro-clusters of its own, unless they are given.
        """

        def run(seed: int) -> Proposal:
            tree = WardTree(
                self.points, self.weights, k, k, np.random.default_rng(seed), workers, micro
            )
            return self._proposal(*tree.centres(k, workers, rounds=200))

        count = min(max(KMEANS_BUDGET // (k * self.points.size), 1), MOST_RUNS)
        seeds = self._rng.integers(2**63, size=count).tolist()
        runs = workers.map(run, seeds[:CONFIRMING_RUNS])
        errors = [self._error(compact(proposal.labels)) for proposal in runs]
        if max(errors) > (1 + SAME_ERROR) * min(errors):
            runs += workers.map(run, seeds[CONFIRMING_RUNS:])
            errors += [self._error(compact(proposal.labels)) for proposal in runs[len(errors) :]]
        return runs[int(np.argmin(errors))]

    def learn(self, known: Labelled, workers: Workers) -> Iterator[Proposal]:
        centres = cluster_means(self.points[known.rows], self.weights[known.rows], known.classes)
        labels = nearest_in_order(self.points, centres, workers).labels.astype(np.int64)
        yield Proposal(labels, ByCentres(self.scaling, centres))

    def objective(self, partitions: list[Ints], criteria: Criteria) -> Floats:
        return np.array([self.unexplained(labels) for labels in partitions])

    def unexplained(self, labels: Ints) -> float:
        """Return the share of the variance that lies within clusters."""
        return self._error(labels) / self._total

    @cached_property
    def _total(self) -> float:
        return self._error(np.zeros(len(self.points), np.int64))

    def predictor(self, labels: Ints) -> Predictor:
        return ByCentres(self.scaling, self._means(labels))

    def _proposal(self, centres: Floats, labels: Ints) -> Proposal:
        return Proposal(labels, ByCentres(self.scaling, centres))

    def _means(self, labels: Ints) -> Floats:
        return cluster_means(self.points, self.weights, labels)

    def _error(self, labels: Ints) -> float:
        offsets = self.points - self._means(labels).take(labels, axis=0)
        return float(np.einsum("ij,ij,i", offsets, offsets, self.weights))


class Mahalanobis:
    """A Gaussian for each cluster. The objective is what more Gaussians would explain better."""

    def __init__(self, survey: Survey, standardised: Euclidean) -> None:
        self.survey, self.standardised = survey, standardised

    def propose(self, low: int, high: int, workers: Workers) -> Iterator[Proposal]:
        hierarchy, moments = (
            self.survey.hierarchy(low, high, workers),
            self.survey.gaussians.moments,
        )
        starts = [
            (moments(compact(found.labels)), shared)
            for found in self.standardised.propose(low, high, workers)
            for shared in (True, False)
        ]
        # A loss of a nat for each parameter is what merging the halves of one Gaussian costs.
        losses = np.maximum(hierarchy.merges.losses, 0) + self.survey.gaussians.numbers**2
        for k in shortlist(losses, low, high):
            starts.append((moments(hierarchy.merges.labels(hierarchy.components, k)), False))
        yield from workers.map(lambda start: self.fitted(*start), starts)

    def learn(self, known: Labelled, workers: Workers) -> Iterator[Proposal]:
        start = self.survey.gaussians.moments(known.classes, known.rows)
        for shared in (True, False):
            for rounds in (1, MAX_ROUNDS):
                yield self.fitted(start, shared, rounds)

    def objective(self, partitions: list[Ints], criteria: Criteria) -> Floats:
        return np.exp(criteria[FEATURES]["misfit"])

    def predictor(self, labels: Ints) -> Predictor:
        return ByMixture(
            self.survey.coordinates.mixture, self.survey.gaussians.fit_to(labels).mixture
        )

    def robustly_fitted(self, start: Ints, compactness: float) -> Proposal:
        """Fit a mixture, but not one that only parts the core of the rows from their heavy tails.

        Such a mixture's means explain little of the variance, beside the `compactness` of k-means.
        One with a single covariance replaces it if they explain next to none, or if that one's
        clusters are parted by dips and are not far less likely.
        """
        moments = self.survey.gaussians.moments(start)
        own = self.fitted(moments, shared=False)
        explained = 1 - self.standardised.unexplained(compact(own.labels))
        if explained >= OFF_CENTRE * compactness:
            return own
        shared = self.fitted(moments, shared=True)
        assert own.fit
        assert shared.fit
        is_decisive = (
            own.fit.likelihood > shared.fit.likelihood + DECISIVE * self.survey.gaussians.numbers
        )
        if explained < CONCENTRIC * compactness:
            return shared
        return own if is_decisive or not has_dips(self.survey, compact(shared.labels)) else shared

    def fitted(self, start: Moments, shared: bool, rounds: int = MAX_ROUNDS) -> Proposal:
        """Run EM from `start`, with one covariance for all clusters if `shared`."""
        fit = self.survey.gaussians.fit(start, shared=shared, rounds=rounds)
        return Proposal(fit.labels, ByMixture(self.survey.coordinates.mixture, fit.mixture), fit)
