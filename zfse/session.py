"""What the stages of one pipeline share."""

import gc
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING

from zfse.activity import publishing
from zfse.config import Config, Paths
from zfse.files import locking
from zfse.filters.crashes import CrashGuard
from zfse.filters.screen import Screen
from zfse.store import Store, open_store, reserve

if TYPE_CHECKING:
    from zfse.filters.judge import Judge

UNPACKED = ".zfse-restoring"  # in the cache: where a backup waits until it is checked


class Session:
    def __init__(self, config: Config, store: Store, guard: CrashGuard) -> None:
        self.config, self.store, self._guard = config, store, guard
        self.screen = Screen(config, store)

    @cached_property
    def judge(self) -> "Judge":
        from zfse.filters.judge import Judge

        return Judge(self.config, self._guard)


@contextmanager
def session(config: Config, *, exclusive: bool = True) -> Iterator[Session]:
    """Only work on a single site, such as `block` and `why --live`, may go on beside a pipeline."""
    with ExitStack() as stack:
        if exclusive:
            stack.enter_context(locked(config.paths))
            reserve.keep(config.paths.store)
            stack.enter_context(publishing(config.paths))
            stack.enter_context(rare_collections())
        store = stack.enter_context(open_store(config.paths.store))
        guard = stack.enter_context(closing(CrashGuard(config.paths.scratch / "reading" if exclusive else None)))
        yield Session(config, store, guard)


@contextmanager
def locked(paths: Paths) -> Iterator[None]:
    """Keep a second pipeline out."""

    def busy() -> str:
        return (
            f"Another zfse (process {paths.lock.read_text() or '?'}) is already working in {paths.cache}. "
            "Wait for it or stop it; search, status, why, block and backup work meanwhile."
        )

    with locking(paths.lock, busy=busy) as lock:
        lock.truncate(0)
        with suppress(OSError):  # `compact` must start on a full disk.
            os.write(lock.fileno(), str(os.getpid()).encode())
        shutil.rmtree(paths.cache / UNPACKED, ignore_errors=True)  # of a restore that was killed
        yield


@contextmanager
def rare_collections() -> Iterator[None]:
    """Zones and pages make millions of short-lived objects and few cycles, and looking for those is dear."""
    before = gc.get_threshold()
    gc.set_threshold(50_000)
    try:
        yield
    finally:
        gc.set_threshold(*before)
