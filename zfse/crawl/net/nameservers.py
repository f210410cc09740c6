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
import dns.inet
import dns.message
import dns.name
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
        self._line = asyncio.Lock()

    @property
    def slowest(self) -> bool:
        return self.rate < 2 * _SLOWEST

    async def turn(self) -> None:
        async with self._line:
            now = time.monotonic()
            self._next = max(self._next, now - _BURST) + 1 / self.rate
            if self._next > now + _BURST:
                await asyncio.sleep(self._next - now)

    def speed_up(self) -> None:
        self.rate = min(self.rate + _GROWTH, _FASTEST)

    def slow_down(self) -> None:
        if time.monotonic() - self._slowed_at > 0.5:
            self.rate, self._slowed_at = max(min(self.rate, 4 * _CAUTIOUS) / 2, _SLOWEST), time.monotonic()

    def restart(self) -> None:
        self.rate = _CAUTIOUS


class Nameservers:
    def __init__(self, servers: Sequence[Server], clock: Clock) -> None:
        self.servers, self._clock = list(servers), clock
        self.pace = Pace()

    def rotate(self) -> None:
        """Let the next server be asked first."""
        self.servers = self.servers[1:] + self.servers[:1]

    async def ask(
        self, name: str, kind: RdataType, waits: Sequence[float], on_silence: Callable[[], object] | None = None
    ) -> dns.message.Message | None:
        """Send the question once for each wait, to each server in turn. A late answer to any of them counts.

        Questions without `on_silence` are probes, and jump the queue.
        """
        query = dns.message.make_query(dns.name.Name([*filter(None, name.encode().split(b".")), b""]), kind)
        answers: asyncio.Queue[dns.message.Message] = asyncio.Queue()
        async with AsyncExitStack() as questions:
            for attempt, wait in enumerate(waits if self.servers else ()):
                if on_silence:
                    await self.pace.turn()
                server = self.servers[attempt % len(self.servers)]
                with suppress(OSError):
                    # Opened here, since the socket of a task that is cancelled while opening it is never closed.
                    udp = await _BACKEND.make_socket(dns.inet.af_for_address(server[0]), socket.SOCK_DGRAM)
                    await questions.enter_async_context(udp)
                    questions.callback(asyncio.create_task(_exchange(query, server, udp, answers)).cancel)
                if attempt and on_silence:
                    on_silence()
                with suppress(TimeoutError):
                    async with self._clock.timeout(wait):
                        answer = await answers.get()
                    self.pace.speed_up()
                    return answer
            return None


async def _exchange(
    query: dns.message.Message, server: Server, udp: Any, answers: asyncio.Queue[dns.message.Message]
) -> None:
    # With no route to the server, or nothing readable from it, the question simply goes unanswered.
    with suppress(OSError, EOFError, dns.exception.DNSException):
        answer, _ = await dns.asyncquery.udp_with_fallback(
            query, server[0], port=server[1], udp_sock=udp, backend=_BACKEND, ignore_unexpected=True, ignore_errors=True
        )
        answers.put_nowait(answer)
