"""Test for a dip in density between touching clusters.

A tree's valleys miss shallow dips, and a mixture finds several Gaussians in any shape that is not
one. Counting rows along the line between two clusters tells the two cases apart.
"""

import math

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.spatial.distance import cdist

from paretoid.arrays import Bools, Floats, Ints
from paretoid.clustering.structure.gaussians import Fit, Gaussians, cluster_means
from paretoid.clustering.structure.graph import NeighbourGraph
from paretoid.clustering.structure.micro_clusters import compact
from paretoid.clustering.structure.survey import Survey

BANDWIDTH = 0.12  # of the distance between the two means
TUBE = 0.8  # the share of the two clusters' rows that lie as near the line as those counted
SPARSER = 0.4  # the fall in log density at a boundary from which its dip counts in full
FLAT = -1.0  # nats by which two Gaussians may fall short of a uniform, and still count
APART = 4.0  # the Mahalanobis distance between means that counts as a gap of 1
# The strength that a boundary needs grows with the number of boundaries in its group, since a
# shape that takes many Gaussians is seldom made of them. These were set on generated problems.
NEEDED, GROWTH, MOST_NEEDED = 0.8, 0.4, 3.0

_STATIONS = np.linspace(-0.2, 1.2, 15)
_FLOOR = 0.1  # added to strengths before taking logarithms


def has_dips(survey: Survey, labels: Ints, groups: Ints | None = None) -> bool:
    """Tell whether most boundaries between clusters, within any of the `groups`, are dips."""
    parents = _parents(labels, np.zeros_like(labels) if groups is None else groups)
    holds = _boundaries(survey, labels, parents)[1]
    return bool(2 * holds.sum() >= len(holds))


def split_at_dips(survey: Survey, groups: Ints, fit: Fit) -> Ints:
    """Split each of the `groups` where the Gaussians that lie in it are parted by dips."""
    parents = _parents(fit.labels, groups)
    pairs, holds = _boundaries(survey, fit.labels, parents)
    links = coo_array((np.ones((~holds).sum()), tuple(pairs[~holds].T)), (len(parents),) * 2)
    modes = connected_components(links, directed=False)[1]
    labels = groups.copy()
    for group in np.unique(parents[pairs[holds, 0]]):
        rows, own = np.flatnonzero(groups == group), np.flatnonzero(parents == group)
        likeliest = fit.mixture.log_densities(survey.gaussians.points[rows])[own].argmax(axis=0)
        labels[rows] = groups.max() + 1 + modes[own[likeliest]]
    return compact(labels)


def _parents(labels: Ints, groups: Ints) -> Ints:
    """Return the group that holds most of each cluster."""
    parents: Ints = coo_array((np.ones(len(labels)), (labels, groups))).toarray().argmax(axis=1)
    return parents


def _boundaries(survey: Survey, labels: Ints, parents: Ints) -> tuple[Ints, Bools]:
    """Return the pairs that join each parent's clusters by the weakest dips, and which dips hold.

    A dip counts as the geometric mean of its own strength and of that of its parent's dips.
    """
    gaussians, siblings = survey.gaussians, parents[:, None] == parents
    means = cluster_means(gaussians.points, gaussians.weights, labels)
    touching = minimum_spanning_tree((1 + cdist(means, means)) * siblings).toarray() > 0
    touching[labels[:, None], labels[survey.views[-1].graph.near]] = True
    touching |= touching.T | np.eye(len(parents), dtype=bool)
    pairs = np.argwhere(np.triu(touching & siblings, 1))
    strengths = _strengths(gaussians, labels, pairs, touching)
    strengths *= _sparseness(survey.views[-1].graph, labels, pairs, max(gaussians.numbers, 2))
    ends = tuple(pairs.T.astype(np.int32))  # SciPy 1.15 refuses 64-bit indices here
    tree = minimum_spanning_tree(coo_array((1 + strengths, ends), siblings.shape)).tocoo()
    pairs, logs = np.column_stack(tree.coords).astype(np.int64), np.log(tree.data - 1 + _FLOOR)
    owners = np.unique(parents[pairs[:, 0]], return_inverse=True)[1]
    counts = np.bincount(owners)[owners]
    blended = (logs + np.bincount(owners, logs)[owners] / counts) / 2
    return pairs, blended > np.log(np.minimum(NEEDED * counts**GROWTH, MOST_NEEDED))


