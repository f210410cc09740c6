"""Reads the pages behind hits, and no more of them than ranking needs."""

import time
from collections.abc import Container, Iterator

from zfse.errors import ZfseError
from zfse.model import Document
from zfse.search.matching import matches
from zfse.search.tree import Node, Words, all_of, conjuncts, leaves
from zfse.store import Store, documents

_FIRST_BATCH = 12  # a page of results, the one that shows that there are more, and one to spare


class TooSlow(ZfseError):
    """A search ran into its time limit."""


class Loader:
    """Lets through the pages that are searchable and meet a requirement. Exact indexers vouch for their hits' words."""

    def __init__(self, store: Store, required: Node, vouched: list[Container[int]], deadline: float) -> None:
        self._store, self._required, self._vouched, self._deadline = store, required, vouched, deadline
        # Filters are cheap to check again, and a page may have changed since it was indexed.
        self._filters = all_of(p for p in conjuncts(required) if not any(isinstance(n, Words) for n, _ in leaves(p)))
        self._read: dict[int, Document | None] = {}

    def outlines(self, pages: list[int]) -> list[Document]:
        """Unchecked, and with only what the link graph knows of them."""
        self._check_time()
        found = documents.outlines(self._store, pages)
        return [found[page] for page in pages if page in found]

    def whole(self, pages: list[int]) -> list[Document]:
        if unread := [page for page in pages if page not in self._read]:
            self._check_time()
            self._read |= dict.fromkeys(unread)
            found = documents.by_id(self._store, unread)
            self._read |= {page: document for page, document in found.items() if self._passes(document)}
        return [document for page in pages if (document := self._read[page]) is not None]

    def gradually(self, pages: list[int]) -> Iterator[Document]:
        start, size = 0, _FIRST_BATCH
        while batch := pages[start : start + size]:
            yield from self.whole(batch)
            start, size = start + size, size * 2

    def _passes(self, document: Document) -> bool:
        check = self._filters if any(document.id in pages for pages in self._vouched) else self._required
        return not conjuncts(check) or matches(check, document)

    def _check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise TooSlow
