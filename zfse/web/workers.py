"""The threads that views run on. SQLite lets go of the GIL, so a slow query costs the others only its thread."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")

_THREADS = 16
_MOST_JOBS = 256


class Workers:
    """Each thread has its own search engine, so the one that worked last goes first: its caches are warm."""

    def __init__(self) -> None:
        self._idle: asyncio.LifoQueue[ThreadPoolExecutor] = asyncio.LifoQueue()
        for _ in range(_THREADS):
            self._idle.put_nowait(ThreadPoolExecutor(1, "zfse-web"))
        self._jobs = 0

    @property
    def overloaded(self) -> bool:
        return self._jobs >= _MOST_JOBS

    async def run(self, job: Callable[[], T]) -> T:
        self._jobs += 1
        try:
            thread = await self._idle.get()
            result = asyncio.wrap_future(thread.submit(job))
            result.add_done_callback(lambda _: self._idle.put_nowait(thread))
            return await asyncio.shield(result)  # A visitor who hangs up does not free the thread.
        finally:
            self._jobs -= 1
