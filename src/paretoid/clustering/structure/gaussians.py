"""Mixtures of Gaussians: a Mahalanobis distance for each cluster, fitted by EM.

Points may end in the one-hot indicators of categories. Within a cluster those are independent of
each other and of the numbers, as in latent class analysis, and an empty category is skipped.
"""

import math
from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry import centres, lanes
from paretoid.geometry.blocks import pad, to_blocks
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH, Lanes, padded
from paretoid.geometry.powers import power
from paretoid.workers import Workers

MAX_ROUNDS = 40
SETTLED = 3e-4  # EM stops at a smaller change in log-likelihood per row
RIDGE = 1e-12  # this share more of each variance keeps rounding from making a covariance singular
NOISE = 1e-3, 0.03, 0.7  # the least share of background noise, the first guess, and the most
_ROUND_BUDGET = 1e9
_NEGLIGIBLE = -16.0  # the log of a share too small to count in a likelihood
_SLIGHT = 1e-4  # a share too small to count in a cluster's moments
_NO_OWNERS = np.empty(0, np.int64)


class Moments(NamedTuple):
    """Each cluster's weight, its mean, and its weighted sum of outer products about the mean."""

    sizes: Floats
    means: Floats
    scatters: Floats
    counts: Floats  # its weighted sum of each indicator


class Mixture(NamedTuple):
    means: Floats
    whiteners: Floats  # lower triangular; |whitener @ (x - mean)| is the Mahalanobis distance
    peaks: Floats  # the log of each weighted density at its mean
    log_chances: Floats  # of each indicator's level in each cluster
    floor: float  # the log of the weighted density of uniform background noise

    def log_densities(self, points: Floats) -> Floats:
        """Return the log of each cluster's weighted density, as (clusters, points)."""
        blocks = to_blocks(points[:, : self.means.shape[1] + self.log_chances.shape[1]])
        result = np.empty((len(self.means), len(blocks) * WIDTH))
        _log_densities(blocks, self.means, self.whiteners, self.peaks, self.log_chances, result)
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

    def __init__(
        self,
        points: Floats,
        weights: Floats,
        order: Ints,
        least: Floats | None = None,
        owners: Ints = _NO_OWNERS,
        *,
        noise: bool = False,
    ) -> None:
        """`least` is added to every covariance, and `owners` has each indicator's category."""
        self.points, self.weights = np.ascontiguousarray(points), weights
        self._blocks, self._weights = to_blocks(points[order]), pad(weights[order], np.float64)
        self._places = np.argsort(order)
        self.numbers = points.shape[1] - len(owners)
        if least is None:  # no cluster is narrower than the rounding of a column allows
            least = np.diag(np.maximum(resolution(points)[0] ** 2 / 12, 1e-8))
        self.least, self._has_noise = least, noise
        # Noise is uniform in the box that holds all but the wildest rows.
        tail = len(points) // 500
        ends = np.sort(points[:, : self.numbers].T, axis=1)[:, [tail, -1 - tail]]
        self._log_volume = float(np.log(np.diff(ends)[:, 0] + np.sqrt(12 * least.diagonal())).sum())
        self._siblings = (owners[:, None] == owners).astype(float)
        totals = weights @ points[:, self.numbers :] + 1e-9
        self._prior = totals / (totals @ self._siblings)  # one row, spread as all the rows are

    def can_afford(self, k: int) -> bool:
        """Tell whether a round with k clusters takes no more than about a tenth of a second."""
        return bool(len(self.points) * k * self.numbers**2 <= _ROUND_BUDGET)

    def moments(self, labels: Ints, rows: Ints | slice = np.s_[:]) -> Moments:
        """Return the moments of the clusters of `rows`, numbered from 0 with none empty."""
        points, weights = self.points[rows], self.weights[rows]
        sizes, both = cluster_sizes(weights, labels), cluster_means(points, weights, labels)
        means = both[:, : self.numbers].copy()
        sums, offset = _no_sums(*means.shape)
        _scatters(points, weights, labels, means, offset, sums)
        scatters = sums[:, :-1, : self.numbers].copy()
        return Moments(sizes, means, scatters, both[:, self.numbers :] * sizes[:, None])

    def fit(self, start: Moments, *, shared: bool = False, rounds: int = MAX_ROUNDS) -> Fit:
        """Run EM from `start`, with one covariance for all clusters if `shared`."""
        moments, previous = start, -np.inf
        k, d = start.means.shape
        noise = NOISE[1] if self._has_noise else 0.0
        labels, best, totals = np.empty((3, len(self._weights)))
        for step in range(1, rounds + 1):
            mixture, parameters = self._mixture(moments, shared, noise)
            sums, offset = _no_sums(k if step < rounds else 0, d)
            counts, scratch = np.zeros_like(start.counts), (np.empty((k, WIDTH)), offset)
            _expect(
                self._blocks, self._weights, *mixture, *scratch, labels, best, totals, sums, counts
            )
            likelihood = float(np.sum(self._weights * (best + np.log(totals)))) / len(self.points)
            if step == rounds or abs(likelihood - previous) < SETTLED:
                break
            moments, previous = _recentred(mixture.means, sums, counts), likelihood
            if noise:
                noise = min(max(1 - moments.sizes.sum() / len(self.points), NOISE[0]), NOISE[2])
        return Fit(mixture, labels[self._places].astype(np.int64), likelihood, parameters)

    def fit_to(self, labels: Ints) -> Fit:
        """Return the mixture that has each cluster's own mean and covariance."""
        return self.fit(self.moments(labels), rounds=1)

    def _mixture(self, moments: Moments, shared: bool, noise: float) -> tuple[Mixture, float]:
        """Return the mixture that `moments` imply, and its effective number of parameters."""
        sizes, means, scatters, counts = moments
        k, d = means.shape
        pooled = scatters.sum(axis=0) / sizes.sum()
        # A covariance has d²/2 entries to learn, so each leans on the pooled one as on d²/4 rows.
        own = np.zeros(k) if shared else sizes / (sizes + d * d / 4)
        covariances = scatters * (own / sizes)[:, None, None] + pooled * (1 - own)[:, None, None]
        covariances += self.least + RIDGE * covariances * np.eye(d)
        _invert(np.linalg.cholesky(covariances), whiteners := np.zeros_like(covariances))
        peaks = np.log(whiteners.diagonal(axis1=1, axis2=2)).sum(axis=1)
        peaks += np.log((1 - noise) * sizes / sizes.sum()) - d / 2 * math.log(2 * math.pi)
        shapes = 1 + (k - 1) * float(own.sum()) / k
        counts = counts + self._prior
        floor = math.log(noise) - self._log_volume if noise else -math.inf
        mixture = Mixture(
            means, whiteners, peaks, np.log(counts / (counts @ self._siblings)), floor
        )
        chances = float(np.sum(1 - 1 / self._siblings.sum(axis=0)))
        return mixture, k * (d + 1 + chances) + shapes * d * (d + 1) / 2


