import pytest

DESIGNS = "n,a,b\nA,1,4\nB,2,3\nC,3,2\nD,4,1\nE,5,0.5\n"
SCORES = "merge,f1,auc\nadd,0.812,0.901\nmean,0.809,0.905\nadd,0.814,0.899\n"


@pytest.mark.parametrize(
    ("data", "foot"),
    [
        (DESIGNS, "Total,15,10.5\nAverage,3,2.1\n"),
        (DESIGNS, "Total (5 designs),15,10.5\n"),
        (DESIGNS, "Total,15,2.1\n"),
        (DESIGNS, "Min,1,0.5\nMax,5,4\n"),
        (DESIGNS, "SD,1.58,1.43\nCount,5,5\n"),
        (DESIGNS, ",15,10.5\n"),
        (DESIGNS, "Yhteensä,15,10.5\n"),
        (DESIGNS, "Total,15,10.5\nSource: lab,,\n"),
        (SCORES, "Average,0.8117,0.90\n"),
        (SCORES, "max,0.814,0.905\n"),
        (DESIGNS.replace(",", ";").replace(".", ","), "Summe;15,00;10,50\n"),
    ],
)
def test_certain_statistics_and_notes_at_the_foot_are_skipped_and_listed(reading, data, foot):
    table = reading(data + foot)
    assert len(table.values) == data.count("\n") - 1
    assert len(table.notes) == foot.count("\n")


@pytest.mark.parametrize(
    "text",
    [
        *(DESIGNS + row for row in ["Max,5,3", "Total,1,1", "F,3,2.1", "F,,", "Total,0,0"]),
        DESIGNS + "mean-shift,3,2.1",
        DESIGNS + "Min,0,7\nF,6,0",
        SCORES + "max,0.816,0.907",
        SCORES + "min,0.808,0.898",
        SCORES + "average,0.815,0.904",
        "merge,loss,ms,oom\nadd,0.9,3,1\ncat,0.8,4,0\nmul,0.7,5,1\nsum,0.2,9,2",
        "a,b\n0,1\n1,0\n0,0\n1,0\n0,1\n2,2",
    ],
)
def test_a_row_whose_numbers_contradict_its_label_is_data(reading, text):
    table = reading(text)
    assert (len(table.values), table.notes) == (text.count("\n"), [])


@pytest.mark.parametrize(
    "text",
    [
        SCORES + "mean,0.812,0.902",
        SCORES + "max,1,1",
        DESIGNS + "Total,15,77",
        DESIGNS + "Total,15,10.6",
        DESIGNS + "F,15,10.5",
        "name,pool,a,b\nA,sum,1,9\nB,avg,3,7\nC,mean,2,8",
        "a,b\n1,4\n2,3\n3,2\n4,1\n5,0.5\n15,10.5",
    ],
)
def test_a_row_that_may_be_either_is_asked_about(reading, text):
    rows = text.count("\n")
    with pytest.raises(ValueError, match=f"line {rows + 1}, .* give footer=0 or footer=1"):
        reading(text)
    assert len(reading(text, footer=0).values) == rows
    table = reading(text, footer=1)
    assert (len(table.values), table.notes) == (rows - 1, [f"skipped line {rows + 1}, the footer"])


def test_statistics_that_other_rows_follow_are_asked_about(reading):
    with pytest.raises(ValueError, match=r"line 7, .* give footer=0 or footer=3"):
        reading(DESIGNS + "Min,1,0.5\nMax,5,4\nRange,4,3.5")


@pytest.mark.parametrize("units", ["EUR,kg", "ms,ms", "-,€", "%,-", "[N],[N]", "1/s,m²", ",km/h"])
@pytest.mark.parametrize("labelled", [True, False])
def test_a_row_of_units_is_skipped(reading, units, labelled):
    text = DESIGNS.replace("A,", f",{units}\nA,")
    table = reading(
        text if labelled else "\n".join(line.partition(",")[2] for line in text.split())
    )
    assert table.values["a"].tolist() == [1, 2, 3, 4, 5]
    assert table.notes == ["skipped line 2, a row of units"]


@pytest.mark.parametrize("cells", ["failed,failed", "-,-", "2 kg,3 kg"])
def test_a_failed_run_is_no_row_of_units(reading, cells):
    assert len(reading(DESIGNS.replace("A,", f"Z,{cells}\nA,"), header=1).values) == 6
