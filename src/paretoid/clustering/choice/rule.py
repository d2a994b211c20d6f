"""Choose the partition with the least product of criteria.

A partition that is nearly perfect by any one criterion thus beats a compromise.
"""

from collections.abc import Sequence

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.clustering.choice.criteria import FEATURES, evaluate, log_product
from paretoid.clustering.choice.partitions import canonical, ranked
from paretoid.clustering.choice.reason import how, reason
from paretoid.clustering.data.coordinates import dense_coordinates
from paretoid.clustering.structure.survey import Survey
from paretoid.workers import Workers


def choose(
    X: Floats, partitions: Ints, names: Sequence[str], workers: Workers
) -> tuple[int, str, int | None]:
    """Return the position of the best partition of two or more distinct rows, why, and its rival's.

    `partitions` has a row of labels for each candidate, and `names` the distance it rests on.
    """
    first: dict[bytes, int] = {}
    for position, labels in enumerate(partitions):
        first.setdefault(canonical(labels).tobytes(), position)
    positions = list(first.values())
    distinct = [canonical(partitions[position]) for position in positions]
    counts = [int(labels.max()) + 1 for labels in distinct]
    weights = np.ones(len(X))
    coordinates = dense_coordinates(X, np.zeros(X.shape[1], bool), weights, len(X), "as given")
    survey = Survey(X, weights, coordinates, min(counts), np.random.default_rng(0), workers)
    references = survey.hierarchy(min(counts), max(counts), workers).references
    fits = [survey.gaussians.fit_to(labels) for labels in distinct]
    graphs = {FEATURES: [view.graph for view in survey.views]}
    scores = log_product(evaluate(distinct, weights, graphs, fits, references, workers))
    best, *rivals = ranked(scores, distinct, 2)
    rival = next(((distinct[i], scores[i] - scores[best]) for i in rivals), None)
    why = reason(distinct[best], how(names[positions[best]]), rival)
    return positions[best], why, next((positions[i] for i in rivals), None)
