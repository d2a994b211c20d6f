"""The built-in distances. Each proposes partitions, scores any partition, and labels new rows."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.clustering.choice import Evidence, fit_to
from paretoid.clustering.gaussians import MAX_ROUNDS, Fit, Moments, cluster_means, cluster_sizes
from paretoid.clustering.neighbourhood import NEIGHBOURS, Neighbourhood
from paretoid.clustering.pareto.decoders import ByCentres, ByMixture, ByNeighbours, Decoder
from paretoid.clustering.pareto.sample import Labelled
from paretoid.clustering.pieces import kmeans, merge_round, pieces
from paretoid.clustering.scaling import Scaling
from paretoid.clustering.survey import Survey, View
from paretoid.clustering.terrain import Terrain
from paretoid.geometry.kdtree import KDTree, neighbours
from paretoid.geometry.nearest import nearest_in_order
from paretoid.geometry.spanning_tree import grow, spanning_tree
from paretoid.workers import Workers

SHORTLIST = 4  # of a range, each hierarchy proposes this many numbers of clusters


class Proposal(NamedTuple):
    labels: Ints  # of the sample, as `decoder` gives them
    decoder: Decoder
    fit: Fit | None = None  # the mixture that the labels came from, if any


class Distance(Protocol):
    def propose(self, low: int, high: int, workers: Workers) -> Iterator[Proposal]:
        """Yield partitions that suit this distance, with about `low` to `high` clusters."""

    def learn(self, known: Labelled, workers: Workers) -> Iterator[Proposal]:
        """Yield partitions that start from the known classes: as many, whichever rows are known."""

    def objective(self, partitions: list[Ints], evidence: Evidence) -> Floats:
        """Return how badly each partition suits this distance, free of units."""

    def decoder(self, labels: Ints) -> Decoder:
        """Return this distance's reading of any partition of the sample."""


class Euclidean:
    """Distance to a cluster's mean. The objective is the share of variance within clusters."""

    def __init__(self, scaling: Scaling, points: Floats, weights: Floats, parts: Ints) -> None:
        self.scaling, self.points, self.weights, self.parts = scaling, points, weights, parts
        self._found: list[Proposal] = []

    def propose(self, low: int, high: int, workers: Workers) -> Iterator[Proposal]:
        if not self._found:  # two distances and the mixtures may all ask
            sizes = cluster_sizes(self.weights, self.parts)
            merges = merge_round(sizes, self._means(self.parts), max(low - 1, 1))
            for k in shortlist(merges.losses, low, high):
                start = self._means(merges.labels(self.parts, k))
                centres, labels = kmeans(self.points, self.weights, start, workers)
                self._found.append(Proposal(labels, ByCentres(self.scaling, centres)))
        yield from self._found

    def learn(self, known: Labelled, workers: Workers) -> Iterator[Proposal]:
        centres = cluster_means(self.points[known.rows], self.weights[known.rows], known.classes)
        labels = nearest_in_order(self.points, centres, workers).labels.astype(np.int64)
        yield Proposal(labels, ByCentres(self.scaling, centres))

    def objective(self, partitions: list[Ints], evidence: Evidence) -> Floats:
        errors: Floats = np.array([self._error(labels) for labels in partitions])
        return errors / self._error(np.zeros_like(self.parts))

    def decoder(self, labels: Ints) -> Decoder:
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

    def objective(self, partitions: list[Ints], evidence: Evidence) -> Floats:
        return np.exp(evidence.misfits)

    def decoder(self, labels: Ints) -> Decoder:
        return ByMixture(self.standardised.scaling, fit_to(self.survey.gaussians, labels).mixture)

    def _fitted(self, start: Moments, shared: bool, rounds: int = MAX_ROUNDS) -> Proposal:
        fit = self.survey.gaussians.fit(start, shared=shared, rounds=rounds)
        return Proposal(fit.labels, ByMixture(self.standardised.scaling, fit.mixture), fit)


class _OnViews:
    def __init__(self, views: list[View]) -> None:
        self.views = views

    def decoder(self, labels: Ints) -> Decoder:
        return _by_neighbours(self.views[0], labels).decoder


