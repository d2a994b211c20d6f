import os
from pathlib import Path

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client
from sklearn.metrics import adjusted_rand_score

from paretoid import FMFCMDM, ParetoClustering, cli
from paretoid.clustering import distributed
from paretoid.tables.many import read_many
from paretoid.workers import Workers

CENTRES = np.array([[0, 0], [10, 0], [0, 10]])


def blobs(rows, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.integers(3, size=rows)
    return CENTRES[y] + rng.normal(size=(rows, 2)), y


@pytest.fixture
def small_samples(monkeypatch):
    monkeypatch.setattr(distributed, "FEWEST_ROWS", 2000)
    monkeypatch.setattr(distributed, "MOST_ROWS", 2000)


@pytest.mark.parametrize("model", [ParetoClustering(), FMFCMDM(3, population=20, generations=3)])
def test_few_rows_give_the_fit_in_memory(model):
    X, _ = blobs(600)
    lazy = da.from_array(X, chunks=((200, 0, 400), 1))
    labels = model.fit_predict(lazy)
    np.testing.assert_equal(model.sample_, X)
    shares = model.predict_proba(lazy)
    assert (labels.shape, shares.shape) == ((600,), (600, 3))
    np.testing.assert_equal(labels.compute(), model.fit(X).labels_)
    np.testing.assert_equal(shares.compute(), model.memberships_)
    assert model.sample_ is None


def test_a_frame_gets_columns_that_line_up_with_it(small_samples):
    X, y = blobs(9000)
    frame = pd.DataFrame(X, 5 + np.arange(9000), ["a", "b"]).assign(side=np.array([*"xyz"])[y])
    frame.loc[::50, "a"] = np.nan
    lazy = dd.from_pandas(frame, npartitions=11)
    model = ParetoClustering(3).fit(lazy)
    assert 2000 <= len(model.sample_) == len(model.labels_) < 2100
    assert model.sample_.index.is_monotonic_increasing
    new = lazy.assign(cluster=model.predict(lazy[["side", "b", "a"]]), odd=model.unfamiliar(lazy))
    assert new.compute()["cluster"].tolist() == model.predict(frame).tolist()
    assert adjusted_rand_score(y, model.predict(frame)) > 0.99
    np.testing.assert_equal(model.transform(lazy).compute().to_numpy(), model.transform(frame))
    assert model.score(lazy) > 0.7


def test_small_far_groups_survive_beside_a_large_one(small_samples):
    X, y = blobs(300_000)
    rng = np.random.default_rng(1)
    X[:1500], y[:1500] = rng.normal([60, 60], 1, (1500, 2)), 3
    X[77_000:77_020], y[77_000:77_020] = rng.normal([-15, -15], 0.3, (20, 2)), 4
    lazy = da.from_array(X, chunks=(25_000, 2))
    model = ParetoClustering(5).fit(lazy)
    assert (model.sample_.max(axis=1) < -12).sum() == 20
    labels = model.predict(lazy).compute()
    assert adjusted_rand_score(y, labels) > 0.999
    assert np.flatnonzero(labels == labels[77_000]).tolist() == list(range(77_000, 77_020))


def test_the_sample_is_uniform_over_unequal_partitions(small_samples):
    X = np.linspace(0, 1, 40_000)[:, None]
    lazy = da.from_array(X, chunks=((1000, 30_000, *[1000] * 9), 1))
    drawn = distributed.draw(lazy, ParetoClustering(), np.random.default_rng(0), Workers(1))
    assert drawn.seen == 40_000
    np.testing.assert_allclose(np.histogram(drawn.rows, 4, (0, 1))[0], 500, atol=80)


def test_files_are_labelled_by_name_and_faults_are_placed(tmp_path, small_samples):
    frames = [pd.DataFrame(blobs(1500, seed)[0], columns=["a", "b"]) for seed in range(3)]
    for at, frame in enumerate(frames):
        frame[["b", "a"] if at else ["a", "b"]].to_parquet(tmp_path / f"{at}.parquet")
    model = ParetoClustering(3).fit(files := read_many(tmp_path / "*.parquet"))
    np.testing.assert_equal(model.predict(files).compute(), model.predict(pd.concat(frames)))
    frames[2].loc[7, "b"] = np.inf
    frames[2].to_parquet(tmp_path / "2.parquet")
    with pytest.raises(ValueError, match=r"2\.parquet: X has inf in row 7, column 'b'"):
        model.predict(read_many(tmp_path / "*.parquet")).compute()
    with pytest.raises(ValueError, match="sample_weight needs the rows in memory"):
        model.fit(files, sample_weight=np.ones(4500))
    with pytest.raises(ValueError, match="no rows in any of its partitions"):
        model.fit(da.zeros((0, 2)))


def test_a_killed_worker_changes_nothing(cluster, tmp_path):
    X, _ = blobs(120_000)
    lazy = da.from_array(X, chunks=(10_000, 2))
    expected = ParetoClustering(3).fit(lazy)
    here = os.getpid()

    def dying_once(block, mark, block_id=None):
        if block_id[0] == 7 and os.getpid() != here and not Path(mark).exists():
            Path(mark).touch()
            os._exit(1)
        return block

    fitting, labelling = (
        lazy.map_blocks(dying_once, str(tmp_path / name), meta=X[:0]) for name in "ab"
    )
    with Client(cluster) as client:
        model = ParetoClustering(3).fit(fitting)
        labels = model.predict(labelling).compute()
        client.wait_for_workers(2)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "b"]
    np.testing.assert_equal(model.sample_, expected.sample_)
    np.testing.assert_equal(labels, expected.predict(X))


def test_the_commands_run_on_a_cluster(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frames = [pd.DataFrame(blobs(400, seed)[0], columns=["a", "b"]) for seed in range(2)]
    for at, frame in enumerate(frames):
        frame.to_parquet(f"{at}.parquet")
    there = ["*.parquet", "--scheduler", cluster.scheduler_address]
    assert cli.run(["cluster", *there, "--save", "model", "-o", "out"]) == 0
    assert cli.run(["predict", "model", *there, "-o", "again"]) == 0
    expected = ParetoClustering().fit(pd.concat(frames)).labels_.tolist()
    for folder in "out", "again":
        assert pd.read_parquet(folder)["cluster"].tolist() == expected
