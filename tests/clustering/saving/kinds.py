"""A small model of each kind that a file can hold, on generated rows.

The files in version_1/ were written from these, once. They are never written again: every release
must open them, and give the answers that are kept beside them.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.datasets import make_moons

from paretoid import FMFCMDM, ParetoClustering
from paretoid.clustering.predictors import ByPrototypes
from paretoid.workers import Workers


def blobs(seed, rows=60, columns=2):
    centres = np.random.default_rng(columns).uniform(-12, 12, (3, columns))
    return centres[np.arange(rows) % 3] + np.random.default_rng(seed).normal(size=(rows, columns))


def moons(seed):
    return make_moons(120, noise=0.05, random_state=seed)[0]


def customers(seed):
    rng, kind = np.random.default_rng(seed), np.arange(90) % 3
    table = {
        "customer_id": np.arange(90),
        'Größe, "cm"': rng.normal(150 + 20 * kind, 2),
        "=spend": np.exp(rng.normal(2 + 2 * kind, 0.4)),
        "region": np.array(["北", "<south>", "west\n'end'"])[kind],
    }
    frame = pd.DataFrame(table)
    frame.loc[::11, "=spend"], frame.loc[::13, "region"] = np.nan, None
    return frame


def words(seed):
    rates = 0.05 + 1.5 * (np.arange(60)[:, None] % 3 == np.arange(60) // 20)
    return csr_array(np.random.default_rng(seed).poisson(rates))


def between(seed):
    return cdist(blobs(seed, 24), blobs(0, 24))


def by(distances, **options):
    return ParetoClustering(3, distances=distances, **options)


def paper(k, **options):
    return FMFCMDM(k, population=20, generations=3, **options)


# Each has an estimator, what makes its rows from a seed, and the class of predictor to answer with.
KINDS = {
    "one_cluster": (ParetoClustering(), lambda seed: np.full((5, 2), seed + 1.0), "OneCluster"),
    "centres": (by("euclidean", noise=True), blobs, "ByCentres"),
    "mixture": (by("mahalanobis", m=1.5), blobs, "ByMixture"),
    "mixture_of_a_table": (by("mahalanobis"), customers, "ByMixture"),
    "neighbours": (ParetoClustering(2, distances="path"), moons, "ByNeighbours"),
    "votes": (by("diffusion"), lambda seed: blobs(seed, 60, 12), "ByNeighbours"),
    "prototypes": (by(None), lambda seed: blobs(seed, 45, 50), "ByPrototypes"),
    "sparse_neighbours": (by("diffusion"), words, "ByNeighbours"),
    "sparse_centres": (by("euclidean"), words, "ByCentres"),
    "cosine": (by("cosine"), lambda seed: blobs(seed, 60, 4), None),
    "haversine": (by("haversine"), blobs, None),
    "manhattan_medoids": (by("manhattan"), blobs, "ByMedoids"),
    "gower": (by("gower"), customers, None),
    "manhattan_neighbours": (ParetoClustering(2, distances="manhattan"), moons, "ByNeighbours"),
    "precomputed": (by("precomputed"), between, None),
    "fmfcmdm": (paper(3, standardise=True), blobs, "ByPaths"),
    "fmfcmdm_paths": (paper(2), moons, "ByPaths"),
}


def fitted(kind):
    """Return the model, its training rows and new rows."""
    estimator, make, wanted = KINDS[kind]
    model = clone(estimator).fit(X := make(0))
    if wanted not in (None, type(model._labeller.predictor).__name__):
        answer_by(model, wanted)
    if kind in ("votes", "sparse_neighbours"):
        voting = replace(model._labeller.predictor, by_vote=True)
        model._labeller = model._labeller._replace(predictor=voting)
    return model, X, make(1)


def answer_by(model, wanted):
    """Answer with a predictor that the search passed over on so few rows."""
    if wanted == "ByPrototypes":
        search, order = model._labeller.outliers.search, np.argsort(model.labels_, kind="stable")
        data, some = model._solutions.data[model._solutions.inverse], order[::3]
        means = search.scaling(data.features)[some].astype(np.float32)
        predictor = ByPrototypes(search.scaling, means, model.labels_[some])
        model._labeller = model._labeller._replace(predictor=predictor)
        return
    names = [type(c.proposal.predictor).__name__ for c in model._solutions.candidates]
    model._answer_with(names.index(wanted), Workers(1))
