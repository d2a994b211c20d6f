"""The distances that propose compact clusters: k-means and Gaussian mixtures."""

from collections.abc import Iterator

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.clustering.choice.criteria import FEATURES, Criteria
from paretoid.clustering.data.sample import Labelled
from paretoid.clustering.data.scaling import Scaling
from paretoid.clustering.predictors import ByCentres, ByMixture, Predictor
from paretoid.clustering.proposers.protocol import Proposal, shortlist
from paretoid.clustering.structure.gaussians import (
    MAX_ROUNDS,
    Moments,
    cluster_means,
    cluster_sizes,
)
from paretoid.clustering.structure.micro_clusters import kmeans, merge_ward
from paretoid.clustering.structure.survey import Survey
from paretoid.geometry.nearest import nearest_in_order
from paretoid.workers import Workers


class Euclidean:
    """Distance to a cluster's mean. The objective is the share of variance within clusters."""

    def __init__(self, scaling: Scaling, points: Floats, weights: Floats, micro: Ints) -> None:
        self.scaling, self.points, self.weights, self.micro = scaling, points, weights, micro
        self._found: list[Proposal] = []

    def propose(self, low: int, high: int, workers: Workers) -> Iterator[Proposal]:
        if not self._found:  # two distances and the mixtures may all ask
            sizes = cluster_sizes(self.weights, self.micro)
            merges = merge_ward(sizes, self._means(self.micro), max(low - 1, 1))
            for k in shortlist(merges.losses, low, high):
                start = self._means(merges.labels(self.micro, k))
                centres, labels = kmeans(self.points, self.weights, start, workers)
                self._found.append(Proposal(labels, ByCentres(self.scaling, centres)))
        yield from self._found

    def learn(self, known: Labelled, workers: Workers) -> Iterator[Proposal]:
        centres = cluster_means(self.points[known.rows], self.weights[known.rows], known.classes)
        labels = nearest_in_order(self.points, centres, workers).labels.astype(np.int64)
        yield Proposal(labels, ByCentres(self.scaling, centres))

    def objective(self, partitions: list[Ints], criteria: Criteria) -> Floats:
        errors: Floats = np.array([self._error(labels) for labels in partitions])
        return errors / self._error(np.zeros_like(self.micro))

    def predictor(self, labels: Ints) -> Predictor:
        return ByCentres(self.scaling, self._means(labels))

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
        survey, moments = self.survey, self.survey.gaussians.moments
        starts = [
            (moments(found.labels), shared)
            for found in self.standardised.propose(low, high, workers)
            for shared in (True, False)
        ]
        # A loss of a nat for each parameter is what merging the halves of one Gaussian costs.
        losses = np.maximum(survey.merges.losses, 0) + survey.gaussians.points.shape[1] ** 2
        for k in shortlist(losses, low, high):
            starts.append((moments(survey.merges.labels(survey.components, k)), False))
        yield from workers.map(lambda start: self._fitted(*start), starts)

    def learn(self, known: Labelled, workers: Workers) -> Iterator[Proposal]:
        start = self.survey.gaussians.moments(known.classes, known.rows)
        for shared in (True, False):
            for rounds in (1, MAX_ROUNDS):
                yield self._fitted(start, shared, rounds)

    def objective(self, partitions: list[Ints], criteria: Criteria) -> Floats:
        return np.exp(criteria[FEATURES]["misfit"])

    def predictor(self, labels: Ints) -> Predictor:
        return ByMixture(self.standardised.scaling, self.survey.gaussians.fit_to(labels).mixture)

    def _fitted(self, start: Moments, shared: bool, rounds: int = MAX_ROUNDS) -> Proposal:
        fit = self.survey.gaussians.fit(start, shared=shared, rounds=rounds)
        return Proposal(fit.labels, ByMixture(self.standardised.scaling, fit.mixture), fit)
