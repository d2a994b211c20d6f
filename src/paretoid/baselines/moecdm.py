"""MOECDM and MOEACDM: multi-objective clustering on two distances, with a gene for every row."""

from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from paretoid.arrays import Floats, Ints
from paretoid.baselines.label_operators import crossover, merge_or_split, mutate, refill
from paretoid.baselines.partition_cost import PartitionCost
from paretoid.checks import Seed
from paretoid.clustering.base.estimator import Clusterer, Problem
from paretoid.clustering.base.inputs import ClusterCount
from paretoid.clustering.base.memberships import crisp
from paretoid.clustering.evolution.candidates import best_candidate
from paretoid.clustering.evolution.prototypes import nearest_medoid
from paretoid.clustering.evolution.seeding import seed_medoids
from paretoid.clustering.evolution.separation import require_separation
from paretoid.clustering.evolution.space import COMBINATIONS, Space, mixed
from paretoid.clustering.evolution.survival import survivors
from paretoid.clustering.fmfcmdm.settings import RANDOM_SHARE, auto_range, budget
from paretoid.clustering.front import Front, non_dominated
from paretoid.clustering.structure.micro_clusters import compact
from paretoid.geometry.kdtree import neighbours
from paretoid.geometry.spanning_tree import grow

CROSSOVER_RATE = 0.9  # as is usual in NSGA-II
RESHAPE_RATE = 0.1  # the chance of a merge or a split, when the number of clusters is open
NEIGHBOURS = 10  # a mutation takes the label of one of these, so that clusters stay connected


@dataclass(eq=False, repr=False)
class MOECDM(Clusterer):
    """MOECDM (Liu, Liu, Peng and Wu, IEEE Access 6, 2018); MOEACDM if `n_clusters` is a range.

    From the sources come only the outline: a label for each row, NSGA-II, within-cluster variance
    under each distance, and separation when k is open. The formulas, operators, rates and seeding
    are our own, so this is the loosest of the reconstructions. The objectives sum over all pairs,
    but take O(n (d + k)) time here; memory is O(n × population).

    Args:
        n_clusters: As in `FMFCMDM`.
        population: As in `FMFCMDM`.
        generations: As in `FMFCMDM`.

    Attributes:
        labels_: The cluster of each row.
        front_: Every non-dominated partition, with memberships of 0 or 1.
        solution_: The position of the answer on the front, chosen as `FMFCMDM` chooses.
        reason_: Why it was chosen.

    Examples:
        >>> X, _ = paretoid.datasets.shape("separated1", 60)
        >>> MOECDM((2, 5), generations=5).fit(X).n_clusters_
        3
    """

    n_clusters: ClusterCount = "auto"
    _: KW_ONLY
    population: int | None = None
    generations: int | None = None
    random_state: Seed = 0
    n_jobs: int | None = None
    progress: bool = False

    def fit(self, X: ArrayLike, y: object = None, known_labels: ArrayLike | None = None) -> Self:
        """Cluster the rows of X. `known_labels` choose the answer, and `y` is ignored."""
        with self._problem(X, known_labels) as problem:
            require_separation(problem.low, problem.high)
            sizes = budget(
                problem.low, problem.high, self.population, self.generations, RANDOM_SHARE
            )
            space = Space(problem.X, problem.workers)
            partitions, objectives = _search(space, problem, *sizes)
            self.solution_, _, self.reason_, _ = best_candidate(
                space,
                problem,
                len(partitions),
                ["EPD"],
                lambda i, points: partitions[None, i, points],
            )
            decode = partial(_decode, partitions, space.point_of)
            self.front_ = Front(objectives, COMBINATIONS[:2], decode)
            self.labels_ = self.front_.partition(self.solution_)
            self.n_clusters_ = int(self.labels_.max()) + 1
        return self

    def _auto_range(self, rows: int) -> tuple[int, int]:
        return auto_range(rows)


def _search(
    space: Space, problem: Problem, size: int, generations: int, seeds: int
) -> tuple[Ints, Floats]:
    """Return the front's partitions of the points, numbered from 0, and their objectives."""
    _, low, high, _, workers, rng = problem
    evaluate = PartitionCost(space, high, workers, ratio=low < high)
    found = neighbours(space.index, space.points, min(NEIGHBOURS + 1, len(space)), workers)[0]
    near = found[:, -NEIGHBOURS:]
    counts = rng.integers(low, high + 1, (size, 1))
    partitions = rng.integers(counts, size=(size, len(space)), dtype=np.int32)
    for i, (name, medoids) in enumerate(seed_medoids(space, low, high, seeds, rng)):
        distances = mixed(space.mixture(name), *space.distances(medoids))
        partitions[i] = nearest_medoid(distances, grow(space.tree, medoids))
    refill(partitions, high, low, rng)
    objectives = evaluate(partitions)
    for _ in workers.track(range(generations), "Evolving"):
        # Survivors come best first, so a binary tournament goes to the earlier of two.
        first, second = survivors(objectives, size)[
            rng.integers(size, size=(2, 2, size)).min(axis=0)
        ]
        children = crossover(partitions[first], partitions[second], high, CROSSOVER_RATE, rng)
        mutate(children, near, rng)
        refill(children, high, low, rng)
        if low < high:
            for child in np.flatnonzero(rng.random(size) < RESHAPE_RATE):
                merge_or_split(children[child], space.points, low, high, rng)
        objectives = np.concatenate([objectives, evaluate(children)])
        kept = survivors(objectives, size)
        partitions, objectives = np.concatenate([partitions, children])[kept], objectives[kept]
    front = non_dominated(objectives)
    renumbered = [compact(labels) for labels in partitions[front]]
    return np.array(renumbered, np.int32), objectives[front]


def _decode(partitions: Ints, point_of: Ints, solution: int, distance: str | None) -> Floats:
    if distance is not None:
        raise ValueError(f"MOECDM's solutions are labels, and take no distance, got {distance!r}")
    labels = partitions[solution, point_of]
    return crisp(labels, labels.max() + 1)
