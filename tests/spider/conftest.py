import pytest


@pytest.fixture(autouse=True)
def no_pause(workspace):
    workspace.configure("[Spider]\npause_in_seconds = 0")
