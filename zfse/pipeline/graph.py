"""The link graph's stage, and the graph as callers see it."""

import fcntl
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any, get_args

from zfse.config import Config
from zfse.config.steps import fingerprint
from zfse.errors import UsageError, did_you_mean
from zfse.graph import paths
from zfse.graph.api import Join, Level, Node, Ranking, RootPath
from zfse.graph.pages import PageLinks, place_pages
from zfse.graph.roots import root, root_targets
from zfse.graph.sites import follow_changes
from zfse.store import Store, documents, frontier, graph_pages, graph_ranks, graph_sites, open_store

if TYPE_CHECKING:
    from zfse.graph.ranking import Ranked
    from zfse.pipeline.session import Session


def refresh_graph(session: "Session") -> None:
    """Bring all that documents say of the graph up to date. Ranks are left alone unless a ranker may use them."""
    store = session.store
    wanted = any(r.weight and (r.type == "builtin.pagerank_ranker" or not r.builtin) for r in session.config.rankers)
    with _up_to_date(session.config, store) as version:
        if wanted and store.recall("graph_ranked") != version:
            if graph_sites.any_citation(store):
                _ranked(store, "site").rank(None, None)
            else:
                graph_ranks.clear(store, "site")
            store.remember("graph_ranked", version)


@contextmanager
def _up_to_date(config: Config, store: Store) -> Iterator[int]:
    """Gives the graph's version. The graph has a lock of its own, so that its commands work beside a crawl."""
    with (config.paths.cache / "graph.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        version = follow_changes(store)
        roots = root_targets(config.paths.roots)
        state = fingerprint([f"{version} {frontier.count_moves(store)}", *(r.key for r in roots)]) if roots else None
        if store.recall("graph_placed") != state:
            place_pages(store, roots)
            store.remember("graph_placed", state)
        yield version


def _ranked(store: Store, level: Level) -> "Ranked":
    from zfse.graph.ranking import Ranked

    if level not in get_args(Level):
        raise UsageError(f'There is no level "{level}".{did_you_mean(level, get_args(Level))}')
    return Ranked(store, level)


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
            ranking = _ranked(store, level).rank(iterations, on_iteration)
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
                ranked = _ranked(store, level)
            yield from ranked.nodes()  # without the lock, so that a slow reader holds up no crawl

    def export(self, top: int = 100, level: Level = "site") -> dict[str, Any]:
        """The best nodes and the links among them, as node-link data."""
        if top < 1:
            raise UsageError("top must be at least 1.")
        with self._current() as store:
            return _ranked(store, level).node_link(top)

    def joins(self, limit: int | None = None) -> list[Join]:
        """The first pages reached from two or more roots, nearest first."""
        with self._current() as store:
            meetings = graph_pages.joins(store, limit)
            found = documents.by_id(store, (meeting[0][-1] for meeting in meetings))
            return [Join(found[m[0][-1]], _with_urls(store, m)) for m in meetings if m[0][-1] in found]

    def paths(self, url: str) -> list[RootPath]:
        """A shortest path to a page from each root that has one, shortest first."""
        with self._current() as store:
            links = PageLinks(store)
            if not (page := links.addresses.page(root(url).key)):
                raise UsageError(f"{url:.200} is not an indexed page. `zfse why` tells what became of its site.")
            return _with_urls(
                store, paths.paths_to(page, links.pages(root_targets(self._config.paths.roots)), links.every)
            )

    def links_in(self, site: str, limit: int = 50) -> list[str]:
        """The indexed sites that link to a site, the best ranked first, as of the last run."""
        with open_store(self._config.paths.store) as store:
            return graph_sites.neighbours(store, site, limit, inbound=True)

    def links_out(self, site: str, limit: int = 50) -> list[str]:
        """The indexed sites that a site links to, the best ranked first, as of the last run."""
        with open_store(self._config.paths.store) as store:
            return graph_sites.neighbours(store, site, limit, inbound=False)

    @contextmanager
    def _current(self) -> Iterator[Store]:
        with open_store(self._config.paths.store) as store, self._current_in(store):
            yield store

    @contextmanager
    def _current_in(self, store: Store) -> Iterator[None]:
        with _up_to_date(self._config, store):
            yield
        # Catching up may have changed what the indexes hold of a page's standing.
        if documents.count_changes_after(store, store.recall("graph_cursor") or 0):
            from zfse.search.indexes import Indexes

            with closing(Indexes(self._config, store)) as indexes:
                indexes.catch_up(quick_only=True)


def _with_urls(store: Store, found: list[paths.Path]) -> list[RootPath]:
    urls = graph_pages.urls(store, [page for path in found for page in path])
    return [RootPath([urls[page] for page in path]) for path in found]
