"""HTTP requests to one address, on connections that last as long as a visit stays there."""

import asyncio
from collections.abc import Mapping
from contextlib import ExitStack, suppress

from zfse.crawl.net.bodies import BodyReader
from zfse.crawl.net.client import Client
from zfse.crawl.net.connection import Connection
from zfse.crawl.net.response import Response
from zfse.crawl.net.rests import Contact
from zfse.crawl.net.urls import Url
from zfse.crawl.net.visit import Unreachable
from zfse.outcomes import Outcome, Rejected

CONNECTIONS_PER_VISIT = 2  # a name and its www
_HEAD_START = 0.5  # of the preferred scheme
_DRAIN_TIME = 1.0  # for an unwanted body; after that a new connection is cheaper
_SMALL_BODY = 256 << 10  # bytes that every connection may hold


class AddressClient:
    """A visit's stay at one address."""

    def __init__(self, client: Client, address: str) -> None:
        self._client, self.address = client, address
        self.contact = Contact.NONE
        self._idle = client.idle.take(address)  # by origin
        self._room = ExitStack()  # for a long body, until the visit is done with it

    def close(self, keep: int = 0) -> None:
        self._room.close()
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
        if self._client.is_silent(self.address, url.scheme):
            url, other = other, url
        spare: asyncio.Task[Connection] | None = None

        def start_spare() -> None:
            nonlocal spare
            spare = asyncio.create_task(self._connect(other))

        head_start = asyncio.get_running_loop().call_later(_HEAD_START, start_spare)
        try:
            self._idle[url.origin] = await self._connect(url)
            return url
        except Unreachable as first:
            head_start.cancel()
            attempt, spare = spare or self._connect(other), None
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

    async def get(self, url: Url, headers: Mapping[str, str], reader: BodyReader) -> Response:
        """The response, with as much of its body as came in time if the reader wants that."""
        self._room.close()
        request = self._client.request(url, headers)
        if connection := self._idle.pop(url.origin, None):
            try:
                return await self._exchange(url, connection, request, reader)
            except Rejected as failure:
                # A server may drop a waiting connection at any moment, or send the last answer's stray bytes late.
                if failure.outcome == Outcome.TIMEOUT:
                    raise
        self.close(keep=CONNECTIONS_PER_VISIT - 1)
        return await self._exchange(url, await self._connect(url), request, reader)

    async def _connect(self, url: Url) -> Connection:
        return await self._client.connect(url, self.address, self._note_contact)

    def _note_contact(self) -> None:
        if self.contact is Contact.NONE:
            self.contact = Contact.PARTIAL

    async def _exchange(self, url: Url, connection: Connection, request: bytes, reader: BodyReader) -> Response:
        response = Response(asyncio.get_running_loop(), reader.wire_limit)
        try:
            with suppress(TimeoutError):
                await self._receive(connection, request, response, reader)
        except Rejected as failure:
            raise Rejected(failure.outcome, f"{url}: {failure.detail}") from None
        finally:
            response.timed_out = connection.busy
            if response.status:
                self.contact = Contact.ANSWERED
            elif connection.received or connection.closed:
                self._note_contact()
            if connection.closed or connection.busy:
                self._client.discard(connection)
            else:
                self._idle[url.origin] = connection
        if not response.status:
            raise Rejected(Outcome.TIMEOUT, f"{url}: no answer in {self._client.timeout:g} s")
        return response

    async def _receive(self, connection: Connection, request: bytes, response: Response, reader: BodyReader) -> None:
        clock, timeout = self._client.clock, self._client.timeout
        async with clock.timeout(timeout):
            await connection.ask(request, response, pause_at=_SMALL_BODY)
            if not connection.busy:
                return
            if not reader.wants(response):
                if response.may_be_challenge or (response.reusable and response.status >= 300):
                    async with clock.timeout(_DRAIN_TIME):
                        await connection.finish()
                return
            await connection.finish()
        if connection.paused and reader.has_enough(response):
            response.full = True
        elif connection.paused:
            room = self._client.room_for(reader.wire_limit)
            await room.acquire()
            self._room.callback(room.release)
            async with clock.timeout(timeout):
                connection.resume()
                await connection.finish()
