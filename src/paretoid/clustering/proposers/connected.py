"""The distances that propose connected clusters: cuts of trees and of the neighbour graph."""

from collections.abc import Iterator

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.clustering.choice.criteria import FEATURES, Criteria
from paretoid.clustering.data.sample import Labelled
from paretoid.clustering.predictors import ByNeighbours, IndexSearch, Predictor
from paretoid.clustering.proposers.protocol import Proposal, shortlist
from paretoid.clustering.structure.graph import NeighbourGraph, diffuse
from paretoid.clustering.structure.neighbours import TreeIndex
from paretoid.clustering.structure.reachability import ReachabilityTree
from paretoid.clustering.structure.survey import ScaledView
from paretoid.geometry.spanning_tree import grow, spanning_tree
from paretoid.workers import Workers


class _OnViews:
    def __init__(self, views: list[ScaledView]) -> None:
        self.views = views

    def predictor(self, labels: Ints) -> Predictor:
        return by_neighbours(self.views[0], labels).predictor


class Path(_OnViews):
    """The longest step on the best way between two rows, plainly or by mutual reachability.

    The objective is the most marked valley in a cluster, over the cube root of the depth between.
    """

    def propose(self, low: int, high: int, workers: Workers) -> Iterator[Proposal]:
        for view in self.views:
            plain = None
            if isinstance(view.search, TreeIndex):
                tree = spanning_tree(view.points, workers, index=view.search.tree)
                plain = ReachabilityTree(tree, view.graph.gaps)
            for labels in path_cuts(view.graph, plain, low, high):
                yield by_neighbours(view, labels)

    def learn(self, known: Labelled, workers: Workers) -> Iterator[Proposal]:
        for view in self.views:
            yield by_neighbours(view, grown(view.graph, known))

    def objective(self, partitions: list[Ints], criteria: Criteria) -> Floats:
        return np.exp(criteria[FEATURES]["valley"] - criteria[FEATURES]["depth"] / 3)


class Diffusion(_OnViews):
    """Random walks among near neighbours. The objective is how often one leaves a cluster."""

    def propose(self, low: int, high: int, workers: Workers) -> Iterator[Proposal]:
        for view in self.views:
            for labels in tree_cuts(view.graph.reachability, 0.5, low, high):
                diffused = diffuse(view.graph.walk, labels, 3).argmax(axis=1)
                intact = np.bincount(diffused, minlength=labels.max() + 1).all()
                yield by_neighbours(view, diffused if intact else labels)

    def learn(self, known: Labelled, workers: Workers) -> Iterator[Proposal]:
        for view in self.views:
            yield by_neighbours(view, spread(view.graph, known))

    def objective(self, partitions: list[Ints], criteria: Criteria) -> Floats:
        return np.exp(criteria[FEATURES]["normalised cut"])


def path_cuts(
    graph: NeighbourGraph, plain: ReachabilityTree | None, low: int, high: int
) -> Iterator[Ints]:
    """Cut the plain tree, which follows thin gaps, and the graph's, which ignores noise."""
    if plain is not None:
        yield from tree_cuts(plain, 0.25, low, high)
    yield from tree_cuts(graph.reachability, 0.25, low, high)
    yield from tree_cuts(graph.reachability, 0.5, low, high)


def grown(graph: NeighbourGraph, known: Labelled) -> Ints:
    """Give each row the class of the known row that is nearest by path distance."""
    return known.classes[grow(graph.reachability.tree, known.rows)]


def spread(graph: NeighbourGraph, known: Labelled) -> Ints:
    """Give each row the class of the known rows that random walks from it reach first."""
    labels: Ints = diffuse(graph.walk, grown(graph, known), 30, known.rows).argmax(axis=1)
    return labels


def tree_cuts(reachability: ReachabilityTree, power: float, low: int, high: int) -> Iterator[Ints]:
    """Cut a tree at its most marked valleys, for each k at which their scores drop most."""
    scores = reachability.valleys(power)
    for k in shortlist(np.sort(scores)[::-1], low, high):
        yield reachability.cut(scores, k)


def by_neighbours(view: ScaledView, labels: Ints, *, by_vote: bool = False) -> Proposal:
    """Propose a partition that labels other rows by their neighbours in `view`."""
    search = IndexSearch(view.scaling, view.search)
    return Proposal(labels, ByNeighbours(search, view.graph.walk, labels, by_vote))
