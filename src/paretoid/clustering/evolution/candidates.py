"""The choice of one answer from a front whose solutions may each decode in several ways."""

from collections.abc import Callable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from paretoid.arrays import Ints
from paretoid.clustering.base.estimator import Problem
from paretoid.clustering.choice.known_labels import minkowski_scores
from paretoid.clustering.choice.rule import choose
from paretoid.clustering.evolution.weighted import WeightedPoints

JUDGED_POINTS = 2000  # the label-free rule sees a sample of the points,
JUDGED_SOLUTIONS = 10  # and this many solutions from along the front


class Choice(NamedTuple):
    solution: int
    decoding: str
    reason: str
    runner_up: tuple[int, str] | None = None  # its solution and decoding


def best_candidate(
    data: WeightedPoints,
    problem: Problem,
    solutions: int,
    decodings: Sequence[str],
    partitions: Callable[[int, Ints], Ints],
) -> Choice:
    """Return the best solution, its best decoding, why, and the runner-up.

    `partitions(solution, points)` labels the points under each decoding. Known labels decide, by
    Minkowski score, and the label-free rule decides what they leave open.
    """
    open_ = np.ones((solutions, len(decodings)), bool)
    reason = ""
    if problem.known is not None:
        rows = np.flatnonzero(problem.known >= 0)
        classes, points = problem.known[rows], data.point_of[rows]
        scores = np.array(
            [minkowski_scores(classes, partitions(i, points)) for i in range(solutions)]
        )
        open_ = scores == scores.min()
        reason = f"It agrees best with the {len(rows):,} known labels."
    remaining = np.flatnonzero(open_.any(axis=1))
    spread = np.linspace(0, len(remaining) - 1, JUDGED_SOLUTIONS).round().astype(int)
    judged = np.unique(remaining[spread]).tolist()
    candidates = [(i, name) for i in judged for name in compress(decodings, open_[i])]
    if len(candidates) == 1 or problem.high == 1:
        return Choice(*candidates[0], reason or "The front offers no other partition.")
    sample = data.sample(JUDGED_POINTS, problem.rng)
    labels = np.concatenate([partitions(i, sample)[open_[i]] for i in judged])
    names = [name for _, name in candidates]
    position, why, rival = choose(data.points[sample], labels, names, problem.workers)
    why += " The known labels narrowed the choice." * bool(reason)
    return Choice(*candidates[position], why, None if rival is None else candidates[rival])
