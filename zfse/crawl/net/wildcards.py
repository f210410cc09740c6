"""Learns which addresses a resolver, or a top-level domain, gives for names that do not exist."""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable

_LIFETIME = 600
_MOST_TLDS = 2_000
_REPEATS = 8  # made-up names in a row that bring no new address
_MOST_ADDRESSES = 64


def made_up_name(tld: str) -> str:
    """A name that no cache holds. Its start is random, or one cached NSEC record would cover them all."""
    return f"{secrets.token_hex(8)}-zfse.{tld}"


class Wildcards:
    def __init__(self, look_up: Callable[[str], Awaitable[list[str]]]) -> None:
        self._look_up = look_up
        self._known: dict[tuple[object, str], tuple[asyncio.Task[set[str]], float]] = {}

    def addresses(self, tld: str, server: object) -> asyncio.Task[set[str]]:
        """Shared by all who ask. It is empty if `server` is honest about `tld`."""
        task, expiry = self._known.get((server, tld), (None, 0.0))
        if not task or expiry < time.monotonic():
            if len(self._known) >= _MOST_TLDS:
                self._known.clear()
            task = asyncio.create_task(self._learn(tld))
            self._known[server, tld] = task, time.monotonic() + _LIFETIME
        return task

    async def _learn(self, tld: str) -> set[str]:
        found = await self._sample(tld, 1)
        known = 0
        while known < len(found) < _MOST_ADDRESSES:  # Advertising servers take turns.
            known = len(found)
            found |= await self._sample(tld, _REPEATS)
        return found

    async def _sample(self, tld: str, count: int) -> set[str]:
        # Some resolvers rewrite only names that look like a web site's.
        names = [prefix + made_up_name(tld) for prefix in ("", "www.") for _ in range(count)]
        answers = await asyncio.gather(*map(self._look_up, names))
        return {address for addresses in answers for address in addresses}
