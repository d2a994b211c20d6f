"""The default search, against exhaustive and plain swap search."""

import numpy as np
import pytest

from paretoid.geometry.blocks import to_cloud
from paretoid.geometry.jit import kernel
from paretoid.selection.search.auto import neighbourhoods as lists
from paretoid.selection.search.auto import swaps
from paretoid.selection.search.auto.swaps import best_of_all, best_swap, swap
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
    assert {11, 22, 33} <= set(select(points, 8, effort=effort).indices)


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
    near = lists.neighbourhoods(cloud, radii, picks, np.arange(150), plus, Workers(1))
    state = swaps.start(near, picks, 2, cloud.weights * radii)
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
    everywhere = np.full(800, 9, np.float32)
    near = lists.neighbourhoods(cloud, everywhere, np.arange(2), np.arange(800), False, Workers(1))
    assert len(near.blocks) == 1000


@pytest.mark.parametrize("k", [3, 6, 12])
def test_igd_plus_finds_sharp_knees(k):
    # Most rows lie along the axes, where a few rows at the knees all but dominate them.
    points = front(900, 3) ** 12
    points = (points / points.sum(axis=1, keepdims=True)) ** 5
    picks = select(points, k, indicator="igd+")
    assert picks.igd_plus <= twins.igd(points, twins.greedy(points, k, plus=True), plus=True)
    assert picks.igd_plus < 1.01 * twins.swap_search(points, k, True, picks.indices.tolist())
