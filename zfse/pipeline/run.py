"""`zfse run`: whatever work is outstanding, stage by stage."""

import logging
from collections.abc import Callable
from contextlib import closing, nullcontext
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from zfse.config import Config
from zfse.pipeline.filters.refilter import refilter
from zfse.pipeline.session import Session
from zfse.pipeline.zones.loading import load_zones
from zfse.store import fates, schedule
from zfse.store.fates import Status

if TYPE_CHECKING:
    from zfse.pipeline.crawl.fetching import Fetcher

log = logging.getLogger(__name__)


class RunSummary(Struct, frozen=True):
    status: Status
    waiting: int  # sites that a later run will try again
    problems: list[str]  # zone files that failed or were refused; all other work was done
    forecast: str | None = None  # of the whole crawl, after a sample


def run(
    session: Session,
    *,
    until: Literal["zones"] | None = None,
    sample: int | None = None,
    retry: bool = False,
    confirmed: bool = False,
    elsewhere: "Callable[[], Fetcher] | None" = None,
) -> RunSummary:
    """`elsewhere` starts a fetcher that takes the place of this process's own."""
    forecast = None
    announce_plugins(session.config)
    session.screen.follow_filters()
    problems = load_zones(session, confirmed=confirmed)
    session.screen.follow_lists()
    session.screen.trial.note_passed()
    if until != "zones":
        refilter(session)
        if retry:
            schedule.retry_now(session.store)
        forecast = _crawl(session, sample, elsewhere)
        update_indexes(session)
    return RunSummary(fates.status(session.store), schedule.count_waiting(session.store), problems, forecast)


def follow_config(session: Session) -> None:
    """Apply changed filters and lists to what is stored, before other work adds to it."""
    announce_plugins(session.config)
    session.screen.follow_filters()
    session.screen.follow_lists()
    refilter(session)


def announce_plugins(config: Config) -> None:
    for step in config.pre_crawl_filters + config.post_crawl_filters:
        if not step.named and not step.builtin:
            log.info("Running %s from %s last in [[%s]].", step.type, step.source.name, step.handler.kind.value)


def update_indexes(session: Session) -> None:
    from zfse.pipeline.graph.refresh import refresh_graph
    from zfse.search.indexes import Indexes

    refresh_graph(session)
    with closing(Indexes(session.config, session.store)) as indexes:
        indexes.catch_up()


def _crawl(session: Session, sample: int | None, elsewhere: "Callable[[], Fetcher] | None") -> str | None:
    # Imported here so that `--until zones` loads no network code.
    from zfse.pipeline.crawl.crawling import crawl

    if sample is not None:
        from zfse.pipeline.crawl.sample import crawl_sample

        return str(crawl_sample(session, sample))
    with closing(elsewhere()) if elsewhere else nullcontext() as fetcher:
        crawl(session, fetcher)
    return None
