"""F-MFCMDM and F-MFCMDM-UK (Liu, Chen, Chen and Liu, 2019)."""

from paretoid.clustering.fmfcmdm.estimator import FMFCMDM

__all__ = ["FMFCMDM"]
