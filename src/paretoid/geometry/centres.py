"""Cluster means, Lloyd's k-means and k-medians. Their centres need not be rows."""

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry.blocks import Cloud
from paretoid.geometry.jit import kernel
from paretoid.geometry.nearest import nearest_in_order
from paretoid.workers import Workers

_ROWS_PER_TASK = 16_384  # fixed, because it decides the order in which sums are rounded
_MIN_ROWS_PER_CENTRE = 8  # in a task, so that its table of sums stays smaller than its rows
_MOMENTUM = 0.9  # the cap on Nesterov's schedule, t / (t + 3), which otherwise overshoots
_SOFTENING = 0.01  # of the mean distance, so that a row on a centre does not pin it there


def means(
    points: Floats, weights: Floats, labels: Ints, otherwise: Floats, workers: Workers
) -> Floats:
    """Return each cluster's weighted mean, or its row of `otherwise` if it is empty."""

    def add_up(start: int, stop: int) -> Floats:
        sums = np.zeros((len(otherwise), points.shape[1] + 1))
        _add_up(points[start:stop], weights[start:stop], labels[start:stop], sums)
        return sums

    chunk = max(_ROWS_PER_TASK, _MIN_ROWS_PER_CENTRE * len(otherwise))
    sums = np.sum(workers.run(add_up, total=len(points), chunk=chunk), axis=0)
    result: Floats = np.divide(
        sums[:, :-1], sums[:, -1:], out=otherwise.copy(), where=sums[:, -1:] > 0
    )
    return result


@kernel
def _add_up(points: Floats, weights: Floats, labels: Ints, sums: Floats) -> None:
    for row in range(len(points)):
        label, weight = np.uint32(labels[row]), np.float64(weights[row])
        for column in range(points.shape[1]):
            sums[label, column] += weight * points[row, column]
        sums[label, points.shape[1]] += weight


def lloyd(cloud: Cloud, centres: Floats, rounds: int, workers: Workers) -> Ints:
    """Run k-means from `centres` until no row moves, and return the labels. None is left unused."""
    count = len(cloud.points)
    labels: Ints = np.empty(0, np.int32)
    for _ in workers.track(range(rounds), "k-means"):
        previous = labels
        labels, distances, _seconds = nearest_in_order(cloud.blocks, centres, workers, both=False)
        labels = labels[:count]
        _refill(labels, distances[:count], len(centres))
        if np.array_equal(labels, previous):
            break
        centres = means(cloud.points, cloud.weights, labels, centres, workers)
    return labels


def _refill(labels: Ints, distances: Floats, k: int) -> None:
    """Move to each empty cluster the row farthest from its centre, unless it is alone there."""
    sizes = np.bincount(labels, minlength=k)
    empty = list(np.flatnonzero(sizes == 0))
    for row in np.argsort(-distances, kind="stable") if empty else ():
        if sizes[labels[row]] > 1:
            sizes[labels[row]] -= 1
            labels[row] = empty.pop()
            if not empty:
                break


def kmedians(cloud: Cloud, centres: Floats, fixed: int, rounds: int, workers: Workers) -> Floats:
    """Move all but the first `fixed` centres towards the least total distance, unsquared.

    Each round takes a step `towards_medians`, with momentum: plain steps converge slowly, because
    each centre's optimum depends on where its neighbours are.
    """
    previous = centres
    for step in workers.track(range(rounds), "refining"):
        labels, squared, _seconds = nearest_in_order(cloud.blocks, centres, workers, both=False)
        moved = towards_medians(cloud.points, cloud.weights, labels, squared, centres, workers)
        moved[:fixed] = centres[:fixed]
        momentum = min(step / (step + 3), _MOMENTUM) if step < rounds - 1 else 0
        previous, centres = moved, moved + momentum * (moved - previous)
    return centres


def towards_medians(
    points: Floats,
    weights: Floats,
    labels: Ints,
    squared: Floats,
    centres: Floats,
    workers: Workers,
) -> Floats:
    """Take one step of Weiszfeld's method, overwriting the rows' `squared` distances."""
    pulls = np.sqrt(squared, out=squared)
    pulls += _SOFTENING * pulls.mean() or 1
    return means(points, np.divide(weights, pulls, out=pulls), labels, centres, workers)
