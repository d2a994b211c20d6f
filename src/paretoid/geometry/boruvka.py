"""Borůvka's algorithm on a k-d tree: each round joins every component to its nearest other one.

Points go by their entries in the tree, and distances are squared. A "part" is a component, and its
"exit" the shortest edge that leaves it. Each point keeps a sorted list of its nearest neighbours.
Once they have all joined its part, the last one's distance is a lower bound on the point's edges to
other parts, and it searches the tree again only if that bound is below its part's best known exit.
"""

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry import kdtree, lanes
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.kdtree import NO_GROUP, KDTree, search
from paretoid.geometry.lanes import WIDTH
from paretoid.workers import Workers

_TASKS, _MIN_POINTS_PER_TASK = 32, 1024  # few and large, since each tightens its own bounds


def boruvka(
    tree: KDTree, points: Floats, core: Floats | None, listed: int, workers: Workers
) -> tuple[Ints, Floats]:
    """Return the edges of a minimum spanning tree and their squared lengths, in no order.

    Each point's list holds `listed` neighbours, itself included.
    """
    count = len(points)
    points = points.take(tree.order, axis=0)
    floors = kdtree.entry_floors(tree, core)
    squared = np.full((count, min(listed, count)), np.inf)
    near = kdtree.nearest_entries(tree, floors, points, squared, workers)
    np.maximum(squared, floors[:count, None], out=squared)
    groups = np.full(len(floors), NO_GROUP, np.int32)
    groups[:count] = np.arange(count)
    edges, lengths = np.empty((count - 1, 2), np.int64), np.empty(count - 1)
    parts = count

    def search_chunk(shortest: Floats, start: int, stop: int) -> None:
        # Each chunk tightens its own copy of the bounds, so threads cannot change the result.
        state = tree, floors, groups, points, near, squared, shortest.copy()
        # Slices start short in each chunk: one round may skip every search, and the next none.
        workers.sliced(_search_exits, points.size)(*state, *kdtree.scratch(), start, stop)

    chunk = max(_MIN_POINTS_PER_TASK, count // _TASKS)
    while parts > 1:
        shortest, exits = np.full(parts, np.inf), np.empty((parts, 2), np.int64)
        _best_exits(groups, near, squared, shortest, exits)
        workers.run(search_chunk, shortest, total=count, chunk=chunk)
        _best_exits(groups, near, squared, shortest, exits)
        parts = _merge(groups, exits, shortest, np.arange(parts), edges, lengths)
        _group_boxes(tree.parents, groups)
    return tree.order.take(edges), lengths


@helper
def root(leaders: Ints, member: int) -> int:
    """Return the root of a member in a union-find forest, halving the path to it."""
    while leaders[member] != member:
        leaders[member] = leaders[leaders[member]]
        member = leaders[member]
    return member


@kernel
def _best_exits(groups: Ints, near: Ints, squared: Floats, shortest: Floats, exits: Ints) -> None:
    """Find each part's shortest listed edge to another part."""
    for point in range(len(near)):
        part = groups[point]
        for slot in range(near.shape[1]):
            if groups[near[point, slot]] != part:
                if squared[point, slot] < shortest[part]:
                    shortest[part] = squared[point, slot]
                    exits[part, 0], exits[part, 1] = point, near[point, slot]
                break


@kernel
def _search_exits(
    tree: KDTree,
    floors: Floats,
    groups: Ints,
    points: Floats,
    near: Ints,
    squared: Floats,
    shortest: Floats,
    pending: Floats,
    path: Ints,
    start: int,
    stop: int,
) -> None:
    """Search from each point that might beat its part's shortest exit, into its last slot."""
    last = near.shape[1] - 1
    for point in range(start, stop):
        part = groups[point]
        if squared[point, last] >= shortest[part]:
            continue
        squared[point, last] = shortest[part]
        entry, reach = near[point][last:], squared[point][last:]
        beyond, _ = search(tree, floors, groups, points, point, part, entry, reach, pending, path)
        if reach[0] < shortest[part]:
            reach[0] = shortest[part] = max(reach[0], floors[point])
        else:
            reach[0] = beyond


@kernel
def _merge(
    groups: Ints, exits: Ints, shortest: Floats, leaders: Ints, edges: Ints, lengths: Floats
) -> int:
    """Add each part's exit to the edges, number the merged parts from 0 and count them.

    Exits can form a cycle only if they are equally long, so any one of them may be left out.
    """
    count = len(edges) + 1
    added = count - len(exits)
    for part in range(len(exits)):
        a, b = root(leaders, part), root(leaders, groups[exits[part, 1]])
        if a != b:
            leaders[max(a, b)] = min(a, b)
            edges[added, 0], edges[added, 1] = exits[part, 0], exits[part, 1]
            lengths[added] = shortest[part]
            added += 1
    parts = 0
    for part in range(len(exits)):  # a leader comes before its members, and is numbered by now
        if leaders[part] == part:
            leaders[part] = parts
            parts += 1
        else:
            leaders[part] = leaders[leaders[part]]
    for point in range(count):
        groups[point] = leaders[groups[point]]
    return parts


@kernel
def _group_boxes(parents: Ints, groups: Ints) -> None:
    """Give each box the part that all its points belong to, if there is one."""
    for block in range(len(parents)):
        inside = lanes.load(groups, WIDTH * block)
        first = lanes.least(inside)
        groups[parents[block]] = first if first == lanes.greatest(inside) else NO_GROUP
