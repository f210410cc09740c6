"""Admits work by address: so much at once to each, so much in all, and no address keeps another waiting."""

import os
import pickle
import tempfile
import time
from collections import deque
from pathlib import Path
from typing import IO, Generic, TypeVar

T = TypeVar("T")

_BATCH = 32


def look_ahead(concurrency: int) -> int:
    """How much work to have waiting, so that some of it is always for an address that is free."""
    return max(concurrency, 128) * 8


class _Queue(Generic[T]):
    """The work for one address, oldest first: `head`, then the batches on disk, then `tail`."""

    __slots__ = ("address", "head", "listed", "running", "since", "spilled", "tail", "taken")

    def __init__(self, address: str) -> None:
        self.address, self.running, self.listed = address, 0, False
        self.since, self.taken = time.monotonic(), 0
        self.head: list[T] = []
        self.spilled: list[int] = []  # offsets
        self.tail: list[T] = []


class Scheduler(Generic[T]):
    """One address may host a million sites, so long queues wait in a nameless file in `folder`."""

    def __init__(self, total: int, per_address: int, folder: Path | None = None) -> None:
        self._total, self._per_address, self._folder = total, per_address, folder
        self.running = 0
        self.in_memory = 0  # of the waiting items
        self._queues: dict[str, _Queue[T]] = {}
        # Crowded addresses decide how long a crawl takes, so they have a lane of their own and every other turn.
        self._lanes: tuple[deque[_Queue[T]], deque[_Queue[T]]] = deque(), deque()
        self._turn = False
        self._file: IO[bytes] | None = None

    def close(self) -> None:
        if self._file:
            self._file.close()

    def add(self, address: str, item: T) -> None:
        queue = self._queues.get(address) or self._queues.setdefault(address, _Queue(address))
        (queue.tail if queue.tail or queue.spilled or len(queue.head) >= _BATCH else queue.head).append(item)
        self.in_memory += 1
        if len(queue.tail) >= _BATCH:
            self._spill(queue)
        if queue.listed and len(queue.head) == self._per_address + 1:
            self._lanes[True].append(queue)  # It has become crowded while waiting in the other lane.
        self._list(queue)

    def take(self) -> tuple[str, T] | None:
        """An item that may start now, and its address, which must be given back with `release`."""
        while self.running < self._total and any(self._lanes):
            self._turn = not self._turn
            queue = (self._lanes[self._turn] or self._lanes[not self._turn]).popleft()
            if not queue.listed:
                continue
            item, queue.listed = queue.head.pop(0), False
            queue.running, self.running, self.in_memory = queue.running + 1, self.running + 1, self.in_memory - 1
            queue.taken += 1
            if not queue.head:
                self._refill(queue)
            self._list(queue)
            return queue.address, item
        return None

    def release(self, address: str) -> None:
        queue = self._queues[address]
        queue.running, self.running = queue.running - 1, self.running - 1
        if queue.head:
            self._list(queue)
        elif not queue.running:
            del self._queues[address]

    def seconds_needed(self, more: float) -> float:
        """By the most crowded address, at its pace so far, if `more` times the work so far is yet to be added."""
        now, longest = time.monotonic(), 0.0
        for queue in self._queues.values():
            if queue.spilled or queue.tail or len(queue.head) > self._per_address:
                waiting = len(queue.head) + _BATCH * len(queue.spilled) + len(queue.tail)
                expected = waiting + more * (waiting + queue.taken)
                longest = max(longest, expected * (now - queue.since) / max(queue.taken, self._per_address))
        return longest

    def _list(self, queue: _Queue[T]) -> None:
        if queue.head and not queue.listed and queue.running < self._per_address:
            queue.listed = True
            self._lanes[bool(len(queue.head) > 1 or queue.tail or queue.spilled)].append(queue)

    def _spill(self, queue: _Queue[T]) -> None:
        self._file = self._file or tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115 (see close)
        queue.spilled.append(self._file.seek(0, os.SEEK_END))
        pickle.dump(queue.tail, self._file)
        self.in_memory -= len(queue.tail)
        queue.tail = []

    def _refill(self, queue: _Queue[T]) -> None:
        if queue.spilled and self._file:
            self._file.seek(queue.spilled.pop(0))
            queue.head = pickle.load(self._file)
            self.in_memory += len(queue.head)
        else:
            queue.head, queue.tail = queue.tail, []
