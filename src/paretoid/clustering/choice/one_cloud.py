"""Tell whether rows form one cloud, of whatever usual shape.

Gaussian, uniform, skewed and heavy-tailed clouds all become Gaussian once each column, and then
the distance from the centre, is replaced by its normal score. Clusters either survive that, so
that a mixture fits better than one Gaussian, or show as two peaks in what was replaced.
"""

import math

import numpy as np
from scipy.special import chdtri, ndtri

from paretoid.arrays import Floats
from paretoid.clustering.data.scaling import principal_axes
from paretoid.clustering.structure.gaussians import (
    Gaussians,
    cluster_means,
    cluster_sizes,
    resolution,
)
from paretoid.clustering.structure.micro_clusters import merge_ward, micro_clusters
from paretoid.workers import Workers

MOST_ROWS, MOST_COLUMNS, MIXTURE_AXES = 2000, 48, 12
_LATTICE = 10  # a lattice has a value in at least one of this many steps
ROWS_PER_COLUMN = 5  # with fewer, the test would miss real clusters
# Generated clouds nearly always stay below these.
PEAK, PEAK_GROWTH = 4.6, 0.1  # the z-score of a second peak, and its rise with the log of the cells
# The gain in nats a row, after Akaike's price for the parameters, with normal scores and without.
# A slanted box keeps its corners without them. With few rows that price is too high, by some nats.
GAINS, SURCHARGES = np.array([0.012, 0.06]), np.array([2.0, 5.0])


def is_one_cloud(
    points: Floats, weights: Floats, count: float, rng: np.random.Generator, workers: Workers
) -> bool:
    """Test distinct rows that stand for `count` observations."""
    X = _observations(points, weights, count, rng)
    if len(X) < ROWS_PER_COLUMN * min(X.shape[1], MOST_COLUMNS):
        return False
    highest = PEAK + PEAK_GROWTH * math.log(X.size)
    if X.shape[1] <= MOST_COLUMNS and _second_peak(X) > highest:
        return False
    views = workers.map(lambda ranked: _whitened(_normal_scores(X) if ranked else X), [True, False])
    if max(peak for _, peak in views) > highest:
        return False
    gains = [_mixture_gain(_with_normal_radii(leading), rng) for leading, _ in views]
    return bool((gains < GAINS - SURCHARGES / len(X)).any())


def _whitened(X: Floats) -> tuple[Floats, float]:
    """Return the leading axes in their own units, and the second peak in them or the radius."""
    Z = (X - X.mean(axis=0)) @ principal_axes(X, min(MOST_COLUMNS, len(X) // 4 + 1))
    spreads = Z.std(axis=0)
    Z = (Z / (spreads + 1e-300))[:, spreads > 1e-6 * spreads[0]]
    leading = np.ascontiguousarray(Z[:, :MIXTURE_AXES])
    return leading, _second_peak(np.c_[leading, np.log(np.linalg.norm(Z, axis=1) + 1e-3)])


def _with_normal_radii(points: Floats) -> Floats:
    """Replace each distance from the centre by that of the same rank in a Gaussian."""
    radii = np.linalg.norm(points, axis=1) + 1e-300
    normal = np.sqrt(chdtri(points.shape[1], ((-radii).argsort().argsort() + 0.5) / len(points)))
    moved: Floats = points * (normal / radii)[:, None]
    return moved


def _observations(
    points: Floats, weights: Floats, count: float, rng: np.random.Generator
) -> Floats:
    """Return evenly spaced rows, each value spread over its step. Rows on a lattice may repeat."""
    steps, levels = resolution(points[:: len(points) // MOST_ROWS + 1])
    if (np.ptp(points, axis=0) > _LATTICE * levels * steps)[steps > 0].any():
        weights, count = np.ones(len(points)), len(points)
    size, totals = int(min(count, MOST_ROWS)), np.cumsum(weights)
    X = points[np.searchsorted(totals, (np.arange(size) + 0.5) * totals[-1] / size)]
    spread: Floats = X + steps * rng.uniform(-0.5, 0.5, X.shape)
    return spread


def _normal_scores(X: Floats) -> Floats:
    """Replace each value by the Gaussian quantile of its rank in its column."""
    scores, quantiles = np.empty(X.shape[::-1]), ndtri((np.arange(len(X)) + 0.5) / len(X))
    np.put_along_axis(scores, np.ascontiguousarray(X.T).argsort(axis=1), quantiles, axis=1)
    return scores.T


def _second_peak(X: Floats) -> float:
    """Return the z-score of the most marked dip in any column, from spacings of several widths."""
    ordered, best, width = np.sort(X.T, axis=1), 0.0, len(X) // 4
    while width >= max(4, len(X) // 64):
        spans = np.log(ordered[:, width:] - ordered[:, :-width] + 1e-300)
        before = np.minimum.accumulate(spans, axis=1)
        after = np.minimum.accumulate(spans[:, ::-1], axis=1)[:, ::-1]
        best = max(best, (spans - np.maximum(before, after)).max() * math.sqrt(width / 2))
        width //= 2
    return best


def _mixture_gain(points: Floats, rng: np.random.Generator) -> float:
    """Return the nats per row by which the best of a few mixtures beats one Gaussian."""
    ones = np.ones(len(points))
    gaussians = Gaussians(points, ones, np.arange(len(points)))
    micro = micro_clusters(points, ones, 4, rng, Workers(1))
    merges = merge_ward(cluster_sizes(ones, micro), cluster_means(points, ones, micro), 1)
    one, *several = (
        fit.likelihood - fit.parameters / len(points)
        for k, shared in [(1, True), (2, False), (3, False), (6, True)]
        for fit in [
            gaussians.fit(
                gaussians.moments(merges.labels(micro, min(k, micro.max() + 1))),
                shared=shared,
                rounds=15,
            )
        ]
    )
    return max(several) - one
