"""The settings of one search, and the default size of it."""

import math
from typing import NamedTuple

from paretoid.checks import whole_number
from paretoid.clustering.evolution.space import COMBINATIONS

RANDOM_SHARE = 0.8


class Budget(NamedTuple):
    population: int
    generations: int
    seeds: int  # how many of the first population come from k-medoids


class Settings(NamedTuple):
    m: float
    p: float
    budget: Budget
    local_models: int
    differential_evolution: bool
    schedule: str
    scales: tuple[float, float]  # of the exploring operator, then of the converging one
    crossover_rates: tuple[float, float]


def auto_range(rows: int) -> tuple[int, int]:
    """Return 2 to 10 clusters, or fewer on few rows, where Xie and Beni's ratio favours many."""
    return 2, max(2, min(10, math.isqrt(rows)))


def budget(
    low: int, high: int, population: int | None, generations: int | None, random_share: float
) -> Budget:
    """Check the population and the generations, or choose them for `low` to `high` clusters."""
    seeded = 1 - random_share
    if population is None:
        one_of_each = len(COMBINATIONS) * (high - low + 1)
        population = max(100 if low == high else 200, round(one_of_each / max(seeded, 0.1)))
    if generations is None:
        generations = 50 if low == high else 100
    return Budget(
        whole_number("population", population, least=4),
        whole_number("generations", generations, least=0),
        round(seeded * population),
    )
