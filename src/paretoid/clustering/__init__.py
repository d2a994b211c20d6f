"""Cluster data of any shape by searching the trade-off between several distances."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from paretoid.clustering.fmfcmdm import FMFCMDM
    from paretoid.clustering.pareto import ParetoClustering

__all__ = ["FMFCMDM", "ParetoClustering"]

# They load on first use, because a saved model needs neither them nor scikit-learn.
_HOMES = {"FMFCMDM": "fmfcmdm", "ParetoClustering": "pareto"}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
