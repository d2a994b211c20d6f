"""Checks of plain options. A user's mistake is always a ValueError that names its cause."""

from collections.abc import Collection
from functools import lru_cache
from numbers import Integral
from typing import TypeAlias

import numpy as np

Seed: TypeAlias = int | np.random.Generator | np.random.RandomState | None


def whole_number(name: str, value: object, *, least: int = 1) -> int:
    """Return `value` as an int, refusing fractions, booleans and anything below `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, got {value!r}")
    return int(value)


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    """Return `value` if it is among `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, got {value!r}")
    return value


def generator(random_state: Seed) -> np.random.Generator:
    """Return the random generator that `random_state` stands for."""
    if isinstance(random_state, np.random.RandomState):
        return np.random.default_rng(random_state.randint(2**31))
    if random_state is None or isinstance(random_state, np.random.Generator):
        return np.random.default_rng(random_state)
    seed = whole_number("random_state", random_state, least=0)
    return np.random.Generator(np.random.PCG64(_mixed(seed)))


@lru_cache(maxsize=16)
def _mixed(seed: int) -> np.random.SeedSequence:
    """Mixing a seed is a twentieth of a small selection's time."""
    return np.random.SeedSequence(seed)


def flag(name: str, value: object) -> bool:
    """Return `value` if it is True or False, since any text would count as True."""
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False, got {value!r}")
    return bool(value)
