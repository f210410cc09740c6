"""Which searchable page a link leads to."""

from array import array
from bisect import bisect_left
from functools import lru_cache
from hashlib import blake2b

from zfse.names import page_key
from zfse.store import Store, frontier, graph_pages
from zfse.urls import canonical

_MAX_MOVES = 5


@lru_cache(maxsize=10_000)
def hashed(key: str) -> int:
    return int.from_bytes(blake2b(key.encode(), digest_size=8).digest(), signed=True)


class Addresses:
    """The searchable pages, of all sites or of one, by the hash of every key that leads to them.

    They stand in sorted arrays, since a dict of a large zone's pages would take gigabytes.
    """

    def __init__(self, store: Store, only_site: str | None = None) -> None:
        import numpy as np

        self.pages, hashes = array("i"), array("q")
        other_pages, other_hashes = array("i"), array("q")
        for page, key, url in graph_pages.searchable(store, only_site):
            self.pages.append(page)
            hashes.append(hashed(key))
            # A home page may stand at /en/, and an imported page at a URL with tracking parameters.
            may_differ = not url.endswith(key) or "?" in key or "%" in key
            target = canonical(url) if may_differ else None
            if target:
                other_pages.append(page)
                other_hashes.append(hashed(target.key))
        hashes += other_hashes  # Of equal ones the first is found, which is a page's own key.
        self._sorted_pages = np.asarray(self.pages + other_pages)[np.argsort(hashes, kind="stable")].data
        np.asarray(hashes).sort()
        self._hashes = hashes

        self._moved: dict[int, int] = {}
        moves = [(hashed(key), hashed(page_key(url))) for key, url in frontier.moves(store, only_site)]
        for _ in range(_MAX_MOVES):
            self._moved |= {old: found for old, new in moves if (found := self.page(new)) and not self.page(old)}

    def page(self, key_hash: int) -> int | None:
        at = bisect_left(self._hashes, key_hash)
        if at < len(self._hashes) and self._hashes[at] == key_hash:
            return self._sorted_pages[at]
        return self._moved.get(key_hash)
