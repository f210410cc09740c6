from pathlib import Path

import pytest

from zfse.model import Domain, Fetch
from zfse.pages.reader import PageReader


@pytest.fixture(scope="session")
def read():
    reader = PageReader(Path("no-rules"))

    def read(html, url="https://site.test/", headers=(), content_type="text/html"):
        body = html if isinstance(html, bytes) else html.encode()
        fetch = Fetch(url, 200, [("content-type", content_type), *headers], body, 0)
        return reader.read(Domain("site.test"), fetch, home=True)

    return read
