"""Runs summed up by algorithm, as a table and as a picture."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy.stats import mannwhitneyu

import paretoid
from paretoid.plots import plot_scores
from paretoid.significance import rank_sum

VALUES = {"old": [5, 6, 7, 8, 9], "new": [0, 1, 2, 3], "$same$": [9, 5, 6, 7, 8]}


@pytest.fixture
def scores():
    rows = [(name, run, x, x) for name, own in VALUES.items() for run, x in enumerate(own)]
    table = pd.DataFrame(rows, columns=["algorithm", "run", "igd", "hypervolume"])
    yield table.set_index(["algorithm", "run"]).astype(float)
    plt.close("all")


def test_means_ranks_and_marks_follow_each_indicators_direction(scores):
    summary = paretoid.summarise(scores)
    assert summary.index.tolist() == list(VALUES)
    assert summary["runs"].tolist() == [5, 4, 5]
    assert summary["igd"].tolist() == [7, 1.5, 7]
    assert summary["igd_std"].tolist() == pytest.approx([2**0.5, 1.25**0.5, 2**0.5])
    assert summary["igd_p"]["new"] == mannwhitneyu(VALUES["new"], VALUES["old"]).pvalue
    assert (summary["igd_rank"].tolist(), "".join(summary["igd_mark"])) == ([2, 1, 2], "=+=")
    assert summary["hypervolume_rank"].tolist() == [1, 3, 1]
    assert "".join(summary["hypervolume_mark"]) == "=-="


def test_baseline_and_level(scores):
    assert "".join(paretoid.summarise(scores, baseline="new")["igd_mark"]) == "-=-"
    assert "".join(paretoid.summarise(scores, alpha=0.01)["igd_mark"]) == "==="


def test_the_algorithm_is_found_in_any_level_or_column(scores):
    expected = paretoid.summarise(scores)
    for form, by in (scores.swaplevel(), None), (scores.reset_index(), "algorithm"):
        pd.testing.assert_frame_equal(paretoid.summarise(form, by), expected)
    numbered = paretoid.summarise(scores.rename_axis([1, 0]))
    assert numbered["runs"].to_dict() == expected["runs"].to_dict()


def test_each_problem_is_tested_by_itself(scores):
    both = pd.concat({"one": scores, "two": 100 - scores}, names=["problem"])
    summary = paretoid.summarise(both)
    assert summary.index.names == ["problem", "algorithm"]
    assert "".join(summary["igd_mark"]) == "=+==-="


def test_mistakes_are_named(scores):
    for table, options, message in [
        (scores, {"baseline": "x"}, "baseline must be one of old, new"),
        (scores, {"by": "x"}, "no 'x', but algorithm, run"),
        (scores, {"alpha": 5}, "alpha must lie between 0 and 1"),
        (scores["igd"], {}, "must be a data frame"),
        (scores[:0], {}, "has no rows"),
        (scores[[]], {}, "needs a column that is one of"),
        (scores.reset_index(), {}, "names no algorithm"),
        (scores.replace(3, np.nan), {}, r"no igd for \('new', "),
    ]:
        with pytest.raises(ValueError, match=message):
            paretoid.summarise(table, **options)


def test_the_picture_has_every_run_and_mark(scores):
    scores.loc[("old", 4), "igd"] = np.inf
    first = plot_scores(scores)
    first.figure.canvas.draw()
    assert [label.get_text() for label in first.get_yticklabels()] == list(VALUES)
    marks = [[text.get_text() for text in ax.texts[:3]] for ax in first.figure.axes]
    assert marks == [["=  1 at ∞", "+", "="], ["=", "−", "="]]
    dots = [dots.get_offsets()[:, 0].tolist() for dots in first.figure.axes[1].collections[::2]]
    assert dots == list(VALUES.values())


def test_one_indicator_on_given_axes_and_a_single_set(scores):
    _, ax = plt.subplots()
    assert plot_scores(scores, "hypervolume", ax) is ax
    assert "higher is better" in ax.get_xlabel()
    assert len(plot_scores(paretoid.score([[0, 1], [1, 0]])).figure.axes) == 6


def test_energy_is_tested_only_among_sets_of_one_size():
    rng = np.random.default_rng(0)
    rows = [
        (name, run, x, 1 - x)
        for name, size in {"few": 4, "many": 30}.items()
        for run in range(5)
        for x in rng.random(size)
    ]
    table = pd.DataFrame(rows, columns=["algorithm", "run", "f1", "f2"])
    study = {"objectives": "f*", "by": ["algorithm", "run"]}
    unlike = paretoid.score(table, **study)
    assert "".join(paretoid.summarise(unlike)["energy_mark"]) == "??"
    assert "? unlike sizes" in plot_scores(unlike).texts[-1].get_text()
    other = paretoid.score(table.assign(f1=2 * table.f1), **study)
    both = pd.concat({"a": unlike, "b": other}, names=["problem"])
    assert "".join(paretoid.summarise(both)["energy_mark"]) == "????"
    assert "? unknown sizes" in plot_scores(both).texts[-1].get_text()
    assert "".join(paretoid.summarise(paretoid.score(table, 4, **study))["energy_mark"]) == "=+"
    plt.close("all")


def test_three_tied_runs_each_show_no_difference():
    assert rank_sum([1, 1, 1], [2, 2, 2], 0.05) == (pytest.approx(0.1), "=")
