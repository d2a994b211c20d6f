"""From a front of medoid sets to partitions, and the choice of one."""

from dataclasses import dataclass

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.checks import one_of
from paretoid.clustering.choice import choose
from paretoid.clustering.estimator import Problem
from paretoid.clustering.known_labels import minkowski_scores
from paretoid.clustering.prototypes import Prototypes
from paretoid.clustering.space import COMBINATIONS, Space
from paretoid.workers import Workers

JUDGED_POINTS = 2000  # the label-free rule sees a sample of the points,
JUDGED_SOLUTIONS = 10  # and this many solutions from along the front

Candidate = tuple[int, str]  # a solution, and the combination of distances that decodes it


@dataclass(frozen=True, eq=False)
class Decoder:
    """Gives the training rows memberships under any solution, and new rows under the chosen one."""

    space: Space
    solutions: list[Ints]
    m: float
    p: float
    chosen: Prototypes
    distance: str

    def __call__(self, solution: int, distance: str | None) -> Floats:
        name = self.distance if distance is None else one_of("distance", distance, COMBINATIONS)
        prototypes = Prototypes(self.space, self.solutions[solution])
        distances = self.space.combine(name, *self.space.distances(prototypes.medoids))
        shares = prototypes.memberships(distances, np.arange(len(self.space)), self.m, self.p)
        return shares.take(self.space.point_of, axis=0)

    def extend(self, X: Floats, workers: Workers) -> Floats:
        """Return the memberships of new rows."""
        shares = np.empty((len(X), len(self.chosen.medoids)))

        def some(start: int, stop: int) -> None:
            queries = self.space.place(X[start:stop])
            *both, points = self.chosen.reach(queries, workers, path=self.distance != "ED")
            distances = self.space.combine(self.distance, *both)
            shares[start:stop] = self.chosen.memberships(distances, points, self.m, self.p)

        workers.run(some, total=len(X), chunk=4096)
        return shares


def choose_candidate(space: Space, solutions: list[Ints], problem: Problem) -> tuple[int, str, str]:
    """Return the solution and combination to answer with, and why.

    Known labels decide, by Minkowski score. The label-free rule decides what they leave open.
    """
    candidates = [(i, name) for i in range(len(solutions)) for name in COMBINATIONS]
    reasons = []
    if problem.known is not None:
        rows = np.flatnonzero(problem.known >= 0)
        partitions = _partitions(space, solutions, candidates, space.point_of[rows])
        scores = minkowski_scores(problem.known[rows], partitions)
        candidates = [candidates[i] for i in np.flatnonzero(scores == scores.min())]
        reasons.append(
            f"It fits the {len(rows):,} known labels best (Minkowski score {scores.min():.3f})."
        )
    if len(candidates) > 1:
        remaining = sorted({i for i, _ in candidates})
        spread = np.linspace(0, len(remaining) - 1, JUDGED_SOLUTIONS).round().astype(int)
        judged = {remaining[position] for position in spread}
        candidates = [candidate for candidate in candidates if candidate[0] in judged]
        sample = space.sample(JUDGED_POINTS, problem.rng)
        partitions = _partitions(space, solutions, candidates, sample)
        names = [name for _, name in candidates]
        position, reason = choose(space.points[sample], partitions, names, problem.workers)
        candidates = [candidates[position]]
        reasons.append(f"Among those that tie: {reason}" if reasons else reason)
    return *candidates[0], " ".join(reasons)


def _partitions(
    space: Space, solutions: list[Ints], candidates: list[Candidate], points: Ints
) -> Ints:
    """Return each candidate's labels for some points. Candidates come grouped by solution."""
    partitions = np.empty((len(candidates), len(points)), np.int32)
    previous = None
    for labels, (solution, name) in zip(partitions, candidates, strict=True):
        if solution != previous:
            prototypes = Prototypes(space, solutions[solution])
            both, previous = space.distances(prototypes.medoids, points), solution
        labels[:] = prototypes.labels(space.combine(name, *both), points)
    return partitions
