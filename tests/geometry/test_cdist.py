import numpy as np
import pytest
from scipy.spatial import distance

from paretoid.geometry.distances import cdist


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "cityblock"])
@pytest.mark.parametrize(("rows", "others"), [(1, 1), (3, 16), (20, 37), (2, 0), (0, 2)])
def test_distances_are_scipys_whatever_else_is_in_the_batch(metric, rows, others):
    rng = np.random.default_rng(0)
    A, B = rng.normal(size=(rows, 7)), rng.normal(size=(7, others)).astype(np.float32).T
    found = cdist(A, B, metric)
    np.testing.assert_allclose(found, distance.cdist(A, B, metric), rtol=1e-14)
    np.testing.assert_equal(cdist(B[1:], A, metric).T, found[:, 1:])


def test_rows_of_different_widths_are_refused():
    with pytest.raises(ValueError, match="rows of 2 and of 3 columns"):
        cdist(np.ones((1, 2)), np.ones((1, 3)))
