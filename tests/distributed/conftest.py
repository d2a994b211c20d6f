import pytest
from distributed import LocalCluster

from paretoid.selection.distributed import rounds


@pytest.fixture
def small_summaries(monkeypatch):
    """Make a few thousand rows too many to gather."""
    monkeypatch.setattr(rounds, "_SUMMARY_ROWS", 1000)
    monkeypatch.setattr(rounds, "_SUMMARY_ROWS_PER_PICK", 100)


@pytest.fixture(scope="package")
def cluster(tmp_path_factory):
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        scheduler_port=0,
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=tmp_path_factory.mktemp("workers"),
    ) as cluster:
        yield cluster
