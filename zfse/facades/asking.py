"""The methods of `Workspace` that read: searches, fates, exports."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any, BinaryIO

from zfse.config.paths import PathLike
from zfse.errors import ConfigError, UsageError
from zfse.facades.folder import Folder
from zfse.facades.queries import Queries
from zfse.store import fates
from zfse.store.fates import Status

if TYPE_CHECKING:
    from zfse.config.catalogue import HandlerHelp
    from zfse.graph.queries import Graph
    from zfse.model import Document
    from zfse.search.api import Result, Results
    from zfse.search.engine import Engine
    from zfse.spider.api import Story
    from zfse.upkeep.export import Format


class Asking(Folder):
    def __init__(self, root: PathLike | None = None, **options: Any) -> None:
        super().__init__(root, **options)
        self.queries = Queries(self)
        self._searching = threading.local()

    @property
    def engine(self) -> "Engine":
        """This thread's search engine, for the present configuration."""
        from zfse.search.engine import Engine

        config, local = self.config, self._searching
        if getattr(local, "config", None) is not config:
            self.close()
            local.engine, local.config = Engine(config), config
        return local.engine  # type: ignore[no-any-return]

    def search(self, query: str, *, limit: int = 10, offset: int = 0, exact: bool = False) -> "Results":
        meant = self.queries.likely_meaning(query)
        try:
            results = self.engine.search(query, limit=limit, offset=offset, exact=exact)
        except UsageError as error:
            if meant and not isinstance(error, ConfigError):
                raise UsageError(f"{error} Did you mean: {meant}") from None
            raise
        results.suggestion = meant or results.suggestion
        return results

    def count(self, query: str) -> int:
        """The `total` that a search would give, for less work."""
        return self.engine.count(query)

    def count_pages(self, sites: Iterable[str]) -> dict[str, int]:
        """How many pages of each are indexed."""
        return self.engine.count_pages(sites)

    def newest(self, query: str, limit: int) -> "Results":
        """The exact matches that were indexed last."""
        return self.engine.search(query, limit=limit, exact=True, newest_first=True)

    def surprise(self) -> "Document | None":
        """A page at random."""
        return self.engine.surprise()

    def rank(self, query: str) -> "Results":
        """Search, and replace cache/ranking/output.txt with the results."""
        results = self.search(query, limit=self.config.general.indexer_output_limit)
        self.save_results(results)
        return results

    def save_results(self, results: "Iterable[Result]") -> None:
        from zfse.search.output import save

        save(results, self.paths.output)

    def status(self) -> Status:
        with self.store() as store:
            return fates.status(store)

    def why(self, domain: str, *, live: bool = False, on_step: Callable[[str], None] = lambda step: None) -> "Story":
        """The fate of a site, or of the page at a URL.

        With `live` it is crawled again first, and `on_step` hears of each step.
        """
        from zfse.spider.stories import story
        from zfse.upkeep.one_site import revisit

        if live:
            revisit(self.config, domain, on_step)
        with self.store() as store:
            return story(self.config, store, domain)

    def export(self, outcome: str | None = None) -> Iterator[dict[str, Any]]:
        """Every indexed page, or else every site with the given outcome."""
        from zfse.upkeep.export import records

        with self.store() as store:
            yield from records(store, outcome)

    def export_to(
        self, out: BinaryIO, format: "Format" = "jsonl", outcome: str | None = None, *, compress: bool = False
    ) -> None:
        from zfse.upkeep.export import write

        with self.store() as store:
            write(store, out, format, outcome, compress=compress)

    def export_opml(self, out: BinaryIO, query: str | None = None) -> None:
        """The feeds of all indexed sites, or of those that match."""
        from zfse.spider.opml import write_opml

        with self.store() as store:
            every = (fate.domain.name for fate in fates.with_outcome(store, "indexed"))
            write_opml(store, every if query is None else self.engine.matching_sites(query), out)

    def handlers(self) -> "Sequence[HandlerHelp]":
        from zfse.config.catalogue import catalogue

        return catalogue(self.config if self.paths.config.exists() else self.read_config(""))

    @property
    def graph(self) -> "Graph":
        from zfse.graph.queries import Graph

        return Graph(self.config)

    def close(self) -> None:
        """Close the files that this thread's searches hold open."""
        if held := vars(self._searching):
            with closing(held["engine"]):
                held.clear()
