import pytest
from distributed import LocalCluster

from paretoid.selection.distributed import rounds


@pytest.fixture
def small_summaries(monkeypatch):
    """Make a few thousand rows too many to gather."""
    small = rounds.SETTINGS._replace(summary_rows=1000, rows_per_pick=100)
    monkeypatch.setattr(rounds, "SETTINGS", small)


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
