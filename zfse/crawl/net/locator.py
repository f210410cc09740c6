"""Finds the address for a visit's next request."""

import time
from collections.abc import Callable
from contextlib import suppress

from zfse.crawl.net.resolver import Resolver
from zfse.crawl.net.visit import Visit
from zfse.names import site_of
from zfse.outcomes import Outcome, Rejected

_MOST_ADDRESSES = 2
_DEAD = {Outcome.NXDOMAIN, Outcome.NO_ADDRESS}


class Locator:
    def __init__(self, resolver: Resolver, tell: Callable[[str], None] | None = None) -> None:
        self.blocked: frozenset[str] = frozenset()  # sites that must get no more requests
        self._resolver, self._tell = resolver, tell

    def check_blocks(self, visit: Visit) -> None:
        if not self.blocked:
            return
        host, own = visit.target.host, visit.job.domain.name
        site = own if own in self.blocked or visit.is_on_site(host) else site_of(host)
        if site in self.blocked:
            raise Rejected(Outcome.BLOCKED, f"{site} is blocked")

    async def locate(self, visit: Visit) -> None:
        """The visit stays where it is if that will do."""
        self.check_blocks(visit)
        host, even_parked = visit.target.host, visit.job.domain.kept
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

    async def move_on(self, visit: Visit, failure: Rejected) -> bool:
        """Give a visit that got no connection another address of the same host, if there is one."""
        if self._tell:
            self._tell(f"No connection: {failure.detail}")
        # This is how a machine with only IPv6 finds out that it must use it.
        if not visit.spare_addresses and failure.outcome == Outcome.CONNECTION_ERROR and ":" not in visit.address:
            with suppress(Rejected):
                found = await self._resolver.addresses(visit.target.host, even_parked=True, ipv6=True)
                visit.spare_addresses = [address for address in found[:1] if ":" in address]
        if not visit.spare_addresses:
            return False
        visit.address = visit.spare_addresses.pop()
        return True
