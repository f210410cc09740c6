import pytest

from tests.support.workspace import Sandbox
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
