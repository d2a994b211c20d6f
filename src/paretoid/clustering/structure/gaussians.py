"""Mixtures of Gaussians: a Mahalanobis distance for each cluster, fitted by EM."""

import math
from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.clustering.data.scaling import resolution
from paretoid.geometry import centres, lanes
from paretoid.geometry.blocks import pad, to_blocks
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH, Lanes
from paretoid.geometry.powers import power
from paretoid.workers import Workers

MAX_ROUNDS = 40
SETTLED = 3e-4  # EM stops at a smaller change in log-likelihood per row
RIDGE = 1e-12  # this share more of each variance keeps rounding from making a covariance singular
_NEGLIGIBLE = -16.0  # the log of a share too small to count in a likelihood
_SLIGHT = 1e-4  # a share too small to count in a cluster's moments


class Moments(NamedTuple):
    """Each cluster's weight, its mean, and its weighted sum of outer products about the mean."""

    sizes: Floats
    means: Floats
    scatters: Floats


class Mixture(NamedTuple):
    means: Floats
    whiteners: Floats  # lower triangular; |whitener @ (x - mean)| is the Mahalanobis distance
    peaks: Floats  # the log of each weighted density at its mean

    def log_densities(self, points: Floats) -> Floats:
        """Return the log of each cluster's weighted density, as (clusters, points)."""
        blocks = to_blocks(points)
        result = np.empty((len(self.means), len(blocks) * WIDTH))
        _log_densities(blocks, *self, result)
        return result[:, : len(points)]


class Fit(NamedTuple):
    """A mixture and how well it explains the points, in nats per row."""

    mixture: Mixture
    labels: Ints
    likelihood: float
    parameters: float


class Gaussians:
    """Fits mixtures to points whose weights have a mean of 1. A round takes O(n k d²) time.

    In an `order` that keeps near points together, most blocks of rows can skip most clusters.
    """

    def __init__(self, points: Floats, weights: Floats, order: Ints) -> None:
        self.points, self.weights = np.ascontiguousarray(points), weights
        self._blocks, self._weights = to_blocks(points[order]), pad(weights[order], np.float64)
        self._places = np.argsort(order)
        # No cluster is narrower than the rounding of a column, as of integers, allows.
        self.least = np.diag(np.maximum(resolution(points)[0] ** 2 / 12, 1e-8))

    def moments(self, labels: Ints, rows: Ints | slice = np.s_[:]) -> Moments:
        """Return the moments of the clusters of `rows`, numbered from 0 with none empty."""
        points, weights = self.points[rows], self.weights[rows]
        means = cluster_means(points, weights, labels)
        scatters = np.zeros((*means.shape, means.shape[1]))
        _scatters(points, weights, labels, means, scatters)
        return Moments(cluster_sizes(weights, labels), means, scatters)

    def fit(self, start: Moments, *, shared: bool = False, rounds: int = MAX_ROUNDS) -> Fit:
        """Run EM from `start`, with one covariance for all clusters if `shared`."""
        moments, previous = start, -np.inf
        k, d = start.means.shape
        labels, best, totals = np.empty((3, len(self._weights)))
        for step in range(1, rounds + 1):
            mixture, parameters = self._mixture(moments, shared)
            sums = np.zeros((k if step < rounds else 0, d + 1, d + 1))
            scratch = np.empty((k, WIDTH)), np.ones(d + 1)
            _expect(self._blocks, self._weights, *mixture, *scratch, labels, best, totals, sums)
            likelihood = float(np.sum(self._weights * (best + np.log(totals)))) / len(self.points)
            if step == rounds or abs(likelihood - previous) < SETTLED:
                break
            moments, previous = _recentred(mixture.means, sums), likelihood
        return Fit(mixture, labels[self._places].astype(np.int64), likelihood, parameters)

    def fit_to(self, labels: Ints) -> Fit:
        """Return the mixture that has each cluster's own mean and covariance."""
        return self.fit(self.moments(labels), rounds=1)

    def _mixture(self, moments: Moments, shared: bool) -> tuple[Mixture, float]:
        """Return the mixture that `moments` imply, and its effective number of parameters."""
        sizes, means, scatters = moments
        k, d = means.shape
        pooled = scatters.sum(axis=0) / sizes.sum()
        # A covariance has d²/2 entries to learn, so each leans on the pooled one as on d²/4 rows.
        own = np.zeros(k) if shared else sizes / (sizes + d * d / 4)
        covariances = scatters * (own / sizes)[:, None, None] + pooled * (1 - own)[:, None, None]
        covariances += self.least + RIDGE * covariances * np.eye(d)
        whiteners = np.linalg.inv(np.linalg.cholesky(covariances))
        peaks = np.log(whiteners.diagonal(axis1=1, axis2=2)).sum(axis=1)
        peaks += np.log(sizes / sizes.sum()) - d / 2 * math.log(2 * math.pi)
        shapes = 1 + (k - 1) * float(own.sum()) / k
        return Mixture(means, whiteners, peaks), k * (d + 1) + shapes * d * (d + 1) / 2


