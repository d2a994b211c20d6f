"""Label-free criteria, each near 0 for clusters that are perfect under one distance.

- The normalised cut is how often a random walk leaves a cluster, here over the entropy of the
  clusters' sizes: cutting off a few rows costs little, but also says little.
- The valley is the most marked valley in a cluster. The depth, for which more is better, is that
  of the valleys between clusters.
- The misfit is the nats, for each row and axis, that one Gaussian for each cluster loses.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import compress
from typing import TypeAlias

import numpy as np
from scipy.special import entr

from paretoid.arrays import Floats, Ints
from paretoid.clustering.structure.gaussians import Fit, cluster_sizes
from paretoid.clustering.structure.graph import NeighbourGraph
from paretoid.workers import Workers

# Below these, a difference in a measure is noise. They are added before taking logarithms.
CUT_FLOOR = 1e-4
VALLEY_FLOOR = 0.3
DEPTH_FLOOR = 0.03
MISFIT_FLOOR = 0.003

# The exponents in the product of criteria. Where k is open, Gaussians can tile any shape with no
# misfit, so depth must count for more, and each further cluster costs a little.
K_GIVEN = {"normalised cut": 1, "valley": 1, "depth": -1 / 3, "misfit": 2 / 3, "clusters": 0}
K_OPEN = K_GIVEN | {"depth": -1.5, "clusters": 1 / 3}
FEATURES = "features"  # the name of the graph that the built-in distances share

# The logarithm of a criterion for each partition, by the graph's name and then the criterion's.
Criteria: TypeAlias = dict[str, dict[str, Floats]]


def evaluate(
    partitions: Sequence[Ints],
    weights: Floats,
    graphs: Mapping[str, Sequence[NeighbourGraph]],
    fits: Sequence[Fit],
    references: Sequence[Fit],
    workers: Workers,
    cut_floor: float = CUT_FLOOR,
) -> Criteria:
    """Measure each partition. `fits` has a mixture for each, or none if rows have no features.

    Each of `graphs` lists the versions of one graph, as under two scalings, which are averaged.
    """
    sizes = [cluster_sizes(weights, labels) for labels in partitions]
    misfits = np.zeros(len(partitions))
    if fits:
        # A parameter costs what Akaike's criterion says, or Schwarz's when that must choose k.
        price = 1 if len(set(map(len, sizes))) == 1 else math.log(len(weights)) / 2
        merits = [f.likelihood - price * f.parameters / len(weights) for f in (*fits, *references)]
        misfits = (max(merits) - np.array(merits[: len(fits)])) / max(
            fits[0].mixture.means.shape[1], 1
        )
    return {
        name: _on_graph(versions, partitions, sizes, cut_floor, workers)
        | {"misfit": np.log(misfits + MISFIT_FLOOR), "clusters": np.log(list(map(len, sizes)))}
        for name, versions in graphs.items()
    }


def log_product(criteria: Criteria, exponents: Mapping[str, float] = K_GIVEN) -> Floats:
    """Return the logarithm of each partition's product of criteria, on its best graph."""
    terms = [[exponents[name] * on[name] for name in on] for on in criteria.values()]
    least: Floats = np.sum(terms, axis=1).min(axis=0)
    return least


def _on_graph(
    versions: Sequence[NeighbourGraph],
    partitions: Sequence[Ints],
    sizes: Sequence[Floats],
    cut_floor: float,
    workers: Workers,
) -> dict[str, Floats]:
    def measure(graph: NeighbourGraph, labels: Ints) -> tuple[float, float, float]:
        cut, valley, depths = graph.boundaries(labels)
        return (
            math.log(cut + cut_floor),
            math.log(valley + VALLEY_FLOOR),
            float(np.log(depths + DEPTH_FLOOR).mean()),
        )

    cuts, valleys, depths = np.transpose(
        workers.map(lambda labels: np.mean([measure(g, labels) for g in versions], 0), partitions)
    )
    several = np.array([len(size) > 1 for size in sizes])
    if several.any():
        cuts[several] -= np.log([entr(s / s.sum()).sum() for s in compress(sizes, several)])
        # One cluster has no boundary to judge, and is given the best of any other partition.
        cuts[~several], depths[~several] = cuts[several].min(), depths[several].max()
    return {"normalised cut": cuts, "valley": valleys, "depth": depths}
