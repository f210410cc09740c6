"""Puts questions to the recursive resolvers, no faster than they can take them."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress

from dns.rcode import Rcode
from dns.rdatatype import RdataType

from zfse.crawl.net.clock import Clock
from zfse.crawl.net.questions import Answer, Exchange, Question, Server

_FASTEST, _SLOWEST, _CAUTIOUS = 5_000.0, 20.0, 200.0  # questions a second
_BURST = 0.02  # seconds' worth
_GROWTH = 0.15  # for each answer, so the rate grows by this share each second


def system_servers() -> list[Server]:
    import dns.resolver

    try:
        return [(str(address), 53) for address in dns.resolver.Resolver().nameservers]
    except dns.resolver.NoResolverConfiguration:
        return []


class Pace:
    """Halves the rate of questions when the resolver drops some, and lets it creep back."""

    def __init__(self) -> None:
        self.rate = _FASTEST
        self._next = self._slowed_at = 0.0
        self._queue = asyncio.Lock()

    async def turn(self) -> None:
        async with self._queue:
            now = time.monotonic()
            self._next = max(self._next, now - _BURST) + 1 / self.rate
            if self._next > now + _BURST:
                await asyncio.sleep(self._next - now)

    def speed_up(self) -> None:
        self.rate = min(self.rate + _GROWTH, _FASTEST)

    def slow_down(self, sent_at: float) -> None:
        """A question that was sent before the last slowing says nothing about the new rate."""
        if sent_at - self._slowed_at > 0.5:
            self.rate, self._slowed_at = max(min(self.rate, 4 * _CAUTIOUS) / 2, _SLOWEST), time.monotonic()

    def restart(self) -> None:
        self.rate = _CAUTIOUS


def is_plain(answer: Answer | None) -> bool:
    """Whether the resolver has said something about the name, as opposed to failing."""
    return answer is not None and answer.rcode in (Rcode.NOERROR, Rcode.NXDOMAIN)


class Nameservers:
    def __init__(self, servers: Sequence[Server], clock: Clock) -> None:
        self.servers, self._clock = list(servers), clock
        self.pace = Pace()

    def __str__(self) -> str:
        return ", ".join(address for address, _ in self.servers) or "none is set up"

    @property
    def first(self) -> Server | None:
        return self.servers[0] if self.servers else None

    def demote(self, server: Server | None) -> None:
        """Let the others be asked first."""
        self.servers = sorted(self.servers, key=lambda other: other == server)

    async def probe(self, name: str, kind: RdataType, waits: Sequence[float]) -> Answer | None:
        """Like `ask`, but it jumps the queue."""
        return await self.ask(name, kind, waits, paced=False)

    async def ask(
        self,
        name: str,
        kind: RdataType,
        waits: Sequence[float],
        on_send: Callable[[int], None] | None = None,
        *,
        paced: bool = True,
    ) -> Answer | None:
        """Send the question once for each wait, to each server in turn. A late answer to any of them counts.

        A server that refuses or fails passes the question on to the next at once, and uses up no wait.
        """
        question = Question(name, kind)
        replies: asyncio.Queue[tuple[Server, Answer]] = asyncio.Queue()
        willing, attempt, answer = list(self.servers), 0, None
        with ExitStack() as exchanges:
            while willing and attempt < len(waits):
                if paced:
                    await self.pace.turn()
                with suppress(OSError):
                    exchanges.callback(Exchange(question, willing[attempt % len(willing)], replies.put_nowait).close)
                if on_send:
                    on_send(attempt)
                try:
                    async with self._clock.timeout(waits[attempt]):
                        server, answer = await replies.get()
                except TimeoutError:
                    attempt += 1
                    continue
                self.pace.speed_up()
                if is_plain(answer):
                    # A slow name is no reason to leave a resolver, but a probe is never slow.
                    if not paced:
                        self.servers = sorted(self.servers, key=lambda other: other != server)
                    break
                willing = [other for other in willing if other != server]
                if answer.rcode != Rcode.SERVFAIL:
                    self.demote(server)
        return answer
