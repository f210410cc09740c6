"""The links between pages, and what they say of each page's distance from the roots."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

from zfse.graph import paths
from zfse.graph.addresses import Addresses, hashed
from zfse.store import Store, graph_pages, graph_sites
from zfse.urls import Target, followed, is_boilerplate

_BATCH = 1_000


class PageLinks:
    """Each page's links are read once, when first asked for. `save` keeps them for later runs."""

    def __init__(self, store: Store) -> None:
        self._store, self.addresses = store, Addresses(store)
        self.site = lru_cache(maxsize=100_000)(partial(graph_pages.site, store))
        self._unsaved: dict[int, tuple[Sequence[int], Sequence[int]]] = {}

    def pages(self, targets: Sequence[Target]) -> list[int]:
        return list(dict.fromkeys(filter(None, (self.addresses.page(hashed(target.key)) for target in targets))))

    def every(self, page: int) -> Iterator[int]:
        own, boilerplate = self._hashes(page)
        return filter(None, map(self.addresses.page, (*own, *boilerplate)))

    def without_boilerplate(self, page: int) -> Iterator[int]:
        return filter(None, map(self.addresses.page, self._hashes(page)[0]))

    def rows(self) -> Iterator[tuple[int, bytes]]:
        yield from ((page, graph_sites.pack(self.every(page))) for page in self.addresses.pages)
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
            both[is_boilerplate(target, links, self.site(page))].append(hashed(target.key))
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
            joins = paths.joins(starts, links.without_boilerplate, links.site)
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
