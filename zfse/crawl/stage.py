"""The half of a crawl that faces the store: it hands out jobs, records their reports and keeps the indexes near."""

import logging
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from itertools import islice
from typing import TYPE_CHECKING, Protocol

from zfse.backoff import DAY
from zfse.crawl.dispatcher import Dispatcher
from zfse.crawl.net.addresses import read_parked
from zfse.crawl.recorder import Recorded, Recorder
from zfse.errors import ZfseError
from zfse.outcomes import Outcome
from zfse.progress import Stage, size
from zfse.reports import Capture, Job, Report
from zfse.search.indexes import Indexes
from zfse.session import Session
from zfse.store import gauges, hosts, schedule

if TYPE_CHECKING:
    from zfse.crawl.fetcher import Fetcher

log = logging.getLogger(__name__)

VERY_LARGE = 100_000  # sites
DISK_RESERVE = 200_000_000  # bytes; SQLite needs room to finish a transaction, and so does the rest of the machine
_ROUND = 0.25  # seconds between writes
_SHORT_ROUND = 0.1  # when the source's next jobs may depend on the last reports
_MOST_PASSES = 5  # Each redirect to a new site needs another, and a hostile server never runs out of new names.
_INDEX_SLICE = 0.2
_INDEX_LAG = 30.0  # seconds after which indexing no longer waits for an idle CPU


class JobSource(Protocol):
    def take(self, count: int) -> list[Job]:
        """Up to `count` jobs that may start now."""

    def recorded(self, batch: list[Recorded]) -> None:
        """Called inside the transaction that stores the batch."""

    def finished(self) -> bool:
        """Asked when nothing is in flight. False means that there will be more jobs in time."""


class Jobs:
    """A source whose jobs are known beforehand."""

    def __init__(self, jobs: Iterator[Job]) -> None:
        self._jobs = jobs

    def take(self, count: int) -> list[Job]:
        return list(islice(self._jobs, count))

    def recorded(self, batch: list[Recorded]) -> None:
        pass

    def finished(self) -> bool:
        return True


def crawl(session: Session, fetcher: "Fetcher | None" = None) -> list[str]:
    """Visit the sites that are due, and then the new ones that they redirect to. Gives what `run_jobs` does."""
    follow_settings(session)
    store, general, now = session.store, session.config.general, time.time()
    due = schedule.count_due(store, VERY_LARGE)
    if not due:
        return []
    if due >= VERY_LARGE:
        log.warning(
            "A crawl this large can swamp a home router and draw abuse reports, so use a rented server. "
            "`zfse run --sample 1000` forecasts its cost."
        )
        due = schedule.estimate_due(store)
    with ExitStack() as stack:
        stage = stack.enter_context(Stage("Crawling", due, "sites"))
        fetcher = fetcher or stack.enter_context(closing(_local_fetcher(session)))
        for _ in range(_MOST_PASSES):
            jobs = schedule.due_jobs(store, general.home_read_limit, general.read_limit, now)
            problems = run_jobs(session, Jobs(jobs), stage, fetcher)
            if not problems and hosts.any_junk(store):
                jobs = schedule.due_jobs(store, general.home_read_limit, general.read_limit, now, on_junk_hosts=True)
                problems = run_jobs(session, Jobs(jobs), stage, fetcher)
            due = schedule.count_due(store, now=schedule.AT_ONCE)
            if problems or not due:
                break
            now, stage.total = schedule.AT_ONCE, stage.done + due
    return problems


def follow_settings(session: Session) -> None:
    general = session.config.general
    lengths = f"{general.min_content_length_in_bytes} {general.max_content_length_in_bytes}"
    grounds = {
        Outcome.TOO_SHORT: lengths,
        Outcome.TOO_LONG: lengths,
        Outcome.PRIVATE_ADDRESS: " ".join(general.allow_networks),
        Outcome.PARKED_ADDRESS: " ".join(read_parked(session.config.paths.rules)),
    }
    recrawl_after = int(general.recrawl_after_days * DAY)
    schedule.follow_settings(session.store, general.home_read_limit, recrawl_after, grounds)


