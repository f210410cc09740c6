"""Tells the sites' faults from ours, by checking that the resolver and the network work before a failure counts."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from dns.rcode import Rcode
from dns.rdatatype import RdataType

from zfse.crawl.net.addresses import literal
from zfse.crawl.net.clock import Clock
from zfse.crawl.net.nameservers import Nameservers, is_plain
from zfse.crawl.net.questions import Answer
from zfse.crawl.net.wildcards import made_up_name
from zfse.errors import ZfseError

log = logging.getLogger(__name__)

RESOLVER_PATIENCE = 300.0  # seconds; then the run ends
NETWORK_PATIENCE = 35.0  # seconds, while DNS works; then it is more likely that those servers have shut us out
_CACHED_WAIT, _UNCACHED_WAIT = 1.0, 2.5
_SLOT = 0.4  # seconds
_LOSSES_TO_PAUSE = 4
_WITNESSES = 8
_FEWEST_WITNESSES = 3  # One or two servers may well go down by themselves.


class _Check:
    """Runs a probe for all who ask. The probe returns when all is well."""

    def __init__(self, probe: Callable[["_Check"], Awaitable[None]], gather: float) -> None:
        self.troubled_at = 0.0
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
            await self._probe(self)


class Health:
    def __init__(self, nameservers: Nameservers, clock: Clock) -> None:
        self._nameservers, self._clock = nameservers, clock
        self.up = asyncio.Event()  # cleared while the crawl is paused
        self.up.set()
        self.tld = ""  # under which the resolver has shown that it can look up a new name
        self._known_question: tuple[str, RdataType] | None = None
        self._known_names = _Check(lambda check: self._await_resolver(check, self._answers_known_name), 0.08)
        self._new_names = _Check(lambda check: self._await_resolver(check, self._answers_new_name), 0)
        self._network = _Check(self._await_network, 0)
        self._lost_in = deque[int](maxlen=500)  # the slots of time in which a lost probe was sent
        self._connected_at = 0.0
        self._witnesses: dict[str, int] = {}  # the ports of the addresses that answered last
        self._pausing: set[_Check] = set()
        self._hopeless = asyncio.Event()

    @property
    def started(self) -> bool:
        return self._known_question is not None

    async def start(self, hosts: Sequence[str]) -> None:
        """Find a question that the resolver answers when all is well. Raises if there is none."""
        names = [host for host in hosts[:100] if host and not literal(host)]
        if self.started or not names:
            return
        tld = names[0].rpartition(".")[2]
        waits = [1.0] * max(3, len(self._nameservers.servers))
        # A resolver that is cut off still knows the root, but cannot say that a new name does not exist.
        root, unknown = await asyncio.gather(
            self._nameservers.probe("", RdataType.NS, waits),
            self._nameservers.probe(made_up_name(tld), RdataType.A, waits),
        )
        self.tld = tld if is_plain(unknown) else ""
        if self.tld and _is_positive(root):
            self._known_question = "", RdataType.NS
            return
        # Some resolvers know only their own network's names.
        questions = [(tld, RdataType.SOA)] if self.tld else []
        questions += [(name, RdataType.A) for name in names[:10]]
        answers = await asyncio.gather(*(self._nameservers.probe(*question, [1.5]) for question in questions))
        for question, answer in zip(questions, answers, strict=True):
            if _is_positive(answer):
                self._known_question = question
                return
        raise ZfseError(
            f"There is no network, or the DNS resolver ({self._nameservers}) denies everything, so nothing was "
            "crawled. Check the connection or set dns_servers. `zfse demo` works offline."
        )

    async def watch(self) -> None:
        """Raises when waiting has become pointless."""
        await self._hopeless.wait()
        raise ZfseError(
            f"The network or the DNS resolver ({self._nameservers}) has been gone for {RESOLVER_PATIENCE:g} s, so the "
            "crawl has stopped. Nothing is lost: the next run goes on from here."
        )

    def connected(self, address: str, port: int) -> None:
        self._connected_at = time.monotonic()
        self._witnesses.pop(address, None)
        self._witnesses[address] = port
        if len(self._witnesses) > _WITNESSES:
            del self._witnesses[next(iter(self._witnesses))]

    async def control(self) -> float:
        """Ask about a new name right behind a question in doubt, and give the time of asking.

        A resolver that drops the one drops the other.
        """
        sent_at = time.monotonic()
        if not await self._answers_new_name():
            self._note_loss(self._new_names, sent_at)
        return sent_at

    def kept_up(self, moment: float) -> bool:
        """Whether all the controls that were sent around then have been answered."""
        return all(abs(slot - _slot(moment)) > 1 for slot in self._lost_in)

    async def await_resolver(self) -> None:
        """Returns when it answers about new names."""
        await self._passed(0, self._new_names)

    async def denial_holds(self) -> bool:
        """Whether the resolver, which has just denied a name, still knows others. Waits out any trouble first."""
        return await self._passed(time.monotonic(), self._known_names)

    async def network_held(self, since: float) -> bool:
        """Whether web servers could be reached all the while. A resolver on this machine outlives the network."""
        return await self._passed(since, self._network)

    async def network_was_well(self, since: float) -> bool:
        """Whether the failure of a visit that began then can be believed. Waits out any trouble first."""
        return await self._passed(since, self._known_names, self._network)

    def troubled_since(self, since: float) -> bool:
        return max(self._known_names.troubled_at, self._network.troubled_at) >= since

    async def _passed(self, since: float, *checks: _Check) -> bool:
        await asyncio.wait([check.start() for check in checks])
        return all(check.troubled_at < since for check in checks)

    async def _answers_known_name(self) -> bool:
        question = self._known_question
        return not question or _is_positive(await self._nameservers.probe(*question, [_CACHED_WAIT]))

    async def _answers_new_name(self) -> bool:
        """Cached answers are served whatever the load, so only this tells whether the resolver keeps up."""
        if not self.tld:
            return await self._answers_known_name()
        return is_plain(await self._nameservers.probe(made_up_name(self.tld), RdataType.A, [_UNCACHED_WAIT]))

    def _note_loss(self, check: _Check, sent_at: float) -> None:
        check.troubled_at = time.monotonic()
        if _slot(sent_at) not in self._lost_in:
            self._lost_in.append(_slot(sent_at))
        self._nameservers.pace.slow_down(sent_at)
        log.debug("A probe of the resolver failed; now %.0f questions a second", self._nameservers.pace.rate)

    async def _await_resolver(self, check: _Check, answers: Callable[[], Awaitable[bool]]) -> None:
        deadline, losses = self._clock.now + RESOLVER_PATIENCE, 0
        while True:
            asked, sent_at = self._nameservers.first, time.monotonic()
            if await answers():
                break
            self._note_loss(check, sent_at)
            self._nameservers.demote(asked)
            losses += 1
            if losses == _LOSSES_TO_PAUSE:
                self._pause(check)
            if self._clock.now > deadline:
                self._hopeless.set()
            await asyncio.sleep(0.4)
        self._resume(check)

    async def _await_network(self, check: _Check) -> None:
        """The crawl goes on meanwhile, since any new connection settles the matter."""
        if len(self._witnesses) < _FEWEST_WITNESSES:
            return
        since, pause = time.monotonic(), 0.3  # In a busy crawl, some other connection soon proves that all is well.
        if await self._network_answers(since, pause):
            return
        log.warning("Servers that answered a moment ago are out of reach. The crawl waits, and goes on by itself.")
        deadline = self._clock.now + NETWORK_PATIENCE
        while self._clock.now < deadline:
            pause = min(2 * pause, 8, deadline - self._clock.now)
            if await self._network_answers(since, pause):
                check.troubled_at = time.monotonic()
                return
        if await self._passed(since, self._new_names):
            self._witnesses.clear()
        else:  # DNS was gone too, and is back.
            check.troubled_at = time.monotonic()

    async def _network_answers(self, since: float, pause: float) -> bool:
        """After the pause, a few witnesses are asked in turn, so that none is bothered much."""
        await asyncio.sleep(pause)
        for _ in range(_FEWEST_WITNESSES):
            if self._connected_at >= since:
                return True
            address = next(iter(self._witnesses))
            port = self._witnesses[address] = self._witnesses.pop(address)
            with suppress(OSError):
                async with self._clock.timeout(2):
                    transport, _ = await asyncio.get_running_loop().create_connection(asyncio.Protocol, address, port)
                transport.abort()
                return True
        return False

    def _pause(self, check: _Check) -> None:
        if not self._pausing:
            log.warning("The DNS resolver has stopped answering. The crawl waits, and goes on by itself.")
        self._pausing.add(check)
        self.up.clear()

    def _resume(self, check: _Check) -> None:
        if check in self._pausing:
            self._pausing.remove(check)
            check.troubled_at = time.monotonic()
            if not self._pausing:
                log.info("The DNS resolver is back.")
                self._nameservers.pace.restart()
                self.up.set()


def _slot(moment: float) -> int:
    return int(moment / _SLOT)


def _is_positive(answer: Answer | None) -> bool:
    return bool(answer and answer.rcode == Rcode.NOERROR and (answer.records or answer.alias))
