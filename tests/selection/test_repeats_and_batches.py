"""`log`, `average_by` and `previous`, alone and with the other options."""

import pickle
from itertools import combinations

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import paretoid
from tests.selection.twins import front, line

AIMS = {"objectives": ["u", "v"]}


def table(points, **columns):
    return pd.DataFrame(points, columns=["u", "v"]).assign(**columns)


@pytest.mark.parametrize("indicator", ["auto", "igd", "igd+", "hypervolume"])
@pytest.mark.parametrize("maximise", [False, True])
def test_log_is_selecting_on_logarithms_in_the_inputs_units(indicator, maximise):
    values = np.exp(front(200, 3) * [9, 1, 1] - 4)
    logs, options = values.copy(), {"indicator": indicator, "maximise": maximise}
    logs[:, 0] = np.log(values[:, 0])
    ours, twin = paretoid.select(values, 5, log=[0], **options), paretoid.select(logs, 5, **options)
    np.testing.assert_array_equal(ours.rows, values[twin.indices])
    for name in "igd", "regret", "hypervolume":
        assert getattr(ours, name) == pytest.approx(getattr(twin, name))
    assert ours.best(near={0: 2}).indices == twin.best(near={0: np.log(2)}).indices


def test_log_gives_even_ratios():
    x = np.geomspace(1, 1e5, 300)
    ratios = np.diff(np.log10(paretoid.select(np.c_[x, 1 / x], 6, log="all").rows[:, 0]))
    assert ratios == pytest.approx([1] * 5, abs=0.2)


@pytest.mark.parametrize(("flag", "names"), [(True, "all"), (False, None)])
def test_log_takes_a_flag_as_maximise_does(flag, names):
    one, other = (paretoid.select(line(9) + 1, 3, log=log) for log in (flag, names))
    assert one.summary() == other.summary()


@pytest.fixture
def seeds():
    """Design 1 is poor, but for one lucky seed."""
    values = [[1, 9], [5, 1], [9, 2], [1, 7], [5, 17], [9, 4], [5, 9], [4, 4]]
    return table(values, design=[0, 1, 2, 0, 1, 2, 1, 3], seed=[0, 0, 0, 1, 1, 1, 2, 0])


def test_designs_are_judged_by_their_means(seeds):
    before = seeds.copy()
    picks = paretoid.select(seeds, 9, average_by="design", **AIMS)
    assert picks.rows[["design", "u", "v"]].to_numpy().tolist() == [[0, 1, 8], [3, 4, 4], [2, 9, 3]]
    assert picks.repeats.tolist() == picks.rows["repeats"].tolist() == [2, 1, 2]
    np.testing.assert_allclose(picks.rows["v_std"], [2**0.5, np.nan, 2**0.5])
    np.testing.assert_array_equal(picks.spreads, picks.rows[["u_std", "v_std"]])
    assert picks.dropped == {"averaged with a repeat": 4, "dominated or repeated": 1}
    pd.testing.assert_frame_equal(seeds, before)


def test_every_kind_of_input_is_averaged(seeds):
    for data in seeds.to_numpy(), seeds.to_numpy().tolist():
        picks = paretoid.select(data, 9, average_by=2, objectives=[0, 1])
        assert picks.rows[:, 1].tolist() == [8, 4, 3]
    for data in pa.Table.from_pandas(seeds), seeds.to_records(index=False):
        assert paretoid.select(data, 9, average_by="design", **AIMS).rows["v"].tolist() == [8, 4, 3]


def test_a_bound_is_on_the_means_of_objectives_and_on_rows_otherwise(seeds):
    def designs(**options):
        return paretoid.select(
            seeds, 9, average_by="design", **AIMS, **options
        ).rows.design.tolist()

    assert designs(where="v<=3") == [2]
    assert designs(where="seed<1") == [0, 3, 1]
    assert designs(include=[4]) == [0, 3, 1, 2]


