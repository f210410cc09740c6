"""The last stage before indexing: brings links, distances and ranks in line with the stored pages."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, get_args

from zfse.config import Config
from zfse.config.steps import fingerprint
from zfse.errors import UsageError, did_you_mean
from zfse.files import locking
from zfse.graph.api import Level
from zfse.graph.pages import place_pages
from zfse.graph.sites import follow_changes
from zfse.lists.roots import root_targets
from zfse.store import Store, frontier, graph_ranks, graph_sites

if TYPE_CHECKING:
    from zfse.graph.ranking import Ranked

SMALL_GRAPH = 20_000  # pages, which are ranked in about a second


def refresh_graph(config: Config, store: Store, *, quickly: bool = False) -> None:
    """Bring all that documents say of the graph up to date. Ranks are left alone unless a ranker may use them.

    `quickly` leaves the new links and the ranks of a large graph to the next refresh.
    """
    whole = not (quickly and graph_sites.has_more_pages(store, SMALL_GRAPH))
    wanted = whole and any(step.weight and step.handler.promise.uses_pagerank for step in config.rankers)
    with up_to_date(config, store, whole=whole) as version:
        if wanted and store.recall("graph_ranked") != version:
            if graph_sites.any_citation(store):
                ranked(config, store, "site").rank(None, None)
            else:
                graph_ranks.clear(store, "site")
            store.remember("graph_ranked", version)


@contextmanager
def up_to_date(config: Config, store: Store, *, whole: bool = True) -> Iterator[int]:
    """Gives the graph's version. The graph has a lock of its own, so that its commands work beside a crawl."""
    with locking(config.paths.cache / "graph.lock"):
        version = follow_changes(store, whole=whole)
        roots = root_targets(config.paths.roots)
        state = fingerprint([f"{version} {frontier.count_moves(store)}", *(r.key for r in roots)]) if roots else None
        if store.recall("graph_placed") != state:
            place_pages(store, roots)
            store.remember("graph_placed", state)
        yield version


def ranked(config: Config, store: Store, level: Level) -> "Ranked":
    from zfse.graph.ranking import Ranked

    if level not in get_args(Level):
        raise UsageError(f'There is no level "{level}".{did_you_mean(level, get_args(Level))}')
    return Ranked(store, level, config.paths.cache)
