"""Cluster data of any shape by searching the trade-off between several distances."""

from paretoid.clustering.fmfcmdm import FMFCMDM
from paretoid.clustering.pareto import ParetoClustering

__all__ = ["FMFCMDM", "ParetoClustering"]
