"""The mutual-reachability tree, and the valleys of low density that its long edges cross."""

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry.boruvka import root
from paretoid.geometry.jit import kernel
from paretoid.geometry.spanning_tree import Tree, cut

MARKED = 0.7  # a valley that touching clusters often reach, and noise within a cluster seldom
SOME_CLUSTERS = 32  # that may overlap too much to leave any


class ReachabilityTree:
    """A spanning tree whose edges are no shorter than the `core` distances at their ends."""

    def __init__(self, tree: Tree, core: Floats) -> None:
        least = 1e-12 * tree.lengths[-1] or 1.0  # stands in for 0, so that logarithms are finite
        self.tree = tree
        self.core = np.maximum(core, least)
        self._log_core = np.log(self.core)
        self._log_lengths = np.log(np.maximum(tree.lengths, least))

    def valleys(self, power: float, labels: Ints | None = None) -> Floats:
        """Return how marked a valley each edge crosses, or 0 if `labels` differ at its ends.

        Each side of an edge is what shorter edges have joined to that end. A side's score is the
        mean log ratio of the edge to its core distances, times its size to the `power`, and the
        lower score counts. So a valley is marked if it is deep and has many rows on both sides.
        """
        count = len(self.core)
        labels = np.zeros(count, np.int64) if labels is None else labels
        scores = np.zeros(count - 1)
        groups = np.arange(count), np.ones(count, np.int64), self._log_core.copy()
        gains = np.arange(1.0, count + 1) ** (power - 1)
        _valleys(self.tree.edges, self._log_lengths, labels, gains, *groups, scores)
        return scores

    def depths(self, labels: Ints) -> Floats:
        """Return each cluster's mean log ratio of its shortest way out to its core distances.

        A row that is sparser than that way counts as 0.
        """
        ends = labels[self.tree.edges]
        crossing = ends[:, 0] != ends[:, 1]
        exits = np.full(labels.max() + 1, self._log_lengths[-1])
        np.minimum.at(exits, ends[crossing], self._log_lengths[crossing, None])
        heights = np.maximum(exits[labels] - self._log_core, 0)
        return np.bincount(labels, heights) / np.bincount(labels)

    def most_clusters(self) -> int:
        """Return a generous bound on how many clusters the tree's valleys suggest."""
        return SOME_CLUSTERS + 2 * int(np.count_nonzero(self.valleys(0.25) > MARKED))

    def cut(self, scores: Floats, k: int) -> Ints:
        """Return the k clusters left by removing the edges with the highest scores."""
        order = np.argsort(scores, kind="stable")
        return cut(Tree(self.tree.edges[order], scores[order]), k)


@kernel
def _valleys(
    edges: Ints,
    log_lengths: Floats,
    labels: Ints,
    gains: Floats,
    leaders: Ints,
    sizes: Ints,
    log_cores: Floats,
    scores: Floats,
) -> None:
    for edge in range(len(edges)):
        if labels[edges[edge, 0]] == labels[edges[edge, 1]]:
            a, b = root(leaders, edges[edge, 0]), root(leaders, edges[edge, 1])
            scores[edge] = min(
                (sizes[a] * log_lengths[edge] - log_cores[a]) * gains[sizes[a] - 1],
                (sizes[b] * log_lengths[edge] - log_cores[b]) * gains[sizes[b] - 1],
            )
            leaders[a] = b
            sizes[b] += sizes[a]
            log_cores[b] += log_cores[a]
