"""One connection to a web server, plain or TLS, that carries one request at a time."""

import asyncio
import math
import ssl
from typing import cast

import utls

from zfse.crawl.net.response import Response
from zfse.crawl.net.tls import GREETING_BYTES, HUNG_UP, explain
from zfse.outcomes import Outcome, Rejected

_RECORD = 1 << 14


class Connection(asyncio.BufferedProtocol):
    """TLS is driven from here: the event loop's own layer copies every byte twice more, holds 256 KiB a connection,
    and misses the end of a body that only close_notify marks.
    """

    def __init__(self, buffer: memoryview) -> None:
        """`buffer` is shared by all connections of the loop. Its size is how far a body can overshoot a pause."""
        self._buffer = buffer
        self.closed = False
        self.received = 0
        self._loop = asyncio.get_running_loop()
        self._tls: utls.SSLObject | None = None
        self._handshaking = False
        self._greeting = b""
        self._response: Response | None = None
        self._pause_at: float = math.inf
        self._problem = Outcome.CONNECTION_ERROR.value, "the server hung up"
        self._waiter: asyncio.Future[None] | None = None

    async def secure(self, context: utls.SSLContext, host: str) -> None:
        self._incoming, self._outgoing = utls.MemoryBIO(), utls.MemoryBIO()
        try:
            self._tls = context.wrap_bio(self._incoming, self._outgoing, server_hostname=host.strip("[]"))
        except (ssl.SSLError, ValueError) as error:
            raise Rejected(Outcome.TLS_ERROR, str(error)) from None
        self._handshaking = True
        self._receive(b"")
        while self._handshaking:
            if self.closed:
                raise Rejected(Outcome.TLS_ERROR, self._problem[1] if self.received else HUNG_UP)
            await self._change()

    async def ask(self, request: bytes, response: Response, pause_at: int) -> None:
        """Send a request, and wait for the head of its response. Reading pauses once the body exceeds `pause_at`."""
        if not self.closed:
            self._response, self._pause_at = response, pause_at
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

    @property
    def paused(self) -> bool:
        return self._response is not None and self._response.size > self._pause_at

    def resume(self) -> None:
        if self.paused:
            self._pause_at = math.inf
            self._transport.resume_reading()

    async def finish(self) -> None:
        """Wait for the end of the response, or for the pause."""
        while self.busy and not self.paused:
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

    def get_buffer(self, size_hint: int) -> memoryview:
        return self._buffer

    def buffer_updated(self, size: int) -> None:
        self._receive(bytes(self._buffer[:size]))

    def _receive(self, data: bytes) -> None:
        if self.received < GREETING_BYTES:
            self._greeting += data[:GREETING_BYTES]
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
            assert self._tls
            self._problem = Outcome.TLS_ERROR, explain(error, self._tls, self._greeting)
            self.close()
        if self.paused:
            self._transport.pause_reading()
            self._wake()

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
        response = self._response
        if not response:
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
