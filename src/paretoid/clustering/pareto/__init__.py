"""ParetoClustering: every distance proposes partitions, and all of them judge each one."""

from paretoid.clustering.pareto.estimator import ParetoClustering

__all__ = ["ParetoClustering"]
