"""The default search, against exhaustive and plain swap search."""

import numpy as np
import pytest

import paretoid
from paretoid.geometry.blocks import to_cloud
from paretoid.geometry.jit import kernel
from paretoid.geometry.spatial_order import spatial_order
from paretoid.selection.search.auto import neighbourhoods as lists
from paretoid.selection.search.auto import swaps
from paretoid.selection.search.auto.reach import reach_of, reached
from paretoid.selection.search.auto.swaps import best_of_all, best_swap, has_room, swap
from paretoid.workers import Workers
from tests.selection import twins
from tests.selection.twins import column, distances, front, select

EFFORTS = ["fast", "normal", "best"]


@pytest.mark.parametrize("effort", EFFORTS)
def test_no_seed_ends_in_a_poor_optimum(effort):
    points = column(0, 1, 2, 10, 11, 12, 20, 21, 22)
    for seed in range(100):
        assert select(points, 3, effort=effort, random_state=seed).rows[:, 0].tolist() == [
            1,
            11,
            21,
        ]


@pytest.mark.parametrize("indicator", ["igd", "igd+"])
@pytest.mark.parametrize("fixed", [(), (3,)])
@pytest.mark.parametrize("k", [1, 2, 3, 5])
def test_small_cases_reach_the_optimum(indicator, fixed, k):
    plus = indicator == "igd+"
    for seed in range(8):
        points = front(14, 3, seed)
        picks = select(points, k, indicator=indicator, include=list(fixed))
        assert set(fixed) <= set(picks.indices)
        best = twins.best_igd(points, k, plus, fixed)
        assert twins.igd(points, picks.indices, plus) == pytest.approx(best)


@pytest.mark.parametrize("indicator", ["igd", "igd+"])
def test_it_does_as_well_as_plain_swap_search(indicator):
    plus, ratios = indicator == "igd+", []
    for width, k in (2, 30), (3, 8), (3, 40), (6, 25):
        points = front(600, width)
        picks = select(points, k, indicator=indicator).indices
        ratios.append(twins.igd(points, picks, plus) / twins.swap_search(points, k, plus))
    assert np.mean(ratios) < 1
    assert max(ratios) < 1.01


@pytest.mark.parametrize("effort", EFFORTS)
@pytest.mark.parametrize("indicator", ["igd", "igd+"])
def test_a_sampled_search_keeps_fixed_picks_and_beats_greedy(effort, indicator):
    points, plus = front(6000, 3), indicator == "igd+"
    options = {"indicator": indicator, "include": [7, 4000]}
    picks = select(points, 10, effort=effort, **options).indices
    assert {7, 4000} <= set(picks)
    assert len(set(picks)) == 10
    rival = select(points, 10, method="greedy", **options).indices
    assert twins.igd(points, picks, plus) < twins.igd(points, rival, plus)


@pytest.mark.parametrize("effort", EFFORTS)
def test_a_sample_misses_no_far_group(effort):
    points = front(60_000, 3)
    points[[11, 22, 33]] += 1e4 * np.eye(3)
    for seed in range(5 if effort == "best" else 25):
        assert {11, 22, 33} <= set(select(points, 8, effort=effort, random_state=seed).indices)


def test_every_tight_group_gets_a_pick():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(60), rng.integers(3, 60, 60))
    points = rng.random((60, 3))[groups] + 1e-3 * rng.normal(size=(len(groups), 3))
    for seed in range(10):
        assert len(set(groups[select(points, 75, random_state=seed).indices])) == 60


@pytest.mark.parametrize("rows", [300, 9000])
def test_detail_beyond_float32_is_resolved(rows):
    line = np.linspace(0, 1, rows)
    points = np.concatenate([line - 1e9, line + 1e9])[:, None]
    assert select(points, 8).igd == pytest.approx(1 / 16, rel=0.02)


@kernel
def try_swap(state, candidate, cheapest, scratch):
    if scratch is None:
        slot, change = best_swap(state, candidate, cheapest)
    else:
        slot, change = best_of_all(state, candidate, cheapest, scratch)
    swap(state, slot, candidate)
    return slot, change


