"""From a host's name to the addresses that may be connected to."""

import time
from collections import OrderedDict

import dns.exception
from dns.message import Message
from dns.rcode import Rcode
from dns.rdatatype import RdataType

from zfse.crawl.net.addresses import AddressRules, literal
from zfse.crawl.net.health import Health
from zfse.crawl.net.nameservers import Nameservers
from zfse.outcomes import Outcome, Rejected

_WAITS = (1.0, 1.5, 2.5)
_LIFETIME = 300  # Short, since it only has to serve redirects and the spider's next pages.
_CACHE_SIZE = 10_000
_MOST_DOUBTS = 3

Records = tuple[list[str], str]  # the addresses, and the name that an alias led to


class Resolver:
    def __init__(self, nameservers: Nameservers, health: Health, rules: AddressRules) -> None:
        self._nameservers, self._health, self._rules = nameservers, health, rules
        self._cache: OrderedDict[str, tuple[Records, float]] = OrderedDict()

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
        if (entry := self._cache.get(host)) and entry[1] > time.monotonic():
            return entry[0]
        records = await self._look_up(host, RdataType.A)
        if not records[0]:
            records = await self._look_up(host, RdataType.AAAA)
        self._cache[host] = records, time.monotonic() + _LIFETIME
        if len(self._cache) > _CACHE_SIZE:
            self._cache.popitem(last=False)
        return records

    async def _look_up(self, host: str, kind: RdataType) -> Records:
        """Anything but an address is believed only once the resolver has shown that it works."""
        doubts = errors = 0
        while True:
            await self._health.up.wait()
            began = time.monotonic()
            try:
                answer = await self._nameservers.ask(host, kind, _WAITS, self._health.suspect_resolver)
            except dns.exception.DNSException:
                raise Rejected(Outcome.NXDOMAIN, f"{host:.100} cannot be a name in the DNS") from None
            if answer and (records := _records(answer, kind))[0]:
                return records
            code = answer.rcode() if answer else None
            plain = code in (Rcode.NOERROR, Rcode.NXDOMAIN)
            # Lost questions cast no doubt on a plain answer that came before the loss was noticed.
            if not await self._health.was_well(time.monotonic() if plain else began, network=not plain):
                # A resolver that drops questions at any rate must not keep one name in the air for ever.
                doubts += self._nameservers.pace.slowest
                if doubts <= _MOST_DOUBTS:
                    continue
                code = None
            if code == Rcode.NOERROR:
                return [], ""
            if code == Rcode.NXDOMAIN:
                raise Rejected(Outcome.NXDOMAIN, f"{host} does not exist")
            if code is None:
                raise Rejected(Outcome.DNS_TIMEOUT, f"no answer about {host} in {sum(_WAITS):g} s")
            if (errors := errors + 1) == 2:
                raise Rejected(Outcome.DNS_ERROR, f"the resolver answered {Rcode.to_text(code)} for {host}")


def _records(answer: Message, kind: RdataType) -> Records:
    addresses, alias = [], ""
    for rrset in answer.answer:
        if rrset.rdtype == kind and rrset.rdclass == 1:
            addresses += [record.address for record in rrset]
        elif rrset.rdtype == RdataType.CNAME and rrset:
            alias = rrset[0].target.to_text(omit_final_dot=True).lower()
    return addresses, alias
