"""The table of built-in distances."""

import numpy as np

from paretoid.arrays import Floats
from paretoid.clustering.proposers.compact import Euclidean, Mahalanobis
from paretoid.clustering.proposers.connected import Diffusion, Path
from paretoid.clustering.proposers.protocol import Distance
from paretoid.clustering.structure.micro_clusters import micro_clusters
from paretoid.clustering.structure.survey import Survey
from paretoid.workers import Workers

NAMES = ("euclidean", "standardised", "mahalanobis", "path", "diffusion")


def built_in(
    X: Floats, survey: Survey, high: int, rng: np.random.Generator, workers: Workers
) -> dict[str, Distance]:
    """Return every built-in distance on the rows that `survey` describes."""
    given, weights = survey.scalings.given, survey.gaussians.weights
    last = survey.views[-1]
    euclidean = standardised = Euclidean(last.scaling, last.points, weights, survey.micro_clusters)
    if given is not last.scaling:
        points = given(X)
        euclidean = Euclidean(
            given, points, weights, micro_clusters(points, weights, high, rng, workers)
        )
    mahalanobis = Mahalanobis(survey, standardised)
    distances = euclidean, standardised, mahalanobis, Path(survey.views), Diffusion(survey.views)
    return dict(zip(NAMES, distances, strict=True))
