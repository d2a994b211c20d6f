"""Choose one of several partitions without labels.

Each partition has three faults, each near 0 if the clusters are perfect under one distance: the
leak (diffusion), the valley (path) and the misfit (Mahalanobis). The least product wins, so a
partition that is nearly perfect in any one way beats a compromise.
"""

import math
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.special import entr

from paretoid.arrays import Floats, Ints
from paretoid.clustering.gaussians import Fit, Gaussians, cluster_sizes
from paretoid.clustering.neighbourhood import Neighbourhood
from paretoid.clustering.survey import Survey
from paretoid.metrics.partitions import pair_counts
from paretoid.workers import Workers

# Below these, a difference in a measure is noise. They are added before taking logarithms.
LEAK_FLOOR = 1e-4
VALLEY_FLOOR = 0.3
DEPTH_FLOOR = 0.03
MISFIT_FLOOR = 0.003

ALIKE = 0.9  # partitions that agree on this share of their pairs are versions of one answer


class Evidence(NamedTuple):
    """The logarithms of each partition's faults. The first two have a column for each graph.

    Attributes:
        leaks: How often a random walk leaves a cluster, over the entropy of the clusters' sizes.
            Cutting off a few rows leaks little, but also says little.
        valleys: The most marked valley in a cluster, over the cube root of the depth of those
            between clusters.
        misfits: The nats, for each row and axis, that one Gaussian for each cluster loses.
    """

    leaks: Floats
    valleys: Floats
    misfits: Floats

    def faults(self) -> Floats:
        """Return the logarithm of each partition's product of faults, on its best graph."""
        faults: Floats = (self.leaks + self.valleys).min(axis=1) + 2 / 3 * self.misfits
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

    def on_graph(graph: Neighbourhood, labels: Ints) -> tuple[float, float, float]:
        return (
            math.log(graph.leak(labels) + LEAK_FLOOR),
            math.log(graph.terrain.valleys(0.25, labels).max() + VALLEY_FLOOR),
            float(np.log(graph.terrain.depths(labels) + DEPTH_FLOOR).mean()),
        )

    def measure(labels: Ints) -> list[Floats]:
        return [np.mean([on_graph(g, labels) for g in versions], axis=0) for versions in graphs]

    leaks, valleys, depths = np.transpose(workers.map(measure, partitions), (2, 0, 1))
    sizes = [cluster_sizes(weights, labels) for labels in partitions]
    counts = np.array([len(size) for size in sizes])
    several = counts > 1
    if several.any():
        entropies = [entr(size / size.sum()).sum() for size in compress(sizes, several)]
        leaks[several] -= np.log(entropies)[:, None]
        # One cluster has no boundary to judge, and is given the best of any other partition.
        leaks[~several], depths[~several] = leaks[several].min(axis=0), depths[several].max(axis=0)
    misfits = np.zeros(len(partitions))
    if fits:
        # A parameter costs what Akaike's criterion says, or Schwarz's when that must choose k.
        price = 1 if counts.min() == counts.max() else math.log(len(weights)) / 2
        merits = [f.likelihood - price * f.parameters / len(weights) for f in (*fits, *references)]
        misfits = (max(merits) - np.array(merits[: len(fits)])) / fits[0].mixture.means.shape[1]
    return Evidence(leaks, valleys - depths / 3, np.log(misfits + MISFIT_FLOOR))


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
