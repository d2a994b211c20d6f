"""The pieces of differential evolution that do not depend on what is evolved."""

import math
from collections.abc import Callable

import numpy as np

from paretoid.arrays import Floats, Ints

# The chance of the exploring operator at generation g of G, counted from 1.
SCHEDULES: dict[str, Callable[[int, int], float]] = {
    "linear": lambda g, generations: 1 - g / generations,
    "logistic": lambda g, generations: 1 / (1 + math.exp(-1 / g)),
}


def three_others(count: int, rng: np.random.Generator) -> tuple[Ints, Ints, Ints]:
    """Draw, for each of `count` >= 4 individuals, three different others."""
    a, b, c = rng.integers([[count - 1], [count - 2], [count - 3]], size=(3, count))
    b += b >= a  # step over the offsets already taken, lowest first
    c += c >= np.minimum(a, b)
    c += c >= np.maximum(a, b)
    after = np.arange(1, count + 1)
    return (after + a) % count, (after + b) % count, (after + c) % count


def binomial_crossover(
    parents: Floats, mutants: Floats, rates: Floats | float, rng: np.random.Generator
) -> Floats:
    """Take each gene from the mutant with chance `rates`, and one gene of each row for certain."""
    taken = rng.random(parents.shape) < rates
    taken[np.arange(len(parents)), rng.integers(parents.shape[1], size=len(parents))] = True
    return np.where(taken, mutants, parents)
