"""The methods of `Workspace` that fill the index."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from msgspec.structs import replace

from zfse import activity
from zfse.config.paths import PathLike
from zfse.errors import UsageError, ZfseError
from zfse.facades.asking import Asking

if TYPE_CHECKING:
    from zfse.pipeline import RunSummary
    from zfse.spider.api import SpiderSummary
    from zfse.upkeep.dry_run import Change


class Filling(Asking):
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
        from zfse.lists.roots import root_targets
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
            if spider and not until and root_targets(self.paths.roots):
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
            best = [result.document.url for result in self.search(from_query, exact=True)]
            if not best:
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
