"""From a front of medoid sets to partitions."""

from dataclasses import dataclass

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.checks import one_of
from paretoid.clustering.base.estimator import Problem
from paretoid.clustering.evolution.candidates import best_candidate
from paretoid.clustering.evolution.prototypes import Prototypes, nearest_medoid
from paretoid.clustering.evolution.space import COMBINATIONS, Space, mixed
from paretoid.geometry.spanning_tree import grow


@dataclass(frozen=True, eq=False)
class Decoder:
    """Gives the training rows memberships under any solution and combination of distances."""

    space: Space
    solutions: list[Ints]
    m: float
    p: float
    distance: str  # the default

    def __call__(self, solution: int, distance: str | None) -> Floats:
        name = self.distance if distance is None else one_of("distance", distance, COMBINATIONS)
        return self.prototypes(solution, name).training_memberships()

    def prototypes(self, solution: int, distance: str) -> Prototypes:
        mixture = self.space.mixture(distance)
        return Prototypes(self.space, self.solutions[solution], mixture, self.m, self.p)


def choose_candidate(space: Space, solutions: list[Ints], problem: Problem) -> tuple[int, str, str]:
    """Return the solution and the combination of distances to answer with, and why."""

    def partitions(solution: int, points: Ints) -> Ints:
        both = space.distances(solutions[solution], points)
        grown = grow(space.tree, solutions[solution])[points]
        mixtures = map(space.mixture, COMBINATIONS)
        return np.array([nearest_medoid(mixed(mix, *both), grown) for mix in mixtures], np.int32)

    return best_candidate(space, problem, len(solutions), COMBINATIONS, partitions)
