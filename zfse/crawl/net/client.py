"""HTTP requests to one address, on connections that last as long as a visit stays there."""

import asyncio
import errno
import os
import ssl
from collections.abc import Callable, Mapping
from contextlib import suppress
from urllib.parse import quote

import utls

from zfse.config import General
from zfse.crawl.net import encodings
from zfse.crawl.net.clock import Clock
from zfse.crawl.net.connection import Connection
from zfse.crawl.net.idle import IdleConnections
from zfse.crawl.net.response import Response
from zfse.crawl.net.urls import Url
from zfse.errors import ConfigError
from zfse.outcomes import Outcome, Rejected
from zfse.version import __version__

CONNECTIONS_PER_VISIT = 2  # a name and its www
_LEAST_PATIENCE = 5.0
_HEAD_START = 0.5  # of the preferred scheme
_DRAIN_TIME = 1.0  # for an unwanted body; after that a new connection is cheaper
_NO_ROUTE = {errno.ENETUNREACH, errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT}


class Unreachable(Rejected):
    """No connection came about, so another address may do better."""


def user_agent(contact: str) -> str:
    escaped = quote(contact, bytes(range(32, 127)))
    return f"Mozilla/5.0 (compatible; zfse/{__version__}{f'; +{escaped}' if contact else ''})"


def _tls_context() -> utls.SSLContext:
    file = os.environ.get("SSL_CERT_FILE") or None
    try:
        context = utls.create_default_context(cafile=file)
    except ssl.SSLError:
        raise ConfigError(f"SSL_CERT_FILE: {file} is not a readable file of PEM certificates.") from None
    context.set_alpn_protocols(["http/1.1"])
    return context


class Client:
    """What all visits share."""

    def __init__(
        self, general: General, clock: Clock, concurrency: int, on_connect: Callable[[str, int], None]
    ) -> None:
        self.clock, self.timeout = clock, general.request_timeout_in_seconds
        self.received = 0  # bytes
        self.idle = IdleConnections(concurrency, self.discard)
        self._patience = min(self.timeout, max(_LEAST_PATIENCE, self.timeout / 3))
        self._ports = {"http": general.http_port, "https": general.https_port}
        self._context, self._on_connect = _tls_context(), on_connect
        self._headers = (
            f"User-Agent: {user_agent(general.contact)}\r\n"
            "Accept: text/html,application/xhtml+xml,*/*;q=0.8\r\n"
            f"Accept-Encoding: {encodings.ACCEPTED}\r\n"
        )

    def request(self, url: Url, headers: Mapping[str, str]) -> bytes:
        # The values came from servers, and a line break in one would add a header.
        extra = "".join(f"{name}: {value}\r\n" for name, value in headers.items() if value and value.isprintable())
        return f"GET {url.path} HTTP/1.1\r\nHost: {url.authority}\r\n{self._headers}{extra}\r\n".encode()

    async def connect(self, url: Url, address: str) -> Connection:
        port, connection = url.port or self._ports[url.scheme], None
        try:
            async with self.clock.timeout(self._patience):
                _, connection = await asyncio.get_running_loop().create_connection(Connection, address, port)
            self._on_connect(address, port)
            if url.scheme == "https":
                async with self.clock.timeout(self._patience):
                    await connection.secure(self._context, url.host)
            return connection
        except BaseException as error:
            if connection:
                connection.close()
            if isinstance(error, OSError | Rejected):
                outcome, detail = self._explain(error, address)
                raise Unreachable(outcome, f"{url.origin} at {address}: {detail}") from None
            raise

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


class AddressClient:
    """A visit's stay at one address."""

    def __init__(self, client: Client, address: str) -> None:
        self._client, self.address = client, address
        self._idle = client.idle.take(address)  # by origin

    def close(self, keep: int = 0) -> None:
        while len(self._idle) > keep:
            self._client.discard(self._idle.pop(next(iter(self._idle))))

    def keep_alive(self) -> None:
        """Leave the last connection open for the next visit to this address."""
        if self._idle:
            self._client.idle.keep(self.address, *self._idle.popitem())

    async def open(self, url: Url) -> Url:
        """The URL with a scheme that works. Both are tried side by side, so that a silent host costs one wait."""
        self.close()
        other = url._replace(scheme="http" if url.scheme == "https" else "https")
        spare: asyncio.Task[Connection] | None = None

        def start_spare() -> None:
            nonlocal spare
            spare = asyncio.create_task(self._client.connect(other, self.address))

        head_start = asyncio.get_running_loop().call_later(_HEAD_START, start_spare)
        try:
            self._idle[url.origin] = await self._client.connect(url, self.address)
            return url
        except Unreachable as first:
            head_start.cancel()
            attempt, spare = spare or self._client.connect(other, self.address), None
            try:
                self._idle[other.origin] = await attempt
            except Unreachable as second:
                telling = second if first.outcome == Outcome.REFUSED else first
                raise Unreachable(telling.outcome, f"{first.detail}; {second.detail}") from None
            return other
        finally:
            head_start.cancel()
            if spare and not spare.cancel() and not spare.cancelled() and not spare.exception():
                self._client.discard(spare.result())

    async def get(
        self, url: Url, headers: Mapping[str, str], limit: int, wanted: Callable[[Response], bool]
    ) -> Response:
        """The response, with as much of its body as came in time if that is `wanted`."""
        request, loop = self._client.request(url, headers), asyncio.get_running_loop()
        if connection := self._idle.pop(url.origin, None):
            response = Response(loop, limit)
            try:
                return await self._exchange(url, connection, request, response, wanted)
            except Rejected as failure:
                # A server may drop a waiting connection at any moment.
                if response.received or failure.outcome == Outcome.TIMEOUT:
                    raise
        self.close(keep=CONNECTIONS_PER_VISIT - 1)
        connection = await self._client.connect(url, self.address)
        return await self._exchange(url, connection, request, Response(loop, limit), wanted)

    async def _exchange(
        self, url: Url, connection: Connection, request: bytes, response: Response, wanted: Callable[[Response], bool]
    ) -> Response:
        clock, timeout = self._client.clock, self._client.timeout
        try:
            with suppress(TimeoutError):
                async with clock.timeout(timeout):
                    await connection.ask(request, response)
                    if connection.busy and wanted(response):
                        await connection.finish()
                    elif connection.busy and response.reusable and response.status >= 300:
                        async with clock.timeout(_DRAIN_TIME):
                            await connection.finish()
        except Rejected as failure:
            raise Rejected(failure.outcome, f"{url}: {failure.detail}") from None
        finally:
            response.timed_out = connection.busy
            if connection.closed or connection.busy:
                self._client.discard(connection)
            else:
                self._idle[url.origin] = connection
        if not response.status:
            raise Rejected(Outcome.TIMEOUT, f"{url}: no answer in {timeout:g} s")
        return response
