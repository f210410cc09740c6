"""What all visits share: opening connections, the request headers, and the memory for long bodies."""

import asyncio
import errno
import os
from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from urllib.parse import quote

from zfse.config import General
from zfse.crawl.net import encodings, tls
from zfse.crawl.net.clock import Clock
from zfse.crawl.net.connection import Connection
from zfse.crawl.net.idle import IdleConnections
from zfse.crawl.net.urls import Url
from zfse.crawl.net.visit import Unreachable
from zfse.outcomes import Outcome, Rejected
from zfse.version import __version__

_LEAST_PATIENCE = 5.0
_NO_ROUTE = {errno.ENETUNREACH, errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT}
_READ_SIZE = 32 << 10
_LARGE_BODIES = 64 << 20  # bytes that longer bodies may come to in all, for each limit that they have
_MOST_LARGE_BODIES = 32
_TIMEOUTS_OF_A_SILENT_PORT = 8
_MOST_SILENT_PORTS = 10_000


def user_agent(contact: str) -> str:
    """Without "Mozilla", which is what some gates challenge."""
    escaped = quote(contact, bytes(range(32, 127)))
    return f"zfse/{__version__} (+{escaped})" if contact else f"zfse/{__version__}"


class Client:
    def __init__(
        self, general: General, clock: Clock, concurrency: int, on_connect: Callable[[str, int], None]
    ) -> None:
        self.clock, self.timeout = clock, general.request_timeout_in_seconds
        self.received = 0  # bytes
        self.idle = IdleConnections(concurrency, self.discard)
        self._patience = min(self.timeout, max(_LEAST_PATIENCE, self.timeout / 3))
        self._ports = {"http": general.http_port, "https": general.https_port}
        self._context, self._on_connect = tls.client_context(), on_connect
        self._new_connection = partial(Connection, memoryview(bytearray(_READ_SIZE)))
        self._timeouts: Counter[tuple[str, int]] = Counter()  # in a row, by address and port
        self._large_bodies: dict[int, asyncio.Semaphore] = {}
        self._headers = (
            f"User-Agent: {user_agent(general.contact)}\r\n"
            "Accept: text/html,application/xhtml+xml,*/*;q=0.8\r\n"
            f"Accept-Encoding: {encodings.ACCEPTED}\r\n"
        )

    def request(self, url: Url, headers: Mapping[str, str]) -> bytes:
        # The values came from servers, and a line break in one would add a header.
        extra = "".join(f"{name}: {value}\r\n" for name, value in headers.items() if value and value.isprintable())
        return f"GET {url.path} HTTP/1.1\r\nHost: {url.authority}\r\n{self._headers}{extra}\r\n".encode()

    def is_silent(self, address: str, scheme: str) -> bool:
        return self._timeouts[address, self._ports[scheme]] >= _TIMEOUTS_OF_A_SILENT_PORT

    def room_for(self, limit: int) -> asyncio.Semaphore:
        """To be held while reading a long body, so that memory does not grow with the number of connections."""
        if limit not in self._large_bodies:
            self._large_bodies[limit] = asyncio.Semaphore(min(_LARGE_BODIES // limit or 1, _MOST_LARGE_BODIES))
        return self._large_bodies[limit]

    async def connect(self, url: Url, address: str, on_contact: Callable[[], None]) -> Connection:
        """`on_contact` is called if it fails in a way that may depend on the name."""
        port, connection = url.port or self._ports[url.scheme], None
        try:
            async with self.clock.timeout(self._patience):
                _, connection = await asyncio.get_running_loop().create_connection(self._new_connection, address, port)
            self._on_connect(address, port)
            if url.scheme == "https":
                async with self.clock.timeout(self._patience):
                    await connection.secure(self._context, url.host)
            self._timeouts.pop((address, port), None)
            return connection
        except BaseException as error:
            if connection:
                connection.close()
            if not isinstance(error, OSError | Rejected):
                raise
            if isinstance(error, Rejected) or (connection and connection.received):
                on_contact()
            elif isinstance(error, TimeoutError):
                self._count_timeout(address, port)
            outcome, detail = self._explain(error, address)
            raise Unreachable(outcome, f"{url.origin} at {address}: {detail}") from None

    def _count_timeout(self, address: str, port: int) -> None:
        if len(self._timeouts) >= _MOST_SILENT_PORTS:
            self._timeouts.clear()
        self._timeouts[address, port] += 1

    def discard(self, connection: Connection) -> None:
        connection.close()
        self.received += connection.received

    def _explain(self, error: OSError | Rejected, address: str) -> tuple[str, str]:
        if isinstance(error, Rejected):
            return error.outcome, error.detail
        if isinstance(error, TimeoutError):
            return Outcome.TIMEOUT, f"no connection in {self._patience:g} s"
        if ":" in address and error.errno in _NO_ROUTE:
            return Outcome.IPV6_ONLY, "this machine cannot reach IPv6 addresses"
        refused = isinstance(error, ConnectionRefusedError)
        return Outcome.REFUSED if refused else Outcome.CONNECTION_ERROR, os.strerror(error.errno or errno.EIO).lower()
