"""The methods that cluster around centres, and the choice of one representative for a cluster."""

from functools import partial
from typing import Any

import numpy as np

from paretoid.arrays import Ints
from paretoid.geometry.blocks import Cloud, to_cloud
from paretoid.geometry.centres import lloyd
from paretoid.geometry.kmedoids import MAX_ROUNDS, kmedoids
from paretoid.geometry.medoids import cluster_medoids, least_in_cluster, off_centre
from paretoid.geometry.nearest import nearest_in_order
from paretoid.geometry.seeds import plus_plus
from paretoid.selection.search.problem import SubsetProblem, float32_suffices


def representatives(problem: SubsetProblem, clusters: Ints) -> Ints:
    """Return each cluster's "medoid", or its point nearest to the "centroid"."""
    given = problem.points, problem.weights, clusters, problem.k, problem.workers
    if problem.options.representative == "medoid":
        return cluster_medoids(*given)
    return least_in_cluster(off_centre(*given), clusters, problem.k)


def kmeans_clusters(problem: SubsetProblem) -> Ints:
    """Label the points by k-means from k-means++ seeds. O(nk) time a round at worst."""
    for dtype in np.float32, np.float64:
        cloud, _ = problem.centred(dtype)
        centres = cloud.points[_plus_plus(problem, cloud)]
        squared = nearest_in_order(cloud.blocks, centres, problem.workers).first
        if float32_suffices(cloud, float((np.sqrt(squared) * cloud.weights).sum())):
            break
    return lloyd(cloud, centres, MAX_ROUNDS, problem.workers)


def kmedoids_picks(problem: SubsetProblem, start: Ints | None = None) -> Ints:
    """Assign points and re-pick medoids in turn, from `start` or k-means++ seeds."""
    points, cloud = problem.points, to_cloud(problem.points, problem.weights)

    def assign(medoids: Ints) -> Ints:
        served = nearest_in_order(cloud.blocks, points[medoids], problem.workers, plus=problem.plus)
        return served.labels[: len(points)]

    start = _plus_plus(problem, cloud) if start is None else start
    return kmedoids(start, assign, partial(repicked, problem))


def repicked(problem: SubsetProblem, labels: Ints, medoids: Ints, **limits: Any) -> Ints:
    """Return each cluster's medoid, or its fixed pick. A tie goes to the current `medoids`."""
    given = problem.points, problem.weights, labels, problem.k, problem.workers
    medoids = cluster_medoids(*given, plus=problem.plus, current=medoids, **limits)
    medoids[: len(problem.fixed)] = problem.fixed
    return medoids


def _plus_plus(problem: SubsetProblem, cloud: Cloud) -> Ints:
    return plus_plus(cloud, problem.k, problem.fixed, problem.rng, plus=problem.plus)
