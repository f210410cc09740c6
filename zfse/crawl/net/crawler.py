"""Takes jobs through DNS, the scheduler and their visits, many at once on one event loop."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from zfse.config import General
from zfse.crawl.net.addresses import AddressRules
from zfse.crawl.net.client import AddressClient, Client, Unreachable
from zfse.crawl.net.clock import Clock
from zfse.crawl.net.health import Health
from zfse.crawl.net.limits import affordable_concurrency
from zfse.crawl.net.nameservers import Nameservers, system_servers
from zfse.crawl.net.resolver import Resolver
from zfse.crawl.net.scheduler import Scheduler, look_ahead
from zfse.crawl.net.usage import Usage
from zfse.crawl.net.visit import Result, Visit, Visitor, begin
from zfse.model import Fetch
from zfse.names import host_of, is_within, site_of, without_www
from zfse.outcomes import Outcome, Rejected
from zfse.reports import Failure, Job, JobKind

log = logging.getLogger(__name__)

Deliver = Callable[[Job, Result, float], Awaitable[None]]  # the float is the site's Crawl-delay

# Few starts in each turn of the loop keep the turns short, so that a busy CPU slows the intake and not every visit.
_STARTS_PER_TURN = 8
_MOST_ADDRESSES = 2
_STALE_ADDRESS = 900
_MOST_ATTEMPTS = 5
_MAYBE_OURS = {Outcome.TIMEOUT, Outcome.CONNECTION_ERROR, Outcome.TLS_ERROR, Outcome.REFUSED, Outcome.IPV6_ONLY}
_DEAD = {Outcome.NXDOMAIN, Outcome.NO_ADDRESS}


class Crawler:
    """Keep `run()` going, and `submit` jobs while there is `room`.

    Each job is delivered once. A page's slot is held until it has been, so a slow receiver slows the crawl.
    """

    def __init__(
        self,
        general: General,
        parked: Sequence[str],
        deliver: Deliver,
        folder: Path | None = None,
        tell: Callable[[str], None] | None = None,
    ) -> None:
        self.blocked: frozenset[str] = frozenset()  # sites that must get no more requests
        self.route: Callable[[Visit], None] = self.admit  # gets each visit that has found its next address
        self._scheme, self._deliver, self._tell = general.connection_protocol, deliver, tell
        self._concurrency = affordable_concurrency(general.concurrent_connections)
        self.usage = Usage(self._concurrency)
        self._clock, rules = Clock(), AddressRules(general.networks(), parked)
        nameservers = Nameservers(general.resolvers() or system_servers(), self._clock)
        self.health = Health(nameservers, self._clock)
        self.client = Client(general, self._clock, self._concurrency, self.health.connected)
        self._resolver, self._visitor = Resolver(nameservers, self.health, rules), Visitor(general, rules, tell)
        self._scheduler = Scheduler[Visit](self._concurrency, general.connections_per_address, folder)
        self._unlocated: deque[Visit] = deque()
        self._locating = self._doubting = 0
        self._stirred = asyncio.Event()
        self._tasks = asyncio.TaskGroup()
        self._new: list[Job] = []
        self._first_hosts: list[str] = []

    @property
    def room(self) -> int:
        """How many more jobs it can use. DNS runs ahead, so that dead names hold no connection slot."""
        waiting = len(self._new) + len(self._unlocated) + self._locating + self._scheduler.in_memory + self._doubting
        return max(look_ahead(self._concurrency) - waiting, 0)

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
        """Work until cancelled. Raises if there is no network to begin with."""
        try:
            with closing(self._scheduler), closing(self.client.idle):
                async with self._tasks:
                    self._spawn(self._clock.run())
                    while True:
                        await self._stirred.wait()
                        while hosts := self._first_hosts:
                            self._first_hosts = []
                            await self.health.start(hosts)
                        await self.health.up.wait()
                        self._stirred.clear()
                        self._start_some()
                        await asyncio.sleep(0)
        except ExceptionGroup as group:
            raise group.exceptions[0] from None

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.create_task(work)

    def _start_some(self) -> None:
        for job in self._new:
            try:
                self._unlocated.append(begin(job, self._scheme))
            except Rejected as rejection:
                self._spawn(self._refuse(job, rejection))
        self._new = []
        for _ in range(_STARTS_PER_TURN):
            if locate := bool(self._unlocated) and self._locating < self._concurrency:
                self._locating += 1
                self._spawn(self._enqueue(self._unlocated.popleft()))
            if admitted := self._scheduler.take():
                self._spawn(self._stay(*admitted))
            elif not locate:
                return
        self._stirred.set()

    async def _refuse(self, job: Job, rejection: Rejected) -> None:
        await self._deliver(job, Failure(rejection.outcome, rejection.detail), 0.0)

    async def _enqueue(self, visit: Visit) -> None:
        began = time.monotonic()
        try:
            await self._locate(visit)
            self.route(visit)
        except Rejected as rejection:
            await self._deliver(visit.job, _failure(visit, rejection), visit.crawl_delay)
        finally:
            self._locating -= 1
            self.usage.resolving += time.monotonic() - began
            self._stirred.set()

    async def _locate(self, visit: Visit) -> None:
        """Find the address for the visit's next request, staying where it is if that will do."""
        self._heed_blocks(visit)
        host, even_parked = visit.target.host, visit.job.domain.unblocked
        try:
            addresses = await self._resolver.addresses(host, even_parked=even_parked)
        except Rejected as rejection:
            if not visit.guessed or rejection.outcome not in _DEAD or host.startswith("www."):
                raise
            try:
                addresses = await self._resolver.addresses(f"www.{host}", even_parked=even_parked)
            except Rejected as second:
                raise (rejection if second.outcome in _DEAD else second) from None
            visit.url = visit.url._replace(host=f"www.{host}")
        if self._tell:
            self._tell(f"DNS: {visit.target.host} is at {', '.join(addresses)}")
        visit.address = visit.address if visit.address in addresses else addresses[0]
        visit.spare_addresses = [other for other in addresses if other != visit.address][: _MOST_ADDRESSES - 1]
        visit.located_at = time.time()

    def _heed_blocks(self, visit: Visit) -> None:
        if self.blocked:
            host, own = visit.target.host, visit.job.domain.name
            if (
                site := own if own in self.blocked or is_within(host, without_www(own)) else site_of(host)
            ) in self.blocked:
                raise Rejected(Outcome.BLOCKED, f"{site} is blocked")

    async def _stay(self, address: str, visit: Visit) -> None:
        """Take a visit as far as it goes at one address."""
        began, doubtful = time.monotonic(), False
        result: Result | None
        try:
            try:
                with closing(AddressClient(self.client, address)) as line:
                    result = await self._steps(visit, line)
                    if visit.job.kind is not JobKind.HOME:  # An inner page is seldom the last.
                        line.keep_alive()
                doubtful = isinstance(result, Fetch) and visit.cut_short
            except Rejected as rejection:
                doubtful = rejection.outcome in _MAYBE_OURS or rejection.outcome == Outcome.ROBOTS_UNAVAILABLE
                moves_on = isinstance(rejection, Unreachable) and await self._other_address(visit, rejection)
                result = None if moves_on else _failure(visit, rejection)
            except Exception as error:  # One strange server must not end a crawl of millions.
                log.debug("Fetching %s failed", visit.target, exc_info=True)
                result = Failure(Outcome.BAD_RESPONSE, f"{visit.target}: {error!a:.200}")
            if result is None:
                self.route(visit)
            elif doubtful:
                self._spawn(self._doubt(visit, result, began))
            else:
                await self._deliver(visit.job, result, visit.crawl_delay)
        finally:
            self._scheduler.release(address)
            self.usage.stayed(address, time.monotonic() - began)
            self._stirred.set()

    async def _steps(self, visit: Visit, line: AddressClient) -> Result | None:
        if time.time() - visit.located_at > _STALE_ADDRESS:
            await self._locate(visit)
        while visit.address == line.address:
            self._heed_blocks(visit)
            host = visit.target.host
            if (result := await self._visitor.step(visit, line)) is not None:
                return result
            if visit.target.host != host:
                await self._locate(visit)
        return None

    async def _other_address(self, visit: Visit, failure: Unreachable) -> bool:
        if self._tell:
            self._tell(f"No connection: {failure.detail}")
        # This is how a machine with only IPv6 finds out that it must use it.
        if not visit.spare_addresses and failure.outcome == Outcome.CONNECTION_ERROR and ":" not in visit.address:
            with suppress(Rejected):
                found = await self._resolver.addresses(visit.target.host, even_parked=True, ipv6=True)
                visit.spare_addresses = [address for address in found[:1] if ":" in address]
        if moves_on := bool(visit.spare_addresses):
            visit.address = visit.spare_addresses.pop()
        return moves_on

    async def _doubt(self, visit: Visit, result: Result, began: float) -> None:
        """Deliver a failure if the network worked all the while, and otherwise start the job again."""
        self._doubting += 1
        if await self.health.was_well(began) or visit.attempts == _MOST_ATTEMPTS:
            await self._deliver(visit.job, result, visit.crawl_delay)
        else:
            fresh = begin(visit.job, self._scheme)
            fresh.attempts = visit.attempts + 1
            self._unlocated.appendleft(fresh)
            self._stirred.set()
        self._doubting -= 1


def _failure(visit: Visit, rejection: Rejected) -> Failure:
    """Trouble on the way to a robots.txt means "not now", whichever host it was at."""
    elsewhere = visit.target.host != visit.url.host
    final = rejection.outcome in (Outcome.PRIVATE_ADDRESS, Outcome.PARKED_ADDRESS)
    if visit.robots_urls and (rejection.outcome == Outcome.BAD_RESPONSE or (elsewhere and not final)):
        return Failure(Outcome.ROBOTS_UNAVAILABLE, rejection.detail)
    return Failure(rejection.outcome, rejection.detail)
