"""Thin a front to a few clusterings that really differ."""

from itertools import combinations

import numpy as np

from paretoid.clustering.choice.partitions import ALIKE, agreement
from paretoid.clustering.front import Front
from paretoid.selection import select

COMPARED_ROWS = 2000


def different_solutions(front: Front, chosen: int, n: int) -> list[int]:
    """Return the positions of up to n solutions, `chosen` first, of which no two are alike."""
    partitions = []
    for i in range(len(front)):
        labels = front.partition(i)
        partitions.append(
            np.random.default_rng(0).choice(labels, min(len(labels), COMPARED_ROWS), replace=False)
        )
    agreements = np.eye(len(front))
    for a, b in combinations(range(len(front)), 2):
        agreements[a, b] = agreements[b, a] = agreement(partitions[a], partitions[b])
    # Of versions of one answer keep the chosen one, or else the one most like the other solutions.
    kept = [chosen]
    for i in np.argsort(-agreements.sum(axis=1), kind="stable").tolist():
        if agreements[i, kept].max() < ALIKE:
            kept.append(i)
    picks = select(agreements[kept], n, scale=None, pareto_filter=False, include=[0]).indices
    return [kept[pick] for pick in sorted(picks)]
