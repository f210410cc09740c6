"""The threads that views run on. SQLite lets go of the GIL, so a slow query costs the others little."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")

_THREADS = 16
_MOST_JOBS = 256
_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_TURN = 0.03  # seconds that a job has a core to itself


class Workers:
    """Jobs take turns, since more threads than cores only slow each other down. A slow one goes on beside the next.

    Each thread has its own search engine, so the one that worked last goes first: its caches are warm.
    """

    def __init__(self) -> None:
        self._idle: asyncio.LifoQueue[ThreadPoolExecutor] = asyncio.LifoQueue()
        for _ in range(_THREADS):
            self._idle.put_nowait(ThreadPoolExecutor(1, "zfse-web"))
        self._cores = asyncio.Semaphore(_CORES)
        self._jobs = 0

    @property
    def overloaded(self) -> bool:
        return self._jobs >= _MOST_JOBS

    async def run(self, job: Callable[[], T]) -> T:
        self._jobs += 1
        try:
            async with self._cores:
                thread = await self._idle.get()
                result = asyncio.wrap_future(thread.submit(job))
                result.add_done_callback(lambda _: self._idle.put_nowait(thread))
                # Jobs that share a core get longer, or a busy spell would put every thread to work.
                sharing = (_THREADS - self._idle.qsize()) / _CORES
                await asyncio.wait([result], timeout=_TURN * min(max(sharing, 1), 4))
            return await asyncio.shield(result)  # A visitor who hangs up does not free the thread.
        finally:
            self._jobs -= 1
