"""MOMoDEFC: fuzzy clustering by multi-objective modified differential evolution."""

from dataclasses import KW_ONLY, dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from paretoid.arrays import Floats, Ints
from paretoid.baselines.base import CentreClusterer, random_centres
from paretoid.baselines.fuzzy_step import fuzzy_step, no_shares
from paretoid.baselines.validity_index import xie_beni
from paretoid.checks import Seed, whole_number
from paretoid.clustering.base.inputs import ClusterCount, number_above, probability
from paretoid.clustering.evolution.differential import SCHEDULES, binomial_crossover, three_others
from paretoid.clustering.evolution.separation import require_separation
from paretoid.clustering.evolution.survival import survivors
from paretoid.clustering.evolution.weighted import WeightedPoints
from paretoid.clustering.front import non_dominated


@dataclass(eq=False, repr=False)
class MOMoDEFC(CentreClusterer):
    """MOMoDEFC (Saha, Maulik and Plewczynski, 2011), which trades J against the Xie-Beni index.

    The objectives are as the paper of `FMFCMDM` gives them, and the operators are in their usual
    form, not checked against the source. Our own choices are the default values, the activation
    genes that vary the number of clusters, and the answer: the front's least Xie-Beni index.

    Args:
        n_clusters: A number, a pair (least, most) from 2 up, or "auto": 2 to √rows, at most 100.
        m: The fuzzifier, above 1.
        population: The number of individuals.
        generations: The number of generations.
        scale: The scale factor of the random mutation.
        crossover_rate: The chance that a gene comes from the mutant.

    Attributes:
        cluster_centers_: The centres, with `labels_` and `memberships_` for the training rows.
        objectives_: J and the Xie-Beni index of each solution on the front. The answer is last.

    Examples:
        >>> X, _ = paretoid.datasets.shape("separated1", 60)
        >>> MOMoDEFC((2, 5)).fit(X).n_clusters_
        3
    """

    n_clusters: ClusterCount = "auto"
    _: KW_ONLY
    m: float = 2.0
    population: int = 50
    generations: int = 100
    scale: float = 0.8
    crossover_rate: float = 0.8
    random_state: Seed = 0
    n_jobs: int | None = None
    progress: bool = False

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Cluster the rows of X. `y` is ignored."""
        m, scale = number_above("m", self.m, 1), number_above("scale", self.scale, 0)
        rate = probability("crossover_rate", self.crossover_rate)
        size = whole_number("population", self.population, least=4)
        generations = whole_number("generations", self.generations, least=0)
        with self._problem(X) as (rows, low, high, _, workers, rng):
            require_separation(low, high)
            data = WeightedPoints(rows)
            shares = no_shares(data.cloud, high)

            def evaluate(genomes: Floats) -> Floats:
                """Give the centres one round of fuzzy c-means, in place, and score them."""
                slots, sizes = _active(genomes, low)
                centres = np.ascontiguousarray(genomes[*slots, :-1])
                centres = fuzzy_step(data.cloud, centres, sizes, m, shares, workers).moved
                genomes[*slots, :-1] = centres
                costs = fuzzy_step(data.cloud, centres, sizes, m, shares, workers).objectives
                return np.column_stack([costs, xie_beni(costs, centres, sizes, len(rows))])

            # A genome has `high` slots: a centre, then a gene that makes it active above 0.5.
            counts = rng.integers(low, high + 1, (size, 1))
            on = rng.permuted(np.arange(high) < counts, axis=1)
            genomes = np.dstack(
                [random_centres(data, size, high, rng), (on + rng.random(on.shape)) / 2]
            )
            bounds = np.append(data.points.min(axis=0), 0), np.append(data.points.max(axis=0), 1)
            objectives = evaluate(genomes)
            young = genomes[non_dominated(objectives)]
            for generation in workers.track(range(1, generations + 1), "Evolving"):
                pull = SCHEDULES["logistic"](generation, generations)
                elite = genomes[non_dominated(objectives)]
                a, b, c = genomes[np.array(three_others(size, rng))]
                guided = rng.choice(elite, size) + pull * (rng.choice(young, size) - a)
                mutants = np.where(rng.random((size, 1, 1)) < pull, guided, a + scale * (b - c))
                flat = genomes.reshape(size, -1), mutants.clip(*bounds).reshape(size, -1)
                children = binomial_crossover(*flat, rate, rng).reshape(genomes.shape)
                scores = evaluate(children)
                young = children[non_dominated(scores)]
                objectives = np.concatenate([objectives, scores])
                kept = survivors(objectives, size)
                genomes, objectives = np.concatenate([genomes, children])[kept], objectives[kept]
            front = non_dominated(objectives)
            with np.errstate(over="ignore"):
                self.objectives_ = objectives[front] * [data.unit, 1] * [data.unit, 1]
            best = genomes[front[-1:]]
            slots, sizes = _active(best, low)
            self._keep_centres(data, best[*slots, :-1][0, : sizes[0]], m, workers)
        return self


def _active(genomes: Floats, low: int) -> tuple[tuple[Ints, Ints], Ints]:
    """Return an index of each genome's slots from most active to least, and how many are active."""
    activity = genomes[..., -1]
    slots = np.arange(len(genomes))[:, None], np.argsort(-activity, axis=1, kind="stable")
    return slots, np.maximum((activity > 0.5).sum(axis=1), low)
