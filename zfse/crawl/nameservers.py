"""Puts questions to the recursive resolvers, no faster than they can take them."""

import asyncio
import socket
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress

import dns.exception
import dns.flags
import dns.message
import dns.name
from dns.rdatatype import RdataType

from zfse.crawl.clock import Clock

_FASTEST, _SLOWEST, _CAUTIOUS = 5_000.0, 20.0, 200.0  # questions a second
_BURST = 0.02  # seconds' worth
_GROWTH = 0.15  # for each answer, so the rate grows by this share each second
_LARGEST_ANSWER = 4_096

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
        wire, loop = query.to_wire(), asyncio.get_running_loop()
        answers: asyncio.Queue[tuple[dns.message.Message, Server]] = asyncio.Queue()
        sockets: dict[Server, socket.socket] = {}
        with ExitStack() as stack:
            for attempt, wait in enumerate(waits if self.servers else ()):
                if on_silence:
                    await self.pace.turn()
                server = self.servers[attempt % len(self.servers)]
                with suppress(OSError):  # With no route to the server, the question simply goes unanswered.
                    if server not in sockets:
                        # A socket for each question gives it a random port, which a forger would have to guess.
                        udp = stack.enter_context(_socket(server))
                        udp.connect(server)
                        loop.add_reader(udp.fileno(), _receive, udp, server, query, answers)
                        stack.callback(loop.remove_reader, udp.fileno())
                        sockets[server] = udp
                    sockets[server].send(wire)
                if attempt and on_silence:
                    on_silence()
                with suppress(TimeoutError):
                    async with self._clock.timeout(wait):
                        answer, server = await answers.get()
                    self.pace.speed_up()
                    return await self._whole(query, answer, server)
        return None

    async def _whole(
        self, query: dns.message.Message, answer: dns.message.Message, server: Server
    ) -> dns.message.Message | None:
        if not answer.flags & dns.flags.TC or any(rrset.rdtype == query.question[0].rdtype for rrset in answer.answer):
            return answer
        from dns.asyncquery import tcp

        with suppress(OSError, EOFError, dns.exception.DNSException):
            async with self._clock.timeout(5):
                return await tcp(query, server[0], port=server[1])
        return None


def _socket(server: Server) -> socket.socket:
    udp = socket.socket(socket.AF_INET6 if ":" in server[0] else socket.AF_INET, socket.SOCK_DGRAM)
    udp.setblocking(False)
    return udp


def _receive(
    udp: socket.socket,
    server: Server,
    query: dns.message.Message,
    answers: asyncio.Queue[tuple[dns.message.Message, Server]],
) -> None:
    with suppress(OSError, dns.exception.DNSException):
        answer = dns.message.from_wire(udp.recv(_LARGEST_ANSWER), ignore_trailing=True, continue_on_error=True)
        if query.is_response(answer):
            answers.put_nowait((answer, server))
