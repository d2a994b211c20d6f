"""The k-nearest-neighbour graph, its normalised cut, and random walks on it."""

from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from paretoid.arrays import Floats, Ints
from paretoid.clustering.data.coordinates import NARROW
from paretoid.clustering.structure.neighbours import Index, TreeIndex
from paretoid.clustering.structure.reachability import ReachabilityTree
from paretoid.geometry.brute_force import least_columns
from paretoid.geometry.spanning_tree import Tree, matrix_spanning_tree, spanning_tree
from paretoid.workers import Workers

NEIGHBOURS = 10
MOST_NEIGHBOURS = 15  # that a layout may ask for
CORE = 5  # the distance to this neighbour measures how sparse a point's surroundings are


class Boundaries(NamedTuple):
    """A partition's normalised cut, its most marked inner valley, and its clusters' depths."""

    cut: float
    valley: float
    depths: Floats


class NeighbourGraph:
    """Each point's nearest neighbours, and the spanning tree under mutual reachability.

    Mutual reachability is max(distance, core[a], core[b]), so paths avoid sparse places.
    """

    def __init__(self, near: Ints, distances: Floats, core: Floats, tree: Tree) -> None:
        self._near, self._distances = (
            near[:, 1:],
            distances[:, 1:],
        )  # the nearest is the point itself
        self.near = near[:, 1 : NEIGHBOURS + 1].copy()
        self.reach = mean_reach(distances)
        self.reachability = ReachabilityTree(tree, core)
        # The Gaussian kernel's width is that of the denser end, so sparse rows link only weakly.
        core = self.reachability.core
        reach = np.minimum(core[:, None], core[self.near])
        self.strengths = np.exp(-((distances[:, 1 : NEIGHBOURS + 1] / reach) ** 2)) + 1e-12
        self.degrees = self.strengths.sum(axis=1)
        self.degrees += np.bincount(self.near.ravel(), self.strengths.ravel(), len(near))
        self.gaps = distances[:, 1].copy()
        self._boundaries: dict[int, Boundaries] = {}

    @classmethod
    def of_points(cls, points: Any, index: Index, k: int, workers: Workers) -> Self:
        """Build it for coordinates that hold at least k clusters."""
        is_narrow = points.shape[1] <= NARROW
        near, distances = index(points, 1 + (NEIGHBOURS if is_narrow else MOST_NEIGHBOURS), workers)
        core = distances[:, _core_rank(len(near), k)].copy()
        if isinstance(index, TreeIndex):
            return cls(near, distances, core, spanning_tree(points, workers, core, index.tree))
        return cls(near, distances, core, _tree_within(near, distances, core))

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

    def boundaries(self, labels: Ints) -> Boundaries:
        """Measure a partition, once however often it is asked for."""
        key, tree = hash(labels.tobytes()), self.reachability
        if key not in self._boundaries:
            valley = tree.valleys(0.25, labels).max()
            self._boundaries[key] = Boundaries(
                self.normalised_cut(labels), valley, tree.depths(labels)
            )
        return self._boundaries[key]

    def nearest(self, count: int) -> tuple[Ints, Floats]:
        """Return up to `count` other points near each, nearest first, and their distances."""
        return self._near[:, :count], self._distances[:, :count]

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


def nearest_columns(matrix: Floats, count: int = NEIGHBOURS + 1) -> tuple[Ints, Floats]:
    """Return the columns and values of each row's `count` least entries, least first."""
    near = least_columns(matrix, min(count, matrix.shape[1]))
    return near, np.take_along_axis(matrix, near, axis=1)


def mean_reach(distances: Floats) -> Floats:
    """Return each row's mean distance to its neighbours after the first, which may be itself."""
    reach: Floats = distances[:, min(1, distances.shape[1] - 1) : NEIGHBOURS + 1].mean(axis=1)
    return reach


def _tree_within(near: Ints, distances: Floats, core: Floats) -> Tree:
    """Return the least spanning tree that uses only links to neighbours, in O(n log n) time.

    Parts that no link joins are chained by edges half as long again as the longest.
    """
    from scipy.sparse.csgraph import connected_components, minimum_spanning_tree

    count, width = near.shape
    lengths = np.maximum(distances, np.maximum(core[:, None], core[near])) + 1e-300
    starts = np.arange(count + 1, dtype=np.int32) * width  # SciPy 1.15 refuses 64-bit indices here
    links = csr_array((lengths.ravel(), near.ravel().astype(np.int32), starts), (count, count))
    forest = minimum_spanning_tree(links).tocoo()
    roots = np.unique(connected_components(forest, directed=False)[1], return_index=True)[1]
    order = np.argsort(forest.data, kind="stable")
    edges = np.vstack([np.column_stack(forest.coords)[order], np.c_[roots[:-1], roots[1:]]])
    gaps = np.full(len(roots) - 1, 1.5 * forest.data.max())
    return Tree(edges.astype(np.int64), np.append(forest.data[order], gaps))


def _core_rank(count: int, k: int) -> int:
    """Return `CORE`, or less if a typical cluster has too few rows to hold so many neighbours."""
    return min(CORE, max(1, count // (3 * k)))
