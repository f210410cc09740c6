import os

import pytest

from tests.support.reading import read  # noqa: F401
from tests.support.workspace import Sandbox


@pytest.fixture(autouse=True)
def own_environment(monkeypatch):
    """No test inherits the user's settings."""
    for name in list(os.environ):
        if name.startswith("ZFSE_"):
            monkeypatch.delenv(name)


@pytest.fixture
def web(monkeypatch):
    from tests.support.web import Web

    with Web() as web:
        monkeypatch.setenv("SSL_CERT_FILE", str(web.ca_file))
        yield web


@pytest.fixture
def workspace(request, tmp_path):
    general = request.getfixturevalue("web").general if "web" in request.fixturenames else {}
    workspace = Sandbox(tmp_path / "workspace", general)
    yield workspace
    workspace.close()
