"""The link graph as callers see it."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any, get_args

from zfse.config import Config
from zfse.errors import UsageError
from zfse.graph import paths
from zfse.graph.addresses import hashed
from zfse.graph.api import Join, Level, Map, MapSite, Node, Ranking, RootPath
from zfse.graph.pages import PageLinks
from zfse.graph.refresh import ranked, up_to_date
from zfse.lists.roots import root, root_targets
from zfse.store import Store, browse, documents, graph_pages, graph_ranks, graph_sites, open_store
from zfse.store.standing import Standing

_JOINS_ON_A_MAP = 20


class Graph:
    """The links between the indexed pages of a workspace."""

    def __init__(self, config: Config) -> None:
        self._config = config

    def rank(
        self,
        iterations: int | None = None,
        level: Level = "site",
        on_iteration: Callable[[int, float], object] | None = None,
    ) -> Ranking:
        """Go on from the stored ranks until they converge. `on_iteration` gets each number and mean change."""
        if iterations is not None and iterations < 1:
            raise UsageError("iterations must be at least 1.")
        with self._current() as store:
            ranking = ranked(self._config, store, level).rank(iterations, on_iteration)
            if level == "site":
                store.remember("graph_ranked", store.recall("graph_version") if ranking.converged else None)
            return ranking

    def reset(self) -> None:
        """Give all nodes the same rank again."""
        with self._current() as store, store.write():
            for level in get_args(Level):
                graph_ranks.clear(store, level)
            store.remember("graph_ranked", None)

    def dump(self, level: Level = "site") -> Iterator[Node]:
        """The nodes with in-links, best first."""
        with open_store(self._config.paths.store) as store:
            with self._current_in(store):
                graph = ranked(self._config, store, level)
            yield from graph.nodes()  # without the lock, so that a slow reader holds up no crawl

    def export(self, top: int = 100, level: Level = "site") -> dict[str, Any]:
        """The best nodes and the links among them, as node-link data."""
        if top < 1:
            raise UsageError("top must be at least 1.")
        with self._current() as store:
            return ranked(self._config, store, level).node_link(top)

    def joins(self, limit: int | None = None) -> list[Join]:
        """The first pages reached from two or more roots, nearest first."""
        with self._current() as store:
            return _joins(store, limit)

    def map(self, top: int) -> Map:
        """So many sites and the links among them, with the nearest joins, as of the last run."""
        with open_store(self._config.paths.store) as store:
            joins = _joins(store, _JOINS_ON_A_MAP)
            rows = browse.map_sites(store, [join.document.site for join in joins[: top // 4]], top)
            names = {row.node: row.name for row in rows}
            links = [(names[source], names[target]) for source, target in browse.links_among(store, list(names))]
        sites = [MapSite(row.name, row.in_links, row.rank, bool(row.root), bool(row.join)) for row in rows]
        return Map(sites, links, joins)

    def paths(self, url: str) -> list[RootPath]:
        """A shortest path to a page from each root that has one, shortest first."""
        with self._current() as store:
            links = PageLinks(store)
            if not (page := links.addresses.page(hashed(root(url).key))):
                raise UsageError(f"{url:.200} is not an indexed page. `zfse why` tells what became of its site.")
            return _with_urls(
                store, paths.paths_to(page, links.pages(root_targets(self._config.paths.roots)), links.every)
            )

    def links_in(self, site: str, limit: int = 50, offset: int = 0) -> list[str]:
        """The indexed sites that link to a site, the best ranked first, as of the last run."""
        with open_store(self._config.paths.store) as store:
            return graph_sites.neighbours(store, site, limit, offset, inbound=True)

    def links_out(self, site: str, limit: int = 50, offset: int = 0) -> list[str]:
        """The indexed sites that a site links to, the best ranked first, as of the last run."""
        with open_store(self._config.paths.store) as store:
            return graph_sites.neighbours(store, site, limit, offset, inbound=False)

    @contextmanager
    def _current(self) -> Iterator[Store]:
        with open_store(self._config.paths.store) as store, self._current_in(store):
            yield store

    @contextmanager
    def _current_in(self, store: Store) -> Iterator[None]:
        standing = Standing(store).version
        with up_to_date(self._config, store):
            yield
        # Catching up may have changed what the indexes hold of a page's standing.
        changed = documents.count_changes_after(store, store.recall("graph_cursor") or 0)
        if changed or Standing(store).version != standing:
            from zfse.search.indexes import Indexes

            with closing(Indexes(self._config, store)) as indexes:
                indexes.catch_up(quick_only=True)


def _joins(store: Store, limit: int | None) -> list[Join]:
    meetings = {meeting[0][-1]: meeting for meeting in graph_pages.joins(store, limit)}
    found = documents.by_id(store, meetings)
    return [Join(found[page], _with_urls(store, meeting)) for page, meeting in meetings.items() if page in found]


def _with_urls(store: Store, found: list[paths.Path]) -> list[RootPath]:
    urls = graph_pages.urls(store, [page for path in found for page in path])
    return [RootPath([urls[page] for page in path]) for path in found]
