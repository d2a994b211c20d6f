"""Gather every distance's proposals, choose one, and keep those that no other beats."""

from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.clustering.base.estimator import Problem
from paretoid.clustering.choice.criteria import evaluate, log_product
from paretoid.clustering.choice.known_labels import minkowski_scores
from paretoid.clustering.choice.partitions import canonical
from paretoid.clustering.choice.rule import verdict
from paretoid.clustering.data.sample import Labelled, Sample
from paretoid.clustering.front import non_dominated
from paretoid.clustering.proposers.protocol import Distance, Proposal
from paretoid.clustering.structure.graph import NeighbourGraph
from paretoid.clustering.structure.survey import Survey
from paretoid.workers import Workers

FOLDS = 5
LABEL_WEIGHT = 0.5  # a misplaced known row adds about 4 times this to the log product of criteria


class Candidate(NamedTuple):
    distance: str
    proposal: Proposal
    guesses: Ints | None  # the labels of the known rows, each found without its own class


class Outcome(NamedTuple):
    front: list[Candidate]
    objectives: Floats
    solution: int
    reason: str


def search(
    distances: dict[str, Distance],
    graphs: dict[str, list[NeighbourGraph]],
    survey: Survey | None,
    sample: Sample,
    problem: Problem,
) -> Outcome:
    """Return the front of the sample, and the answer's place on it."""
    low, high, known, workers = problem.low, problem.high, sample.known, problem.workers
    candidates = _distinct(_candidates(distances, low, high, known, workers), low, high)
    if not candidates:
        raise ValueError(
            f"{', '.join(distances)} distance found no partition into {low} clusters: "
            "ask for fewer, or add 'path' to distances"
        )
    partitions = [candidate.proposal.labels for candidate in candidates]
    fits, references = [], []
    if survey is not None:
        fits = [c.proposal.fit or survey.gaussians.fit_to(c.proposal.labels) for c in candidates]
        references = survey.references
    criteria = evaluate(partitions, sample.weights, graphs, fits, references, workers)
    scores = log_product(criteria)
    if known is not None:
        errors = minkowski_scores(known.classes, np.array([c.guesses for c in candidates]))
        scores += LABEL_WEIGHT * len(known.rows) * errors**2
    best, reason = verdict(scores, partitions, [candidate.distance for candidate in candidates])
    if known is not None:
        reason += (
            f" Scores include the known labels of {len(known.rows)} distinct rows, on which the "
            f"answer's Minkowski score is {errors[best]:.2f}."
        )
    objectives = np.column_stack([d.objective(partitions, criteria) for d in distances.values()])
    # The product of criteria grows with each default objective, so nothing dominates the answer.
    # Labels, or the criteria of distances that were left out, can overrule what would: it goes.
    ruled_out = (objectives <= objectives[best]).all(axis=1)
    ruled_out[best] = False
    remaining = np.flatnonzero(~ruled_out)
    front = remaining[non_dominated(objectives[remaining])].tolist()
    return Outcome([candidates[i] for i in front], objectives[front], front.index(best), reason)


def _candidates(
    distances: dict[str, Distance], low: int, high: int, known: Labelled | None, workers: Workers
) -> list[Candidate]:
    found = []
    for name, distance in workers.track(list(distances.items()), "Searching each distance"):
        for proposal in distance.propose(low, high, workers):
            guesses = None if known is None else proposal.labels[known.rows]
            found.append(Candidate(name, proposal, guesses))
    if known is not None and low <= known.classes.max() + 1 <= high:
        for name, distance in workers.track(list(distances.items()), "Learning from the labels"):
            learnt = list(distance.learn(known, workers))
            unseen = _cross_validated(distance, known, learnt, workers)
            found += [Candidate(name, *pair) for pair in zip(learnt, unseen, strict=True)]
    return found


def _cross_validated(
    distance: Distance, known: Labelled, learnt: list[Proposal], workers: Workers
) -> Ints:
    """Return how each way of learning labels the known rows when it has not seen their classes.

    The only known row of a class is never held out.
    """
    folds = np.argsort(np.argsort(known.classes, kind="stable")) % FOLDS
    folds[np.bincount(known.classes)[known.classes] == 1] = -1
    guesses = np.array([proposal.labels[known.rows] for proposal in learnt])

    def hold_out(fold: int) -> None:
        held = folds == fold
        rest = Labelled(known.rows[~held], known.classes[~held])
        for row, proposal in zip(guesses, distance.learn(rest, workers), strict=True):
            row[held] = proposal.labels[known.rows[held]]

    workers.map(hold_out, range(FOLDS))
    return guesses


def _distinct(candidates: list[Candidate], low: int, high: int) -> list[Candidate]:
    """Keep the first to propose each partition that has no empty cluster, and any mixture of it."""
    kept: dict[bytes, Candidate] = {}
    for candidate in candidates:
        labels, _, fit = candidate.proposal
        sizes = np.bincount(labels, minlength=len(fit.mixture.means) if fit else 0)
        if sizes.all() and low <= len(sizes) <= high:
            first = kept.setdefault(key := canonical(labels).tobytes(), candidate)
            if first.proposal.fit is None:
                kept[key] = first._replace(proposal=first.proposal._replace(fit=fit))
    return list(kept.values())
