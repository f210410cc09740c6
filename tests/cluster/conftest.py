import pytest

from tests.cluster.support import Cluster


@pytest.fixture(autouse=True)
def short_lease(monkeypatch):
    monkeypatch.setattr("zfse.cluster.channel.LEASE", 1.5)


@pytest.fixture
def cluster(web, tmp_path):
    with Cluster(tmp_path / "dask") as cluster:
        yield cluster
