"""Reads the pages behind hits."""

import time
from collections.abc import Container

from zfse.errors import ZfseError
from zfse.model import Document
from zfse.search.matching import matches
from zfse.search.tree import Node, Words, all_of, conjuncts, leaves
from zfse.store import Store, documents


class TooSlow(ZfseError):
    """A search ran into its time limit."""


def check_time(deadline: float) -> None:
    if time.monotonic() > deadline:
        raise TooSlow


class Loader:
    """Lets through the pages that are searchable and meet a requirement. Exact indexers vouch for their hits' words."""

    def __init__(self, store: Store, required: Node, vouched: list[Container[int]], deadline: float) -> None:
        self._store, self._required, self._vouched, self._deadline = store, required, vouched, deadline
        # Filters are cheap to check again, and a page may have changed since it was indexed.
        self._filters = all_of(p for p in conjuncts(required) if not any(isinstance(n, Words) for n, _ in leaves(p)))
        self.loaded: set[int] = set()  # those that it let through

    def load(self, pages: list[int]) -> list[Document]:
        check_time(self._deadline)
        found = documents.by_id(self._store, pages)
        passing = [found[page] for page in pages if page in found and self._passes(found[page])]
        self.loaded.update(document.id for document in passing)
        return passing

    def _passes(self, document: Document) -> bool:
        check = self._filters if any(document.id in pages for pages in self._vouched) else self._required
        return not conjuncts(check) or matches(check, document)
