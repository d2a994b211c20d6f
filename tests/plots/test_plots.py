import io

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex, to_rgb

import paretoid
from paretoid import plots
from paretoid.datasets import front, shape
from paretoid.plots.layout import Axis
from paretoid.plots.palette import colours
from paretoid.views import sampled


@pytest.fixture(autouse=True)
def no_window():
    plt.switch_backend("agg")
    yield
    plt.close("all")


def drawn(ax):
    """Render the axes, and return all of their text."""
    ax.figure.savefig(io.BytesIO(), format="png", dpi=30)
    return "\n".join(text.get_text() for text in ax.figure.findobj(plt.Text))


def test_a_scatter_plot_is_in_the_files_units_and_marks_directions():
    frame = pd.DataFrame({r"cost in $\k or $": [10.0, 20, 40, 50], "range, km": [1.0, 5, 6, 2]})
    picks = paretoid.select(frame, 2, objectives="all", maximise="range, km")
    _, given = plt.subplots()
    assert picks.plot(given) is given
    assert given.collections[-1].get_offsets().tolist() == picks.rows.to_numpy().tolist()
    assert given.get_xlabel().split() == [
        r"cost",
        r"in",
        r"$\k",
        r"or",
        r"$",
        r"(←",
        r"lower",
        r"is",
        r"better)",
    ]
    assert "higher is better" in given.get_ylabel()
    assert "2 picks from 3 candidates" in drawn(given)


def test_three_objectives_are_in_space_or_in_colour():
    picks = paretoid.select(front("DTLZ2", 3, 200), 5)
    assert picks.plot().name == "3d"
    flat = picks.plot(plt.subplots()[1])
    assert flat.collections[-1].get_array().tolist() == picks.rows[:, 2].tolist()
    assert "objective 2" in drawn(flat)


def test_parallel_coordinates_put_the_best_on_top():
    picks = paretoid.select([[0, 0, 0, 0], [1, 1, 2, 3]], 2, maximise=[False, True, True, False])
    lines = picks.plot().collections[2].get_segments()
    assert [line[:, 1].tolist() for line in lines] == [[1, 0, 0, 1], [0, 1, 1, 0]]


@pytest.mark.parametrize("width", [1, 2, 3, 5])
def test_one_row_and_constant_objectives_draw(width):
    assert "1 pick from 1 candidate\n" in drawn(paretoid.select(np.zeros((4, width)), 3).plot())


def test_groups_get_a_legend():
    ax = paretoid.select(front("DTLZ1", 2, 40), 2, by=["_a", "b"] * 20).plot()
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["_a", "b"]


def test_a_large_archive_is_drawn_as_a_sample_that_says_so():
    points = np.random.default_rng(0).random((60_000, 2))
    ax = paretoid.select(points, 3, pareto_filter=False, effort="fast").plot()
    assert f"A sample of {len(ax.collections[0].get_offsets()):,} is drawn" in drawn(ax)
    assert len(ax.collections[0].get_offsets()) < 25_000


def test_a_sample_keeps_small_groups():
    labels = np.repeat([0, 1], [100_000, 5])
    assert np.bincount(labels[sampled(np.arange(len(labels)), 1000, labels)])[1] == 5


@pytest.mark.parametrize("sign", [1, -1])
def test_a_far_tail_leaves_room_for_the_rest(sign):
    values = sign * np.append(np.linspace(0, 1, 99), 1e5)
    axis = Axis.over("f", values, maximise=sign < 0)
    assert np.ptp(axis.place(values[:99])) > 0.3
    np.testing.assert_allclose(axis.inverse(axis.forward(values)), values)
    assert len(axis.ticks()[0]) >= 4


@pytest.mark.parametrize("width", [1, 2, 4])
def test_uncertain_rows_are_paler(width):
    X = np.tile(shape("connected1", 90)[0], 2)[:, :width]
    model = paretoid.FMFCMDM(2, population=12, generations=2).fit(X)
    ax = model.plot(X)
    alphas = ax.collections[0].get_facecolors()[:, 3]
    assert np.corrcoef(alphas, model.memberships_.max(axis=1))[0, 1] > 0.999
    assert "2 clusters in 90 rows" in drawn(ax)
    star = model.plot_front().collections[-1].get_offsets()
    assert star.tolist() == [model.front_.objectives[model.solution_].tolist()]
    with pytest.raises(ValueError, match="the 90 rows that were clustered"):
        model.plot(X[:5])


def test_a_front_of_many_distances_gets_an_axis_for_each():
    model = paretoid.ParetoClustering(3).fit(shape("connected1", 90)[0])
    text = drawn(model.plot_front())
    assert all(name in text for name in model.front_.distances)
    with pytest.raises(ValueError, match="not fitted"):
        plots.plot_front(paretoid.ParetoClustering())


def test_a_comparison_is_drawn_by_its_own_indicator():
    columns = {"hypervolume": [3.0, 2.0], "seconds": [1.0, 2.0], "igd": [0.5, 0.1]}
    ax = plots.plot_comparison(pd.DataFrame(columns, ["auto", "greedy"]))
    assert ax.get_ylabel() == "mean hypervolume    (higher is better →)"
    assert ax.collections[0].get_offsets().tolist() == [[1, 3], [2, 2]]
    assert list(map(to_hex, ax.collections[0].get_facecolors())) == ["#0072b2", "#9aa5b1"]


def test_a_star_marks_the_compromise_on_log_axes():
    picks = paretoid.select([[1, 1000], [10, 100], [30, 30], [1000, 1]], 2, log=[0, 1])
    for best, row in (None, [30, 30]), (picks.best([9, 1]), [1, 1000]):
        ax = picks.plot(best=best)
        assert ax.collections[-2].get_offsets().tolist() == [row]
        assert (ax.get_xscale(), "Star: the compromise" in drawn(ax)) == ("log", True)


@pytest.mark.parametrize("objectives", [2, 3, 4])
def test_a_front_without_knees_is_drawn_too(objectives):
    none = paretoid.select(front("DTLZ1", objectives, 40) + 1, 2, log=0).knees()
    assert "0 picks from" in drawn(none.plot())
    assert "no knee" in none.to_html()


def test_no_two_picks_share_a_colour_and_every_number_can_be_read():
    def luminance(colour):
        shares = np.array(to_rgb(colour))
        linear = np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)
        return linear @ [0.2126, 0.7152, 0.0722] + 0.05

    numbers = paretoid.select(front("DTLZ2", 2, 200), 30).plot().texts[:30]
    discs = [to_hex(number.get_bbox_patch().get_facecolor()) for number in numbers]
    assert len(set(discs)) == 30
    for number, disc in zip(numbers, discs, strict=True):
        darker, lighter = sorted(map(luminance, (number.get_color(), disc)))
        assert lighter / darker >= 4.5
    assert len(set(colours(1000))) == 1000


def test_ticks_in_a_narrow_range_are_whole():
    ax = paretoid.select(front("DTLZ1", 2, 50) * [1800, 1] + [2400002000, 0], 3).plot()
    assert "2,400,002,200" in drawn(ax)
    assert ax.xaxis.get_offset_text().get_text() == ""
