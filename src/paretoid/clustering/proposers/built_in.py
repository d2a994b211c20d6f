"""The table of built-in distances."""

from typing import Any, NamedTuple

import numpy as np

from paretoid.clustering.proposers.compact import Euclidean, Mahalanobis
from paretoid.clustering.proposers.connected import Diffusion, Path
from paretoid.clustering.structure.survey import Survey


class BuiltIn(NamedTuple):
    """Every built-in distance, by its name."""

    euclidean: Euclidean
    standardised: Euclidean
    mahalanobis: Mahalanobis
    path: Path
    diffusion: Diffusion


NAMES = BuiltIn._fields


def built_in(features: Any, survey: Survey, rng: np.random.Generator) -> BuiltIn:
    """Set them up on the rows that `survey` describes."""
    given, scaling = survey.coordinates.given, survey.coordinates.standardised
    euclidean = standardised = Euclidean(scaling, survey.points, survey, rng)
    if given is not scaling:
        euclidean = Euclidean(given, given(features), survey, rng)
    mahalanobis = Mahalanobis(survey, standardised)
    return BuiltIn(
        euclidean, standardised, mahalanobis, Path(survey.views), Diffusion(survey.views)
    )
