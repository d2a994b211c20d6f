"""Searches for the rows of the sample that are nearest to any row."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy.sparse import csr_array

from paretoid.arrays import Floats, Ints
from paretoid.geometry.brute_force import dense_neighbours, sparse_neighbours
from paretoid.geometry.kdtree import KDTree, kdtree, neighbours
from paretoid.workers import Workers

TREE_DIMENSIONS = 10  # with more, a k-d tree prunes so little that matrix products are faster


class TreeIndex(NamedTuple):
    tree: KDTree

    @property
    def points(self) -> Floats:
        """The points that the tree was built on, in their order."""
        leaves = self.tree.low.transpose(0, 2, 1).reshape(-1, self.tree.low.shape[1])
        return leaves[np.argsort(self.tree.order)]

    def __call__(self, queries: Floats, k: int, workers: Workers) -> tuple[Ints, Floats]:
        return neighbours(self.tree, queries, min(k, len(self.tree.order)), workers)


class DenseIndex(NamedTuple):
    points: Floats

    def __call__(self, queries: Floats, k: int, workers: Workers) -> tuple[Ints, Floats]:
        rounded = queries.astype(np.float32, copy=False)
        return dense_neighbours(self.points, rounded, min(k, len(self.points)), workers)


class SparseIndex(NamedTuple):
    columns: csr_array

    @property
    def points(self) -> Any:
        return csr_array(self.columns.T)

    def __call__(self, queries: Any, k: int, workers: Workers) -> tuple[Ints, Floats]:
        return sparse_neighbours(self.columns, queries, min(k, self.columns.shape[1]), workers)


# Each gives the rows of each query's k nearest points, nearest first, and the distances.
Index: TypeAlias = TreeIndex | DenseIndex | SparseIndex


def index_of(points: Any) -> Index:
    """Return the fastest search among these points."""
    if isinstance(points, csr_array):
        return SparseIndex(csr_array(points.T))
    if points.shape[1] > TREE_DIMENSIONS:
        return DenseIndex(points.astype(np.float32))
    return TreeIndex(kdtree(points))
