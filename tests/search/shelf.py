"""Puts pages with chosen facts into a real store, without the trouble of HTML that would give those facts."""

from contextlib import closing

from benchmarks.search_workspace import store_documents
from zfse import Document
from zfse.search.indexes import Indexes


def doc(address, title="", text="", **facts):
    host, _, path = address.partition("/")
    document = Document(url=f"https://{host}/{path}", site=".".join(host.split(".")[-2:]), title=title, **facts)
    document.text = text
    return document


class Shelf:
    def __init__(self, workspace):
        self.workspace = workspace

    def add(self, *documents):
        with self.workspace.store() as store, closing(Indexes(self.workspace.config, store)) as indexes:
            store_documents(store, documents)
            indexes.catch_up()

    def exact(self, query, limit=100):
        """The addresses of the exact matches, sorted."""
        return sorted(self.ranked(query, limit=limit, exact=True))

    def ranked(self, query, **options):
        results = self.workspace.engine.search(query, **options)
        return [result.document.url.removeprefix("https://").removesuffix("/") for result in results]
