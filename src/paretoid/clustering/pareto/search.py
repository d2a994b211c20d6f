"""Draw a sample, search it in the way that suits the data, and weigh any known labels."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from paretoid.clustering.choice.dips import has_dips
from paretoid.clustering.choice.known_labels import minkowski_scores
from paretoid.clustering.data.coordinates import MOST_AXES, Preparation
from paretoid.clustering.data.sample import Labelled, TrainingRows
from paretoid.clustering.pareto.by_consensus import by_consensus
from paretoid.clustering.pareto.by_criteria import by_criteria
from paretoid.clustering.pareto.candidates import Candidate, learnt, put_first
from paretoid.clustering.pareto.committee import Committee
from paretoid.clustering.pareto.solutions import Solutions
from paretoid.clustering.pareto.workspace import Workspace
from paretoid.clustering.predictors import OneCluster
from paretoid.clustering.proposers.built_in import NAMES
from paretoid.clustering.proposers.protocol import Proposal
from paretoid.workers import Workers

LABEL_WEIGHT = 0.5  # a misplaced known row adds about 4 times this to the log score
FEWEST_FOR_COMMITTEE = 12  # distinct rows
# No parts of a cloud have valleys of this mean log depth between them; nor, if each has a few rows,
# a normalised cut as low as this over the square root of the number of rows.
SURELY_APART, SURELY_CUT, FEWEST_APART = 0.3, 0.04, 15

_NO_GAPS = "each a compact part of rows that leave no gaps to follow"
_ONE_CLOUD = "because the rows form a single cloud, with no gaps or second peak"


class Request(NamedTuple):
    """What the caller asked for.

    Attributes:
        is_default: Whether the distances were left to us, so that any method may be used.
        is_auto: Whether the range was, so that it may be narrowed to what the data suggest.
    """

    distances: Mapping[str, Any]
    preparation: Preparation
    low: int
    high: int
    is_default: bool
    is_auto: bool


def search(
    training: TrainingRows, request: Request, rng: np.random.Generator, workers: Workers
) -> Solutions:
    """Search a sample, and a larger one if the answer leaves its clusters few rows each."""
    rows = training.data, training.inverse
    if len(training) == 1:
        alike = _one_cluster(request, 1, "because all rows are alike")._replace(score=0)
        objectives = np.zeros((1, len(request.distances)))
        return Solutions([alike], objectives, dict.fromkeys(request.distances), None, 1, *rows)
    is_quadratic = not set(request.distances) <= set(NAMES)
    size = training.sample_size(1 if request.is_auto else request.high, quadratic=is_quadratic)
    while True:
        space = _workspace(training, request, size, rng, workers)
        candidates, high = _search_sample(space, request, len(training))
        k = min(candidates, key=lambda candidate: candidate.score).k
        needed = training.sample_size(k, quadratic=is_quadratic)
        if size >= len(training) or needed < 2.5 * size:
            break
        size = needed
    criteria, partitions = space.criteria(candidates), [c.labels for c in candidates]
    columns = [distance.objective(partitions, criteria) for distance in space.distances.values()]
    space.release()
    return Solutions(candidates, np.column_stack(columns), space.distances, space, high, *rows)


def _one_cluster(request: Request, rows: int, why: str) -> Candidate:
    proposal = Proposal(np.zeros(rows, np.int64), OneCluster())
    return Candidate(next(iter(request.distances)), proposal, kind=why)


def _workspace(
    training: TrainingRows, request: Request, size: int, rng: np.random.Generator, workers: Workers
) -> Workspace:
    sample, coordinates = training.sample(training.draw(size, rng)), None
    if set(request.distances) & set(NAMES):
        coordinates = sample.rows.coordinates(
            sample.weights, sample.observations, request.preparation
        )
        is_narrow = training.data.features.shape[1] <= MOST_AXES
        if size < len(training) and is_narrow and set(request.distances) <= set(NAMES):
            remote = training.remote(sample.chosen, coordinates.standardised, rng, workers)
            sample = training.sample(np.union1d(sample.chosen, remote))
    return Workspace(sample, coordinates, request.distances, max(request.low, 2), rng, workers)


def _search_sample(space: Workspace, request: Request, total: int) -> tuple[list[Candidate], int]:
    """Return the scored candidates, and the most clusters that were looked for."""
    rows, known = len(space.sample.weights), space.sample.known
    low, high = max(request.low, 2), request.high
    if request.is_auto:
        high = min(high, max(rows // 5, 2))
    if high == 1:
        return [_one_cluster(request, rows, "as asked")._replace(score=0)], high

    guided = []
    if known is not None and low <= known.classes.max() + 1 <= high:
        guided = learnt(space.distances, known, space.workers)
    follows_gaps = True
    if (
        request.is_default
        and space.survey.coordinates.form != "narrow"
        and rows >= FEWEST_FOR_COMMITTEE
    ):
        committee = Committee(space, low, high, total, is_auto=request.is_auto)
        candidates, high = by_consensus(space, committee, low, guided), committee.high
    else:
        if request.is_auto:
            trees = [graph.reachability for graphs in space.graphs.values() for graph in graphs]
            high = min(high, max([tree.most_clusters() for tree in trees] + [c.k for c in guided]))
        candidates, follows_gaps = by_criteria(
            space, low, high, guided, is_default=request.is_default
        )

    best = min(candidates, key=lambda candidate: candidate.score)
    if request.low == 1:
        if _is_cloud(space, best):
            candidates = put_first(_one_cluster(request, rows, _ONE_CLOUD), candidates)
    elif request.is_default and low == high and (not follows_gaps or _is_cloud(space, best)):
        is_given = space.survey.coordinates.given is space.survey.coordinates.joint[0]
        name = "euclidean" if is_given else "standardised"
        compact = getattr(space.built_in, name).best_of_many(low, space.workers)
        if np.bincount(compact.labels, minlength=low).all():
            candidates = put_first(Candidate(name, compact, kind=_NO_GAPS), candidates)

    return (candidates if known is None else _with_labels(candidates, known)), high


def _with_labels(candidates: list[Candidate], known: Labelled) -> list[Candidate]:
    """Add a penalty for misplacing known rows to each score.

    Of many candidates, one fits a few labels well by chance. So all but the label-free answer also
    pay their penalty's standard error.
    """
    guesses = [c.labels[known.rows] if c.guesses is None else c.guesses for c in candidates]
    misplaced = minkowski_scores(known.classes, np.array(guesses)) ** 2
    penalties = LABEL_WEIGHT * len(known.rows) * misplaced
    errors = np.sqrt(2 * penalties)
    errors[np.argmin([candidate.score for candidate in candidates])] = 0
    return [
        c._replace(score=c.score + p) for c, p in zip(candidates, penalties + errors, strict=True)
    ]


def _is_cloud(space: Workspace, best: Candidate) -> bool:
    """Tell whether neither the best candidate's boundaries nor a general test show clusters."""
    graph, labels = space.graph, best.labels
    # Along a line, chance alone leaves deep valleys and cuts the graph.
    is_line = space.has_features and space.survey.points.shape[1] == 1
    if np.log(graph.boundaries(labels).depths + 1e-9).mean() > SURELY_APART + is_line:
        return False
    is_cut = graph.boundaries(labels).cut * math.sqrt(len(labels)) < SURELY_CUT
    can_tell = not is_line and np.bincount(labels).min() >= FEWEST_APART
    if (can_tell and is_cut) or not space.is_one_cloud():
        return False
    is_narrow = space.has_features and space.survey.coordinates.form == "narrow"
    return not (can_tell and is_narrow and has_dips(space.survey, labels))
