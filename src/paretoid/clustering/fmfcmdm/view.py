"""The answers of an `FMFCMDM` that its report offers."""

from typing import Any

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.clustering.choice.reason import how
from paretoid.clustering.view import Offer, along, lead


def fmfcmdm_offers(model: Any, X: Any) -> list[Offer]:
    """Return the chosen answer, the runner-up, and the front by the distance that was chosen."""
    front, points = model.front_, np.asarray(X, dtype=float)

    def offer(solution: int, distance: str) -> Offer:
        def outlier_scores(rows: Ints) -> Floats:
            predictor = front.decode.prototypes(solution, distance).predictor
            labeller = model._labeller._replace(predictor=predictor)
            read = labeller.intake.reader._rows(points[rows])
            scores: Floats = labeller.outlier_scores(read)
            return scores

        return Offer(
            solution=solution,
            level=None,
            is_runner_up=(solution, distance) == model._runner_up,
            distance=distance,
            kind=how(distance),
            scores=front.objectives[solution],
            labels=lambda: front.partition(solution, distance),
            certainty=lambda rows: lead(front.memberships(solution, distance)[rows]),
            outlier_scores=outlier_scores,
        )

    leaders = [(model.solution_, model.distance_), *filter(None, [model._runner_up])]
    rest = [(solution, model.distance_) for solution in along(front.objectives)]
    return [offer(*pair) for pair in dict.fromkeys([*leaders, *rest])]