def run_jobs(session: Session, source: JobSource, stage: Stage, fetcher: "Fetcher | None" = None) -> list[str]:
    """Fetch, judge and record the source's jobs until it is finished. Whatever ends it, finished work is kept.

    Gives the troubles on our own side that it met. If nothing else is met any more, it ends early.
    """
    recorder, kept = Recorder(session, source.recorded), 0
    known_ahead = isinstance(source, Jobs)
    with ExitStack() as stack:
        fetcher = fetcher or stack.enter_context(closing(_local_fetcher(session)))
        dispatcher = Dispatcher(session, fetcher, paced=not known_ahead)
        # Most of a spider's pages get anchor text when it ends, and would be indexed twice.
        indexing = stack.enter_context(closing(_Indexing(session, eager=known_ahead)))
        outside = _Outside(session)
        try:
            while True:
                outside.check(fetcher)
                if fetcher.room and not dispatcher.doubts.hopeless:
                    dispatcher.submit(source.take(fetcher.room))
                if not dispatcher.busy:
                    if recorder.record([], last=True):
                        continue
                    if dispatcher.doubts.hopeless or source.finished():
                        return list(dispatcher.doubts.problems.values())
                reports = dispatcher.work(_ROUND if known_ahead else _SHORT_ROUND)
                recorder.record(reports)
                new_pages = sum(map(_is_kept, reports))
                kept += new_pages
                if known_ahead and stage.total:
                    begun = max(stage.done + len(reports) + dispatcher.open_jobs, 1)
                    stage.least_left = fetcher.seconds_needed(max(stage.total / begun - 1, 0))
                stage.advance(len(reports), f"{kept:,} pages kept")
                indexing.take_turn(new_pages, stage.seconds_left)
        except KeyboardInterrupt:
            with suppress(ZfseError):
                recorder.record(dispatcher.stop(), last=True)
            raise


def _local_fetcher(session: Session) -> "Fetcher":
    # Imported here so that a run with nothing due loads neither network code nor the page reader.
    from zfse.crawl.fetcher import LocalFetcher

    return LocalFetcher(session.config, session.judge)


def _is_kept(report: Report) -> bool:
    return isinstance(report.result, Capture) and report.result.verdict.outcome == Outcome.INDEXED


class _Outside:
    """Watches what changes beside a crawl: the free disk, and the sites that `zfse block` marks."""

    def __init__(self, session: Session) -> None:
        self._store, self._cache = session.store, session.config.paths.cache
        self._version: int | None = None

    def check(self, fetcher: "Fetcher") -> None:
        if (free := shutil.disk_usage(self._cache).free) < DISK_RESERVE:
            raise ZfseError(
                f"The disk that holds {self._cache} has only {size(free)} left, so the crawl has stopped. "
                "Nothing is lost: make room (`zfse compact` may help) and run it again."
            )
        if (version := gauges.outside_version(self._store)) != self._version:
            self._version = version
            fetcher.block(schedule.blocked(self._store))


class _Indexing:
    """Indexes while the crawl waits for the network, and otherwise only when searches would lag too far behind."""

    def __init__(self, session: Session, *, eager: bool) -> None:
        self._indexes, self._eager = Indexes(session.config, session.store), eager
        self._indexes.prepare()  # An indexer that cannot start says so now.
        self._behind_since: float | None = None
        self._since = time.monotonic(), time.process_time()

    def close(self) -> None:
        self._indexes.close()

    def take_turn(self, new_pages: int, seconds_left: float | None) -> None:
        now = time.monotonic()
        idle = time.process_time() - self._since[1] < 0.5 * (now - self._since[0])
        if new_pages and not self._behind_since:
            self._behind_since = now
        if idle and self._eager:
            lag = 1.0  # Even an idle CPU lets pages gather for a moment, since each commit to an index has its price.
        elif seconds_left is not None and seconds_left < _INDEX_LAG:
            lag = 2 * _INDEX_LAG  # A crawl ends by waiting for its slowest sites, and that time is free.
        else:
            lag = _INDEX_LAG
        if self._behind_since and now - self._behind_since > lag:
            self._indexes.catch_up(seconds=_INDEX_SLICE, quick_only=True)
            if time.monotonic() - now < _INDEX_SLICE:
                self._behind_since = None
        self._since = time.monotonic(), time.process_time()