def cluster_sizes(weights: Floats, labels: Ints) -> Floats:
    return np.bincount(labels, weights).astype(np.float64, copy=False)


def cluster_means(points: Floats, weights: Floats, labels: Ints) -> Floats:
    """Return the weighted mean of each cluster: exactly the point, for a cluster of one."""
    sizes = cluster_sizes(weights, labels)
    empty = np.zeros((len(sizes), points.shape[1]))
    return centres.means(points, weights / sizes[labels], labels, empty, Workers(1))


def _recentred(origins: Floats, sums: Floats) -> Moments:
    """Turn sums of (x - origin, 1)(x - origin, 1)ᵀ into moments."""
    sizes = sums[:, -1, -1] + 1e-9
    shifts = sums[:, -1, :-1] / sizes[:, None]
    scatters = sums[:, :-1, :-1] - sums[:, -1, :-1, None] * shifts[:, None, :]
    return Moments(sizes, origins + shifts, scatters)


@kernel
def _scatters(points: Floats, weights: Floats, labels: Ints, means: Floats, sums: Floats) -> None:
    for row in range(len(points)):
        c = labels[row]
        for a in range(points.shape[1]):
            offset = weights[row] * (points[row, a] - means[c, a])
            for b in range(points.shape[1]):
                sums[c, a, b] += offset * (points[row, b] - means[c, b])


@helper
def _log_density(
    blocks: Floats, block: int, means: Floats, whiteners: Floats, peaks: Floats, c: int
) -> Lanes:
    squared = lanes.splat(0.0, blocks)
    for a in range(means.shape[1]):
        along = lanes.splat(0.0, blocks)
        for b in range(a + 1):
            offset = lanes.load(blocks, (block, b, 0)) - means[c, b]
            along = lanes.multiply_add(offset, whiteners[c, a, b], along)
        squared = lanes.multiply_add(along, along, squared)
    return lanes.multiply_add(squared, -0.5, peaks[c])


@kernel
def _log_densities(
    blocks: Floats, means: Floats, whiteners: Floats, peaks: Floats, result: Floats
) -> None:
    for block in range(len(blocks)):
        for c in range(len(means)):
            density = _log_density(blocks, block, means, whiteners, peaks, c)
            lanes.store(result, (c, block * WIDTH), density)


@kernel
def _expect(
    blocks: Floats,
    weights: Floats,
    means: Floats,
    whiteners: Floats,
    peaks: Floats,
    shares: Floats,
    offset: Floats,
    labels: Floats,
    bests: Floats,
    totals: Floats,
    sums: Floats,
) -> None:
    """Find each row's likeliest cluster, its log density, and the total density relative to it.

    Unless `sums` is empty, add each row to the clusters' moments by its shares in them.
    """
    d = means.shape[1]
    for block in range(len(blocks)):
        best, label = lanes.splat(-np.inf, blocks), lanes.splat(0.0, blocks)
        for c in range(len(means)):
            density = _log_density(blocks, block, means, whiteners, peaks, c)
            lanes.store(shares, (c, 0), density)
            label = lanes.where_less(best, density, float(c), label)
            best = lanes.maximum(best, density)
        total = lanes.splat(0.0, blocks)
        for c in range(len(means)):
            below = lanes.load(shares, (c, 0)) - best
            share = lanes.splat(0.0, blocks)
            if lanes.less(_NEGLIGIBLE, below):
                share = power(lanes.splat(math.e, blocks), lanes.maximum(below, 4 * _NEGLIGIBLE))
            lanes.store(shares, (c, 0), share)
            total = total + share
        lanes.store(labels, block * WIDTH, label)
        lanes.store(bests, block * WIDTH, best)
        lanes.store(totals, block * WIDTH, total)
        scale = lanes.load(weights, block * WIDTH) / total
        for c in range(len(sums)):
            share = lanes.load(shares, (c, 0))
            rows = lanes.less(_SLIGHT, share)
            lanes.store(shares, (c, 0), share * scale)
            while rows:
                row = lanes.lowest_bit(rows)
                rows &= rows - 1
                for a in range(d):
                    offset[a] = blocks[block, a, row] - means[c, a]
                for a in range(d + 1):
                    weighted = shares[c, row] * offset[a]
                    for b in range(d + 1):
                        sums[c, a, b] += weighted * offset[b]
