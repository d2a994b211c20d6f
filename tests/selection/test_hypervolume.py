from itertools import combinations

import moocore
import numpy as np
import pytest

import paretoid
from paretoid.selection.options import Options
from paretoid.selection.search.hypervolume import auto, greedy, is_exact
from paretoid.selection.search.hypervolume.boxes import BoxGains
from paretoid.selection.search.hypervolume.measuring import volume
from paretoid.selection.search.hypervolume.rays import RayGains
from paretoid.selection.search.problem import SubsetProblem
from paretoid.workers import Workers

NONE = np.arange(0)


def sphere(seed, count, width, norm=2):
    points = np.abs(np.random.default_rng(seed).normal(size=(count, width)))
    return points / np.linalg.norm(points, norm, axis=1, keepdims=True)


def run(points, k, ref, fixed=NONE, effort=None, threads=1):
    options, ref = Options(k, effort=effort), ref * np.ones(points.shape[1])
    given = points, np.ones(len(points)), k, fixed, np.random.default_rng(0)
    with Workers(threads) as workers:
        return (auto if effort else greedy)(SubsetProblem(*given, workers, options, ref))


def slow_gains(points, picks, ref):
    before = moocore.hypervolume(points[picks], ref) if picks else 0
    after = [moocore.hypervolume(points[[*picks, row]], ref) for row in range(len(points))]
    return np.where(np.isin(np.arange(len(points)), picks), -np.inf, np.array(after) - before)


def slow_greedy(points, k, ref, fixed=()):
    picks = list(fixed)
    while len(picks) < k:
        picks.append(int(slow_gains(points, picks, ref).argmax()))
    return picks


def shuffle_picks(gains, count):
    """Add and remove picks at random, pausing after each step."""
    for row in np.random.default_rng(1).integers(count, size=25).tolist():
        gains.best()
        gains.remove(row) if row in gains.picks else gains.add(row)
        yield


@pytest.mark.parametrize("digits", [1, 12])
@pytest.mark.parametrize("width", [1, 2, 3, 4, 5])
def test_box_gains_are_differences_of_hypervolumes(width, digits):
    points, ref = sphere(0, 37, width + 1)[:, :width].round(digits), np.full(width, 1.1)
    gains = BoxGains(points, ref, Workers(1))
    for _ in shuffle_picks(gains, 20):
        expected = slow_gains(points, gains.picks, ref)
        np.testing.assert_allclose(gains.values[:37], expected, atol=1e-12)


def test_ray_gains_are_differences_of_reaches():
    extents = 1.1 - sphere(0, 37, 7)
    gains = RayGains(extents, 500, np.random.default_rng(0), Workers(1))
    reaches = (((extents / extents.max(axis=0)) ** 7)[:, :, None] * gains._rays).min(axis=1)
    for _ in shuffle_picks(gains, 20):
        expected = np.maximum(reaches - reaches[gains.picks].max(axis=0, initial=0), 0).sum(axis=1)
        expected[gains.picks] = -np.inf
        np.testing.assert_allclose(gains.values[:37], expected, atol=1e-10)


@pytest.mark.parametrize("fixed", [[], [7, 3]])
@pytest.mark.parametrize("width", [2, 3, 5])
def test_greedy_makes_the_picks_of_the_plain_loop(width, fixed):
    points = sphere(width, 150, width)
    assert run(points, 12, 1.1, np.array(fixed, int)).tolist() == slow_greedy(
        points, 12, 1.1, fixed
    )


def test_a_far_reference_point_does_not_drown_small_gains():
    points = sphere(0, 200, 2)
    ends = points.argmin(axis=0)  # with both ends picked, no other gain depends on the reference
    assert run(points, 20, 1e9, ends).tolist() == slow_greedy(points, 20, 2.0, ends.tolist())


