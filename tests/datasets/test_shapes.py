import numpy as np
import pytest
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.metrics import adjusted_rand_score

from paretoid.datasets import SHAPES, shape


@pytest.mark.parametrize("name", SHAPES)
def test_a_shape_has_the_structure_that_its_name_promises(name):
    X, y = shape(name)
    k = y.max() + 1
    by_centres = adjusted_rand_score(y, KMeans(k, n_init=5, random_state=0).fit_predict(X))
    by_gaps = adjusted_rand_score(y, AgglomerativeClustering(k, linkage="single").fit_predict(X))
    assert (by_centres > 0.9) == (name not in ("circle", "rect"))
    assert (by_gaps > 0.9) == (not name.startswith("connected"))


def test_a_seed_fixes_the_draw():
    np.testing.assert_equal(shape("Rect", 41, random_state=3), shape("rect", 41, random_state=3))
    assert np.bincount(shape("rect", 41)[1]).tolist() == [11, 10, 10, 10]
    with pytest.raises(ValueError, match="separated1"):
        shape("moons")
