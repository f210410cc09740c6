import pytest

from tests.support.web import Web
from tests.support.workspace import Sandbox
from tests.web.blogs import fill_with_blogs
from tests.web.client import served
from tests.web.sample import fill


@pytest.fixture
def server(workspace):
    """Serves the test's own, empty workspace."""
    with served(workspace) as client:
        yield client


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """Serves the sample web. Tests share it, so none may change it."""
    workspace = Sandbox(tmp_path_factory.mktemp("sample"), {})
    fill(workspace)
    workspace.close()
    with served(workspace) as client:
        yield client


@pytest.fixture(scope="session")
def blogs(tmp_path_factory):
    """Serves blogs with dated posts. Tests share it, so none may change it."""
    with Web() as web, pytest.MonkeyPatch.context() as patch:
        patch.setenv("SSL_CERT_FILE", str(web.ca_file))
        workspace = Sandbox(tmp_path_factory.mktemp("blogs"), web.general)
        fill_with_blogs(web, workspace)
        workspace.close()
    with served(workspace) as client:
        yield client