@pytest.mark.parametrize("where", ["u<=0.6", "design<=12"])
def test_a_bound_that_the_best_design_meets_does_not_move_it(where):
    runs = table(np.vstack([line(21) - 0.1, line(21) + 0.1]), design=np.tile(range(21), 2))
    picks = paretoid.select(runs, 2, average_by="design", where=where, **AIMS)
    assert picks.best().rows.design.item() == 10


def test_previous_picks_stay_unless_they_are_beaten():
    old = table(10 * line(11))
    earlier = paretoid.select(old, 4, include=[0, 1, 2, 7], **AIMS)
    both = pd.concat([old, table([[6.5, 2.5], [4.5, 5.4]])]).sample(frac=1, random_state=0)
    picks = paretoid.select(both, 4, previous=earlier.rows, **AIMS)
    assert picks.rows["u"].tolist() == [0, 1, 2, 6.5]
    assert picks.changes == ["kept", "kept", "kept", "beaten"]
    assert "3 kept, 1 beaten. New picks: 4." in picks.summary()
    assert "(u 7, v 3) is dominated, and replaced by (u 6.5, v 2.5)" in picks.summary()


def test_previous_picks_that_are_gone_or_ruled_out_are_replaced():
    earlier = [[0, 10], [3.5, 6.5], [5, 5], [9, 1]]
    picks = paretoid.select(10 * line(11).round(1), 4, previous=earlier, where="0<8")
    assert (picks.changes, len(picks)) == (["kept", "missing", "kept", "ruled out"], 4)


@pytest.mark.parametrize("digits", [6, 10])
@pytest.mark.parametrize("average_by", [None, "width"])
def test_previous_picks_are_known_after_a_spreadsheet_rounds_them(digits, average_by):
    rows = table(front(50, 2) * [1e4, 1e-5], width=np.arange(1, 51) / 7)
    earlier = paretoid.select(rows, 6, average_by=average_by, **AIMS)
    saved = earlier.rows.map(lambda cell: float(f"{cell:.{digits}g}"))
    picks = paretoid.select(rows, 6, average_by=average_by, previous=saved, **AIMS)
    assert (picks.changes, picks.indices.tolist()) == (["kept"] * 6, earlier.indices.tolist())


@pytest.mark.parametrize(("then", "now"), [(3, 2.9999), (10**9, 10**9 - 1)])
def test_a_small_gain_is_not_taken_for_rounding(then, now):
    picks = paretoid.select([[now, 7]], 1, previous=[[then, 7]])
    assert picks.changes == ["beaten"]
    assert "column 1 = 7) is dominated" in picks.summary()


def test_a_dominated_row_that_is_included_again_is_kept():
    points = np.vstack([line(9), [0.8, 0.8]])
    earlier = paretoid.select(points, 3, include=[9])
    assert paretoid.select(points, 3, include=[9], previous=earlier.rows).changes == ["kept"] * 3


def test_a_previous_pick_keeps_its_place_before_an_equal_row():
    rows = table([[0, 1], [0, 1], [1, 0]], name=["new", "old", "other"])
    assert paretoid.select(rows, 2, previous=rows[1:], **AIMS).indices.tolist() == [1, 2]


def test_previous_designs_are_known_again_when_their_means_move(seeds):
    earlier = paretoid.select(seeds[:3], 3, average_by="design", **AIMS)
    picks = paretoid.select(seeds, 2, average_by="design", previous=earlier.rows, **AIMS)
    assert (picks.changes, picks.rows.design.tolist()) == (["kept", "beaten"], [0, 3])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"log": "seed"}, "'seed' is not among the objectives"),
        ({"objectives": ["u", "seed"], "log": "seed"}, "row 0, column 'seed' is 0, where log"),
        ({"log": "u", "near": {"u": 0}}, "u is on a log scale"),
        ({"average_by": "blank"}, "row 0, column 'blank' is empty"),
        ({"previous": [1, 2]}, "previous needs earlier rows"),
        ({"previous": [[1, np.nan]]}, "previous: row 0"),
        ({"previous": [[1, 7], [4, 4], [5, 1]]}, "previous would fix 3 picks, more than k=2"),
        ({"previous": [[1, 7]], "method": "ward"}, "'ward' cannot honour previous"),
        ({"where": "u<=0.5"}, "the least u that can be had is 1$"),
        ({"where": ["v>20", "u>6"]}, "given the other bounds, the greatest v that can be had is 4"),
        ({"where": ["u<0", "v<0"]}, "the least u that can be had is 1$"),
        ({"where": "v<2", "average_by": "design"}, "the least v that can be had is 3"),
        ({"where": "seed==7"}, "seed is only ever 0, 1, 2"),
    ],
)
def test_mistakes_are_named(seeds, options, message):
    with pytest.raises(ValueError, match=message):
        paretoid.select(seeds.assign(blank=""), 2, **AIMS | options)


