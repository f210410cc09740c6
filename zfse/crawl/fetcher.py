"""The half of a crawl that needs no store: it fetches jobs and judges their pages."""

import asyncio
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol

import uvloop

from zfse.config import Config
from zfse.crawl.net.addresses import read_parked
from zfse.crawl.net.crawler import Crawler
from zfse.crawl.net.endings import Endings
from zfse.crawl.net.visit import Visit
from zfse.filters.judge import Judging
from zfse.model import Fetch
from zfse.names import home_key, page_key
from zfse.reports import Job, JobKind, Report

_LARGE_FILE = 1 << 20


class Fetcher(Protocol):
    """Turns each submitted job into exactly one report, here or on other machines."""

    @property
    def room(self) -> int:
        """How many more jobs it can use."""

    def seconds_needed(self, more: float) -> float:
        """By the most crowded address, if `more` times the jobs so far are yet to come."""

    def submit(self, jobs: Sequence[Job]) -> None: ...

    def block(self, sites: frozenset[str]) -> None:
        """Report jobs for these sites as `blocked`, without another request."""

    def rest(self, addresses: Mapping[str, float]) -> None:
        """Leave each address alone for so many seconds, and report its sites as postponed."""

    def work(self, seconds: float) -> None:
        """Let this much time pass, or less if every job has its report."""

    def reports(self) -> list[Report]:
        """The reports since the last call. It does not wait."""

    def close(self) -> None: ...


class LocalFetcher:
    """Runs its event loop on the calling thread, during `work` only. Timeouts stand still in between.

    A thread of its own would hand the GIL back and forth at every SQL statement, and so keep the store locked.
    """

    def __init__(self, config: Config, judge: Judging, tell: Callable[[str], None] | None = None) -> None:
        self._judge = judge
        folder = config.paths.cache if config.paths.cache.is_dir() else None
        self.crawler = Crawler(config.general, read_parked(config.paths.rules), self, folder, tell)
        self._reports: list[Report] = []
        self._outstanding, self._until = 0, 0.0
        self._loop = uvloop.new_event_loop()
        self._task = self._loop.create_task(self.crawler.run())
        self._task.add_done_callback(lambda _: self._loop.stop())

    @property
    def room(self) -> int:
        return self.crawler.room

    def seconds_needed(self, more: float) -> float:
        return self.crawler.seconds_needed(more)

    def submit(self, jobs: Sequence[Job]) -> None:
        self._outstanding += len(jobs)
        self.crawler.submit(jobs)

    def ask_each_url_once(self) -> None:
        """From now on, an inner page that is or leads to a URL already asked for ends there without a request."""
        self.crawler.endings = Endings()

    def hand_over(self, route: Callable[[Visit], None]) -> None:
        """From now on, a visit that has found its next address leaves for `route`, unless it is there already."""

        def leave(visit: Visit) -> None:
            route(visit)
            self._count_one_done()

        self.crawler.next_stop = leave

    def resume(self, visits: Sequence[Visit]) -> None:
        """Take on visits that were handed over, here or elsewhere."""
        self._outstanding += len(visits)
        for visit in visits:
            self.crawler.admit(visit)

    def block(self, sites: frozenset[str]) -> None:
        self.crawler.locator.blocked = sites

    def rest(self, addresses: Mapping[str, float]) -> None:
        self.crawler.rests.obey(addresses)

    def work(self, seconds: float) -> None:
        self._until = time.monotonic() + seconds
        self._run_loop(seconds)
        if self._task.done():
            self._task.result()

    def reports(self) -> list[Report]:
        reports, self._reports = self._reports, []
        return reports

    def close(self) -> None:
        # After Ctrl-C, tasks may have been stopped anywhere, and their complaints are of no use.
        self._loop.set_exception_handler(_ignore)
        for _ in range(50):
            tasks = asyncio.all_tasks(self._loop)
            if not tasks:
                break
            for task in tasks:
                task.cancel()
            try:
                self._run_loop(0.005)
            except KeyboardInterrupt:  # the one that is on its way out, raised again by the task group
                continue
        self._loop.close()

    def _run_loop(self, seconds: float) -> None:
        alarm = self._loop.call_later(seconds, self._loop.stop)
        try:
            if _thread_has_loop():  # as in a notebook
                with ThreadPoolExecutor(1) as helper:
                    helper.submit(self._loop.run_forever).result()
            else:
                self._loop.run_forever()
        finally:
            alarm.cancel()

    async def ready(self) -> None:
        while time.monotonic() > self._until:  # However slow the filters are, the store gets its turn.
            self._loop.stop()
            await asyncio.sleep(0)

    def receive(self, report: Report) -> None:
        job, result = report.job, report.result
        if isinstance(result, Fetch) and job.kind.is_page:
            home = job.kind is JobKind.HOME or home_key(job.domain.name) in (page_key(job.url), page_key(result.url))
            result.feed_day = job.feed_day
            report.result = self._judge.capture(job.domain, result, home=home)
        elif isinstance(result, Fetch) and len(result.body) > _LARGE_FILE:
            self._until = 0.0  # It is collected before the next one is unpacked.
        self._reports.append(report)
        self._count_one_done()

    def _count_one_done(self) -> None:
        self._outstanding -= 1
        if not self._outstanding:
            self._loop.stop()


def _thread_has_loop() -> bool:
    try:
        return asyncio.get_running_loop().is_running()
    except RuntimeError:
        return False


def _ignore(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    pass
