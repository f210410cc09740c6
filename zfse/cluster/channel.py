"""Talks to the workers, through the Dask scheduler, on a thread that the store's work cannot hold up."""

import asyncio
import logging
import secrets
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from queue import SimpleQueue
from typing import Any, Literal, NamedTuple

import dask.config
from distributed import Client

from zfse.cluster import worker
from zfse.cluster.messages import Reply
from zfse.errors import ZfseError
from zfse.version import __version__

log = logging.getLogger(__name__)

LEASE = 10.0  # seconds that a worker goes on without word from the coordinator
_MARGIN = 1.2  # times the lease, so that the worker has also closed its connections
_PAUSE = 0.2  # between exchanges; each costs the coordinator as much CPU as several sites do
_POLL_INTERVAL = 0.5
_MOST_UNREAD = 32  # batches of one worker; beyond that they wait there
_CONNECT_TIME, _SILENCE, _START_TIME, _STOP_TIME = 10, 60, 300, 1.5
_MOST_FAILED_STARTS = 5  # in a row
_OUT_OF_REACH = OSError, RuntimeError  # The second comes from a scheduler that is closing.
_PATIENCE = 5  # seconds without a worker before the user is told
LONGEST_WAIT = 900  # seconds without a worker before the run ends


class RemoteWorker:
    """A worker, for as long as it holds its leases."""

    def __init__(self, address: str) -> None:
        self.address, self.token = address, secrets.token_hex(8)
        self.orders = deque[bytes]()
        self.received = self.read = 0  # batches; each count has one thread that writes it


class Event(NamedTuple):
    worker: RemoteWorker
    kind: Literal["joined", "batch", "left", "died"]
    batch: bytes = b""


class _Unusable(Exception):
    """The worker is of no use for the rest of this run."""


