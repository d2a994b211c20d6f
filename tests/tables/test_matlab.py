import struct

import numpy as np
import pandas as pd
import pytest
import scipy.io

import paretoid
from paretoid.tables import limits, read

F = np.array([[1.0, 7], [3, 5], [6, 2], [8, 8]])
X = np.arange(12).reshape(4, 3) / 8


@pytest.fixture(params=["v7", "v7.3"])
def saved(request, tmp_path):
    """Save variables as MATLAB does, and read them."""

    def saved(variables, **options):
        import matio

        matio.save_to_mat(path := tmp_path / "data.mat", variables, request.param)
        return read(path, **options)

    infers_text = pd.Series([""]).dtype != object  # which importing mat-io turns on
    yield saved
    if not infers_text:
        pd.options.future.infer_string = False


def cell(*rows):
    array = np.empty((len(rows), len(rows[0])), object)
    for i, j in np.ndindex(array.shape):
        array[i, j] = rows[i][j]
    return array


def structs(*records):
    array = np.empty((1, len(records)), [(name, object) for name in records[0]])
    for at, record in enumerate(records):
        array[0, at] = tuple(record.values())
    return array


def population(objectives, violations):
    from matio.utils import MatlabOpaque, MatlabOpaqueArray

    solutions = [
        MatlabOpaque({"dec": x[None], "obj": f[None], "con": np.array([[g]])}, "SOLUTION")
        for x, f, g in zip(X, objectives, violations, strict=True)
    ]
    return MatlabOpaqueArray(cell(solutions), "SOLUTION")


def scalar(value):
    return np.array([[value]], float)


def test_platemos_last_population_brings_its_objectives_and_constraints(saved):
    snapshots = (
        [scalar(4), population(F + 9, [0.0] * 4)],
        [scalar(8), population(F, [0.0, 2, 0, 0])],
    )
    variables = {"result": cell(*snapshots), "metric": structs({"IGD": F[:2, :1], "HV": F[:2, 1:]})}
    table = saved(variables)
    assert list(table.cells) == ["x1", "x2", "x3", "f1", "f2", "g1"]
    np.testing.assert_array_equal(table.values.iloc[:, :5], np.hstack([X, F]))
    assert paretoid.select(table.values, 9, **table.keywords).indices.tolist() == [0, 2]
    assert table.notes == ["read the variable 'result{2,2}', not metric"]
    assert saved(variables, sheet="result{1,2}").values.f1[0] == 10


@pytest.mark.parametrize(
    "variables",
    [
        {"F": F, "name": np.array([["mine"]], np.dtypes.StringDType())},
        {"log": pd.DataFrame({"a": [1.0, 2.0], "b": [3.0, 4.0]}), "F": F},
        {"seed": scalar(3), "run": structs({"front": F, "seconds": scalar(2)})},
        {"run": structs({"inner": structs({"front": F})}), "history": np.ones((1, 9))},
        {"result": cell([scalar(50), F]), "metric": structs({"runtime": scalar(1)})},
    ],
)
def test_the_only_matrix_is_found_wherever_it_is(saved, variables):
    table = saved(variables)
    assert not table.named
    np.testing.assert_array_equal(table.values, F)


def test_a_struct_of_columns_and_an_array_of_structs_are_tables(saved):
    names = [np.array([name]) for name in ("ab", "007", "c", "d")]
    columns = structs({"name": cell(names), "cost": F[:, :1].T, "x": X, "seed": scalar(1)})
    rows = structs(
        *(
            {"name": n, "cost": scalar(f[0]), "x": x[None]}
            for n, f, x in zip(names, F, X, strict=True)
        )
    )
    for value in columns, rows:
        table = saved({"designs": value, "count": scalar(4)})
        assert list(table.cells) == ["name", "cost", "x_1", "x_2", "x_3"]
        assert table.rows().iloc[1].tolist() == ["007", 3, *X[1]]
    np.testing.assert_array_equal(saved({"designs": columns}, sheet="designs.x").values, X)


def test_a_table_keeps_its_names_and_text(saved):
    frame = pd.DataFrame({"cost": F[:, 0], "kind": pd.array(["a", "b", "07", "a"], "string")})
    table = saved({"T": frame.set_axis(list("pqrs")), "n": scalar(4)})
    assert table.rows().iloc[2].to_dict() == {"Row": "r", "cost": 6, "kind": "07"}


def test_without_one_table_the_error_lists_the_variables(saved):
    with pytest.raises(ValueError, match=r"no table .* holds .*seed \(1×1 double\)"):
        saved({"seed": scalar(3), "note": np.array([["x"]], np.dtypes.StringDType())})
    runs = {"runs": structs({"F": F}, {"F": F + 1})}
    with pytest.raises(ValueError, match=r"one of 'runs\(1\).F', 'runs\(2\).F'"):
        saved(runs)
    assert saved(runs, sheet="runs(2)").values[0][0] == 2


def test_hidden_bytes_are_never_the_table(tmp_path):
    scipy.io.savemat(path := tmp_path / "data.mat", {"seed": 3, "abcd": np.ones((9, 9), "u1")})
    named, unnamed = struct.pack("<HH4s", 1, 4, b"abcd"), struct.pack("<II", 1, 0)
    path.write_bytes(path.read_bytes().replace(named, unnamed))
    with pytest.raises(ValueError, match=r"it holds seed \(1×1 int64\)$"):
        read(path)


def test_the_limit_holds_for_what_is_unpacked(saved, monkeypatch):
    monkeypatch.setitem(limits.LIMITS, "bytes", 100_000)
    with pytest.raises(ValueError, match="limit of 100,000 bytes"):
        saved({"run": structs({"F": np.zeros((10_000, 3))})})
    assert saved({"run": structs({"F": np.zeros((10_000, 3))}), "F": F}).values.shape == (4, 2)


@pytest.mark.parametrize("version", ["4", "5"])
def test_older_versions(tmp_path, version):
    scipy.io.savemat(path := tmp_path / "data.mat", {"F": F, "name": "é"}, format=version)
    np.testing.assert_array_equal(read(path).values, F)


def test_accented_text_is_whole(tmp_path):
    columns = {"name": np.array(["café x", "é"], object), "cost": [1.5, 2.5]}
    scipy.io.savemat(path := tmp_path / "data.mat", {"designs": columns})
    assert read(path).rows().name.tolist() == ["café x", "é"]
