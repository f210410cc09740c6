"""Takes jobs through DNS, the scheduler and their visits, many at once on one event loop."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable, Coroutine, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, Protocol

from zfse.config import General
from zfse.crawl.net.address_client import AddressClient
from zfse.crawl.net.addresses import AddressRules
from zfse.crawl.net.client import Client
from zfse.crawl.net.clock import Clock
from zfse.crawl.net.endings import Endings
from zfse.crawl.net.health import Health
from zfse.crawl.net.limits import affordable_concurrency
from zfse.crawl.net.locator import Locator
from zfse.crawl.net.nameservers import Nameservers, system_servers
from zfse.crawl.net.resolver import Resolver
from zfse.crawl.net.rests import Contact, Miss, Rests
from zfse.crawl.net.scheduler import Scheduler, look_ahead
from zfse.crawl.net.setbacks import Setbacks
from zfse.crawl.net.usage import Usage
from zfse.crawl.net.visit import Result, Visit, begin
from zfse.crawl.net.visitor import Visitor
from zfse.model import Fetch
from zfse.names import host_of
from zfse.outcomes import Outcome, Rejected
from zfse.reports import Failure, Job, JobKind, Report

log = logging.getLogger(__name__)

# Few starts in each turn of the loop keep the turns short, so that a busy CPU slows the intake and not every visit.
_STARTS_PER_TURN = 8
_STALE_ADDRESS = 900
_LONGEST_DOUBTED = 256 << 10  # bytes of a broken body; longer ones are not kept waiting in memory


class Receiver(Protocol):
    async def ready(self) -> None:
        """Returns when it has time for a page, so a slow receiver slows the crawl."""

    def receive(self, report: Report) -> None:
        """Each job's report comes once. A page is in it as a `Fetch`."""


