from paretoid.clustering.choice.rating import smoothed


def test_a_broad_peak_beats_a_lone_one_that_is_barely_higher():
    ratings = {8: -1.0, 10: -0.9, 12: -0.5, 15: -0.9, 19: -0.6, 23: -0.55, 29: -0.56, 36: -0.6}
    result = smoothed(ratings)
    assert max(result, key=result.get) in (23, 29)


def test_a_single_rating_is_kept():
    assert smoothed({4: -0.3}) == {4: -0.3}
