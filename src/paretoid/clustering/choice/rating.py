"""Rate a number of clusters for rows of many columns, where the product of criteria is unsure."""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from paretoid.arrays import Floats, Ints
from paretoid.clustering.structure.gaussians import cluster_means
from paretoid.geometry.nearest import nearest_in_order
from paretoid.workers import Workers

_LEAST = 0.02  # of any measure, so that its logarithm is finite
_BANDWIDTH = 0.3  # in log k


class Rating(NamedTuple):
    """Measures of k-means in a layout, all of which are higher for a better k; or their exponents.

    Attributes:
        modularity: In the neighbour graph.
        silhouette: In the layout.
        agreement: The adjusted Rand index with k-means on the rows' directions.
        stability: The same with k-means in the other layout.
        clusters: Their number, by which the other measures' bias is offset.
    """

    modularity: float
    silhouette: float
    agreement: float
    stability: float
    clusters: float

    def log_product(self, exponents: "Rating") -> float:
        return sum(
            e * math.log(max(value, _LEAST)) for value, e in zip(self, exponents, strict=True)
        )


# Rounded from fits to generated problems and to public tables that the figures do not use.
FOR_TABLES = Rating(modularity=0.4, silhouette=1, agreement=0.5, stability=0, clusters=-0.05)
FOR_WIDE_ROWS = Rating(modularity=0.4, silhouette=1, agreement=0.5, stability=0.7, clusters=0.08)


def modularity(links: csr_array, labels: Ints) -> float:
    """Return the share of the links within clusters, less what chance would give."""
    degrees = links.sum(axis=1)
    inside = np.repeat(labels, np.diff(links.indptr)) == labels[links.indices]
    shares = np.bincount(labels, degrees) / degrees.sum()
    return float(links.data[inside].sum() / degrees.sum() - shares @ shares)


def silhouette(points: Floats, weights: Floats, labels: Ints, workers: Workers) -> float:
    """Return the mean simplified silhouette width, which measures to the clusters' means."""
    if not labels.any():
        return 0
    means = cluster_means(points, weights, labels)
    nearest, first, second = nearest_in_order(points, means, workers)
    own = np.linalg.norm(points - means[labels], axis=1)
    other = np.sqrt(np.where(nearest == labels, second, first))
    return float(
        np.average((other - own) / np.maximum(other, own).clip(min=1e-300), weights=weights)
    )


def smoothed(ratings: dict[int, float]) -> dict[int, float]:
    """Return the mean of each k's log rating and a kernel average of those near it.

    A rating rests on single runs of k-means, so a lone peak may be luck and a broad one is not.
    """
    if len(ratings) < 2:
        return ratings
    counts = sorted(ratings)
    logs, own = np.log(counts), np.array([ratings[k] for k in counts])
    kernel = np.exp(-(((logs[:, None] - logs) / _BANDWIDTH) ** 2) / 2) * np.gradient(logs)
    return dict(zip(counts, ((own + kernel @ own / kernel.sum(axis=1)) / 2).tolist(), strict=True))
