"""The k-nearest-neighbour graph, its normalised cut, and random walks on it."""

from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from paretoid.arrays import Floats, Ints
from paretoid.clustering.structure.reachability import ReachabilityTree
from paretoid.geometry.kdtree import KDTree, neighbours
from paretoid.geometry.spanning_tree import Tree, matrix_spanning_tree, spanning_tree
from paretoid.workers import Workers

NEIGHBOURS = 10
CORE = 5  # the distance to this neighbour measures how sparse a point's surroundings are


class NeighbourGraph:
    """Each point's nearest neighbours, and the spanning tree under mutual reachability.

    Mutual reachability is max(distance, core[a], core[b]), so paths avoid sparse places.
    """

    def __init__(self, near: Ints, distances: Floats, core: Floats, tree: Tree) -> None:
        self.near = near[:, 1:].copy()  # the nearest point is the point itself
        self.reachability = ReachabilityTree(tree, core)
        # The Gaussian kernel's width is that of the denser end, so sparse rows link only weakly.
        core = self.reachability.core
        reach = np.minimum(core[:, None], core[self.near])
        self.strengths = np.exp(-((distances[:, 1:] / reach) ** 2)) + 1e-12
        self.degrees = self.strengths.sum(axis=1)
        self.degrees += np.bincount(self.near.ravel(), self.strengths.ravel(), len(near))
        self.gaps = distances[:, 1].copy()

    @classmethod
    def of_points(cls, points: Floats, index: KDTree, k: int, workers: Workers) -> Self:
        """Build it for coordinates that hold at least k clusters."""
        near, distances = neighbours(index, points, min(NEIGHBOURS + 1, len(points)), workers)
        core = distances[:, _core_rank(len(points), k)].copy()
        return cls(near, distances, core, spanning_tree(points, workers, core, index))

    @classmethod
    def of_matrix(cls, matrix: Floats, k: int) -> Self:
        """Build it for a symmetric matrix of distances."""
        near, distances = nearest_columns(matrix)
        core = distances[:, _core_rank(len(matrix), k)]
        tree = matrix_spanning_tree(np.maximum(matrix, np.maximum.outer(core, core)))
        return cls(near, distances, core, tree)

    def normalised_cut(self, labels: Ints) -> float:
        """Return the chance that a random walk's step leaves a cluster, averaged over clusters."""
        links = np.flatnonzero(labels[self.near] != labels[:, None])
        strengths, k = self.strengths.take(links), labels.max() + 1
        leaving = np.bincount(labels[links // self.near.shape[1]], strengths, k)
        leaving = leaving + np.bincount(labels[self.near.take(links)], strengths, k)
        return float(np.mean(leaving / np.bincount(labels, self.degrees)))

    @cached_property
    def walk(self) -> csr_array:
        """The transition matrix of a random walk."""
        count, width = self.near.shape
        starts = np.arange(count + 1) * width
        links = csr_array((self.strengths.ravel(), self.near.ravel(), starts), (count, count))
        walk = links + links.T
        walk.data /= np.repeat(self.degrees, np.diff(walk.indptr))
        return csr_array(walk, dtype=np.float32)


def diffuse(walk: csr_array, labels: Ints, steps: int, fixed: Ints | None = None) -> Floats:
    """Return the chance that a random walk from each row ends in each cluster.

    A walk that reaches one of the `fixed` rows stays there.
    """
    shares: Floats = np.eye(labels.max() + 1, dtype=np.float32)[labels]
    for _ in range(steps):
        before, shares = shares, walk @ shares
        if fixed is not None:
            shares[fixed] = before[fixed]
    return shares


def nearest_columns(matrix: Floats) -> tuple[Ints, Floats]:
    """Return the columns and values of each row's `NEIGHBOURS + 1` least entries, least first."""
    count = min(NEIGHBOURS + 1, matrix.shape[1])
    near = np.argpartition(matrix, count - 1, axis=1)[:, :count]
    order = np.lexsort((near, np.take_along_axis(matrix, near, axis=1)))
    near = np.take_along_axis(near, order, axis=1)
    return near, np.take_along_axis(matrix, near, axis=1)


def _core_rank(count: int, k: int) -> int:
    """Return `CORE`, or less if a typical cluster has too few rows to hold so many neighbours."""
    return min(CORE, max(1, count // (3 * k)))
