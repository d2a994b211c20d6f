"""Choose the partition with the least product of criteria.

A partition that is nearly perfect by any one criterion thus beats a compromise.
"""

import math
from collections.abc import Sequence

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.clustering.choice.criteria import FEATURES, evaluate, log_product
from paretoid.clustering.choice.partitions import ALIKE, agreement, canonical
from paretoid.clustering.structure.survey import Survey
from paretoid.workers import Workers


def choose(X: Floats, partitions: Ints, names: Sequence[str], workers: Workers) -> tuple[int, str]:
    """Return the position of the best partition of two or more distinct rows, and the reason.

    `partitions` has a row of labels for each candidate, and `names` the distance it rests on.
    """
    first: dict[bytes, int] = {}
    for position, labels in enumerate(partitions):
        first.setdefault(canonical(labels).tobytes(), position)
    positions = list(first.values())
    distinct = [canonical(partitions[position]) for position in positions]
    counts = [int(labels.max()) + 1 for labels in distinct]
    weights = np.ones(len(X))
    survey = Survey(X, weights, min(counts), max(counts), np.random.default_rng(0), workers)
    fits = [survey.gaussians.fit_to(labels) for labels in distinct]
    graphs = {FEATURES: [view.graph for view in survey.views]}
    scores = log_product(evaluate(distinct, weights, graphs, fits, survey.references, workers))
    best, reason = verdict(scores, distinct, [names[position] for position in positions])
    return positions[best], reason


def verdict(scores: Floats, partitions: Sequence[Ints], names: Sequence[str]) -> tuple[int, str]:
    """Return the position of the least of the log `scores`, and how close a rival came."""
    best, *others = np.argsort(scores, kind="stable").tolist()

    def describe(position: int) -> str:
        k = int(partitions[position].max()) + 1
        return f"{k} cluster{'s' * (k > 1)} by {names[position]} distance"

    reason = f"The answer is {describe(best)}."
    for rival in others:
        if (agreed := agreement(partitions[best], partitions[rival])) < ALIKE:
            ratio = math.exp(min(scores[rival] - scores[best], 10))
            margin = (
                "over 1,000" if ratio > 1000 else f"{ratio:.0f}" if ratio > 10 else f"{ratio:.1f}"
            )
            return (
                best,
                f"{reason} The runner-up, {describe(rival)}, scores {margin} times worse and "
                f"agrees on {agreed:.0%} of pairs.",
            )
    return (best, f"{reason} No candidate differs much from it.")