@pytest.mark.parametrize("seed", range(24))
def test_search_finds_what_exhaustive_search_does(seed):
    points, k = sphere(seed, 12, 2 + seed % 4, norm=(0.5, 1, 2)[seed % 3]), 1 + seed % 5
    best = max(moocore.hypervolume(points[list(rows)], 1.1) for rows in combinations(range(12), k))
    found = run(points, k, 1.1, effort="normal")
    assert moocore.hypervolume(points[found], 1.1) == pytest.approx(best)


@pytest.mark.parametrize("effort", ["fast", "normal", "best"])
def test_search_beats_greedy_around_fixed_picks(effort):
    points, fixed = sphere(0, 1000, 3), np.array([500, 4])
    plain, better = run(points, 20, 1.1, fixed), run(points, 20, 1.1, fixed, effort)
    assert better[:2].tolist() == [500, 4]
    assert moocore.hypervolume(points[better], 1.1) > moocore.hypervolume(points[plain], 1.1)


@pytest.mark.parametrize("inverted", [False, True])
def test_estimated_picks_are_about_as_good_as_exact_greedy(inverted):
    points = sphere(0, 2100, 6)
    points = 1 - points if inverted else points
    exact = moocore.hypervolume(points[slow_greedy(points, 6, 1.1)], 1.1)
    assert moocore.hypervolume(points[run(points, 6, 1.1, effort="normal")], 1.1) > 0.995 * exact


@pytest.mark.parametrize("effort", [None, "fast"])
@pytest.mark.parametrize("width", [3, 7])
@pytest.mark.parametrize("inside", [0, 1, 4, 6, 7])
def test_k_distinct_picks_however_few_rows_are_inside(inside, width, effort):
    points = sphere(0, 40, width)
    points[inside:] += 2
    picks = run(points, 7, 1.1, np.array([30]), effort).tolist()
    assert (picks[0], len(set(picks))) == (30, 7)
    assert sum(pick < inside for pick in picks) == min(inside, 6)
    assert len(set(run(points, 7, 1.1, effort=effort).tolist())) == 7


@pytest.mark.parametrize("width", [1, 3, 7])
def test_one_row_that_dominates_all_the_others(width):
    points = np.arange(9.0)[::-1, None] * np.ones(width)
    picks = run(points, 3, 10, effort="normal").tolist()
    assert picks == [8, 0, 4]


@pytest.mark.parametrize("width", [4, 8])
def test_picks_depend_on_neither_threads_nor_magnitude(width):
    points = sphere(0, 6000, width)
    picks = run(points, 15, 1.1, effort="fast").tolist()
    assert run(points, 15, 1.1, effort="fast", threads=2).tolist() == picks
    for factor in 2.0**-500, 2.0**500:
        assert run(points * factor, 15, 1.1 * factor, effort="fast").tolist() == picks


@pytest.mark.parametrize("width", [6, 10, 25])
@pytest.mark.parametrize("inverted", [False, True])
def test_the_estimate_is_within_a_per_cent(inverted, width):
    points = 1 - sphere(0, 12, width) if inverted else sphere(0, 12, width)
    assert not is_exact(width)
    exact = moocore.hypervolume(points, 1.1)
    assert volume(points, np.full(width, 1.1)) == pytest.approx(exact, rel=0.01, abs=0)


def test_more_objectives_than_moocore_takes():
    points = sphere(0, 30, 60)
    assert volume(points[:1], np.full(60, 1.1)) == pytest.approx((1.1 - points[0]).prod())
    assert run(points, 3, 1.1)[0] == (1.1 - points).prod(axis=1).argmax()


@pytest.mark.parametrize("width", [2, 7])
def test_rows_outside_the_reference_point_have_no_volume(width):
    assert volume(np.eye(width), np.ones(width)) == 0


def test_select_takes_the_reference_point_in_the_inputs_signs():
    rows = [[1, -3], [2, -2], [3, -1]]
    picks = paretoid.select(rows, 1, maximise=[False, True], indicator="hypervolume", ref=[4, -4])
    assert (picks.indices.tolist(), picks.hypervolume, picks.hypervolume_exact) == ([1], 4, True)
