"""The Python API. The command line and the web interface do their work through it."""

# Each method imports its own stage, so that a quick command does not pay for a crawler.

import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Literal, Self

from msgspec.structs import replace

from zfse import activity
from zfse.config.paths import PathLike
from zfse.errors import ConfigError, UsageError, ZfseError
from zfse.facades.folder import Folder
from zfse.facades.queries import Queries
from zfse.facades.roots import Roots
from zfse.facades.settings import Settings
from zfse.facades.sites import Sites
from zfse.facades.work import Work
from zfse.facades.zones import Zones
from zfse.store import fates
from zfse.store.fates import Status

if TYPE_CHECKING:
    from zfse.config.catalogue import HandlerHelp
    from zfse.graph.queries import Graph
    from zfse.model import Document
    from zfse.pipeline import RunSummary
    from zfse.search.api import Result, Results
    from zfse.search.engine import Engine
    from zfse.spider.api import SpiderSummary, Story
    from zfse.starter import Preset
    from zfse.upkeep.dry_run import Change
    from zfse.upkeep.export import Format
    from zfse.upkeep.purge import Compaction

log = logging.getLogger(__name__)


class Workspace(Folder):
    """A folder with a config.toml. Further keyword arguments override the keys of [General]."""

    def __init__(self, root: PathLike | None = None, **options: Any) -> None:
        """The options `config`, `cache` and `zone_files` say where those are."""
        super().__init__(root, **options)
        self.queries = Queries(self)
        self.roots = Roots(self)
        self.settings = Settings(self)
        self.sites = Sites(self)
        self.work = Work(self)
        self.zones = Zones(self)
        self._searching = threading.local()

    @classmethod
    def init(cls, root: PathLike = ".", preset: "Preset | None" = None) -> Self:
        """Write whatever a workspace lacks, and open it."""
        workspace = cls(root)
        workspace.settings.write_missing(preset)
        return workspace

    # Filling the index

    def run(
        self,
        *,
        until: Literal["zones"] | None = None,
        sample: int | None = None,
        retry: bool = False,
        confirmed: bool = False,
        workers: int | None = None,
        scheduler: str | None = None,
        spider: int = 0,
    ) -> "RunSummary":
        """Do whatever work is outstanding, and then follow links from the roots for `spider` pages.

        `confirmed` accepts a zone file that is much smaller than the last.
        """
        from zfse.pipeline import run, update_indexes
        from zfse.session import session

        config, cluster = self.config, None
        if workers or scheduler:
            if sample or (workers and scheduler):
                raise UsageError("Choose one of --sample, --workers and --scheduler.")
            from zfse.cluster import cluster_fetcher

            cluster = cluster_fetcher(config, workers=workers, scheduler=scheduler)
        with session(config) as work:
            summary = run(work, until=until, sample=sample, retry=retry, confirmed=confirmed, elsewhere=cluster)
            if spider and not until and self.roots():
                from zfse.spider import stage

                stage.spider(work, [], pages=spider)
                update_indexes(work)
                summary = replace(summary, status=self.status())
        activity.note_problems(self.paths, summary.problems)
        return summary

    def dry_run(self) -> "list[Change]":
        """What the present filters would change."""
        from zfse.upkeep.dry_run import dry_run

        return dry_run(self.config)

    def spider(
        self,
        roots: Iterable[str] = (),
        *,
        from_query: str | None = None,
        from_file: PathLike | None = None,
        **options: Any,
    ) -> "SpiderSummary":
        """Follow links. The options are `pages`, `depth`, `stay`, `parse`, `on_page` and the keys of [Spider]."""
        from zfse.lists.bookmarks import roots_in
        from zfse.pipeline import follow_config, update_indexes
        from zfse.session import session
        from zfse.spider.stage import spider

        starts = [roots] if isinstance(roots, str) else list(roots)
        if from_file is not None:
            starts += roots_in(Path(from_file))
        if from_query is not None:
            if not (best := [result.document.url for result in self.search(from_query, exact=True)]):
                raise ZfseError(f'No indexed page matches "{from_query}", so there is nowhere to start.')
            starts += best
        with session(self.config) as work:
            follow_config(work)
            summary = spider(work, starts, **options)
            update_indexes(work)
        return summary

    def import_warc(self, *files: PathLike) -> int:
        """Take pages from web archives in place of a crawl. Gives their number."""
        from zfse.archives.importing import import_archives
        from zfse.pipeline import follow_config, update_indexes
        from zfse.session import session

        with session(self.config) as work:
            follow_config(work)
            try:
                count = import_archives(work, [Path(file) for file in files])
            except ZfseError:
                update_indexes(work)  # The pages before the fault are kept.
                raise
            update_indexes(work)
        return count

    # Asking it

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

    # Looking after it

    def block(self, domain: str) -> str:
        """Take a site out of results and crawls. Gives the site's name."""
        from zfse.upkeep.one_site import block

        return block(self.config, domain)

    def unblock(self, domain: str) -> str:
        """Undo `block`. Gives the site's name."""
        from zfse.upkeep.one_site import unblock

        return unblock(self.config, domain)

    def keep(self, domain: str, *, undo: bool = False) -> str:
        """Index a site whatever the filters say. Gives the site's name."""
        from zfse.upkeep.one_site import keep

        return keep(self.config, domain, undo=undo)

    def backup(self, file: PathLike, *, indexes: bool = True) -> None:
        """Without `indexes` the file is smaller, and they are rebuilt after a restore."""
        from zfse.upkeep.backup import backup

        try:
            named = [path for step in self.config.steps for path in step.files()]
        except ConfigError as error:  # A backup is wanted most when something is broken.
            if not self.paths.config.exists():
                raise
            log.warning("%s The backup may lack files that only handlers' options name.", error)
            named = []
        backup(self.paths, named, Path(file), indexes=indexes)

    def restore(self, file: PathLike, *, overwrite: bool = False) -> None:
        from zfse.session import session
        from zfse.upkeep.backup import restore

        self.close()
        restore(self.paths, Path(file), overwrite=overwrite)
        if overwrite:  # A list that is newer than the backup has stayed, and its blocks must hold at once.
            with suppress(ConfigError), session(self.config, exclusive=False) as work:
                work.screen.follow_lists()

    def compact(self) -> "Compaction":
        from zfse.upkeep.purge import compact

        return compact(self.config.paths)

    def purge(self) -> None:
        """Forget every crawl. What the user wrote stays."""
        from zfse.upkeep.purge import purge

        self.close()
        purge(self.config.paths)

    def close(self) -> None:
        """Close the files that this thread's searches hold open."""
        if held := vars(self._searching):
            with closing(held["engine"]):
                held.clear()
