"""Choose one of several partitions without labels.

Each partition has three faults, each near 0 if the clusters are perfect under one distance: the
leak (diffusion), the valley over the depth (path), and the misfit (Mahalanobis). The least product
wins, so a partition that is nearly perfect in any one way beats a compromise.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.clustering.gaussians import Fit, Gaussians
from paretoid.clustering.neighbourhood import Neighbourhood
from paretoid.clustering.survey import Survey
from paretoid.metrics.partitions import pair_counts
from paretoid.workers import Workers

# Below these, a difference in a measure is noise. They are added before taking logarithms.
LEAK_FLOOR = 1e-4
VALLEY_FLOOR = 0.3
DEPTH_FLOOR = 0.03
MISFIT_FLOOR = 0.003

# With k fixed, cutting off a few rows is cheap by every measure, so the product is divided by this
# power of the effective number of clusters.
EVENNESS = 4

ALIKE = 0.9  # partitions that agree on this share of their pairs are versions of one answer


class Evidence(NamedTuple):
    """The logarithm of each measure, for each partition."""

    leaks: Floats  # (partitions, graphs): how often a random walk leaves a cluster
    valleys: Floats  # the same shape: the most marked valley inside a cluster
    depths: Floats  # the same shape: how far clusters stand above the valleys between them
    misfit: Floats  # nats for each row and axis that a Gaussian for each cluster loses
    perplexity: Floats  # the effective number of clusters, which is small if sizes are lopsided
    counts: Ints  # the number of clusters, not as a logarithm

    def faults(self) -> Floats:
        """Return the logarithm of each partition's product of faults."""
        by_graph = self.leaks + self.valleys - self.depths
        if self.counts.min() == self.counts.max():
            credit = EVENNESS * self.perplexity
        else:
            credit = np.zeros(len(self.counts))
            # One cluster has no boundary to judge, and is given the best of any other partition.
            whole = self.counts == 1
            by_graph[whole] = self.valleys[whole] + (self.leaks - self.depths)[~whole].min(axis=0)
        faults: Floats = by_graph.min(axis=1) + self.misfit - credit
        return faults


class Choice(NamedTuple):
    position: int
    reason: str


def choose(X: Floats, partitions: Ints, names: Sequence[str], workers: Workers) -> Choice:
    """Choose among partitions of two or more distinct rows.

    `partitions` has a row of labels for each candidate, and `names` the distance it rests on.
    """
    positions, distinct = distinct_partitions(partitions)
    counts = [int(labels.max()) + 1 for labels in distinct]
    weights = np.ones(len(X))
    survey = Survey(X, weights, min(counts), max(counts), np.random.default_rng(0), workers)
    fits = [fit_to(survey.gaussians, labels) for labels in distinct]
    graphs = [[view.neighbourhood for view in survey.views]]
    faults = weigh(distinct, weights, graphs, fits, survey.references, workers).faults()
    best, reason = verdict(faults, distinct, [names[position] for position in positions])
    return Choice(positions[best], reason)


def distinct_partitions(partitions: Ints | Sequence[Ints]) -> tuple[list[int], list[Ints]]:
    """Return the position of each partition's first occurrence, and its `canonical` labels."""
    found: dict[bytes, tuple[int, Ints]] = {}
    for position, labels in enumerate(map(canonical, partitions)):
        found.setdefault(labels.tobytes(), (position, labels))
    return [first for first, _ in found.values()], [labels for _, labels in found.values()]


def canonical(labels: Ints) -> Ints:
    """Number the clusters from 0 in order of their last row."""
    last = np.full(labels.max() + 1, len(labels))
    last[labels] = np.arange(len(labels))
    return np.argsort(np.argsort(last))[labels]


def fit_to(gaussians: Gaussians, labels: Ints) -> Fit:
    """Return the mixture that has each cluster's own mean and covariance."""
    return gaussians.fit(gaussians.moments(labels), rounds=1)


def weigh(
    partitions: Sequence[Ints],
    weights: Floats,
    graphs: Sequence[Sequence[Neighbourhood]],
    fits: Sequence[Fit],
    references: Sequence[Fit],
    workers: Workers,
) -> Evidence:
    """Measure each partition. `fits` has a mixture for each, or none if rows have no features.

    Each of `graphs` lists the versions of one graph, as under two scalings, which are averaged.
    """

    def on_graph(graph: Neighbourhood, labels: Ints) -> Floats:
        leak = graph.leak(labels) + LEAK_FLOOR
        valley = (graph.terrain.valleys(0.25, labels).max() + VALLEY_FLOOR) ** 1.5
        return np.log([leak, valley, graph.terrain.depth(labels) + DEPTH_FLOOR])

    def measure(labels: Ints) -> list[Floats]:
        return [np.mean([on_graph(g, labels) for g in versions], axis=0) for versions in graphs]

    leaks, valleys, depths = np.transpose(workers.map(measure, partitions), (2, 0, 1))
    shares = [np.bincount(labels, weights) / weights.sum() for labels in partitions]
    counts = np.array([len(share) for share in shares])
    perplexity = np.array([-share @ np.log(share) for share in shares])
    misfit = np.zeros(len(partitions))
    if fits:
        # A parameter costs what Akaike's criterion says, or Schwarz's when that must choose k.
        price = 1 if counts.min() == counts.max() else math.log(len(weights)) / 2
        merits = [f.likelihood - price * f.parameters / len(weights) for f in (*fits, *references)]
        misfit = (max(merits) - np.array(merits[: len(fits)])) / fits[0].mixture.means.shape[1]
    return Evidence(leaks, valleys, depths, np.log(misfit + MISFIT_FLOOR), perplexity, counts)


def verdict(faults: Floats, partitions: Sequence[Ints], names: Sequence[str]) -> Choice:
    """Take the partition with the least log `faults`, and say how close a different one came."""
    best, *others = np.argsort(faults, kind="stable").tolist()

    def describe(position: int) -> str:
        k = int(partitions[position].max()) + 1
        return f"{k} cluster{'s' * (k > 1)} by {names[position]} distance"

    reason = f"The answer is {describe(best)}."
    for rival in others:
        if (agreed := agreement(partitions[best], partitions[rival])) < ALIKE:
            ratio = math.exp(min(faults[rival] - faults[best], 10))
            margin = (
                "over 1,000" if ratio > 1000 else f"{ratio:.0f}" if ratio > 10 else f"{ratio:.1f}"
            )
            return Choice(
                best,
                f"{reason} The runner-up, {describe(rival)}, scores {margin} times worse and "
                f"agrees on {agreed:.0%} of pairs.",
            )
    return Choice(best, f"{reason} No candidate differs much from it.")


def agreement(a: Ints, b: Ints) -> float:
    """Return the share of the pairs that one partition joins which the other joins too."""
    both, in_a, in_b = pair_counts(a, b)
    return 2 * both / (in_a + in_b) if in_a + in_b else 1.0
