"""Hypervolume estimated along rays from the reference point.

A point x dominates the ray through u as far as min_j (ref_j − x_j) / u_j, and the volume that a
ray stands for grows as the M-th power of that length. Points and rays are raised to that power
once, which leaves products and minima: a point's `reach` along a ray is already a volume.
"""

from functools import partial

import numpy as np

from paretoid.arrays import Floats
from paretoid.geometry import lanes
from paretoid.geometry.blocks import to_blocks
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH, Lanes, padded
from paretoid.selection.search.hypervolume.gains import Gains
from paretoid.workers import Workers

_MAX_ANCHORS = 512  # points whose boxes the rays are aimed through; each costs a pass over the rays
_MEASURING_RAYS = 2**17  # for an error of under a per cent
_TINY = 1e-300  # no power is 0 or infinite, so no product is NaN


class RayGains(Gains):
    """Gains for points with these positive `extents`, which are the reference point less them.

    A piece is part of a ray: its factors, then the reach at which it starts, then its length.
    """

    def __init__(
        self, extents: Floats, n_rays: int, rng: np.random.Generator, workers: Workers
    ) -> None:
        extents = extents / extents.max(axis=0)
        self._powers = _powers(extents)
        blocks = to_blocks(self._powers)
        super().__init__(len(extents), partial(_share, blocks, blocks.max(axis=2)), workers)
        self._rays, _ = _cast(extents[rng.permutation(len(extents))[:_MAX_ANCHORS]], n_rays, rng)
        self._claimed = np.zeros(self._rays.shape[1])  # the picks' greatest reach on each ray

    def _claim(self, point: int) -> Floats:
        reach, _ = _reaches(self._powers[[point]], self._rays)
        won = np.flatnonzero(reach > self._claimed)
        before, self._claimed[won] = self._claimed[won], reach[won]
        return np.vstack([self._rays[:, won], before, reach[won] - before])

    def _release(self, point: int) -> Floats:
        reach, _ = _reaches(self._powers[[point]], self._rays)
        lost = np.flatnonzero(reach == self._claimed)
        rays = self._rays.take(np.resize(lost, padded(len(lost))), axis=1)
        self._claimed[lost] = after = _reaches(self._powers[self.picks], rays)[0][: len(lost)]
        return np.vstack([rays[:, : len(lost)], after, reach[lost] - after])

    def _unclaimed(self) -> Floats:
        return np.vstack([self._rays, self._claimed, np.full_like(self._claimed, 1 / _TINY)])


def estimate(extents: Floats) -> float:
    """Return the hypervolume of the points with these positive extents, in O(nM) time."""
    size = extents.max(axis=0)
    rays, log_sum = _cast(extents / size, _MEASURING_RAYS, np.random.default_rng(0))
    union, _ = _reaches(_powers(extents / size), rays)
    with np.errstate(over="ignore"):
        return float(union.mean() * np.exp(log_sum + np.log(size).sum()))


def _cast(anchors: Floats, n_rays: int, rng: np.random.Generator) -> tuple[Floats, float]:
    """Return rays as columns, and the logarithm of the sum of the anchors' volumes.

    Even rays would miss long, thin boxes. These pass through the anchors' boxes in proportion to
    volume, and are weighted so that the mean reach of any set is its share of that sum.
    """
    width, n_rays = anchors.shape[1], padded(n_rays)
    logs = np.log(anchors).sum(axis=1)
    ends = np.exp(logs - logs.max()).cumsum()
    owners = ends.searchsorted((np.arange(n_rays) + rng.random()) * (ends[-1] / n_rays))
    inside = 1 - _spread(n_rays, width, rng)
    through = anchors[owners.clip(max=len(ends) - 1)] * inside / inside.max(axis=1, keepdims=True)
    rays = np.ascontiguousarray(1 / _powers(through).T)
    _, crowding = _reaches(_powers(anchors), rays)
    return np.clip(rays / crowding, _TINY, 1 / _TINY), logs.max() + np.log(ends[-1])


def _spread(count: int, width: int, rng: np.random.Generator) -> Floats:
    """Return points of the unit cube, any run of which fills it more evenly than chance would."""
    root = 2.0
    for _ in range(30):  # the root of x^(width + 1) = x + 1, a generalised golden ratio
        root = (1 + root) ** (1 / (width + 1))
    steps = root ** -np.arange(1.0, width + 1)
    spread: Floats = (rng.random(width) + np.arange(count)[:, None] * steps) % 1
    return spread


def _powers(extents: Floats) -> Floats:
    powers: Floats = np.maximum(extents ** extents.shape[1], _TINY)
    return powers


def _reaches(powers: Floats, rays: Floats) -> tuple[Floats, Floats]:
    """Return the greatest and the total reach of some points along each ray."""
    greatest, total = np.empty((2, rays.shape[1]))
    fill = Workers(1).sliced(_fill_reaches, powers.size)
    fill(powers, rays, greatest, total, 0, rays.shape[1] // WIDTH)
    return greatest, total


@kernel
def _fill_reaches(
    powers: Floats, rays: Floats, greatest: Floats, total: Floats, start: int, stop: int
) -> None:
    for first in range(start * WIDTH, stop * WIDTH, WIDTH):
        most = together = lanes.splat(0, rays)
        for point in range(len(powers)):
            reach = _reach(powers, point, rays, first)
            most, together = lanes.maximum(most, reach), together + reach
        lanes.store(greatest, first, most)
        lanes.store(total, first, together)


@helper
def _reach(powers: Floats, point: int, rays: Floats, first: int) -> Lanes:
    reach = lanes.splat(np.inf, rays)
    for m in range(powers.shape[1]):
        reach = lanes.minimum(reach, lanes.load(rays, (m, first)) * powers[point, m])
    return reach


@kernel
def _share(
    blocks: Floats,
    corners: Floats,
    pieces: Floats,
    sign: float,
    gains: Floats,
    start: int,
    stop: int,
) -> None:
    width = blocks.shape[1]
    for block in range(start, stop):
        share = lanes.splat(0, gains)
        for first in range(0, pieces.shape[1], WIDTH):
            # No point of a block reaches farther than the block's best corner.
            starts = lanes.load(pieces, (width, first))
            reached = lanes.less(starts, _reach(corners, block, pieces, first))
            while reached:
                ray = first + lanes.lowest_bit(reached)
                reached &= reached - 1
                reach = lanes.splat(np.inf, gains)
                for m in range(width):
                    reach = lanes.minimum(reach, lanes.load(blocks, (block, m, 0)) * pieces[m, ray])
                beyond = lanes.maximum(reach - pieces[width, ray], 0)
                share += lanes.minimum(beyond, pieces[width + 1, ray])
        lanes.store(gains, block * WIDTH, lanes.load(gains, block * WIDTH) + sign * share)
