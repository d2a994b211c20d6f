import io
import json
import pickle
import subprocess
import sys
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn.exceptions import NotFittedError

import paretoid
from paretoid import ParetoClustering
from paretoid.clustering.saving import container
from tests.clustering.saving.kinds import KINDS, blobs, customers, fitted, paper

KEPT = Path(__file__).parent / "version_1"
METHODS = "predict", "predict_proba", "score_samples", "unfamiliar"


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def written(path, contents, **options):
    with zipfile.ZipFile(path, "w", **options) as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return path


def as_npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


def kept_answers(kind):
    """Return the rows that a kept file was tried on, and what each method gave."""
    answers = json.loads((KEPT / "answers.json").read_text())[kind]
    rows = answers.pop("rows")
    rows = pd.DataFrame(rows) if isinstance(rows, dict) else np.array(rows)
    return csr_array(rows) if kind.startswith("sparse") else rows, answers


@pytest.mark.parametrize("kind", KINDS)
def test_a_loaded_model_answers_as_the_fitted_one(kind, tmp_path):
    model, X, new = fitted(kind)
    model.save(path := tmp_path / "model")
    loaded = paretoid.load(path)
    np.testing.assert_equal(loaded.predict(X), model.labels_)
    for name in METHODS:
        np.testing.assert_equal(getattr(loaded, name)(new), getattr(model, name)(new))
    assert (loaded.n_clusters_, loaded.distance_) == (model.n_clusters_, model.distance_)
    pickle.loads(pickle.dumps(loaded)).save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == path.read_bytes()
    with np.load(path, allow_pickle=False) as arrays:
        assert {arrays[name].dtype.kind for name in arrays if name != "model.json"} <= {"f", "i"}


@pytest.mark.parametrize("kind", KINDS)
def test_files_of_version_1_give_the_answers_that_they_always_gave(kind):
    model, (rows, answers) = paretoid.load(KEPT / f"{kind}.model"), kept_answers(kind)
    assert model.predict(rows).tolist() == answers["predict"]
    assert model.unfamiliar(rows).tolist() == answers["unfamiliar"]
    np.testing.assert_allclose(model.predict_proba(rows), answers["predict_proba"], atol=1e-4)
    np.testing.assert_allclose(model.score_samples(rows), answers["score_samples"], atol=1e-4)


def test_there_is_a_file_of_each_kind_of_predictor():
    from paretoid.clustering.predictors import Predictor

    kinds = {type(paretoid.load(path)._labeller.predictor) for path in KEPT.glob("*.model")}
    assert kinds == set(Predictor.__subclasses__())


def test_ties_on_a_lattice_fall_as_before(tmp_path):
    X = np.indices((9, 9)).reshape(2, -1).T * 1.0
    new = np.vstack([X, X + 0.5])
    for model in paper(3).fit(X), ParetoClustering(3, distances="diffusion").fit(X):
        model.save(tmp_path / "model")
        np.testing.assert_equal(paretoid.load(tmp_path / "model").predict(new), model.predict(new))


@pytest.mark.parametrize("scale", [1e-300, 1e300])
@pytest.mark.parametrize("model", [ParetoClustering(3), paper(3)])
def test_any_magnitude_can_be_saved(model, scale, tmp_path):
    X = np.c_[blobs(0) * scale, np.full(60, 7.0)]
    X[0, 0] = 1e305
    model.fit(X).save(tmp_path / "model")
    np.testing.assert_equal(paretoid.load(tmp_path / "model").predict(X), model.labels_)


def test_a_loaded_model_finds_columns_by_name_and_says_what_it_lacks():
    model, X = paretoid.load(KEPT / "mixture_of_a_table.model"), customers(0)
    assert list(model.feature_names_in_) == list(X)
    shuffled = X.iloc[:, :0:-1].assign(note="new")
    np.testing.assert_equal(model.predict(shuffled), model.predict(X))
    with pytest.raises(ValueError, match="lacks the column 'region'"):
        model.predict(X.drop(columns="region"))
    with pytest.raises(ValueError, match="X has 3 features, but the model is expecting 2"):
        paretoid.load(KEPT / "centres.model").predict(np.ones((2, 3)))
    for name in "labels_", "front_", "fit":
        with pytest.raises(AttributeError, match=f"a loaded model has no {name}: its file holds"):
            getattr(model, name)


def test_columns_that_are_left_out_leave_no_cells_in_the_file(tmp_path):
    X = customers(0).assign(email=[f"secret{i}@example.org" for i in range(90)])
    ParetoClustering(3).fit(X).save(tmp_path / "model")
    assert b"<south>" in (tmp_path / "model").read_bytes()
    assert b"secret" not in (tmp_path / "model").read_bytes()