def resolution(points: Floats) -> tuple[Floats, Ints]:
    """Return each column's least step between values, or 0, and its number of distinct values."""
    steps = np.diff(np.sort(points.T, axis=1), axis=1)
    rises = (steps > 0).sum(axis=1)
    return np.where(rises, steps.min(axis=1, where=steps > 0, initial=np.inf), 0), rises + 1


def cluster_sizes(weights: Floats, labels: Ints, least: int = 0) -> Floats:
    """Return the total weight of each cluster, of which there are at `least` so many."""
    return np.bincount(labels, weights, least).astype(np.float64, copy=False)


def cluster_means(points: Floats, weights: Floats, labels: Ints) -> Floats:
    """Return the weighted mean of each cluster: exactly the point, for a cluster of one."""
    sizes = cluster_sizes(weights, labels)
    empty = np.zeros((len(sizes), points.shape[1]))
    return centres.means(points, weights / sizes[labels], labels, empty, Workers(1))


def _no_sums(k: int, d: int) -> tuple[Floats, Floats]:
    """Return room for sums of (x - origin, 1)(x - origin, 1)ᵀ and one factor, in whole lanes."""
    return np.zeros((k, d + 1, padded(d + 1))), np.ones(padded(d + 1))


def _recentred(origins: Floats, sums: Floats, counts: Floats) -> Moments:
    """Turn those sums into moments."""
    d = origins.shape[1]
    sizes = sums[:, d, d] + 1e-9
    shifts = sums[:, d, :d] / sizes[:, None]
    scatters = sums[:, :d, :d] - sums[:, d, :d, None] * shifts[:, None, :]
    return Moments(sizes, origins + shifts, scatters, counts)


