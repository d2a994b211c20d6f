"""The methods that the paper of `FMFCMDM` compares it with, as scikit-learn estimators."""

from paretoid.baselines.fuzzy_c_means import FuzzyCMeans
from paretoid.baselines.fuzzy_c_medoids import FuzzyCMedoids
from paretoid.baselines.gcuk import GCUK
from paretoid.baselines.moecdm import MOECDM
from paretoid.baselines.momodefc import MOMoDEFC
from paretoid.baselines.rac_kmeans import RACKMeans
from paretoid.baselines.validity_index import ValidityIndexSearch

__all__ = [
    "GCUK",
    "MOECDM",
    "FuzzyCMeans",
    "FuzzyCMedoids",
    "MOMoDEFC",
    "RACKMeans",
    "ValidityIndexSearch",
]