def test_a_failure_to_save_leaves_the_old_file(tmp_path, monkeypatch):
    def manhattan(A, B):
        return cdist(A, B, "cityblock")

    def full_disk(draft, _):
        draft.write_text("half")
        raise OSError(28, "No space left on device")

    (path := tmp_path / "model").write_text("old")
    with pytest.raises(NotFittedError):
        ParetoClustering().save(path)
    with pytest.raises(ValueError, match=r"cannot be saved: .* your function 'manhattan'"):
        ParetoClustering(3, distances=manhattan).fit(blobs(0)).save(path)
    monkeypatch.setattr(container, "write", full_disk)
    with pytest.raises(OSError, match="No space"):
        paretoid.load(KEPT / "centres.model").save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_foreign_and_newer_files_are_named_as_such(tmp_path):
    path, good = tmp_path / "model", members(KEPT / "centres.model")
    np.savez(arrays := io.BytesIO(), a=[1])
    for content in b"", b"a,b\n1,2\n", pickle.dumps([1]), arrays.getvalue():
        path.write_bytes(content)
        with pytest.raises(ValueError, match="model is not a model that Paretoid saved"):
            paretoid.load(path)
    with pytest.raises(ValueError, match="is not a model that"):
        paretoid.load(written(path, {"model.json": "[1]"}))
    newer = json.dumps({"format": "paretoid model", "version": 2})
    with pytest.raises(ValueError, match=r"format version 2, .* upgrade"):
        paretoid.load(written(path, good | {"model.json": newer}))


def test_a_cut_or_changed_file_is_refused_or_unharmed(tmp_path):
    path, whole = tmp_path / "model", (KEPT / "centres.model").read_bytes()
    rows, answers = kept_answers("centres")
    for at in range(2, len(whole), 37):
        path.write_bytes(whole[:at])
        with pytest.raises(ValueError, match="is a damaged model file"):
            paretoid.load(path)
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 255]) + whole[at + 1 :])
        with suppress(ValueError):  # some bytes, such as dates, mean nothing
            assert paretoid.load(path).predict(rows).tolist() == answers["predict"]


def test_arrays_that_are_not_plain_are_refused(tmp_path):
    path, good = tmp_path / "model", members(KEPT / "centres.model")
    name = json.loads(good["model.json"])["predictor"]["centres"]
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**9, 10**3)}
    np.lib.format.write_array_header_1_0(huge := io.BytesIO(), header)
    for content in huge.getvalue(), as_npy(np.array([{}])), as_npy(np.full((3, 2), np.nan)):
        with pytest.raises(ValueError, match="is a damaged model file"):
            paretoid.load(written(path, good | {name: content}))
    with pytest.raises(ValueError, match="it is compressed"):
        paretoid.load(written(path, good, compression=zipfile.ZIP_DEFLATED))
    with pytest.raises(ValueError, match="is a damaged model file"):
        paretoid.load(written(path, good | {"model.json": "[" * 100_000}))


def changed_fields(part):
    """Change each field in turn, in place, and put it back afterwards."""
    for key in list(part) if isinstance(part, dict) else range(len(part)):
        value = part[key]
        for part[key] in None, "0.npy", 0, 10**11, []:
            yield
        part[key] = value
        if isinstance(value, dict | list):
            yield from changed_fields(value)


def damaged(good):
    description = json.loads(good["model.json"])
    for _ in changed_fields(description):
        yield good | {"model.json": json.dumps(description)}
    for name in good.keys() - {"model.json"}:
        array = np.load(io.BytesIO(good[name]))
        wild = [10**9, -1] if array.dtype.kind == "i" else [np.nan, np.inf, -3e38]
        for other in array[1:], array[..., :0], *(np.full_like(array, x) for x in (0, *wild)):
            yield good | {name: as_npy(other)}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    "kind", ["mixture_of_a_table", "prototypes", "sparse_neighbours", "gower", "fmfcmdm_paths"]
)
def test_no_changed_value_gets_past_the_checks_to_break_prediction(kind, tmp_path):
    rows, refused = kept_answers(kind)[0], 0
    for contents in damaged(members(KEPT / f"{kind}.model")):
        try:
            model = paretoid.load(written(tmp_path / "model", contents))
        except ValueError:
            refused += 1
            continue
        with suppress(ValueError):  # the rows may no longer suit it
            assert model.predict(rows).max() < model.n_clusters_
            assert model.predict_proba(rows).shape == (rows.shape[0], model.n_clusters_)
            assert model.score_samples(rows).shape == (rows.shape[0],)
    assert refused > 30


def test_predicting_imports_neither_scikit_learn_nor_a_search():
    program = f"""
import sys, paretoid
for kind in "centres", "mixture", "neighbours", "haversine", "manhattan_medoids", "fmfcmdm":
    paretoid.load({str(KEPT)!r} + f"/{{kind}}.model").predict_proba([[0.0, 1.0]])
print(*sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    modules = set(done.stdout.decode().split())
    assert "numba" in modules
    assert not modules & {"sklearn", "paretoid.clustering.pareto", "paretoid.clustering.fmfcmdm"}
