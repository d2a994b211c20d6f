"""The clusters' means, in the columns and units of the input."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from paretoid.arrays import Floats, Ints
from paretoid.clustering.data.rows import Rows, Sparse
from paretoid.clustering.prediction.labeller import Intake


def cluster_centres(
    intake: Intake, data: Rows, inverse: Ints, labels: Ints, weights: Floats | None, k: int
) -> Floats:
    """Return the weighted means of `data[inverse]`, passing over noise and empty cells."""
    X: Any = data.features
    if not X.shape[1]:
        raise AttributeError("a model fitted on distances alone has no cluster_centers_")
    kept = np.flatnonzero(labels >= 0)
    counts = np.ones(len(kept)) if weights is None else weights[kept] / weights.max()
    members = csr_array((counts / len(kept), (labels[kept], inverse[kept])), (k, X.shape[0]))
    with np.errstate(invalid="ignore"):
        if isinstance(data, Sparse):
            return np.asarray((members @ X).toarray() / members.sum(axis=1)[:, None])
        filled = ~np.isnan(X)
        means: Floats = (members @ np.where(filled, X, 0)) / (members @ filled)
    if intake.embedding == "haversine":
        x, y, z = means.T
        means = np.degrees([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)]).T
    if (schema := intake.reader.schema) is None:
        return means
    centres = np.full((k, len(schema.names)), np.nan)
    centres[:, list(schema.levels)] = np.where(schema.categorical, np.nan, means)
    return centres
