"""Keeps a connection open for a moment, since the spider's next page there then costs neither side a handshake."""

import asyncio
from collections.abc import Callable

from zfse.crawl.net.connection import Connection

_SECONDS = 4.0  # Apache hangs up after five.


class IdleConnections:
    """At most one idle connection to each address, and `most` in all."""

    def __init__(self, most: int, discard: Callable[[Connection], None]) -> None:
        self._most, self._discard = most, discard
        self._by_address: dict[str, tuple[str, Connection, asyncio.TimerHandle]] = {}

    def keep(self, address: str, origin: str, connection: Connection) -> None:
        if address in self._by_address or len(self._by_address) >= self._most:
            self._discard(connection)
        else:
            alarm = asyncio.get_running_loop().call_later(_SECONDS, self._drop, address)
            self._by_address[address] = origin, connection, alarm

    def take(self, address: str) -> dict[str, Connection]:
        """The address's connection by its origin, if there is one."""
        if address not in self._by_address:
            return {}
        origin, connection, alarm = self._by_address.pop(address)
        alarm.cancel()
        return {origin: connection}

    def close(self) -> None:
        for address in list(self._by_address):
            self._drop(address)

    def _drop(self, address: str) -> None:
        for connection in self.take(address).values():
            self._discard(connection)
