"""Spaces in which clusters of many columns are compact, each made in a way of its own."""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from paretoid.arrays import Floats
from paretoid.clustering.structure.graph import MOST_NEIGHBOURS
from paretoid.clustering.structure.layout import LayoutSettings, fuzzy_links, lay_out
from paretoid.clustering.structure.survey import Survey
from paretoid.workers import Workers

# The second layout looks closer: at fewer neighbours, with clusters pushed apart more firmly.
BROAD, CLOSE = LayoutSettings(), LayoutSettings(repulsion=3.0)
CLOSE_SHARE = 2 / 3  # of the neighbours
FEWEST_NEIGHBOURS = 5
DIRECTION_AXES = 32
SMOOTHING = 6, 20  # steps of a random walk


class Spaces(NamedTuple):
    """Coordinates for each row of a sample.

    Attributes:
        links: The neighbour graph from which `broad` and the smoothed coordinates are made.
        directions: The direction from the centre, since noise and outliers set its length.
        smoothed: Directions averaged over where random walks end, for each of `SMOOTHING`. That
            leaves what varies slowly along the graph, as spectral coordinates do.
        broad, close: Layouts of the graph.
    """

    links: csr_array
    directions: Floats
    smoothed: list[Floats]
    broad: Floats
    close: Floats


def spaces(survey: Survey, cluster_rows: int, rng: np.random.Generator, workers: Workers) -> Spaces:
    """Make them for clusters of about `cluster_rows` rows, which bounds the neighbours used."""
    neighbours = min(MOST_NEIGHBOURS, max(FEWEST_NEIGHBOURS, cluster_rows // 2 + 1))
    links = fuzzy_links(*survey.joint[-1].graph.nearest(neighbours))
    few = fuzzy_links(*survey.joint[0].graph.nearest(math.ceil(CLOSE_SHARE * neighbours)))
    tasks = zip(
        (links, few),
        (BROAD, CLOSE),
        map(np.random.default_rng, rng.integers(2**63, size=2)),
        strict=True,
    )
    broad, close = workers.map(
        lambda t: lay_out(t[0], survey.points, t[1], t[2], workers), list(tasks)
    )

    centred = survey.points - np.average(survey.points, axis=0, weights=survey.weights)
    walk = normalize(links, "l1").astype(np.float32)
    points, smoothed = normalize(centred).astype(np.float32), []
    for step in range(1, SMOOTHING[-1] + 1):
        points = walk @ points if step > 1 else (points + walk @ points) / 2
        if step in SMOOTHING:
            smoothed.append(normalize(points.astype(np.float64)))
    has_axes = survey.coordinates.form == "wide"
    return Spaces(
        links,
        normalize(centred[:, :DIRECTION_AXES] if has_axes else centred),
        smoothed,
        broad,
        close,
    )
