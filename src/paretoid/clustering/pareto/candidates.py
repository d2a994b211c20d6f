"""The partitions that a search chooses from, and those that are learnt from known labels."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from paretoid.arrays import Ints
from paretoid.clustering.choice.partitions import canonical
from paretoid.clustering.data.sample import Labelled
from paretoid.clustering.proposers.protocol import Distance, Proposal
from paretoid.workers import Workers

FOLDS = 5
OVERRULE = 1.0  # the margin in log score of an answer that a test puts first


class Candidate(NamedTuple):
    """A partition of the sample, and the distance that proposed it.

    Attributes:
        score: The logarithm of how badly it fits, beside the others; infinite until it is scored.
        kind: What its clusters are like, in words, if its distance does not say.
        guesses: If it was learnt from the known rows, how it labels each without its own class.
    """

    distance: str
    proposal: Proposal
    score: float = math.inf
    kind: str = ""
    guesses: Ints | None = None

    @property
    def labels(self) -> Ints:
        return self.proposal.labels

    @property
    def k(self) -> int:
        return int(self.labels.max()) + 1


def proposed(
    distances: Mapping[str, Distance], low: int, high: int, workers: Workers
) -> list[Candidate]:
    """Return what each distance proposes."""
    return [
        Candidate(name, proposal)
        for name, distance in workers.track(list(distances.items()), "Searching each distance")
        for proposal in distance.propose(low, high, workers)
    ]


def put_first(candidate: Candidate, others: list[Candidate]) -> list[Candidate]:
    """Return all, with `candidate` scoring best: by `OVERRULE`, unless it had a wider lead."""
    rest = [other for other in others if other.labels is not candidate.labels]
    least = min([candidate.score, *(other.score - OVERRULE for other in rest)])
    return [candidate._replace(score=least), *rest]


def learnt(distances: Mapping[str, Distance], known: Labelled, workers: Workers) -> list[Candidate]:
    """Return what each distance learns from the known classes."""
    found = []
    for name, distance in workers.track(list(distances.items()), "Learning from the labels"):
        proposals = list(distance.learn(known, workers))
        unseen = _cross_validated(distance, known, proposals, workers)
        found += [Candidate(name, p, guesses=g) for p, g in zip(proposals, unseen, strict=True)]
    return found


def distinct(candidates: Iterable[Candidate], low: int, high: int) -> list[Candidate]:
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


def _cross_validated(
    distance: Distance, known: Labelled, proposals: list[Proposal], workers: Workers
) -> Ints:
    """Return how each way of learning labels the known rows when it has not seen their classes.

    The only known row of a class is never held out.
    """
    folds = np.argsort(np.argsort(known.classes, kind="stable")) % FOLDS
    folds[np.bincount(known.classes)[known.classes] == 1] = -1
    guesses = np.array([proposal.labels[known.rows] for proposal in proposals])

    def hold_out(fold: int) -> None:
        held = folds == fold
        rest = Labelled(known.rows[~held], known.classes[~held])
        for row, proposal in zip(guesses, distance.learn(rest, workers), strict=True):
            row[held] = proposal.labels[known.rows[held]]

    workers.map(hold_out, range(FOLDS))
    return guesses
