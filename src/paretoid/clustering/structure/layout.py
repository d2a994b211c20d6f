"""A layout of the neighbour graph in few dimensions, in which clusters contract and move apart.

Links attract and random pairs repel, by stochastic gradient descent, as in LargeVis and UMAP.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from paretoid.arrays import Floats, Ints
from paretoid.clustering.data.scaling import principal_axes
from paretoid.geometry import lanes
from paretoid.geometry.jit import kernel
from paretoid.geometry.lanes import WIDTH, aligned
from paretoid.workers import Workers


class LayoutSettings(NamedTuple):
    dimensions: int = 8  # enough for clusters not to obstruct each other
    epochs: int = 50
    repellers: int = 3  # random rows that push a row away, each time that a link pulls it
    repulsion: float = 1.0
    start_width: float = 3.0  # the spread of the first principal axis, at which the rows start


def fuzzy_links(near: Ints, distances: Floats) -> csr_array:
    """Return UMAP's symmetric link strengths, given each row's neighbours without itself.

    A row's nearest link has strength 1, and the others decay at the rate that makes them all sum
    to the binary logarithm of their number. So dense and sparse places are linked alike.
    """
    count, width = near.shape
    excess = distances - distances[:, :1]
    excess = (excess / np.maximum(excess[:, -1:], 1e-300)).astype(np.float32)
    rates = np.ones((count, 1), np.float32)
    for step in 2.0 ** -np.arange(-1, 7):  # bisect the rate's logarithm
        is_strong = np.exp(-rates * excess).sum(axis=1, keepdims=True) > np.log2(width + 1)
        rates *= np.where(is_strong, np.exp(step), np.exp(-step))
    starts = np.arange(count + 1) * width
    links = csr_array((np.exp(-rates * excess).ravel(), near.ravel(), starts), (count, count))
    return csr_array(links + links.T - links * links.T)


def lay_out(
    links: csr_array,
    points: Floats,
    settings: LayoutSettings,
    rng: np.random.Generator,
    workers: Workers,
) -> Floats:
    """Return a place for each row, starting from the principal axes of `points`. O(n) time."""
    start = (points - points.mean(axis=0)) @ principal_axes(points, settings.dimensions)
    start = start.clip(*np.quantile(start, [0.001, 0.999], axis=0))
    places = aligned((len(points), WIDTH), np.float32)  # the lanes beyond `dimensions` stay 0
    places[:] = 0
    places[:, : start.shape[1]] = start * settings.start_width / (start[:, 0].std() or 1)
    places[:, : settings.dimensions] += rng.normal(0, 0.01, (len(points), settings.dimensions))
    edges = links.tocoo()
    ends = np.column_stack(edges.coords).astype(np.int64)
    phases = rng.random(len(ends), np.float32)
    repellers = rng.integers(len(points), size=4 * len(points) + 1)
    for epoch in workers.track(range(settings.epochs), "Laying out the neighbour graph"):
        rate = 1 - epoch / settings.epochs
        first = int(rng.integers(len(repellers)))
        push = rate * settings.repulsion
        _epoch(places, ends, edges.data, phases, repellers, first, settings.repellers, rate, push)
    return places[:, : settings.dimensions].astype(np.float64)


@kernel
def _epoch(
    places: Floats,
    ends: Ints,
    strengths: Floats,
    phases: Floats,
    repellers: Ints,
    turn: int,
    count: int,
    pull: float,
    push: float,
) -> None:
    """Pull along each link, as often as its strength says, and push from `count` rows."""
    for link in range(len(ends)):
        phases[link] += strengths[link]
        if phases[link] < 1:
            continue
        phases[link] -= 1
        a, b = ends[link, 0], ends[link, 1]
        here, there = lanes.load(places, (a, 0)), lanes.load(places, (b, 0))
        gap = there - here
        step = gap * (pull / (1 + lanes.total(gap * gap)))
        lanes.store(places, (b, 0), there - step)
        for _ in range(count):
            turn = turn + 1 if turn + 1 < len(repellers) else 0
            gap = here - lanes.load(places, (repellers[turn], 0))
            squared = lanes.total(gap * gap)
            step = lanes.multiply_add(gap, push / ((0.05 + squared) * (1 + squared)), step)
        lanes.store(places, (a, 0), here + step)
