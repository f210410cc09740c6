"""The links between pages, and what they say of each page's distance from the roots."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from hashlib import blake2b

from zfse.graph import paths
from zfse.names import page_key
from zfse.store import Store, frontier, graph_pages, graph_sites
from zfse.urls import Target, canonical, followed, is_boilerplate

_BATCH = 1_000
_MAX_MOVES = 5


@lru_cache(maxsize=10_000)
def _hash(key: str) -> int:
    return int.from_bytes(blake2b(key.encode(), digest_size=8).digest(), signed=True)


class Addresses:
    """The searchable pages, of all sites or of one, by every key that leads to them."""

    def __init__(self, store: Store, only_site: str | None = None) -> None:
        self.site: dict[int, str] = {}
        self.by_hash: dict[int, int] = {}
        for page, site, key, url in graph_pages.searchable(store, only_site):
            self.site[page], self.by_hash[_hash(key)] = site, page
            # A home page may stand at /en/, and an imported page at a URL with tracking parameters.
            may_differ = not url.endswith(key) or "?" in key or "%" in key
            target = canonical(url) if may_differ else None
            if target:
                self.by_hash.setdefault(_hash(target.key), page)
        moves = [(_hash(key), _hash(page_key(url))) for key, url in frontier.moves(store, only_site)]
        for _ in range(_MAX_MOVES):
            self.by_hash |= {old: self.by_hash[new] for old, new in moves if new in self.by_hash and old not in self}

    def __contains__(self, hashed: int) -> bool:
        return hashed in self.by_hash

    def page(self, key: str) -> int | None:
        return self.by_hash.get(_hash(key))


class PageLinks:
    """Each page's links are read once, when first asked for. `save` keeps them for later runs."""

    def __init__(self, store: Store) -> None:
        self._store, self.addresses = store, Addresses(store)
        self._unsaved: dict[int, tuple[Sequence[int], Sequence[int]]] = {}

    def pages(self, targets: Sequence[Target]) -> list[int]:
        return list(dict.fromkeys(filter(None, (self.addresses.page(target.key) for target in targets))))

    def every(self, page: int) -> Iterator[int]:
        own, boilerplate = self._hashes(page)
        return filter(None, map(self.addresses.by_hash.get, (*own, *boilerplate)))

    def without_boilerplate(self, page: int) -> Iterator[int]:
        return filter(None, map(self.addresses.by_hash.get, self._hashes(page)[0]))

    def rows(self) -> Iterator[tuple[int, bytes]]:
        yield from ((page, graph_sites.pack(self.every(page))) for page in self.addresses.site)
        self.save()

    def save(self) -> None:
        graph_pages.add_edges(self._store, self._unsaved)
        self._unsaved = {}

    def _hashes(self, page: int) -> tuple[Sequence[int], Sequence[int]]:
        known = self._unsaved.get(page) or graph_pages.edges(self._store, page)
        if known:
            return known
        both: tuple[list[int], list[int]] = [], []
        for target, links in followed(graph_sites.links_on(self._store, page)[1]).items():
            both[is_boilerplate(target, links, self.addresses.site[page])].append(_hash(target.key))
        self._unsaved[page] = both
        if len(self._unsaved) >= _BATCH:
            self.save()
        return both


def place_pages(store: Store, roots: Sequence[Target]) -> None:
    """Store each page's distance from the nearest root, and the joins. They are found afresh, so none is outdated."""
    distances: dict[int, int] = {}
    joins = []
    if roots:
        links = PageLinks(store)
        starts = links.pages(roots)
        distances = paths.distances(starts, links.every)
        if len(starts) > 1:
            joins = paths.joins(starts, links.without_boilerplate, links.addresses.site)
        links.save()
    joined = {meeting[0][-1] for meeting in joins}
    changes = []
    for page, was_distance, was_join in graph_pages.positions(store):
        distance = distances.pop(page, None)
        if distance != was_distance or was_join != (page in joined):
            changes.append((page, distance, page in joined))
    changes += [(page, distance, page in joined) for page, distance in distances.items()]
    with store.write():
        graph_pages.set_positions(store, changes)
        graph_pages.set_joins(store, joins)