class Crawler:
    """Keep `run()` going, and `submit` jobs while there is `room`."""

    def __init__(
        self,
        general: General,
        parked: Sequence[str],
        receiver: Receiver,
        folder: Path | None = None,
        tell: Callable[[str], None] | None = None,
    ) -> None:
        self.next_stop: Callable[[Visit], None] = self.admit  # gets each visit that has found its next address
        self._scheme, self._receiver = general.connection_protocol, receiver
        self._concurrency = affordable_concurrency(general.concurrent_connections)
        self.usage = Usage(self._concurrency)
        self._clock, rules = Clock(), AddressRules(general.networks(), parked)
        nameservers = Nameservers(general.resolvers() or system_servers(), self._clock)
        self.health = Health(nameservers, self._clock)
        self.client = Client(general, self._clock, self._concurrency, self.health.connected)
        self.locator = Locator(Resolver(nameservers, self.health, rules), tell)
        self.rests = Rests()
        self.endings: Endings | None = None
        self._visitor = Visitor(general, rules, receiver.ready, tell)
        self._scheduler = Scheduler[Visit](self._concurrency, general.connections_per_address, folder)
        self._unlocated: deque[Visit] = deque()
        self._locating = 0
        self._setbacks = Setbacks(self, self._scheme, self._concurrency)
        self._stirred = asyncio.Event()
        self._tasks = asyncio.TaskGroup()
        self._new: list[Job] = []
        self._first_hosts: list[str] = []

    @property
    def room(self) -> int:
        """How many more jobs it can use. DNS runs ahead, so that dead names hold no connection slot."""
        unlocated = len(self._new) + len(self._unlocated) + self._locating
        waiting = unlocated + self._scheduler.in_memory + self._setbacks.in_doubt
        return max(look_ahead(self._concurrency) - waiting, 0)

    def seconds_needed(self, more: float) -> float:
        return self._scheduler.seconds_needed(more)

    def submit(self, jobs: Sequence[Job]) -> None:
        self._new += jobs
        if not self.health.started:
            self._first_hosts += [host_of(job.url) or job.domain.name for job in jobs]
        self._stirred.set()

    def admit(self, visit: Visit) -> None:
        """Queue a visit for its address."""
        self._scheduler.add(visit.address, visit)
        if not self.health.started:
            self._first_hosts.append(visit.target.host)
        self._stirred.set()

    async def run(self) -> None:
        """Work until cancelled. Raises if there is no network to begin with, or none for long."""
        try:
            with closing(self._scheduler), closing(self.client.idle):
                async with self._tasks:
                    self.spawn(self._clock.run())
                    self.spawn(self.health.watch())
                    while True:
                        await self._stirred.wait()
                        while self._first_hosts:
                            hosts, self._first_hosts = self._first_hosts, []
                            await self.health.start(hosts)
                        await self.health.up.wait()
                        self._stirred.clear()
                        self._start_some()
                        await asyncio.sleep(0)
        except ExceptionGroup as group:
            raise group.exceptions[0] from None

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.create_task(work)

    def look_up(self, visit: Visit) -> None:
        """Queue a visit for DNS, ahead of new jobs."""
        self._unlocated.appendleft(visit)
        self._stirred.set()

    def route(self, visit: Visit) -> None:
        self.next_stop(visit)
        self._stirred.set()

    def deliver(self, visit: Visit, result: Result) -> None:
        if self.endings:
            self.endings.note(visit, result)
        report = visit.report(result)
        rest = self.rests.at(visit.address)
        if rest and rest.asked_for:
            report.address_rest = rest.seconds_left
        self._receiver.receive(report)
        self._stirred.set()

    def _start_some(self) -> None:
        for job in self._new:
            try:
                self._unlocated.append(begin(job, self._scheme))
            except Rejected as rejection:
                self._receiver.receive(Report(job, Failure(rejection.outcome, rejection.detail)))
        self._new = []
        for _ in range(_STARTS_PER_TURN):
            locate = bool(self._unlocated) and self._locating < self._concurrency
            if locate:
                self._locating += 1
                self.spawn(self._enqueue(self._unlocated.popleft()))
            # A resting address gives up its whole queue at once, which must not all wait in memory.
            admitted = self._scheduler.take() if self._setbacks.in_doubt < look_ahead(self._concurrency) else None
            if admitted:
                self.spawn(self._stay(*admitted))
            elif not locate:
                return
        self._stirred.set()

    async def _enqueue(self, visit: Visit) -> None:
        began = time.monotonic()
        try:
            await self.locator.locate(visit)
            self.route(visit)
        except Rejected as rejection:
            self.deliver(visit, visit.failure(rejection))
        finally:
            self._locating -= 1
            self.usage.resolving += time.monotonic() - began
            self._stirred.set()

    async def _stay(self, address: str, visit: Visit) -> None:
        """Take a visit as far as it goes at one address."""
        began = time.monotonic()
        try:
            if rest := self._setbacks.rest_for(visit):
                self._setbacks.skip(visit, rest)
            else:
                with closing(AddressClient(self.client, address)) as client:
                    await self._attempt(visit, client, began)
        finally:
            self._scheduler.release(address)
            self.usage.stayed(address, time.monotonic() - began)
            self._stirred.set()

    async def _attempt(self, visit: Visit, client: AddressClient, began: float) -> None:
        schemes = visit.schemes
        try:
            result = await self._steps(visit, client)
        except Rejected as rejection:
            miss = Miss(rejection.outcome, client.contact, schemes, began)
            await self._setbacks.failed(visit, client.address, rejection, miss)
            return
        except Exception as error:  # One strange server must not end a crawl of millions.
            log.debug("Fetching %s failed", visit.target, exc_info=True)
            result = Failure(Outcome.BAD_RESPONSE, f"{visit.target}: {error!a:.200}")
        if visit.job.kind is not JobKind.HOME:  # An inner page is seldom the last.
            client.keep_alive()
        if client.contact is Contact.ANSWERED:
            failure = result if isinstance(result, Failure) else None
            self.rests.answered(client.address, visit.job.domain.name, failure)
        if result is None:
            self.route(visit)
        elif isinstance(result, Fetch) and visit.cut_short and len(result.body) <= _LONGEST_DOUBTED:
            self._setbacks.doubt(visit, result, began)
        else:
            self.deliver(visit, result)

    async def _steps(self, visit: Visit, client: AddressClient) -> Result | None:
        if time.time() - visit.located_at > _STALE_ADDRESS:
            await self.locator.locate(visit)
        while visit.address == client.address:
            self.locator.check_blocks(visit)
            if self.endings and (known := self.endings.recall(visit)):
                return known
            host = visit.target.host
            result = await self._visitor.step(visit, client)
            if result is not None:
                return result
            if visit.target.host != host:
                await self.locator.locate(visit)
        return None
