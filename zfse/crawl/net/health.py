"""Tells the sites' faults from ours, by checking that the resolver and the network work before a failure counts."""

import asyncio
import logging
import secrets
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from dns.rcode import Rcode
from dns.rdatatype import RdataType

from zfse.crawl.net.addresses import literal
from zfse.crawl.net.clock import Clock
from zfse.crawl.net.nameservers import Nameservers
from zfse.errors import ZfseError

log = logging.getLogger(__name__)

_PROBE_WAIT = 1.0
_LOSSES_TO_PAUSE = 4
_WITNESSES = 8
_FEWEST_WITNESSES = 3  # One or two servers may well go down by themselves.


class _Check:
    """Runs a probe for all who ask, again and again until it passes."""

    def __init__(self, probe: Callable[[float], Awaitable[None]], gather: float) -> None:
        self._probe, self._gather = probe, gather
        self._next: asyncio.Task[None] | None = None
        self._alone = asyncio.Lock()

    def start(self) -> asyncio.Task[None]:
        """A probe that begins after now."""
        self._next = self._next or asyncio.create_task(self._run())
        return self._next

    async def _run(self) -> None:
        async with self._alone:
            await asyncio.sleep(self._gather)
            self._next = None
            await self._probe(time.monotonic())


class Health:
    def __init__(self, nameservers: Nameservers, clock: Clock) -> None:
        self._nameservers, self._clock = nameservers, clock
        self.up = asyncio.Event()  # cleared while the crawl is paused
        self.up.set()
        self._canary: tuple[str, RdataType] | None = None
        self._resolver, self._network = _Check(self._await_resolver, 0.08), _Check(self._await_network, 0)
        self._troubled_at = self._connected_at = 0.0
        self._witnesses: dict[str, int] = {}  # the ports of the addresses that answered last
        self._causes: set[str] = set()

    @property
    def started(self) -> bool:
        return self._canary is not None

    async def start(self, hosts: Sequence[str]) -> None:
        """Find a question that the resolver answers when all is well. Raises if there is none."""
        if self.started or not (names := [host for host in hosts[:100] if host and not literal(host)]):
            return
        tld = names[0].rpartition(".")[2]
        # A resolver that is cut off still knows the root, but cannot say that a new name does not exist.
        root, unknown = await asyncio.gather(
            self._answers("", RdataType.NS, (1, 1, 1)),
            self._nameservers.ask(f"zfse-{secrets.token_hex(6)}.{tld}", RdataType.A, (1, 1, 1)),
        )
        connected = unknown is not None and unknown.rcode() != Rcode.SERVFAIL
        if root and connected:
            self._canary = "", RdataType.NS
            return
        # Some resolvers know only their own network's names.
        questions = [(tld, RdataType.SOA)] * connected + [(name, RdataType.A) for name in names[:10]]
        if any(passed := await asyncio.gather(*(self._answers(*question, [1.5]) for question in questions))):
            self._canary = questions[passed.index(True)]
            return
        servers = ", ".join(address for address, _ in self._nameservers.servers) or "none is set up"
        raise ZfseError(
            f"There is no network, or the DNS resolver ({servers}) denies everything, so nothing was crawled. "
            "Check the connection or set dns_servers. `zfse demo` works offline."
        )

    def connected(self, address: str, port: int) -> None:
        self._connected_at = time.monotonic()
        self._witnesses.pop(address, None)
        self._witnesses[address] = port
        if len(self._witnesses) > _WITNESSES:
            del self._witnesses[next(iter(self._witnesses))]

    def suspect_resolver(self) -> None:
        self._resolver.start()

    async def was_well(self, since: float, *, network: bool = True) -> bool:
        """Whether a failure of something that began then can be believed. Waits out any trouble first."""
        checks = (self._resolver, self._network) if network else (self._resolver,)
        await asyncio.wait([check.start() for check in checks])
        return self._troubled_at < since

    async def _answers(self, name: str, kind: RdataType, waits: Sequence[float]) -> bool:
        answer = await self._nameservers.ask(name, kind, waits)
        return bool(answer and answer.rcode() == Rcode.NOERROR and answer.answer)

    async def _await_resolver(self, _: float) -> None:
        cause, losses = "The DNS resolver has stopped answering", 0
        while self._canary and not await self._answers(*self._canary, [_PROBE_WAIT]):
            self._troubled_at, losses = time.monotonic(), losses + 1
            self._nameservers.pace.slow_down()
            self._nameservers.rotate()
            log.debug("A probe of the resolver failed; now %.0f questions a second", self._nameservers.pace.rate)
            if losses == _LOSSES_TO_PAUSE:
                self._pause(cause)
            await asyncio.sleep(0.4)
        self._resume(cause)

    async def _await_network(self, since: float) -> None:
        cause = "The network is gone"
        if len(self._witnesses) < _FEWEST_WITNESSES:
            return
        await asyncio.sleep(0.3)  # In a busy crawl, some other connection soon proves that all is well.
        while self._connected_at < since and not await self._witness_answers():
            self._pause(cause)
            await asyncio.sleep(1)
        self._resume(cause)

    async def _witness_answers(self) -> bool:
        """Each is asked in turn, so that none is bothered much."""
        for _ in range(_FEWEST_WITNESSES):
            address = next(iter(self._witnesses))
            port = self._witnesses[address] = self._witnesses.pop(address)
            with suppress(OSError):
                async with self._clock.timeout(2):
                    transport, _ = await asyncio.get_running_loop().create_connection(asyncio.Protocol, address, port)
                transport.abort()
                return True
        return False

    def _pause(self, cause: str) -> None:
        if not self._causes:
            log.warning("%s. The crawl waits, and goes on by itself.", cause)
        self._causes.add(cause)
        self.up.clear()

    def _resume(self, cause: str) -> None:
        if cause in self._causes:
            self._causes.remove(cause)
            self._troubled_at = time.monotonic()
            if not self._causes:
                log.info("The network is back.")
                self._nameservers.pace.restart()
                self.up.set()
