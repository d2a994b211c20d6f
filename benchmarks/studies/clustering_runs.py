"""The clustering study's sets and methods, and what one run of each experiment measures."""

import time
import warnings
from functools import cache, partial
from pathlib import Path

import numpy as np
from sklearn.metrics import rand_score

import paretoid
from benchmarks.labelled import PAPER_SETS, draw_known, public_set
from paretoid import baselines, datasets, metrics
from paretoid.arrays import Floats, Ints

GENERATED = [name.capitalize() for name in datasets.SHAPES]
RANGE = (2, 10)

_MEDOID_RIVALS = {
    "SFCMdd(ED)": {"distances": "ED"},
    "SFCMdd(PD)": {"distances": "PD"},
    "MFCMdd(EPD)": {"distances": "EPD"},
    "MFCMdd(NEPD)": {"distances": "NEPD"},
    "RWL": {"weighting": "local"},
    "RWG": {"weighting": "global"},
}
KNOWN_K_RIVALS = {
    **{name: partial(baselines.FuzzyCMedoids, **how) for name, how in _MEDOID_RIVALS.items()},
    "FCM": partial(baselines.FuzzyCMeans, n_init=10),
}
ONE_START_RIVALS = {
    **{
        f"{name}, one start": partial(baselines.FuzzyCMedoids, init="random", n_init=1, **how)
        for name, how in _MEDOID_RIVALS.items()
    },
    "FCM, one start": baselines.FuzzyCMeans,
}
UNKNOWN_K_RIVALS = {
    "XB": partial(baselines.ValidityIndexSearch, index="xb"),
    "OS": partial(baselines.ValidityIndexSearch, index="os"),
    "GCUK": baselines.GCUK,
    "MOMoDEFC": baselines.MOMoDEFC,
    "RAC-Kmeans": baselines.RACKMeans,
}
METHODS = {
    **KNOWN_K_RIVALS,
    **ONE_START_RIVALS,
    **UNKNOWN_K_RIVALS,
    "FMFCMDM": paretoid.FMFCMDM,
    "MOECDM": baselines.MOECDM,
    "ParetoClustering": lambda *args, **options: paretoid.ParetoClustering(*args, **options),
}


@cache
def load(data: Path | None, name: str, rows: int) -> tuple[Floats, Ints]:
    """Return a set's features and classes. `rows` is the size of a generated one."""
    if name in GENERATED:
        return datasets.shape(name, rows)
    X, labellings = public_set(data, PAPER_SETS[name])
    return X, labellings[0]


def fit(method: str, k: int | tuple[int, int] | str, X: Floats, known: Ints | None, seed: int):
    estimator = METHODS[method](k, random_state=seed, n_jobs=1)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "found .* clusters")
        return estimator.fit(X) if known is None else estimator.fit(X, known_labels=known)


def score(data, name: str, rows: int, method: str, labels: str, told_k: bool, seed: int) -> dict:
    """Fit with "none", a "tenth" or "all" of the labels, and score outside that run's tenth."""
    X, y = load(data, name, rows)
    tenth = draw_known(y, seed)
    k = int(y.max()) + 1 if told_k else RANGE if method in ("FMFCMDM", "MOECDM") else "auto"
    start = time.perf_counter()
    model = fit(method, k, X, {"none": None, "tenth": tenth, "all": y}[labels], seed)
    seconds = time.perf_counter() - start
    pair = y[tenth < 0], model.labels_[tenth < 0]
    weights = getattr(model, "weights_", np.ones((1, 1)))
    return {
        "rand": float(rand_score(*pair)),
        "f": metrics.pairwise_f_measure(*pair),
        "minkowski": metrics.minkowski_score(*pair),
        "k": int(model.n_clusters_),
        "classes": int(y.max()) + 1,
        "distance": getattr(model, "distance_", None),
        "path_weight": float(np.exp(np.log(weights[:, -1] / weights[:, 0]).mean())),
        "seconds": seconds,
    }


def compare_operators(data, name: str, rows: int, seed: int) -> dict:
    """Compare the fronts that RM-MEDA finds with differential evolution and alone."""
    X, y = load(data, name, rows)
    make = partial(paretoid.FMFCMDM, int(y.max()) + 1, random_state=seed, n_jobs=1)
    # Twice the generations gives RM-MEDA alone as many children as the pair has.
    alone = {"differential_evolution": False}
    both, short, long = (
        make(**options).fit(X).front_.objectives
        for options in ({}, alone, alone | {"generations": 100})
    )
    return {
        "covers": metrics.coverage(both, short),
        "covered": metrics.coverage(short, both),
        "covers_long": metrics.coverage(both, long),
        "covered_long": metrics.coverage(long, both),
        "spread": metrics.distribution(both),
        "spread_alone": metrics.distribution(short),
    }