@kernel
def _scatters(
    points: Floats, weights: Floats, labels: Ints, means: Floats, offset: Floats, sums: Floats
) -> None:
    for row in range(len(points)):
        c = np.uint64(labels[row])
        for a in range(means.shape[1]):
            offset[a] = points[row, a] - means[c, a]
        _add_product(sums, c, offset, weights[row])


@helper
def _add_product(sums: Floats, c: np.uint64, offset: Floats, weight: float) -> None:
    """Add to a cluster's sums. Their last column repeats their last row, so it may be left out."""
    d = sums.shape[1] - 1
    for start in range(0, d, WIDTH):
        part = lanes.load(offset, start)
        for a in range(d + 1):
            old = lanes.load(sums, (c, a, start))
            lanes.store(sums, (c, a, start), old + weight * offset[a] * part)
    if d % WIDTH == 0:
        sums[c, d, d] += weight


@kernel
def _invert(lower: Floats, inverses: Floats) -> None:
    """Invert triangular matrices into zeros, by forward substitution."""
    for c in range(len(lower)):
        for a in range(lower.shape[1]):
            for b in range(a):
                for column in range(b + 1):
                    inverses[c, a, column] -= lower[c, a, b] * inverses[c, b, column]
            inverses[c, a, a] = 1
            for column in range(a + 1):
                inverses[c, a, column] /= lower[c, a, a]


@helper
def _log_density(
    blocks: Floats,
    block: int,
    means: Floats,
    whiteners: Floats,
    peaks: Floats,
    log_chances: Floats,
    c: int,
) -> Lanes:
    squared = lanes.splat(0.0, blocks)
    for a in range(0, means.shape[1], 2):  # two axes at once, so that neither waits for its sum
        second = a + 1 if a + 1 < means.shape[1] else a
        along = across = lanes.splat(0.0, blocks)
        for b in range(second + 1):
            offset = lanes.load(blocks, (block, b, 0)) - means[c, b]
            along = lanes.multiply_add(offset, whiteners[c, a, b], along)
            across = lanes.multiply_add(offset, whiteners[c, second, b], across)
        squared = lanes.multiply_add(along, along, squared)
        squared = lanes.multiply_add(across, across, squared) if second > a else squared
    density = lanes.multiply_add(squared, -0.5, peaks[c])
    for level in range(log_chances.shape[1]):
        indicator = lanes.load(blocks, (block, means.shape[1] + level, 0))
        density = lanes.multiply_add(indicator, log_chances[c, level], density)
    return density


@helper
def _share(logarithm: Lanes, like: Floats) -> Lanes:
    if lanes.less(_NEGLIGIBLE, logarithm):
        return power(lanes.splat(math.e, like), lanes.maximum(logarithm, 4 * _NEGLIGIBLE))
    return lanes.splat(0.0, like)


@kernel
def _log_densities(
    blocks: Floats,
    means: Floats,
    whiteners: Floats,
    peaks: Floats,
    log_chances: Floats,
    result: Floats,
) -> None:
    for block in range(len(blocks)):
        for c in range(len(means)):
            density = _log_density(blocks, block, means, whiteners, peaks, log_chances, c)
            lanes.store(result, (c, block * WIDTH), density)


@kernel
def _expect(
    blocks: Floats,
    weights: Floats,
    means: Floats,
    whiteners: Floats,
    peaks: Floats,
    log_chances: Floats,
    floor: float,
    shares: Floats,
    offset: Floats,
    labels: Floats,
    bests: Floats,
    totals: Floats,
    sums: Floats,
    counts: Floats,
) -> None:
    """Find each row's likeliest cluster, the top log density, and the total relative to that.

    Unless `sums` is empty, add each row to the clusters' moments by its shares in them.
    """
    d = means.shape[1]
    for block in range(len(blocks)):
        best, label = lanes.splat(-np.inf, blocks), lanes.splat(0.0, blocks)
        for c in range(len(means)):
            density = _log_density(blocks, block, means, whiteners, peaks, log_chances, c)
            lanes.store(shares, (c, 0), density)
            label = lanes.where_less(best, density, float(c), label)
            best = lanes.maximum(best, density)
        best = lanes.maximum(best, floor)
        total = _share(floor - best, blocks)
        for c in range(len(means)):
            share = _share(lanes.load(shares, (c, 0)) - best, blocks)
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
                _add_product(sums, np.uint64(c), offset, shares[c, row])
                for level in range(counts.shape[1]):
                    counts[c, level] += shares[c, row] * blocks[block, d + level, row]
