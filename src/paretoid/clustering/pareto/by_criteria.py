"""Search by the product of criteria: for narrow data, and for distances that the user chose."""

import numpy as np

from paretoid.clustering.choice.criteria import (
    CUT_FLOOR,
    FEATURES,
    K_GIVEN,
    K_OPEN,
    Criteria,
    log_product,
)
from paretoid.clustering.choice.dips import has_dips
from paretoid.clustering.pareto.candidates import Candidate, distinct, proposed, put_first
from paretoid.clustering.pareto.workspace import Workspace
from paretoid.clustering.proposers.compact import Euclidean

BLURRED = 0.15  # clusters whose normalised cuts add up to more than this may follow no gaps
ADEQUATE = 0.07  # the misfit above which a mixture is too coarse for its Gaussians to be tested
PERFECT = 0.013  # a misfit, its floor included, below which the clusters are truly Gaussian


def by_criteria(
    space: Workspace, low: int, high: int, learnt: list[Candidate], *, is_default: bool
) -> tuple[list[Candidate], bool]:
    """Return the scored candidates, and whether the best of them follows gaps in the data."""
    if low == high and not is_default:  # with few distances, one start of k-means is a gamble
        for name, distance in space.distances.items():
            if isinstance(distance, Euclidean):
                learnt = [Candidate(name, distance.best_of_many(low, space.workers)), *learnt]
    candidates = distinct(
        [*proposed(space.distances, low, high, space.workers), *learnt], low, high
    )
    if not candidates:
        raise ValueError(
            f"{', '.join(space.distances)} distance found no partition into {low} clusters: "
            "ask for fewer, or add 'path' to distances"
        )
    references = (
        space.survey.hierarchy(low, high, space.workers).references if space.has_features else []
    )
    # Few rows often leave a cut of 0 by chance, which must not rule out a finer answer.
    floor = CUT_FLOOR + (low < high) / len(space.sample.weights)
    criteria = space.criteria(candidates, references, floor)
    scores = log_product(criteria, K_OPEN if low < high else K_GIVEN)
    candidates = [
        c._replace(score=score) for c, score in zip(candidates, scores.tolist(), strict=True)
    ]
    if not is_default:
        return candidates, True
    best = int(scores.argmin())
    if low < high:
        misfits = criteria[FEATURES]["misfit"]
        mixtures = [i for i, candidate in enumerate(candidates) if candidate.proposal.fit]
        likeliest = min(mixtures, key=misfits.__getitem__, default=best)
        answer = candidates[best]
        if np.exp(misfits[likeliest]) < ADEQUATE:
            answer = space.split_at_dips(answer, candidates[likeliest], high)
        return (candidates if answer is candidates[best] else put_first(answer, candidates)), True
    return candidates, _follows_gaps(space, candidates, best, criteria)


def _follows_gaps(
    space: Workspace, candidates: list[Candidate], best: int, criteria: Criteria
) -> bool:
    """Tell whether the best partition has sharp boundaries, dips, or truly Gaussian clusters."""
    answer, graph = candidates[best], space.survey.views[-1].graph
    cut = graph.boundaries(answer.labels).cut
    if answer.k * cut < BLURRED or has_dips(space.survey, answer.labels):
        return True
    compact = min(graph.boundaries(c.labels).cut for c in candidates if c.distance != "path")
    return bool(np.exp(criteria[FEATURES]["misfit"][best]) < PERFECT and cut < 1.5 * compact)
