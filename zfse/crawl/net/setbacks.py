"""Decides what follows when a visit fails: another address, `www`, a fresh start, or the report."""

import asyncio
from collections.abc import Coroutine
from typing import Any, Protocol

from zfse.crawl.net.health import Health
from zfse.crawl.net.locator import Locator
from zfse.crawl.net.rests import Contact, Miss, Rest, Rests
from zfse.crawl.net.visit import NotFound, Result, Unreachable, Visit, begin
from zfse.outcomes import Outcome, Rejected
from zfse.reports import Failure

_MOST_ATTEMPTS = 5
_NO_ANSWER = {Outcome.TIMEOUT, Outcome.CONNECTION_ERROR, Outcome.TLS_ERROR, Outcome.REFUSED}
_MAYBE_OURS = {*_NO_ANSWER, Outcome.IPV6_ONLY, Outcome.ROBOTS_UNAVAILABLE}


class Crawl(Protocol):
    """What this needs of the crawler."""

    health: Health
    locator: Locator
    rests: Rests

    def spawn(self, work: Coroutine[Any, Any, None]) -> None: ...

    def look_up(self, visit: Visit) -> None: ...

    def route(self, visit: Visit) -> None: ...

    def deliver(self, visit: Visit, result: Result) -> None: ...


class Setbacks:
    def __init__(self, crawl: Crawl, scheme: str, concurrency: int) -> None:
        self.in_doubt = 0  # visits
        self._crawl, self._scheme = crawl, scheme
        self._lookups = asyncio.Semaphore(concurrency // 4 + 1)

    def rest_for(self, visit: Visit) -> Rest | None:
        """The rest that keeps a visit from its address."""
        rest = self._crawl.rests.at(visit.address)
        if not rest or not visit.schemes <= rest.schemes:
            return None
        if not rest.asked_for and self._crawl.health.troubled_since(rest.since):  # The silence was ours.
            self._crawl.rests.end(visit.address)
            return None
        return rest

    def skip(self, visit: Visit, rest: Rest) -> None:
        if rest.asked_for:
            self._crawl.deliver(visit, rest.failure())
        elif visit.spare_addresses:
            visit.address = visit.spare_addresses.pop()
            self._crawl.route(visit)
        elif rest.dead:
            failure = visit.failure(Rejected(rest.outcome, rest.reason))
            self.doubt(visit, failure, rest.since, visit.at_www(failure, self._scheme), elsewhere=True)
        else:
            self.doubt(visit, rest.failure(), rest.since)

    async def failed(self, visit: Visit, address: str, rejection: Rejected, miss: Miss) -> None:
        site, failure = visit.job.domain.name, visit.failure(rejection)
        unanswered = rejection.outcome in _NO_ANSWER
        if miss.contact is Contact.ANSWERED:
            self._crawl.rests.answered(address, site, failure)
        elif unanswered and not visit.target.port:
            self._crawl.rests.unanswered(address, site, miss)
        if isinstance(rejection, Unreachable) and await self._crawl.locator.move_on(visit, rejection):
            self._crawl.route(visit)
            return
        www = visit.at_www(failure, self._scheme) if unanswered or isinstance(rejection, NotFound) else None
        if rejection.outcome in _MAYBE_OURS:
            elsewhere = miss.contact is Contact.NONE or rejection.outcome == Outcome.TIMEOUT
            self.doubt(visit, failure, miss.began, www, elsewhere=elsewhere)
        elif www:
            self._crawl.look_up(www)
        else:
            self._crawl.deliver(visit, failure)

    def doubt(
        self, visit: Visit, result: Result, began: float, www: Visit | None = None, *, elsewhere: bool = False
    ) -> None:
        """Believe a result if the network worked all the while, and otherwise start the job again.

        Then `www` gets its try; with `elsewhere`, only if it is at another address.
        """
        self.in_doubt += 1
        self._crawl.spawn(self._settle(visit, result, began, www, elsewhere))

    async def _settle(self, visit: Visit, result: Result, began: float, www: Visit | None, elsewhere: bool) -> None:
        was_well, www = await asyncio.gather(self._crawl.health.network_was_well(began), self._located(www))
        self.in_doubt -= 1
        if not was_well and visit.attempts < _MOST_ATTEMPTS:
            fresh = begin(visit.job, self._scheme)
            fresh.attempts = visit.attempts + 1
            self._crawl.look_up(fresh)
        elif www and not (elsewhere and visit.address in (www.address, *www.spare_addresses)):
            self._crawl.route(www)
        else:
            if isinstance(result, Failure):
                result.postponed |= not was_well
            self._crawl.deliver(visit, result)

    async def _located(self, visit: Visit | None) -> Visit | None:
        if not visit:
            return None
        try:
            async with self._lookups:
                await self._crawl.locator.locate(visit)
        except Rejected:
            return None
        return visit
