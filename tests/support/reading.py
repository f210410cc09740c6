from pathlib import Path

import pytest

from zfse.filters.rulebook import Rulebook
from zfse.model import Domain, Fetch
from zfse.pages.reader import read_page


@pytest.fixture(scope="session")
def read():
    rulebook = Rulebook(Path("no-rules"))

    def read(html, url="https://site.test/", headers=(), content_type="text/html", home=True):
        body = html if isinstance(html, bytes) else html.encode()
        fetch = Fetch(url, 200, [("content-type", content_type), *headers], body, 0)
        page = read_page(Domain("site.test"), fetch, home=home)
        rulebook.mark(page)
        return page

    return read
