import pytest

from tests.search.shelf import Shelf


@pytest.fixture
def shelf(workspace):
    return Shelf(workspace)