def _strengths(gaussians: Gaussians, labels: Ints, pairs: Ints, touching: Bools) -> Floats:
    """Return each pair's dip: its z-score × its relative depth × the squared gap between the means.

    Rows of any cluster count, within a tube around the line between the means, under the pair's
    Mahalanobis distance. In a tube, a convex cloud has one peak however it was cut.
    """
    sizes, means, scatters, _ = gaussians.moments(labels)
    points = gaussians.points[:, : gaussians.numbers]
    members = np.split(np.argsort(labels, kind="stable"), np.bincount(labels).cumsum()[:-1])

    def dip(a: int, b: int) -> float:
        rows = np.concatenate([members[c] for c in np.flatnonzero(touching[a] & touching[b])])
        pooled = (scatters[a] + scatters[b]) / (sizes[a] + sizes[b]) + gaussians.least
        whitener = np.linalg.inv(np.linalg.cholesky(pooled))
        offsets, line = (points[rows] - means[a]) @ whitener.T, whitener @ (means[b] - means[a])
        along = offsets @ line / (line @ line + 1e-300)
        aside = np.einsum("ij,ij->i", offsets, offsets) - along**2 * (line @ line)
        is_own = (labels[rows] == a) | (labels[rows] == b)
        if _is_flat(along[is_own], labels[rows[is_own]] == a):
            return 0
        own = np.sort(aside[is_own])
        inside = (is_own | (aside <= own[int(TUBE * len(own))] + 1e-6)) & (
            np.abs(along - 0.5) < 1.2
        )
        kernels = np.exp(-0.5 * ((along[inside] - _STATIONS[:, None]) / BANDWIDTH) ** 2)
        roots = np.sqrt(kernels @ gaussians.weights[rows[inside]] + 0.375)  # Anscombe's transform
        left, right = np.maximum.accumulate(roots), np.maximum.accumulate(roots[::-1])[::-1]
        peaks = np.minimum(left, right)
        at = (peaks - roots).argmax()
        z = 1.7 * (peaks[at] - roots[at])  # a root's variance is 1/4, less for so smooth a kernel
        return float(z * (1 - (roots[at] / peaks[at]) ** 2) * (line @ line) / APART**2)

    return np.array([dip(a, b) for a, b in pairs], float)


def _is_flat(values: Floats, is_first: Bools) -> bool:
    """Tell whether one uniform distribution is likelier than a Gaussian for each of two parts.

    A filled box has dips by chance, which a search for Gaussians is sure to find.
    """
    parts, width = (values[is_first], values[~is_first]), np.ptp(values) + 1e-9
    densities = sum(
        len(part) / len(values) * np.exp(-0.5 * ((values - part.mean()) / spread) ** 2) / spread
        for part in parts
        for spread in [part.std() + 0.001 * width]
    )
    return bool(np.log(densities * width / math.sqrt(2 * math.pi) + 1e-300).sum() < FLAT)


def _sparseness(graph: NeighbourGraph, labels: Ints, pairs: Ints, dimensions: int) -> Floats:
    """Return how much sparser each pair's boundary is than its clusters, from 0 up to 1.

    A curve that is cut in two has a dip along the line between its halves, but no sparse rows.
    """
    k, logs = labels.max() + 1, np.log(graph.reach + 1e-300)
    rows, columns = np.nonzero(labels[graph.near] != labels[:, None])
    ends = np.stack([rows, graph.near[rows, columns]])
    codes, wanted = labels[ends].min(axis=0) * k + labels[ends].max(axis=0), pairs @ [k, 1]
    links = np.bincount(codes, minlength=k * k)[wanted]
    totals = np.bincount(codes, logs[ends].max(axis=0), k * k)[wanted]
    within = np.bincount(labels, logs) / np.bincount(labels)
    rises = np.where(links, totals / np.maximum(links, 1) - within[pairs].mean(axis=1), np.inf)
    shares: Floats = (dimensions * rises / SPARSER).clip(0, 1)
    return shares
