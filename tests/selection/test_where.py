import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from paretoid import select

LONG = 2**62
OSLO = pa.timestamp("us", "Europe/Oslo")
NIGHT = [datetime.datetime(2023, 6, day, 23, tzinfo=datetime.UTC) for day in (1, 2, 3)]
FRAMES = {
    "Arrow": lambda table: table,
    "pandas on Arrow": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
    "pandas": lambda table: table.to_pandas(integer_object_nulls=True),
}


def kept(data, bound):
    return select(data, 3, objectives="f", where=bound, pareto_filter=False).indices.tolist()


def table_of(cells):
    return pa.table({"f": [1, 2, 3], "x": cells})


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize(
    ("cells", "bound", "rows"),
    [
        ([LONG, LONG + 1, LONG + 2], f"x=={LONG + 1}", [1]),
        ([LONG, LONG + 1, LONG + 2], f"x>{LONG}", [1, 2]),
        ([LONG, LONG + 1, None], f"x!={LONG + 1}", [0, 2]),
        (pa.array([2**64 - 1, 2**64 - 2, 0], pa.uint64()), f"x<{2**64 - 1}", [1, 2]),
        ([1, 2, 3], "x<2.5", [0, 1]),
        ([1, 2, 3], "x<1e999", [0, 1, 2]),
        ([0.5, None, 1.5], "x==0.50", [0]),
        ([str(10**25 + n) for n in range(3)], f"x>={10**25 + 1}", [1, 2]),
        ([Decimal(f"{10**20}.0{n}") for n in range(3)], f"x=={10**20}.010", [1]),
        ([Decimal("0.1"), Decimal("0.2"), Decimal("0.3")], "x<=0.2", [0, 1]),
        (["2.1", "2.10", "2.2"], "x==2.10", [1]),
        (["2.1", "2.3", "2.2"], "x!=2.10", [0, 1, 2]),
        (["07", "7", None], "x==7", [1]),
        (["9", "10", "11"], "x<11", [0, 1]),
        (["a", "", None], "x==''", [1, 2]),
        ([True, False, True], "x==1", [0, 2]),
        (["TRUE", "False", "true"], "x!=0", [0, 2]),
        (["02/06/2023", "25/06/2023", ""], "x!=2023-06-25", [0, 2]),
        (["6/2/23 1:30 PM", "6/25/23", "2/6/23"], "x>2023-06-02 12:00", [0, 1]),
        (["2.6.2023", "25.6.2023", "open"], "x==2023-06-02", [0]),
        (["02-Jun-2023", "June 3, 2023", "2023/06/04"], "x>=2023-06-03", [1, 2]),
        (["01/01/2023", "02/02/2023", "03/03/2023"], "x<2023-02-15", [0, 1]),
        (["02/06/2023", "03/06/2023", "04/06/2023"], "x==03/06/2023", [1]),
        (["2023-06-02 a", "2023-06-02 b", "c"], "x==2023-06-02 b", [1]),
        ([datetime.date(1500, 1, 1), None, datetime.date(2023, 6, 2)], "x<2023-06-02", [0]),
        (pa.array(NIGHT, OSLO), "x>=2023-06-03", [1, 2]),
        (pa.array(NIGHT, OSLO), "x>=2023-06-03T00:00Z", [2]),
        (pa.array([0, 1, 2], pa.timestamp("ns")), "x>1970-01-01T00:00:00.000000001", [2]),
    ],
)
def test_a_comparison_is_exact_in_the_columns_own_type(frame, cells, bound, rows):
    assert kept(FRAMES[frame](table_of(cells)), bound) == rows


def test_pandas_integers_with_empty_cells_stay_exact():
    frame = pd.DataFrame({"f": [1, 2, 3], "x": pd.array([LONG, LONG + 1, None])})
    assert kept(frame, f"x=={LONG + 1}") == [1]
    assert kept(np.array([(1, LONG), (2, LONG + 1)], [("f", "i8"), ("x", "i8")]), f"x>{LONG}") == [
        1
    ]


@pytest.mark.parametrize(
    ("cells", "bound", "cause"),
    [
        (["02/06/2023", "03/06/2023", "04/06/2023"], "x!=2023-06-03", "'02/06/2023' is ambiguous"),
        (["25/06/2023", "26/06/2023", "06/27/2023"], "x!=2023-06-03", "row 2.*a date is needed"),
        (["2023-06-01", "soon", "2023-06-03"], "x<2023-06-03", "row 1.*a date is needed"),
        (["2023-06-01", "2023-06-02", ""], "x<2023-06-03T00:00Z", "has a time zone"),
        (["2 juin 2023", "3 juin 2023", ""], "x!=2023-06-03", "row 0.*a date is needed"),
        (["2023-06-01", "2023-06-25", ""], "x!=25/06/2023", "not written as the column's dates"),
        ([datetime.date(2023, 6, 25)] * 3, "x!=2023/06/25", "such as 2024-03-01"),
        ([1, None, 3], "x<3", "row 1, column 'x' is NaN or empty"),
        (["1", "two", "3"], "x<3", "row 1, column 'x' holds 'two'"),
        ([1, 2, 3], "x==two", "not a number"),
    ],
)
def test_what_cannot_be_compared_is_named(cells, bound, cause):
    with pytest.raises(ValueError, match=cause):
        kept(table_of(cells), bound)


def test_empty_cells_among_numbers_can_be_ruled_out():
    frame = pd.DataFrame({"a": [0, 1, 2], "b": [2, 1, 0], "x": [1, np.nan, 9]})
    for where, rows in (["x!=''", "x<=5"], [0]), ('x==""', [1]):
        assert select(frame, 3, objectives=["a", "b"], where=where).indices.tolist() == rows
