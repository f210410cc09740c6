"""Stands between the store and a fetcher: it holds back jobs that must wait, and reports that are in doubt."""

import time
from typing import TYPE_CHECKING

from zfse.backoff import asked_wait
from zfse.crawl.controls import Controls
from zfse.crawl.doubts import Doubts
from zfse.outcomes import Outcome
from zfse.reports import Failure, Job, Report
from zfse.session import Session
from zfse.store import copies, rests
from zfse.store.visits import host_in, key_of

if TYPE_CHECKING:
    from zfse.crawl.fetcher import Fetcher


class Dispatcher:
    """Each job gets one report. Those of controls are extra, and come only if they must be stored."""

    def __init__(self, session: Session, fetcher: "Fetcher", *, paced: bool = False) -> None:
        """`paced`: the jobs' source keeps pauses between a site's pages, which no control may break."""
        store = self._store = session.store
        self._fetcher, self._paced = fetcher, paced
        self._controls = Controls(store)
        self.doubts = Doubts(store, self._controls, session.config.general.connection_protocol)
        self._resting: list[Report] = []
        self._fetching = 0
        self.open_jobs = 0
        fetcher.rest(rests.of_addresses(store))

    @property
    def busy(self) -> bool:
        return bool(self.open_jobs or self._fetching)

    def submit(self, jobs: list[Job]) -> None:
        if not jobs:
            return
        self.open_jobs += len(jobs)
        resting = rests.of_hosts(self._store, [_host(job) for job in jobs])
        stored = copies.good(self._store, [key_of(job) for job in jobs])
        free = []
        for job in jobs:
            if wait := resting.get(_host(job)):
                failure = Failure(Outcome.RATE_LIMITED, "its Retry-After has not passed", wait, postponed=True)
                self._resting.append(Report(job, failure))
                continue
            # Anyone on the way can answer over HTTP, so that stands in for HTTPS only as the page's last chance.
            copy = stored.get(key_of(job))
            if copy and job.kind.is_page and copy.scheme == "https" and copy.outlives_a_failure:
                job.scheme = "https"
            free.append(job)
        if self._paced:
            self._controls.spared.update(job.domain.name for job in jobs)
        self._start(free)

    def work(self, seconds: float) -> list[Report]:
        """Let up to this much time pass, and give the reports that may be stored."""
        if self._fetching or not self.open_jobs:
            self._fetcher.work(seconds)
        self._collect()
        self._start(self.doubts.settle(idle=not self._fetching))
        return self._take()

    def stop(self) -> list[Report]:
        """What is finished and beyond suspicion."""
        self._collect()
        self.doubts.abandon()
        return self._take()

    def _start(self, jobs: list[Job]) -> None:
        for job in jobs:
            job.issued = time.monotonic()
        if jobs:
            self._fetcher.submit(jobs)
            self._fetching += len(jobs)

    def _collect(self) -> None:
        reports = self._fetcher.reports()
        self._fetching -= len(reports)
        hosts, addresses = {}, {}
        for report in reports:
            result = report.result
            if isinstance(result, Failure) and result.retry_after and not result.postponed:
                hosts[_host(report.job)] = asked_wait(result)
            if report.address_rest:
                addresses[report.address] = report.address_rest
            if report.crawl_delay:
                self._controls.spared.add(report.job.domain.name)
        rests.add(self._store, "host", hosts)
        rests.add(self._store, "address", addresses)
        self.doubts.add(reports)

    def _take(self) -> list[Report]:
        reports, self._resting = self._resting + self.doubts.take(), []
        self.open_jobs -= sum(not report.job.control for report in reports)
        return reports


def _host(job: Job) -> str:
    return host_in(key_of(job))
