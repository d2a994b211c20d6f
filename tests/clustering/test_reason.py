import numpy as np

from paretoid.clustering.choice.reason import reason


def test_the_runner_up_moves_a_share_of_all_rows_but_no_noise():
    labels, rival = np.array([0, 0, 1, 1, 1]), (np.array([0, 0, 1, 0, 0]), 1.0)
    weights, is_noise = np.array([3.0, 3, 2, 1, 1]), np.arange(5) == 4
    assert "about 40% of the rows" in reason(labels, "round", rival)
    assert "about 20% of the rows" in reason(labels, "round", rival, weights)
    assert "about 10% of the rows" in reason(labels, "round", rival, weights, is_noise)
