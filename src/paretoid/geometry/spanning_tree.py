"""Exact minimum spanning trees, and the single-linkage order and cuts that they give."""

from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry.boruvka import boruvka, root
from paretoid.geometry.gray_order import gray_order
from paretoid.geometry.jit import kernel
from paretoid.geometry.kdtree import KDTree, kdtree, share_searched, tree_in_order
from paretoid.geometry.prim import prim, prim_on_matrix
from paretoid.geometry.repeats import repeats
from paretoid.workers import Workers

# Above this share of blocks in one search, Prim's half of all pairs is the smaller job.
PRIM_SHARE = 0.2
# Neighbours listed for each point: enough to spare most of Borůvka's early rounds a search. Where
# distances are tied, a further one often lies in the next shell, and all of this one is searched.
_LISTED, _LISTED_IF_TIED = 5, 3
_TIED_SHARE, _TIE_PROBES = 0.25, 64  # data are tied if this share of so many rows' values repeat
_FEW_POINTS = 2000  # whose tree takes a millisecond or two in any order


class Tree(NamedTuple):
    edges: Ints  # (n - 1, 2) rows, shortest edge first; repeated rows have edges of length 0
    lengths: Floats


class LeafOrder(NamedTuple):
    """The rows as a single-linkage dendrogram lists them: each of its clusters is one run.

    The path distance between the rows at places i < j is `gaps[i:j].max()`.
    """

    rows: Ints
    gaps: Floats


def spanning_tree(
    points: Floats, workers: Workers, core: Floats | None = None, index: KDTree | None = None
) -> Tree:
    """Return the Euclidean minimum spanning tree of `rescaled` points, in O(n d) memory.

    It takes about O(n log n) time on data of few intrinsic dimensions, and O(n² d) at worst. With
    `core` distances, edges measure mutual reachability: max(distance, core[a], core[b]). `index`
    is the points' k-d tree, if one is built already.
    """
    if len(points) > _FEW_POINTS:
        firsts, owners = repeats(points if core is None else np.c_[points, core], workers)
        if len(firsts) < len(points):
            return _with_repeats(points, core, firsts, firsts[owners], workers)
    return _searched(points, core, kdtree(points, workers) if index is None else index, workers)


def matrix_spanning_tree(matrix: Floats) -> Tree:
    """Return the minimum spanning tree of a symmetric matrix of finite distances."""
    return _sorted(*prim_on_matrix(matrix))


def leaf_order(tree: Tree) -> LeafOrder:
    """Return the single-linkage order of the rows, with the gap after each but the last."""
    count = len(tree.edges) + 1
    rows, joints = np.empty(count, np.int64), np.empty(count, np.int64)
    leaders, tails, after, links = np.tile(np.arange(count), (4, 1))
    _chain(tree.edges, leaders, tails, after, links, rows, joints)
    return LeafOrder(rows, tree.lengths[joints[:-1]])


def cut(tree: Tree, k: int) -> Ints:
    """Label the rows from 0 to k - 1 by removing the k - 1 longest edges, tied or not."""
    count = len(tree.edges) + 1
    rows, ranks = leaf_order(Tree(tree.edges, np.arange(count - 1.0)))
    labels = np.zeros(count, np.int64)
    labels[rows[1:]] = np.cumsum(ranks >= count - k)
    return labels


def grow(tree: Tree, seeds: Ints) -> Ints:
    """Label each row with the position of the seed that reaches it first along the tree.

    Clusters grow from distinct seed rows, always by the shortest edge left, so each row goes to
    one of its nearest seeds by path distance.
    """
    count = len(tree.edges) + 1
    labels = np.full(count, -1)
    labels[seeds] = np.arange(len(seeds))
    _grow(tree.edges, np.arange(count), labels)
    return labels


def _with_repeats(
    points: Floats, core: Floats | None, firsts: Ints, originals: Ints, workers: Workers
) -> Tree:
    """Span the distinct rows, which are `firsts`, and join each repeat to its original."""
    copies = np.flatnonzero(originals != np.arange(len(points)))
    distinct = points.take(firsts, axis=0)
    floors = None if core is None else core[firsts]
    tree = _searched(distinct, floors, kdtree(distinct, workers), workers)
    return _sorted(
        np.r_[np.c_[originals[copies], copies], firsts[tree.edges]],
        np.r_[np.zeros(len(copies)) if core is None else core[copies], tree.lengths],
    )


def _searched(points: Floats, core: Floats | None, index: KDTree, workers: Workers) -> Tree:
    """Find the tree by whichever index and algorithm a few trial searches show to be quickest."""
    indexes, listed = [index], _LISTED
    if len(points) > _FEW_POINTS and _is_tied(points):
        indexes.append(tree_in_order(points, gray_order(points, workers)))
        listed = _LISTED_IF_TIED
    shares = [share_searched(each, points, listed) for each in indexes]
    if min(shares) > PRIM_SHARE:
        edges, squared = prim(index, core)
    else:
        edges, squared = boruvka(indexes[np.argmin(shares)], points, core, listed, workers)
    return _sorted(edges, np.sqrt(squared))


def _is_tied(points: Floats) -> bool:
    values = np.sort(points[:: len(points) // _TIE_PROBES], axis=0)
    return bool((values[1:] == values[:-1]).mean() > _TIED_SHARE)


def _sorted(edges: Ints, lengths: Floats) -> Tree:
    order = np.argsort(lengths, kind="stable")
    return Tree(edges.take(order, axis=0), lengths[order])


@kernel
def _chain(
    edges: Ints, leaders: Ints, tails: Ints, after: Ints, links: Ints, rows: Ints, joints: Ints
) -> None:
    """Join linked lists of rows edge by edge, each led by its first row, and read off the last."""
    for edge in range(len(edges)):
        a, b = root(leaders, edges[edge, 0]), root(leaders, edges[edge, 1])
        a, b = min(a, b), max(a, b)
        after[tails[a]], links[tails[a]] = b, edge
        leaders[b], tails[a] = a, tails[b]
    row = 0
    for place in range(len(rows)):
        rows[place], joints[place] = row, links[row]
        row = after[row]


@kernel
def _grow(edges: Ints, leaders: Ints, labels: Ints) -> None:
    for edge in range(len(edges)):
        a, b = root(leaders, edges[edge, 0]), root(leaders, edges[edge, 1])
        if labels[a] < 0:
            leaders[a] = b
        elif labels[b] < 0:
            leaders[b] = a
    for row in range(len(labels)):
        labels[row] = labels[root(leaders, row)]
