"""Select representatives from Pareto archives, and cluster data of any shape."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from paretoid import baselines, datasets, integrations, metrics
    from paretoid.clustering import FMFCMDM, ParetoClustering
    from paretoid.clustering.saving.loaded import load
    from paretoid.comparison import compare
    from paretoid.geometry.paths import path_distances
    from paretoid.scoring import score
    from paretoid.selection import ParetoArchive, Selection, indicator_curve, select
    from paretoid.significance import summarise

__version__ = "0.2.0"
__all__ = [
    "FMFCMDM",
    "ParetoArchive",
    "ParetoClustering",
    "Selection",
    "baselines",
    "compare",
    "datasets",
    "indicator_curve",
    "integrations",
    "load",
    "metrics",
    "path_distances",
    "score",
    "select",
    "summarise",
]

# Names load on first use, because Numba and scikit-learn take a second to import.
_HOMES = {
    "FMFCMDM": "clustering",
    "ParetoClustering": "clustering",
    "load": "clustering.saving.loaded",
    "path_distances": "geometry.paths",
    "compare": "comparison",
    "score": "scoring",
    "summarise": "significance",
    "ParetoArchive": "selection",
    "Selection": "selection",
    "indicator_curve": "selection",
    "select": "selection",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        globals()[name] = getattr(import_module(f"paretoid.{_HOMES[name]}"), name)
        return globals()[name]
    if name in __all__:
        return import_module(f"paretoid.{name}")
    raise AttributeError(f"module 'paretoid' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