class Channel:
    """Puts each worker of the scheduler to work, now and later. `events` tells what comes of it."""

    def __init__(self, scheduler: str, workspace: str, bundle: bytes, fingerprint: str) -> None:
        if "://" not in scheduler:
            scheduler = f"{'tls' if dask.config.get('distributed.comm.require-encryption') else 'tcp'}://{scheduler}"
        self.events = SimpleQueue[Event | Exception]()
        self._scheduler, self._workspace, self._bundle, self._fingerprint = scheduler, workspace, bundle, fingerprint
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._unusable: dict[str, str] = {}
        self._crawling = self._failed_starts = 0
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="zfse-cluster", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join(2 * _STOP_TIME)

    def _run(self) -> None:
        # Dask would log a traceback for each trouble that is dealt with here.
        levels = {logger: logger.level for logger in map(logging.getLogger, ("distributed", "distributed.client"))}
        for logger in levels:
            logger.setLevel(logging.CRITICAL)
        try:
            asyncio.run(self._until_closed())
        except Exception as error:
            self.events.put(error)
        finally:
            for logger, level in levels.items():
                logger.setLevel(level)

    async def _until_closed(self) -> None:
        work = asyncio.create_task(self._connected())
        while not work.done() and not self._closing.is_set():
            await asyncio.wait([work], timeout=0.1)
        work.cancel()
        with suppress(asyncio.CancelledError):
            await work

    async def _connected(self) -> None:
        async with AsyncExitStack() as stack:
            try:
                self._client: Any = Client(  # type: ignore[no-untyped-call]
                    self._scheduler, asynchronous=True, set_as_default=False, timeout=_CONNECT_TIME, name="zfse"
                )
                stack.push_async_callback(self._disconnect)
                await self._client
            except Exception as error:
                raise ZfseError(
                    f"No Dask scheduler answers at {self._scheduler} ({_reason(error)}). "
                    "Check that `dask scheduler` runs there, and that both sides have the same TLS settings."
                ) from error
            await self._stop_workers()
            stack.push_async_callback(self._stop_workers)
            await self._watch()

    async def _disconnect(self) -> None:
        with suppress(Exception):
            await asyncio.wait_for(self._client.close(), _STOP_TIME)

    async def _stop_workers(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        with suppress(Exception):  # One that this misses stops when its lease ends.
            await asyncio.wait_for(self._client.run(worker.stop, self._workspace, on_error="ignore"), _STOP_TIME)

    async def _watch(self) -> None:
        had_worker_at, told = time.monotonic(), False
        while True:
            listed = await self._list_workers()
            for address in [address for address, task in self._tasks.items() if task.done()]:
                self._tasks.pop(address).result()
            for address in listed.difference(self._tasks, self._unusable):
                self._tasks[address] = asyncio.create_task(self._run_worker(RemoteWorker(address)))
            if listed and listed <= self._unusable.keys():
                raise ZfseError(f"No worker can crawl. {self._unusable[min(listed)]}")
            if self._failed_starts >= _MOST_FAILED_STARTS and not self._crawling:
                raise ZfseError("Worker after worker dies as it starts to crawl. Their logs may say why.")
            if self._tasks:
                had_worker_at, told = time.monotonic(), False
            elif time.monotonic() - had_worker_at > LONGEST_WAIT:
                raise ZfseError(
                    f"{self._scheduler} has had no worker for {LONGEST_WAIT:g} s. The work so far is kept: "
                    f"start one with `dask worker {self._scheduler}`, and run it again."
                )
            elif not told and time.monotonic() - had_worker_at > _PATIENCE:
                log.warning("The crawl waits for a worker. Start one with: dask worker %s", self._scheduler)
                told = True
            await asyncio.sleep(_POLL_INTERVAL)

    async def _list_workers(self) -> set[str]:
        try:
            async with asyncio.timeout(_SILENCE):
                return set(await self._client.nthreads())
        except Exception as error:
            raise ZfseError(
                f"The Dask scheduler at {self._scheduler} is gone. The work so far is kept: run it again."
            ) from error

    async def _run_worker(self, remote: RemoteWorker) -> None:
        try:
            if await self._start(remote):
                await self._exchange(remote)
        except _Unusable as reason:
            self._unusable[remote.address] = f"Worker {remote.address}: {reason}"
            log.warning("Worker %s is left out: %s", remote.address, reason)

    async def _start(self, remote: RemoteWorker) -> bool:
        try:
            async with asyncio.timeout(_START_TIME):
                reply = Reply()
                version = await self._call(remote, worker.version)
                if version == __version__:
                    arguments = self._workspace, remote.token, self._bundle, self._fingerprint, LEASE
                    reply = await self._call(remote, worker.start, *arguments)
        except _OUT_OF_REACH as error:
            log.warning("Worker %s did not start to crawl (%s).", remote.address, _reason(error))
            self._failed_starts += 1
            return False
        except Exception as error:  # Dask passes a failed import on as a plain Exception.
            raise _Unusable(f"{_reason(error)}. Install zfse {__version__} there, with its cluster extra.") from None
        if version != __version__:
            raise _Unusable(f"It has zfse {version}, not {__version__}. Install the same version on both.")
        if reply.error:
            raise _Unusable(reply.error)
        self._failed_starts = 0
        return True

    async def _exchange(self, remote: RemoteWorker) -> None:
        """Swap orders for batches until the worker is gone, and then until its lease has surely ended."""
        clock = asyncio.get_running_loop().time
        reply, died = Reply(), False
        self._crawling += 1
        self.events.put(Event(remote, "joined"))
        while not (died or reply.lapsed):
            free_at = clock() + LEASE * _MARGIN
            await asyncio.sleep(0 if reply.more else _PAUSE)
            orders = [remote.orders.popleft() for _ in range(len(remote.orders))]
            collect = remote.received - remote.read < _MOST_UNREAD
            try:
                # Timed from here, so that a pause of this process is not taken for the worker's death.
                async with asyncio.timeout(LEASE * _MARGIN):
                    reply = await self._call(remote, worker.exchange, self._workspace, remote.token, orders, collect)
            except _OUT_OF_REACH:
                reply, died = Reply(), True
            for level, note in reply.notes:
                log.log(level, "Worker %s: %s", remote.address, note)
            remote.received += len(reply.batches)
            for batch in reply.batches:
                self.events.put(Event(remote, "batch", batch))
        if not reply.error:  # With an error, it has said that it has stopped.
            log.warning(
                "Worker %s %s. Its sites are handed out again.", remote.address, "is gone" if died else "lost touch"
            )
            await asyncio.sleep(free_at - clock())
        self._crawling -= 1
        self.events.put(Event(remote, "died" if died else "left"))
        if reply.error:
            raise _Unusable(reply.error)

    async def _call(self, remote: RemoteWorker, function: Callable[..., Any], *arguments: Any) -> Any:
        return (await self._client.run(function, *arguments, workers=[remote.address]))[remote.address]


def _reason(error: BaseException) -> str:
    while error.__cause__:
        error = error.__cause__
    return f"{' '.join(str(error).split()):.200}" or type(error).__name__
