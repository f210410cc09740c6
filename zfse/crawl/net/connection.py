"""One connection to a web server, plain or TLS, that carries one request at a time."""

import asyncio
import ssl
from typing import cast

import utls

from zfse.crawl.net.response import Response
from zfse.outcomes import Outcome, Rejected

_RECORD = 1 << 14


class Connection(asyncio.Protocol):
    """TLS is driven from here: the event loop's own layer copies every byte twice more, holds 256 KiB a connection,
    and misses the end of a body that only close_notify marks.
    """

    def __init__(self) -> None:
        self.closed = False
        self.received = 0
        self._loop = asyncio.get_running_loop()
        self._tls: utls.SSLObject | None = None
        self._handshaking = False
        self._response: Response | None = None
        self._problem = Outcome.CONNECTION_ERROR.value, "the server hung up"
        self._waiter: asyncio.Future[None] | None = None

    async def secure(self, context: utls.SSLContext, host: str) -> None:
        self._incoming, self._outgoing = utls.MemoryBIO(), utls.MemoryBIO()
        try:
            self._tls = context.wrap_bio(self._incoming, self._outgoing, server_hostname=host.strip("[]"))
        except (ssl.SSLError, ValueError) as error:
            raise Rejected(Outcome.TLS_ERROR, str(error)) from None
        self._handshaking = True
        self.data_received(b"")
        while self._handshaking:
            if self.closed:
                raise Rejected(Outcome.TLS_ERROR, self._problem[1])
            await self._change()

    async def ask(self, request: bytes, response: Response) -> None:
        """Send a request, and wait for the head of its response."""
        if not self.closed:
            self._response = response
            if self._tls:
                for start in range(0, len(request), _RECORD):
                    self._tls.write(request[start : start + _RECORD])
                request = self._outgoing.read()
            self._transport.write(request)
        while not response.status:
            if self.closed:
                raise Rejected(*self._problem)
            await self._change()

    @property
    def busy(self) -> bool:
        """Whether more of a response is to come."""
        return self._response is not None

    async def finish(self) -> None:
        while self.busy:
            await self._change()

    def close(self) -> None:
        """At once: a polite TLS shutdown would let a silent peer keep our descriptor."""
        if not self.closed:
            self.closed, self._tls, self._response = True, None, None
            self._transport.abort()
            self._wake()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def connection_lost(self, error: Exception | None) -> None:
        if self._response and not error:
            self._response.end()
        self.close()

    def data_received(self, data: bytes) -> None:
        self.received += len(data)
        try:
            if self._tls:
                self._decrypt(self._tls, data)
            else:
                self._deliver(data)
        except Rejected as problem:
            self._problem = problem.outcome, problem.detail
            self.close()
        except ssl.SSLError as error:
            self._problem = Outcome.TLS_ERROR, f"{error.args[-1]!s:.200}"
            self.close()

    def _decrypt(self, tls: utls.SSLObject, data: bytes) -> None:
        self._incoming.write(data)
        try:
            if self._handshaking:
                tls.do_handshake()
                self._handshaking = False
                self._wake()
            while not self.closed:
                if plain := tls.read(_RECORD):
                    self._deliver(plain)
                else:
                    self.connection_lost(None)
        except ssl.SSLWantReadError as pause:
            pause.__traceback__ = None  # utls leaves it in a cycle, which would keep these buffers until a collection.
            # The handshake's last flight waits, and leaves together with the request.
            if self._handshaking and self._outgoing.pending:
                self._transport.write(self._outgoing.read())

    def _deliver(self, data: bytes) -> None:
        if not (response := self._response):
            self.close()  # Bytes that nobody asked for would be taken for the next response.
            return
        had_head = response.status
        response.feed(data)
        if response.full or (response.complete and not response.reusable):
            self.close()
        elif response.complete:
            self._response = None
            self._wake()
        elif response.status != had_head:
            self._wake()

    def _change(self) -> asyncio.Future[None]:
        self._waiter = self._loop.create_future()
        return self._waiter

    def _wake(self) -> None:
        if self._waiter and not self._waiter.done():
            self._waiter.set_result(None)
