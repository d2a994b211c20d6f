"""Cut points into many micro-clusters, and merge those agglomeratively.

That escapes the poor optima in which k-means and EM stay when started at random.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.clustering.structure.gaussians import RIDGE, Moments, cluster_means
from paretoid.geometry.blocks import to_cloud
from paretoid.geometry.centres import lloyd
from paretoid.geometry.nearest import nearest_in_order
from paretoid.geometry.seeds import seeds
from paretoid.workers import Workers


class Merges(NamedTuple):
    """A hierarchy of micro-clusters. Entry k - 1 of each field is the level with k clusters."""

    owners: Ints  # the cluster of each micro-cluster
    losses: Floats  # what the merge down from k + 1 clusters cost

    def labels(self, micro: Ints, k: int) -> Ints:
        """Return the rows' labels among k clusters, given the micro-cluster of each."""
        return compact(self.owners[k - 1])[micro]


def compact(labels: Ints) -> Ints:
    """Renumber labels from 0 with none unused, in the same order."""
    return (np.cumsum(np.bincount(labels) > 0) - 1)[labels]


def micro_clusters(
    points: Floats, weights: Floats, k: int, rng: np.random.Generator, workers: Workers
) -> Ints:
    """Label the points with about 3k micro-clusters, by a short k-means."""
    count = max(k, min(3 * k + 4, k + 150, len(points) // 5))
    none = np.empty(0, np.int64)
    cloud = to_cloud(points, weights)
    starts = seeds(cloud, count, none, rng, trials=4, squared=True)
    return lloyd(cloud, points[starts], 6, workers).astype(np.int64)


def kmeans(
    points: Floats, weights: Floats, start: Floats, workers: Workers, rounds: int = 20
) -> tuple[Floats, Ints]:
    """Run Lloyd's rounds from `start`, and return centres and the labels that they give."""
    labels = lloyd(to_cloud(points, weights), start, rounds, workers).astype(np.int64)
    centres = cluster_means(points, weights, labels)
    return centres, nearest_in_order(points, centres, workers).labels.astype(np.int64)


def merge_ward(sizes: Floats, means: Floats, fewest: int) -> Merges:
    """Merge by Ward's rule: always the pair that adds least to the squared error."""
    sizes, means = sizes.copy(), means.copy()

    def losses(a: int, others: Ints) -> Floats:
        squared: Floats = ((means[others] - means[a]) ** 2).sum(axis=1)
        squared *= sizes[others] * sizes[a] / (sizes[others] + sizes[a])
        return squared

    def join(a: int, b: int) -> None:
        sizes[a] += sizes[b]
        means[a] += (means[b] - means[a]) * (sizes[b] / sizes[a])

    return _merge(len(sizes), fewest, losses, join)


def merge_gaussian(start: Moments, least: Floats, fewest: int) -> Merges:
    """Merge micro-clusters as Gaussians: always the pair that loses least likelihood."""
    sizes, means, scatters = (field.copy() for field in start)
    prior_rows = means.shape[1] + 1  # so that a micro-cluster of few rows has a volume
    ridge = 1 + RIDGE * np.eye(len(least))
    prior = 0.3 * prior_rows * (scatters.sum(axis=0) / sizes.sum() * ridge + least)

    def cost(sizes: Floats, scatters: Floats) -> Floats:
        log_volumes = np.linalg.slogdet(scatters * ridge + prior).logabsdet
        log_volumes -= len(prior) * np.log(sizes + prior_rows)
        costs: Floats = sizes * (log_volumes / 2 - np.log(sizes))
        return costs

    def joined(a: int, others: Ints) -> tuple[Floats, Floats]:
        gaps, together = means[others] - means[a], sizes[others] + sizes[a]
        weighted = gaps * (sizes[others] * sizes[a] / together)[:, None]
        return together, scatters[others] + scatters[a] + weighted[:, :, None] * gaps[:, None]

    def losses(a: int, others: Ints) -> Floats:
        return cost(*joined(a, others)) - costs[others] - float(costs[a])

    def join(a: int, b: int) -> None:
        size, scatter = joined(a, np.array([b]))
        means[a] += (means[b] - means[a]) * (sizes[b] / size[0])
        sizes[a], scatters[a], costs[a] = size[0], scatter[0], cost(size, scatter)[0]

    costs = cost(sizes, scatters)
    return _merge(len(sizes), fewest, losses, join)


def _merge(
    count: int, fewest: int, losses: Callable[[int, Ints], Floats], join: Callable[[int, int], None]
) -> Merges:
    everyone = np.arange(count)
    table = np.full((count, count), np.inf)
    for a in range(1, count):
        table[a, :a] = table[:a, a] = losses(a, everyone[:a])
    merges = Merges(np.tile(everyone, (count, 1)), np.zeros(count - 1))
    for level in reversed(range(fewest - 1, count - 1)):
        a, b = divmod(int(table.argmin()), count)
        merges.losses[level] = table[a, b]
        owners = merges.owners[level + 1]
        merges.owners[level] = np.where(owners == b, a, owners)
        join(a, b)
        table[b] = table[:, b] = np.inf
        others = np.flatnonzero(table[a] < np.inf)
        table[a, others] = table[others, a] = losses(a, others)
    return merges