OPTIONS = {
    "log": "u",
    "average_by": "design",
    "near": {"v": 1.5},
    "by": "site",
    "where": "v<=1.9",
    "keep_extremes": True,
    "previous": None,
}


@pytest.mark.parametrize(
    "names", [*combinations(OPTIONS, 2), tuple(OPTIONS)], ids=lambda names: "-".join(names)
)
def test_combinations_ignore_row_order_units_and_directions(names):
    rng, design = np.random.default_rng(0), np.arange(240) // 2
    values = 1 + front(120, 2)[design] + rng.integers(-8, 8, (240, 2)) / 2048
    runs = table((values * 2**20).round() / 2**20, design=design, site=design % 2)
    options = {name: OPTIONS[name] for name in names}
    if "previous" in names:
        options["previous"] = paretoid.select(runs[:80], 2, **AIMS | options).rows
    picks = pickle.loads(pickle.dumps(paretoid.select(runs, 5, **AIMS, **options)))

    eligible = runs.groupby("design", as_index=False).mean() if "average_by" in names else runs
    eligible = eligible.query(options.get("where", "v>0"))
    for _, pick in picks.rows.iterrows():
        rivals = eligible[eligible.site == pick.site] if "by" in names else eligible
        assert ((rivals.u <= pick.u) & (rivals.v <= pick.v)).sum() == 1

    def restated(rows):
        return rows.assign(u=1 / rows.u if "log" in names else -1024 * rows.u)

    if {"log", "average_by"} <= set(names):  # the mean of inverses is another
        other, options["maximise"] = runs, False
    else:
        other, options["maximise"] = restated(runs), "u"
        options |= {"previous": restated(options["previous"])} if "previous" in names else {}
    again = paretoid.select(other.sample(frac=1, random_state=1), 5, **AIMS, **options)
    assert sorted(again.rows.design) == sorted(picks.rows.design)
    assert again.best().rows.design.item() == picks.best().rows.design.item()
    assert again.regret == pytest.approx(picks.regret, rel=1e-3)


@pytest.mark.parametrize(
    "cell", [list, np.array, set, lambda sizes: {"sizes": list(sizes), "bias": True}]
)
@pytest.mark.parametrize("columns", ["layers", ["layers", "solver"]])
def test_lists_and_dictionaries_name_designs_and_groups(cell, columns):
    layers = [cell(sizes) for sizes in [(8,), (64, 8), (8,), (64, 8)]]
    runs = pd.DataFrame(
        {"layers": layers, "solver": "adam", "loss": [4, 1, 6, 3], "time": [1, 5, 3, 7]}
    )
    aims = {"objectives": ["loss", "time"]}
    means = paretoid.select(runs, 2, average_by=columns, **aims)
    assert means.rows[["loss", "time"]].to_numpy().tolist() == [[2, 6], [5, 2]]
    again = paretoid.select(runs, 2, average_by=columns, previous=means, **aims)
    assert again.indices.tolist() == [1, 0]
    grouped = paretoid.select(runs, 2, by=columns, **aims)
    assert [group.indices.tolist() for group in grouped.per_group.values()] == [[0], [1]]
    assert grouped.summary()
