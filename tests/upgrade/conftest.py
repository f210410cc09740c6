import json
import tarfile
import time
from pathlib import Path

import pytest

from zfse import Workspace

RELEASES = sorted(file.parent for file in Path(__file__).parent.glob("*/contents.json"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    """The folder in which make_sample.py has kept what a release made."""
    return request.param


@pytest.fixture
def contents(release, monkeypatch):
    """What that release said of its workspace. The clock is put back to an hour after it was made."""
    contents = json.loads((release / "contents.json").read_text("utf-8"))
    real, since = time.time, time.time() - contents["made_at"] - 3_600
    monkeypatch.setattr(time, "time", lambda: real() - since)
    return contents


@pytest.fixture
def old(release, web, tmp_path):
    """The release's workspace, not yet opened."""
    with tarfile.open(release / "workspace.tar.gz") as archive:
        archive.extractall(tmp_path / "old", filter="data")
    workspace = Workspace(tmp_path / "old", **web.general)
    yield workspace
    workspace.close()
