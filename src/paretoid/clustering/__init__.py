"""Cluster data of any shape by searching the trade-off between several distances."""

from paretoid.clustering.fmfcmdm import FMFCMDM

__all__ = ["FMFCMDM"]
