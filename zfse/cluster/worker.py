"""What runs on a Dask worker: the local fetcher on a thread, and the functions that the coordinator calls."""

import asyncio
import logging
import pickle
import threading
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from distributed import Worker

from zfse.cluster.judging import judge_for
from zfse.cluster.messages import Batch, Order, Reply, key
from zfse.crawl.fetcher import LocalFetcher
from zfse.crawl.net.visit import Visit
from zfse.errors import ZfseError
from zfse.session import rare_collections
from zfse.version import __version__

log = logging.getLogger(__name__)

_SLICE = 0.05  # seconds of crawling between two looks at the orders and the lease
_REPLY_BYTES = 2_000_000  # so that a slow network still completes its exchanges within the lease

_SessionKey = tuple[str, str]  # the worker's address, since several may share a process, and the workspace
_sessions: dict[_SessionKey, "_Session"] = {}


def version() -> str:
    return __version__


async def start(
    workspace: str, token: str, bundle: bytes, fingerprint: str, lease: float, dask_worker: Worker
) -> Reply:
    await stop(workspace, dask_worker)
    session_key = dask_worker.address, workspace
    session = _sessions[session_key] = _Session(session_key, token, lease)
    arguments = bundle, fingerprint, dask_worker.local_directory
    threading.Thread(target=session.run, args=arguments, name=session.name, daemon=True).start()
    await asyncio.wait([asyncio.wrap_future(session.ready)])
    return Reply(error=session.error)


def exchange(workspace: str, token: str, orders: list[bytes], collect: bool, dask_worker: Worker) -> Reply:
    session = _sessions.get((dask_worker.address, workspace))
    return session.exchange(orders, collect) if session and session.token == token else Reply(lapsed=True)


async def stop(workspace: str, dask_worker: Worker) -> None:
    """End the workspace's crawl, be it the caller's or that of a coordinator that was killed a moment ago."""
    if session := _sessions.pop((dask_worker.address, workspace), None):
        session.stopped.set()
        await asyncio.wait([asyncio.wrap_future(session.over)], timeout=1)


class _Session(logging.Handler):
    """One worker's part in one crawl. It ends by itself when the coordinator falls silent."""

    def __init__(self, session_key: _SessionKey, token: str, lease: float) -> None:
        super().__init__(logging.INFO)
        self._key, self.token, self._lease = session_key, token, lease
        self.name = f"zfse-crawl-{token}"  # of its thread too
        self.ready, self.over = Future[None](), Future[None]()
        self.stopped, self.error = threading.Event(), ""
        self._orders, self._batches = deque[bytes](), deque[bytes]()
        self._notes = deque[tuple[int, str]](maxlen=100)
        self._replied = self._deadline = float("inf")

    def emit(self, record: logging.LogRecord) -> None:
        if record.threadName == self.name:
            self._notes.append((record.levelno, record.getMessage()))

    def exchange(self, orders: list[bytes], collect: bool) -> Reply:
        if self.error or not self._lease_holds():
            return Reply(error=self.error, lapsed=True)
        # The lease runs from our last reply, which the coordinator has seen. So however late this call comes, the
        # coordinator knows a time by which we have stopped.
        self._deadline, self._replied = self._replied + self._lease, time.monotonic()
        self._orders += orders
        reply, size = Reply(notes=[self._notes.popleft() for _ in range(len(self._notes))]), 0
        while collect and self._batches and size < _REPLY_BYTES:
            reply.batches.append(self._batches.popleft())
            size += len(reply.batches[-1])
        reply.more = size >= _REPLY_BYTES and bool(self._batches)
        return reply

    def run(self, bundle: bytes, fingerprint: str, scratch: str) -> None:
        logging.getLogger("zfse").addHandler(self)
        try:
            with ExitStack() as stack, rare_collections():
                root = Path(stack.enter_context(TemporaryDirectory(prefix="zfse-", dir=scratch)))
                fetcher = stack.enter_context(_fetcher(bundle, fingerprint, root))
                self._replied = time.monotonic()
                self._deadline = self._replied + self._lease
                self.ready.set_result(None)
                self._crawl(fetcher)
        except ZfseError as error:
            self.error = str(error)
        except BaseException as error:
            self.error = f"{error!a:.200}. Its log has the traceback."
            log.exception("The crawl failed")
        logging.getLogger("zfse").removeHandler(self)
        self._orders.clear()
        self._batches.clear()
        if not self.error and _sessions.get(self._key) is self:
            _sessions.pop(self._key, None)
        for future in (self.ready, self.over):
            if not future.done():
                future.set_result(None)

    def _lease_holds(self) -> bool:
        if time.monotonic() > self._deadline:
            self.stopped.set()
        return not self.stopped.is_set()

    def _crawl(self, fetcher: LocalFetcher) -> None:
        located: list[Visit] = []
        fetcher.hand_over(located.append)
        while self._lease_holds():
            while self._orders:
                order: Order = pickle.loads(self._orders.popleft())
                if order.blocked is not None:
                    fetcher.block(order.blocked)
                if order.jobs:
                    fetcher.submit(order.jobs)
                if order.visits:
                    fetcher.resume([pickle.loads(visit) for visit in order.visits])
            fetcher.work(_SLICE)
            batch = Batch(
                fetcher.reports(),
                [(key(visit.job), visit.address, pickle.dumps(visit)) for visit in located],
            )
            located.clear()
            if batch.finished or batch.located:
                self._batches.append(pickle.dumps(batch))


@contextmanager
def _fetcher(bundle: bytes, fingerprint: str, root: Path) -> Iterator[LocalFetcher]:
    with judge_for(pickle.loads(bundle), root) as (config, judge):
        if judge.fingerprint != fingerprint:
            raise ZfseError(
                "Its filters differ from the coordinator's. Install the same zfse and plugin packages on both."
            )
        with closing(LocalFetcher(config, judge)) as fetcher:
            yield fetcher
