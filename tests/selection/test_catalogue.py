"""The tables of indicators and methods, and the options that they check."""

import inspect
import pickle

import pandas as pd
import pytest

import paretoid
from paretoid.catalogue import INDICATORS, METHODS
from paretoid.selection import CellError
from paretoid.selection.options import Options
from tests.selection.twins import front


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("indicator", INDICATORS.values(), ids=INDICATORS)
def test_every_pair_runs_or_is_refused_as_the_table_says(indicator, method):
    options = {"method": method, "indicator": indicator.name}
    if method not in indicator.methods:
        with pytest.raises(ValueError, match=f"use {', '.join(indicator.methods)}$"):
            paretoid.select(front(30, 3), 4, **options)
        return
    picks = paretoid.select(front(30, 3), 4, **options)
    assert len(set(picks.indices)) == 4
    assert getattr(picks, indicator.attribute) > 0
    label = "IGD" if indicator.name == "auto" != method else indicator.label
    assert f"Quality: {label} " in picks.summary()


@pytest.mark.parametrize("name", [name for name in INDICATORS if name != "auto"])
def test_a_curve_ends_at_the_value_of_greedy(name):
    indicator = INDICATORS[name]
    picks = paretoid.select(front(30, 3), 4, method="greedy", indicator=indicator.name)
    curve = paretoid.indicator_curve(front(30, 3), 4, indicator=indicator.name)
    assert curve[-1] == pytest.approx(getattr(picks, indicator.attribute))


def test_select_and_its_options_agree():
    _, *parameters = inspect.signature(paretoid.select).parameters.values()
    assert {parameter.name: parameter.default for parameter in parameters} == Options()._asdict()
    assert all(f" {name}: " in paretoid.select.__doc__ for name in Options._fields)


def test_a_result_pickles_whatever_named_its_columns():
    columns = {"a": [0, 1, 2], "b": [2, 1, 0]}
    for names in columns.keys(), (name for name in columns):
        picks = paretoid.select(pd.DataFrame(columns), 1, objectives=names)
        assert pickle.loads(pickle.dumps(picks)).zoom(0, 3).indices.tolist() == [0, 1, 2]


@pytest.mark.parametrize(("options", "expected"), [({}, float), ({"feasible": 1}, bool)])
def test_a_cell_error_says_what_was_expected(options, expected):
    with pytest.raises(CellError) as caught:
        paretoid.select([[1, "x"]], 1, **options)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.row, error.column, error.expected) == (0, 1, expected)
