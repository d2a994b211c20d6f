"""The matrix of distances between two sets of rows."""

from typing import Literal

import numpy as np

from paretoid.arrays import Floats
from paretoid.geometry import lanes
from paretoid.geometry.blocks import to_blocks
from paretoid.geometry.jit import kernel
from paretoid.geometry.lanes import WIDTH

Metric = Literal["euclidean", "sqeuclidean", "cityblock"]


def cdist(A: Floats, B: Floats, metric: Metric = "euclidean") -> Floats:
    """Return what SciPy's function does, which takes longer to import than a small file to label.

    Each pair's columns are added in order, so its distance depends on no other row.
    """
    if A.shape[1] != B.shape[1]:
        raise ValueError(f"rows of {A.shape[1]} and of {B.shape[1]} columns have no distance")
    blocks = to_blocks(np.asarray(B, np.float64)) if len(B) else np.empty((0, A.shape[1], WIDTH))
    sums = np.empty((len(A), len(blocks) * WIDTH))
    _add_up(np.array(A, np.float64, order="C"), blocks, metric != "cityblock", sums)
    sums = np.ascontiguousarray(sums[:, : len(B)])
    return np.sqrt(sums, out=sums) if metric == "euclidean" else sums


@kernel
def _add_up(A: Floats, blocks: Floats, squares: bool, sums: Floats) -> None:
    for row in range(len(A)):
        for block in range(len(blocks)):
            total = lanes.splat(0.0, blocks)
            for column in range(blocks.shape[1]):
                gap = lanes.load(blocks, (block, column, 0)) - A[row, column]
                total = total + (gap * gap if squares else lanes.maximum(gap, gap * -1.0))
            lanes.store(sums, (row, block * WIDTH), total)
