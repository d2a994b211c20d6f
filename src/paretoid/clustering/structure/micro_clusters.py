"""Cut points into many micro-clusters, and merge those agglomeratively.

That escapes the poor optima in which k-means and EM stay when started at random.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.clustering.structure.gaussians import RIDGE, Moments, cluster_means, cluster_sizes
from paretoid.geometry.blocks import to_cloud
from paretoid.geometry.centres import lloyd
from paretoid.geometry.distances import cdist
from paretoid.geometry.nearest import nearest_in_order
from paretoid.geometry.seeds import seeds
from paretoid.workers import Workers


class Merges(NamedTuple):
    """A hierarchy of micro-clusters. Entry k - 1 is the merge from k + 1 clusters down to k."""

    pairs: Ints  # the micro-cluster that stands for the merged cluster, and the one that joins it
    losses: Floats

    def labels(self, micro: Ints, k: int) -> Ints:
        """Return the rows' labels among k clusters, given the micro-cluster of each."""
        owners = np.arange(len(self.pairs) + 1)
        owners[self.pairs[k - 1 :, 1]] = self.pairs[k - 1 :, 0]
        while not np.array_equal(roots := owners[owners], owners):
            owners = roots
        return compact(owners)[micro]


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


class WardTree:
    """Micro-clusters merged by Ward's rule, from which k-means starts for any k in a range."""

    def __init__(
        self,
        points: Floats,
        weights: Floats,
        low: int,
        high: int,
        rng: np.random.Generator,
        workers: Workers,
        micro: Ints | None = None,
    ) -> None:
        self.points, self._weights = points, weights
        self.micro = micro_clusters(points, weights, high, rng, workers) if micro is None else micro
        means = cluster_means(points, weights, self.micro)
        self.merges = merge_ward(cluster_sizes(weights, self.micro), means, max(low - 1, 1))

    def centres(self, k: int, workers: Workers, rounds: int = 20) -> tuple[Floats, Ints]:
        """Return the centres that k-means reaches, and the labels that they give."""
        start = cluster_means(self.points, self._weights, self.merges.labels(self.micro, k))
        labels = lloyd(to_cloud(self.points, self._weights), start, rounds, workers)
        centres = cluster_means(self.points, self._weights, labels.astype(np.int64))
        return centres, nearest_in_order(self.points, centres, workers).labels.astype(np.int64)

    def kmeans(self, k: int, workers: Workers, rounds: int = 20) -> Ints:
        """Return those labels, renumbered if a cluster is empty."""
        return compact(self.centres(k, workers, rounds)[1])


def merge_ward(sizes: Floats, means: Floats, fewest: int) -> Merges:
    """Merge by Ward's rule: always the pair that adds least to the squared error."""
    sizes = sizes.copy()
    table = cdist(means, means, "sqeuclidean") * (sizes * sizes[:, None] / (sizes + sizes[:, None]))

    def join(a: int, b: int) -> Floats:  # by Lance and Williams's formula
        with_a, with_b = sizes + sizes[a], sizes + sizes[b]
        losses: Floats = with_a * table[a] + with_b * table[b] - sizes * table[a, b]
        losses /= with_a + sizes[b]
        sizes[a] += sizes[b]
        return losses

    return _merge(table, fewest, join)


def merge_gaussian(start: Moments, least: Floats, fewest: int) -> Merges:
    """Merge micro-clusters as Gaussians: always the pair that loses least likelihood."""
    sizes, means, scatters, _ = (field.copy() for field in start)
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

    def join(a: int, b: int) -> Floats:
        size, scatter = joined(a, np.array([b]))
        means[a] += (means[b] - means[a]) * (sizes[b] / size[0])
        sizes[a], scatters[a], costs[a] = size[0], scatter[0], cost(size, scatter)[0]
        row: Floats = table[a] + table[b]
        others = np.flatnonzero(row < np.inf)
        row[others] = losses(a, others)
        return row

    costs, table = cost(sizes, scatters), np.zeros((len(sizes), len(sizes)))
    for a in range(1, len(sizes)):
        table[a, :a] = table[:a, a] = losses(a, np.arange(a))
    return _merge(table, fewest, join)


def _merge(table: Floats, fewest: int, join: Callable[[int, int], Floats]) -> Merges:
    """Merge by a `table` of each pair's loss, in which those that are no pairs become infinite.

    `join` merges its second cluster into its first, and returns that one's new row.
    """
    count = len(table)
    np.fill_diagonal(table, np.inf)
    merges = Merges(np.zeros((count - 1, 2), np.int64), np.zeros(count - 1))
    bounds = table.min(axis=1)  # at most each row's least loss, which a merge may raise
    for level in reversed(range(fewest - 1, count - 1)):
        while True:
            a = int(bounds.argmin())
            b = int(table[a].argmin())
            if table[a, b] <= bounds[a]:
                break
            bounds[a] = table[a, b]
        merges.pairs[level], merges.losses[level] = (a, b), table[a, b]
        table[a] = table[:, a] = row = join(a, b)
        table[b] = table[:, b] = np.inf
        np.minimum(bounds, row, out=bounds)
        bounds[a], bounds[b] = row.min(), np.inf
    return merges
