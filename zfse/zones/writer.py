"""Writes one batch of a zone while the next is being filtered. SQLite does its work without the interpreter's lock."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TypeVar

from zfse.store import Store, members, open_store

T = TypeVar("T")

_SWITCH_INTERVAL = 0.0001  # The writer needs the lock between statements, and by default would wait 5 ms each time.


class Writer:
    """Runs each job in a transaction, in order: in a thread of its own if given one."""

    def __init__(self, store: Store, thread: ThreadPoolExecutor | None = None) -> None:
        self._store, self._thread = store, thread
        self._running: Future[None] | None = None

    def start(self, job: Callable[[Store], None]) -> None:
        self.wait()
        if self._thread:
            self._running = self._thread.submit(self._run, job)
        else:
            self._run(job)

    def ask(self, question: Callable[[Store], T]) -> Callable[[], T]:
        """Start a read. The function that this gives waits for the answer."""
        return self._thread.submit(question, self._store).result if self._thread else partial(question, self._store)

    def wait(self) -> None:
        if self._running:
            self._running.result()

    def _run(self, job: Callable[[Store], None]) -> None:
        with self._store.write():
            job(self._store)


@contextmanager
def writer(store: Store, *, threaded: bool) -> Iterator[Writer]:
    with ExitStack() as stack:
        if threaded:
            stack.callback(sys.setswitchinterval, sys.getswitchinterval())
            sys.setswitchinterval(_SWITCH_INTERVAL)
            own = stack.enter_context(open_store(store.path))
            members.prepare_for_bulk(own)
            made = Writer(own, stack.enter_context(ThreadPoolExecutor(1, "zfse-zone")))
        else:
            made = Writer(store)
        yield made
        made.wait()
