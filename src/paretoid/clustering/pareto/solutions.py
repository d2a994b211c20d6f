"""What a fit keeps of its search, to label the training rows by any candidate."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from paretoid.arrays import Floats, Ints
from paretoid.checks import one_of
from paretoid.clustering.choice.partitions import ranked
from paretoid.clustering.choice.reason import how, reason
from paretoid.clustering.data.rows import Rows
from paretoid.clustering.front import Front, non_dominated
from paretoid.clustering.outliers import Outliers, fit_outliers
from paretoid.clustering.pareto.candidates import Candidate
from paretoid.clustering.pareto.workspace import Workspace
from paretoid.clustering.prediction.labeller import faded_memberships
from paretoid.clustering.predictors import Predictor, in_chunks
from paretoid.clustering.proposers.protocol import Distance
from paretoid.clustering.structure.gaussians import cluster_means
from paretoid.workers import Workers

MOST_LEVELS = 5
GOOD = 6.0  # how much worse than the best, in log score, an answer other than the runner-up may be


@dataclass(frozen=True, eq=False)
class Solutions:
    """The scored candidates of a sample, and the training rows, which are `data[inverse]`.

    Attributes:
        objectives: For each candidate, how badly it suits each of `distances`.
        space: The sample and its graphs, or None if all rows are alike.
        high: The most clusters that were looked for.
    """

    candidates: list[Candidate]
    objectives: Floats
    distances: Mapping[str, Distance | None]
    space: Workspace | None
    high: int
    data: Rows
    inverse: Ints

    @property
    def kinds(self) -> list[str]:
        """What was done with each column, if they were looked at one by one."""
        return self.space.survey.coordinates.kinds if self.space and self.space.has_features else []

    def credited_to(self, name: str) -> "Solutions":
        """Return these as the work of one distance, by which the rows were placed."""
        candidates = [
            c._replace(distance=name, kind=c.kind or how(c.distance)) for c in self.candidates
        ]
        distances = {name: self.distances["diffusion"]}
        return replace(
            self, candidates=candidates, objectives=self.objectives[:, -1:], distances=distances
        )

    def apply(self, function: Callable[[Rows], NDArray[Any]], workers: Workers) -> NDArray[Any]:
        """Return a result for each training row."""
        return in_chunks(function, self.data, workers, self.inverse)

    def outliers(self, chosen: int) -> Outliers | None:
        """Return what rates rows against the clusters of a candidate."""
        if self.space is None:
            return None
        return fit_outliers(
            self.space.neighbours,
            self.space.graph.reach,
            self.candidates[chosen].labels,
            self.data.features.shape[1],
        )

    def exemplars(self, chosen: int, labels: Ints) -> Ints:
        """Return each cluster's row nearest to its mean or, without features, its densest one."""
        space, answer = self.space, self.candidates[chosen]
        if space is None:
            return np.zeros(1, np.int64)
        remoteness, positions = space.graph.reachability.core, space.sample.positions
        if space.has_features:
            points = space.survey.points
            means = cluster_means(points, space.sample.weights, answer.labels)
            remoteness = ((points - means[answer.labels]) ** 2).sum(axis=1)
        order = np.lexsort((remoteness, labels[positions] != answer.labels))
        exemplars: Ints = positions[order[np.unique(answer.labels[order], return_index=True)[1]]]
        if (
            space.customs
            and len(set(labels[exemplars].tolist()) | {-1})
            <= answer.k - (labels[exemplars] < 0).sum()
        ):
            raise ValueError(
                f"{answer.distance} distance cannot tell {answer.k} clusters apart, "
                "because it is 0 between too many rows"
            )
        return exemplars

    def ranking(self, most: int, first: int | None = None) -> list[int]:
        """Return up to `most` really different candidates, best first or else `first`.

        After the runner-up, they must be good.
        """
        scores = np.array([candidate.score for candidate in self.candidates], float)
        if first is not None:
            scores[first] = -np.inf
        order = ranked(scores, [candidate.labels for candidate in self.candidates], most)
        worst = min(candidate.score for candidate in self.candidates) + GOOD
        return order[:2] + [i for i in order[2:] if scores[i] < worst]

    def levels(self) -> list[int]:
        """Return the best candidate, its runner-up and the best few of other k, coarse to fine."""
        kept: list[int] = []
        for i in self.ranking(4 * MOST_LEVELS):
            candidate, others = self.candidates[i], [self.candidates[j] for j in kept]
            is_new = all(candidate.k != other.k for other in others)
            if len(kept) < 2 or is_new:
                kept.append(i)
        return sorted(kept[:MOST_LEVELS], key=lambda i: self.candidates[i].k)

    def reason(self, chosen: int, labels: Ints) -> str:
        """Describe a candidate, which gives the training rows `labels`, beside its best rival."""
        answer, *rivals = (self.candidates[i] for i in self.ranking(2, chosen))
        rival = next(((other.labels, other.score - answer.score) for other in rivals), None)
        facts = answer.labels, answer.kind or how(answer.distance), rival
        if self.space is None:
            return reason(*facts)
        sample = self.space.sample
        text = reason(*facts, sample.weights, labels[sample.positions] < 0)
        if known := sample.known:
            text += f" The known labels of {len(known.rows):,} distinct rows helped to choose."
        return text

    def front(self, chosen: int, m: float, n_jobs: int | None) -> tuple[Front, int]:
        """Return the candidates that no other beats, and the position of `chosen` among them.

        Consensus, tests and labels can prefer a partition to one that beats it, which then goes.
        """
        ruled_out = (self.objectives <= self.objectives[chosen]).all(axis=1)
        ruled_out[chosen] = False
        remaining = np.flatnonzero(~ruled_out)
        kept = remaining[non_dominated(self.objectives[remaining])].tolist()
        readings = partial(self._memberships, kept, m, n_jobs), partial(self._labels, kept, n_jobs)
        some = partial(self._some_memberships, kept, m)
        front = Front(self.objectives[kept], tuple(self.distances), *readings, some)
        return front, kept.index(chosen)

    def _predictor(self, i: int, name: str | None) -> Predictor:
        candidate = self.candidates[i]
        if name not in (None, candidate.distance) and (
            distance := self.distances[one_of("distance", name, self.distances)]
        ):
            return distance.predictor(candidate.labels)
        return candidate.proposal.predictor

    def _memberships(
        self, front: list[int], m: float, n_jobs: int | None, i: int, name: str | None
    ) -> Floats:
        predictor, outliers = self._predictor(front[i], name), self.outliers(front[i])
        with Workers(n_jobs) as workers:
            return self.apply(partial(faded_memberships, predictor, outliers, m), workers)

    def _some_memberships(self, front: list[int], m: float, i: int, rows: Ints) -> Floats:
        predictor, outliers = self._predictor(front[i], None), self.outliers(front[i])
        return faded_memberships(predictor, outliers, m, self.data[self.inverse[rows]])

    def _labels(self, front: list[int], n_jobs: int | None, i: int, name: str | None) -> Ints:
        with Workers(n_jobs) as workers:
            return self.apply(self._predictor(front[i], name).labels, workers)
