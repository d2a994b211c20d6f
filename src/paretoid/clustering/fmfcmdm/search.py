"""The evolutionary search for a front of medoid sets."""

import numpy as np
from scipy.spatial.distance import cdist

from paretoid.arrays import Floats, Ints
from paretoid.clustering.base.estimator import Problem
from paretoid.clustering.evolution.differential import SCHEDULES, binomial_crossover, three_others
from paretoid.clustering.evolution.seeding import seed_medoids
from paretoid.clustering.evolution.space import Space
from paretoid.clustering.evolution.survival import survivors
from paretoid.clustering.fmfcmdm.encoding import Encoding
from paretoid.clustering.fmfcmdm.objectives import FuzzyObjectives
from paretoid.clustering.fmfcmdm.rm_meda import rm_meda
from paretoid.clustering.fmfcmdm.settings import Settings
from paretoid.clustering.front import non_dominated


def search(space: Space, problem: Problem, settings: Settings) -> tuple[list[Ints], Floats]:
    """Return the front's medoid sets and their objectives, by rising Euclidean objective."""
    _, low, high, _, workers, rng = problem
    population, generations, seeds = settings.budget
    encoding = Encoding(len(space), low, high)
    evaluate = FuzzyObjectives(space, settings.m, settings.p, workers, ratio=low < high)
    lower, upper = encoding.bounds()
    genomes: Floats = rng.uniform(lower, upper, (population, len(lower)))
    for i, (_, seed) in enumerate(seed_medoids(space, low, high, seeds, rng)):
        encoding.write(genomes[i], seed)
    objectives = evaluate(*encoding.read(genomes))
    for generation in workers.track(range(1, generations + 1), "Evolving"):
        broods = [rm_meda(genomes, settings.local_models, rng)]
        if settings.differential_evolution:
            exploring = SCHEDULES[settings.schedule](generation, generations)
            broods.append(differential_children(genomes, objectives, exploring, settings, rng))
        children = within_bounds(np.array(broods), genomes, lower, upper).reshape(-1, len(lower))
        objectives = np.concatenate([objectives, evaluate(*encoding.read(children))])
        kept = survivors(objectives, population)
        genomes, objectives = np.concatenate([genomes, children])[kept], objectives[kept]
    front = non_dominated(objectives)
    medoids, sizes = encoding.read(genomes[front])
    return [row[:size] for row, size in zip(medoids, sizes, strict=True)], objectives[front]


def differential_children(
    genomes: Floats,
    objectives: Floats,
    exploring: float,
    settings: Settings,
    rng: np.random.Generator,
) -> Floats:
    """Give each genome a child by DE/rand/1 with chance `exploring`, or else by DE/best/1.

    A genome's best is the member of the front nearest to it in objective space.
    """
    front = non_dominated(objectives)
    best = front[cdist(objectives, objectives[front], "sqeuclidean").argmin(axis=1)]
    base, plus, minus = three_others(len(genomes), rng)
    converging = rng.random(len(genomes)) >= exploring
    scales = np.take(settings.scales, converging)[:, None]
    mutants = genomes[np.where(converging, best, base)] + scales * (genomes[plus] - genomes[minus])
    rates = np.take(settings.crossover_rates, converging)[:, None]
    return binomial_crossover(genomes, mutants, rates, rng)


def within_bounds(children: Floats, parents: Floats, lower: Floats, upper: Floats) -> Floats:
    """Put a gene that is out of range halfway between the bound and the parent's gene."""
    clipped = np.clip(children, lower, upper)
    return np.where(clipped == children, children, (clipped + parents) / 2)
