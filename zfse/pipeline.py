"""`zfse run`: whatever work is outstanding, stage by stage."""

from collections.abc import Callable
from contextlib import closing, nullcontext
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from zfse.backoff import DAY
from zfse.filters.chain import announce_plugins
from zfse.filters.refilter import refilter
from zfse.filters.repeats import find_repeats
from zfse.session import Session
from zfse.spider.settings import Spider
from zfse.spider.standing import check_queries, follow_matches, has_spidered
from zfse.store import fates, schedule
from zfse.store.clock import follow_clock
from zfse.store.fates import Status
from zfse.zones.loading import load_zones

if TYPE_CHECKING:
    from zfse.crawl.fetcher import Fetcher


class RunSummary(Struct, frozen=True):
    status: Status
    waiting: int  # sites that a later run will try again
    problems: list[str]  # zone files that failed or were refused, and trouble on our side; all other work was done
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
    check_queries(session.config)
    session.screen.follow_filters()
    problems = load_zones(session, confirmed=confirmed)
    session.screen.follow_lists()
    session.screen.trial.note_passed()
    if until != "zones":
        _follow_clock(session)
        refilter(session.store, session.judge)
        if retry:
            schedule.retry_now(session.store)
        forecast, troubles = _crawl(session, sample, elsewhere)
        problems += troubles
        refilter(session.store, session.judge)  # for the pages that have returned
        if sample is None:
            problems += _follow_sites(session)
        update_indexes(session)
    return RunSummary(fates.status(session.store), schedule.count_waiting(session.store), problems, forecast)


def follow_config(session: Session) -> None:
    """Apply changed filters and lists to what is stored, before other work adds to it."""
    announce_plugins(session.config)
    session.screen.follow_filters()
    session.screen.follow_lists()
    _follow_clock(session)
    refilter(session.store, session.judge)


def _follow_clock(session: Session) -> None:
    follow_clock(session.store, session.config.general.recrawl_after_days * DAY)


def update_indexes(session: Session) -> None:
    from zfse.graph.refresh import refresh_graph
    from zfse.search.indexes import Indexes

    find_repeats(session.store)
    refresh_graph(session.config, session.store)
    with closing(Indexes(session.config, session.store)) as indexes:
        indexes.catch_up()


def _follow_sites(session: Session) -> list[str]:
    has_queries = bool(session.config.table(Spider).follow)
    if not (has_queries or has_spidered(session.store)):
        return []
    from zfse.spider.stage import take_news

    if has_queries:
        update_indexes(session)
        follow_matches(session.config, session.store)
    return take_news(session)


def _crawl(
    session: Session, sample: int | None, elsewhere: "Callable[[], Fetcher] | None"
) -> tuple[str | None, list[str]]:
    """Gives the forecast, if there is one, and the troubles on our own side."""
    # Imported here so that `--until zones` loads no network code.
    from zfse.crawl.stage import crawl

    if sample is not None:
        from zfse.crawl.sample import crawl_sample

        forecast, troubles = crawl_sample(session, sample)
        return None if troubles else str(forecast), troubles
    with closing(elsewhere()) if elsewhere else nullcontext() as fetcher:
        return None, crawl(session, fetcher)
