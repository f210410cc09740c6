"""Puts questions to the recursive resolvers, no faster than they can take them."""

import asyncio
import socket
import time
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, suppress
from typing import Any

import dns.asyncbackend
import dns.asyncquery
import dns.exception
import dns.flags
import dns.inet
import dns.message
import dns.name
from dns.message import Message
from dns.rcode import Rcode
from dns.rdatatype import RdataType

from zfse.crawl.net.clock import Clock

_FASTEST, _SLOWEST, _CAUTIOUS = 5_000.0, 20.0, 200.0  # questions a second
_BURST = 0.02  # seconds' worth
_GROWTH = 0.15  # for each answer, so the rate grows by this share each second
_BACKEND: Any = dns.asyncbackend.get_backend("asyncio")

Server = tuple[str, int]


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


def is_plain(answer: Message | None) -> bool:
    """Whether the resolver has said something about the name, as opposed to failing."""
    return answer is not None and answer.rcode() in (Rcode.NOERROR, Rcode.NXDOMAIN)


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

    async def probe(self, name: str, kind: RdataType, waits: Sequence[float]) -> Message | None:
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
    ) -> Message | None:
        """Send the question once for each wait, to each server in turn. A late answer to any of them counts.

        A server that refuses or fails passes the question on to the next at once, and uses up no wait.
        """
        query = dns.message.make_query(dns.name.Name([*filter(None, name.encode().split(b".")), b""]), kind)
        replies: asyncio.Queue[tuple[Server, Message]] = asyncio.Queue()
        willing, attempt, answer = list(self.servers), 0, None
        async with AsyncExitStack() as sockets:
            while willing and attempt < len(waits):
                if paced:
                    await self.pace.turn()
                await _send(query, willing[attempt % len(willing)], sockets, replies)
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
                if answer.rcode() != Rcode.SERVFAIL:
                    self.demote(server)
        return answer


async def _send(
    query: Message, server: Server, sockets: AsyncExitStack, replies: asyncio.Queue[tuple[Server, Message]]
) -> None:
    with suppress(OSError):
        # Opened here, since the socket of a task that is cancelled while opening it is never closed.
        udp = await _BACKEND.make_socket(dns.inet.af_for_address(server[0]), socket.SOCK_DGRAM)
        await sockets.enter_async_context(udp)
        sockets.callback(asyncio.create_task(_exchange(query, server, udp, replies)).cancel)


async def _exchange(query: Message, server: Server, udp: Any, replies: asyncio.Queue[tuple[Server, Message]]) -> None:
    # With no route to the server, or nothing readable from it, the question simply goes unanswered.
    with suppress(OSError, EOFError, dns.exception.DNSException):
        answer, _ = await dns.asyncquery.udp_with_fallback(
            query, server[0], port=server[1], udp_sock=udp, backend=_BACKEND, ignore_unexpected=True, ignore_errors=True
        )
        # A server that will not recurse for us may point to others instead, which is not "no such record".
        final = answer.answer or answer.flags & (dns.flags.RA | dns.flags.AA)
        if not final and any(rrset.rdtype == RdataType.NS for rrset in answer.authority):
            answer.set_rcode(Rcode.REFUSED)
        replies.put_nowait((server, answer))
