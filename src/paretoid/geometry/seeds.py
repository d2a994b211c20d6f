"""k-means++ seeds: each next pick is drawn in proportion to what its row costs so far."""

import math

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry.blocks import Cloud
from paretoid.geometry.coverage import Coverage, add, covered_by, draw, gain
from paretoid.geometry.jit import kernel
from paretoid.workers import CELLS_PER_CALL


def seeds(
    cloud: Cloud,
    k: int,
    fixed: Ints,
    rng: np.random.Generator,
    *,
    trials: int,
    squared: bool,
    plus: bool = False,
) -> Ints:
    """Return k distinct rows, `fixed` first, each the best of `trials` draws. O(nk) at worst."""
    uniforms = rng.random((k, trials))
    picks = np.full(k, -1)
    given = max(len(fixed), 1)
    picks[:given] = fixed if len(fixed) else int(uniforms[0, 0] * len(cloud.points))
    coverage = covered_by(picks[:given], cloud, plus=plus, squared=squared)
    step = CELLS_PER_CALL // (cloud.points.size * (trials + 1)) + 1
    for start in range(given, k, step):
        _extend(coverage, uniforms[start:], picks[start : start + step])
    return filled(picks[picks >= 0], k, len(cloud.points)) if picks[-1] < 0 else picks


def plus_plus(
    cloud: Cloud, k: int, fixed: Ints, rng: np.random.Generator, *, plus: bool = False
) -> Ints:
    """Return greedy k-means++ seeds: each the best of 2 + ln k draws, as is usual."""
    return seeds(cloud, k, fixed, rng, trials=2 + int(math.log(k)), squared=True, plus=plus)


def filled(picks: Ints, k: int, count: int) -> Ints:
    """Bring `picks` up to k with unused rows, for when nothing is left to gain."""
    unused = np.setdiff1d(np.arange(min(count, 2 * k)), picks)
    return np.concatenate([picks, unused[: k - len(picks)]])


@kernel
def _extend(coverage: Coverage, uniforms: Floats, picks: Ints) -> None:
    for step in range(len(picks)):
        best = -1.0
        for trial in range(uniforms.shape[1]):
            row = draw(coverage, uniforms[step, trial])
            if row < 0:
                return
            value = gain(coverage, row) if uniforms.shape[1] > 1 else 0.0
            if value > best:
                picks[step], best = row, value
        add(coverage, picks[step])
