"""From a host's name to the addresses that may be connected to."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Sequence

import dns.exception
from dns.rcode import Rcode
from dns.rdatatype import RdataType

from zfse.crawl.net.addresses import AddressRules, literal
from zfse.crawl.net.health import Health
from zfse.crawl.net.nameservers import Nameservers, is_plain
from zfse.crawl.net.questions import Answer
from zfse.crawl.net.visit import Postponed
from zfse.crawl.net.wildcards import Wildcards
from zfse.outcomes import Outcome, Rejected

_WAITS = (1.0, 1.5, 2.5)
# By the proofs in hand. Each repeat of a silent name takes up room in the resolver, so there are no more than needed.
_LATER_WAITS = ((1.5, 3.5), (5.0,))
_LIFETIME = 300  # Short, since it only has to serve redirects and the spider's next pages.
_CACHE_SIZE = 10_000
_MOST_ROUNDS = 20
_PROOFS = 2  # questions that must have failed while the resolver kept up

Records = tuple[list[str], str]  # the addresses, and the name that an alias led to


class Resolver:
    def __init__(self, nameservers: Nameservers, health: Health, rules: AddressRules) -> None:
        self._nameservers, self._health, self._rules = nameservers, health, rules
        self._cache: OrderedDict[str, tuple[Records, float]] = OrderedDict()
        self._wildcards = Wildcards(self._addresses_if_any)

    async def addresses(self, host: str, *, even_parked: bool = False, ipv6: bool = False) -> list[str]:
        """The usable IPv4 addresses, or else the IPv6 ones. Raises if there are none."""
        if address := literal(host):
            records = [address], ""
        elif ipv6:
            records = await self._look_up(host, RdataType.AAAA)
        else:
            records = await self._cached(host)
        if not records[0]:
            raise Rejected(Outcome.NO_ADDRESS, f"{host} has no A or AAAA record")
        return self._rules.usable(host, *records, even_parked=even_parked)

    async def _cached(self, host: str) -> Records:
        entry = self._cache.get(host)
        if entry and entry[1] > time.monotonic():
            return entry[0]
        records = await self._genuine(host)
        if not records[0]:
            records = await self._look_up(host, RdataType.AAAA)
        self._cache[host] = records, time.monotonic() + _LIFETIME
        if len(self._cache) > _CACHE_SIZE:
            self._cache.popitem(last=False)
        return records

    async def _genuine(self, host: str) -> Records:
        """The A records, unless they are those that any made-up name gets."""
        if not self._health.tld:  # This resolver answers for no made-up name.
            return await self._look_up(host, RdataType.A)
        wildcard = self._wildcards.addresses(host.rpartition(".")[2], self._nameservers.first)
        addresses, alias = await self._look_up(host, RdataType.A)
        if addresses and not (await asyncio.shield(wildcard)).isdisjoint(addresses):
            # A registry's own site may be at that address too, but it has nameservers.
            nameservers, real_name = await self._look_up(host, RdataType.NS)
            if not nameservers or real_name:
                raise Rejected(Outcome.NXDOMAIN, f"{host} is at {addresses[0]}, the resolver's answer for any name")
        return addresses, alias

    async def _addresses_if_any(self, host: str) -> list[str]:
        try:
            addresses, _ = await self._look_up(host, RdataType.A)
        except Rejected:
            return []
        return addresses

    async def _look_up(self, host: str, kind: RdataType) -> Records:
        """Anything but a record is believed only once the resolver has shown that it works."""
        proofs = 0
        for repeat in range(_MOST_ROUNDS):
            await self._health.up.wait()
            began = time.monotonic()
            answer, controls = await self._ask(host, kind, _LATER_WAITS[proofs] if repeat else _WAITS, bool(repeat))
            if answer and is_plain(answer):
                records = list(answer.records), answer.alias
                if not records[0] and not await self._health.denial_holds():
                    continue
                if not records[0] and answer.rcode == Rcode.NXDOMAIN:
                    raise Rejected(Outcome.NXDOMAIN, f"{host} does not exist")
                return records
            kept_up = [self._health.kept_up(moment) for moment in await asyncio.gather(*controls)]
            proofs += sum(kept_up)
            if proofs >= _PROOFS:
                if await self._health.network_held(began):
                    raise _failure(host, answer)
                proofs = 0
            elif not all(kept_up):
                await self._health.await_resolver()
        raise Postponed(Outcome.DNS_TIMEOUT, f"not tried: the resolver kept failing while it was asked about {host}")

    async def _ask(
        self, host: str, kind: RdataType, waits: Sequence[float], in_doubt: bool
    ) -> tuple[Answer | None, list[asyncio.Task[float]]]:
        """The answer, and the controls: one follows each question but a name's very first."""
        controls: list[asyncio.Task[float]] = []

        def send_control(attempt: int) -> None:
            if attempt or in_doubt:
                controls.append(asyncio.create_task(self._health.control()))

        try:
            return await self._nameservers.ask(host, kind, waits, send_control), controls
        except dns.exception.DNSException:
            raise Rejected(Outcome.NXDOMAIN, f"{host:.100} cannot be a name in the DNS") from None


def _failure(host: str, answer: Answer | None) -> Rejected:
    if not answer:
        return Rejected(Outcome.DNS_TIMEOUT, f"no answer about {host} in {sum(_WAITS):g} s")
    return Rejected(Outcome.DNS_ERROR, f"the resolver answered {Rcode.to_text(Rcode.make(answer.rcode))} for {host}")