@pytest.mark.parametrize("plus", [False, True])
def test_swaps_predict_their_cost(plus):
    rng = np.random.default_rng(0)
    points, weights = front(150, 3).astype(np.float32), rng.integers(1, 4, 150).astype(float)
    cloud, picks = to_cloud(points, weights), np.arange(12)
    radii = np.full(160, 0.3, np.float32)
    near = lists.neighbourhoods(
        reach_of(cloud, radii, plus=plus), picks, np.arange(150), Workers(1)
    )
    state = swaps.start(near, picks, swaps.first_fixed(2, 12), cloud.weights * radii)
    matrix = np.minimum(distances(points, points, plus), 0.3)

    scratch = np.zeros((14, 2)) if plus else None
    for candidate in range(12, 150):
        before = matrix[state.picks].min(axis=0) @ weights
        own = state.servers[candidate // 16, :, candidate % 16].tolist()
        slot, change = try_swap(state, candidate, state.losses.argmin(), scratch)
        assert slot >= 2
        after = matrix[state.picks].min(axis=0) @ weights
        assert swaps.cost(state) == pytest.approx(after, abs=1e-4)
        assert after - before < change + 1e-4
        if plus or slot in own:
            assert after - before == pytest.approx(change, abs=1e-4)


def test_neighbourhoods_keep_to_their_memory(monkeypatch):
    monkeypatch.setattr(lists, "MAX_ENTRIES", 1000)
    cloud = to_cloud(front(800, 3).astype(np.float32), np.ones(800))
    everywhere = reach_of(cloud, np.full(800, 9, np.float32))
    near = lists.neighbourhoods(everywhere, np.arange(1), np.arange(800), Workers(1))
    assert len(near.listed) == 1000


@pytest.mark.parametrize("plus", [False, True])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_pick_reaches_the_blocks_that_a_plain_search_finds(plus, dtype):
    rng, points = np.random.default_rng(0), front(700, 5)
    points = points[spatial_order(points, Workers(1))].astype(dtype)
    radii, rows = rng.uniform(0.1, 0.3, 704).astype(dtype), np.arange(0, 700, 3)
    radii[700:] = 0
    inside = np.pad(distances(points[rows], points, plus), [(0, 0), (0, 4)]) < radii
    expected = inside.reshape(len(rows), -1, 16).any(axis=2)
    cloud = to_cloud(points, np.ones(700))
    sizes, found = reached(reach_of(cloud, radii, plus=plus), rows)
    assert sizes.tolist() == expected.sum(axis=1).tolist()
    assert found.tolist() == expected.nonzero()[1].tolist()
    trimmed, _ = reached(reach_of(cloud, radii, plus=plus, trim=0.5), rows)
    assert (trimmed <= sizes).all()
    assert 0.7 * sizes.sum() < trimmed.sum() < sizes.sum()


def test_a_full_block_turns_a_swap_down():
    points = np.linspace(0, 1, 640, dtype=np.float32)[:, None]
    cloud, radii = to_cloud(points, np.ones(640)), np.full(640, 0.01, np.float32)
    near = lists.neighbourhoods(reach_of(cloud, radii), np.arange(0), np.arange(640), Workers(1))
    state = swaps.start(near, np.arange(400, 640, 12), swaps.first_fixed(0, 20), radii)
    assert [try_seat(state, slot, slot) for slot in range(10)] == [True] * 8 + [False] * 2
    assert try_seat(swaps.with_room(state), 9, 9)


@kernel
def try_seat(state, slot, candidate):
    fits = has_room(state, candidate)
    if fits:
        swap(state, slot, candidate)
    return fits


@pytest.mark.parametrize("width", [6, 20])
def test_two_threads_sweep_as_one_does_and_keep_fixed_picks(width):
    points, options = front(4000, width), {"include": [5, 3999], "indicator": "igd"}
    one, two = (select(points, 60, n_jobs=n, **options) for n in (1, 2))
    assert one.indices.tolist() == two.indices.tolist()
    assert len({5, 3999, *one.indices}) == 60
    assert one.igd < select(points, 60, method="greedy", **options).igd


def test_a_dense_clump_gets_its_own_medoid():
    points = front(6000, 3)
    points[1000:] = points[0] + 1e-4 * (points[1000:] - points[0])
    picks = select(points, 50)
    assert np.abs(picks.rows - points[0]).max(axis=1).min() < 1e-4
    assert picks.igd < select(points, 50, method="greedy").igd


@pytest.mark.parametrize("k", [3, 6, 12])
def test_igd_plus_finds_sharp_knees(k):
    # Most rows lie along the axes, where a few rows at the knees all but dominate them.
    points = front(900, 3) ** 12
    points = (points / points.sum(axis=1, keepdims=True)) ** 5
    picks = select(points, k, indicator="igd+")
    assert picks.igd_plus <= twins.igd(points, twins.greedy(points, k, plus=True), plus=True)
    assert picks.igd_plus < 1.01 * twins.swap_search(points, k, True, picks.indices.tolist())


@pytest.mark.parametrize("effort", ["fast", "normal"])
def test_igd_plus_finds_the_thin_front_of_many_dominated_rows(effort):
    cloud = np.random.default_rng(0).normal(size=(40_000, 3))
    options = {"indicator": "igd+", "scale": None, "pareto_filter": False}
    greedy = paretoid.select(cloud, 12, method="greedy", **options).igd_plus
    for seed in range(3):
        picks = paretoid.select(cloud, 12, effort=effort, random_state=seed, **options)
        assert picks.igd_plus < 1.1 * greedy


def test_a_fast_search_by_igd_plus_keeps_up_with_greedy():
    points = np.random.default_rng(0).dirichlet(np.ones(3), 3000) ** 20
    options = {"indicator": "igd+", "scale": None}
    greedy = paretoid.select(points, 10, method="greedy", **options).igd_plus
    for seed in range(8):
        picks = paretoid.select(points, 10, effort="fast", random_state=seed, **options)
        assert picks.igd_plus < 1.2 * greedy