class Path(_OnViews):
    """The longest step on the best way between two rows, plainly or by mutual reachability.

    The objective is the most marked valley inside a cluster.
    """

    def propose(self, low: int, high: int, workers: Workers) -> Iterator[Proposal]:
        for view in self.views:
            tree = spanning_tree(view.points, workers, index=view.lookup)
            for labels in path_cuts(
                view.neighbourhood, Terrain(tree, view.neighbourhood.gaps), low, high
            ):
                yield _by_neighbours(view, labels)

    def learn(self, known: Labelled, workers: Workers) -> Iterator[Proposal]:
        for view in self.views:
            yield _by_neighbours(view, grown(view.neighbourhood, known))

    def objective(self, partitions: list[Ints], evidence: Evidence) -> Floats:
        return np.exp(evidence.valleys[:, 0])


class Diffusion(_OnViews):
    """Random walks among near neighbours. The objective is how often one leaves a cluster."""

    def propose(self, low: int, high: int, workers: Workers) -> Iterator[Proposal]:
        for view in self.views:
            for labels in _cuts(view.neighbourhood.terrain, 0.5, low, high):
                diffused = view.neighbourhood.diffuse(labels, 3).argmax(axis=1)
                intact = np.bincount(diffused, minlength=labels.max() + 1).all()
                yield _by_neighbours(view, diffused if intact else labels)

    def learn(self, known: Labelled, workers: Workers) -> Iterator[Proposal]:
        for view in self.views:
            yield _by_neighbours(view, spread(view.neighbourhood, known))

    def objective(self, partitions: list[Ints], evidence: Evidence) -> Floats:
        return np.exp(evidence.leaks[:, 0])


NAMES = ("euclidean", "standardised", "mahalanobis", "path", "diffusion")


def built_in(
    X: Floats, survey: Survey, high: int, rng: np.random.Generator, workers: Workers
) -> dict[str, Distance]:
    """Return every built-in distance on the rows that `survey` describes."""
    given, weights = survey.scalings.given, survey.gaussians.weights
    last = survey.views[-1]
    euclidean = standardised = Euclidean(last.scaling, last.points, weights, survey.pieces)
    if given is not last.scaling:
        points = given(X)
        euclidean = Euclidean(given, points, weights, pieces(points, weights, high, rng, workers))
    mahalanobis = Mahalanobis(survey, standardised)
    distances = euclidean, standardised, mahalanobis, Path(survey.views), Diffusion(survey.views)
    return dict(zip(NAMES, distances, strict=True))


def shortlist(heights: Floats, low: int, high: int) -> list[int]:
    """Return the numbers of clusters at which a hierarchy's heights drop most.

    `heights[k - 1]` is the height of the split from k clusters to k + 1.
    """
    padded = np.maximum(np.concatenate([[np.inf], heights, heights[-1:], [1]]), 1e-300)
    counts = np.arange(low, min(high, len(heights) + 1) + 1)
    drops = np.log(padded[counts]) - np.log(padded[counts - 1])
    best: list[int] = counts[np.argsort(drops, kind="stable")[:SHORTLIST]].tolist()
    return best


def path_cuts(graph: Neighbourhood, plain: Terrain, low: int, high: int) -> Iterator[Ints]:
    """Cut the plain tree, which follows thin gaps, and the graph's, which ignores noise."""
    yield from _cuts(plain, 0.25, low, high)
    yield from _cuts(graph.terrain, 0.25, low, high)
    yield from _cuts(graph.terrain, 0.5, low, high)


def grown(graph: Neighbourhood, known: Labelled) -> Ints:
    """Give each row the class of the known row that is nearest by path distance."""
    return known.classes[grow(graph.terrain.tree, known.rows)]


def spread(graph: Neighbourhood, known: Labelled) -> Ints:
    """Give each row the class of the known rows that random walks from it reach first."""
    labels: Ints = graph.diffuse(grown(graph, known), 30, known.rows).argmax(axis=1)
    return labels


def _cuts(terrain: Terrain, power: float, low: int, high: int) -> Iterator[Ints]:
    scores = terrain.valleys(power)
    for k in shortlist(np.sort(scores)[::-1], low, high):
        yield terrain.cut(scores, k)


def _by_neighbours(view: View, labels: Ints) -> Proposal:
    nearest = partial(_nearest, view.scaling, view.lookup)
    return Proposal(labels, ByNeighbours(nearest, view.neighbourhood, labels))


def _nearest(scaling: Scaling, index: KDTree, X: Floats) -> tuple[Ints, Floats]:
    return neighbours(index, scaling(X), min(NEIGHBOURS + 1, len(index.order)), Workers(1))
