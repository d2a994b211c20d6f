"""How a set of picks serves the rows."""

from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry.blocks import Cloud
from paretoid.geometry.nearest import nearest_in_order
from paretoid.selection.search.problem import SubsetProblem


class Service(NamedTuple):
    """Picks, with each row's nearest one and its plain distances to the nearest two."""

    picks: Ints
    labels: Ints
    first: Floats
    second: Floats
    cost: float  # the weighted sum of `first`


def service(problem: SubsetProblem, cloud: Cloud, picks: Ints) -> Service:
    found = nearest_in_order(cloud.blocks, cloud.points[picks], problem.workers, plus=problem.plus)
    first, second = np.sqrt(found.first), np.sqrt(found.second)
    cost = float((cloud.weights * first).sum(dtype=np.float64))
    return Service(picks, found.labels.astype(np.intp), first, second, cost)
