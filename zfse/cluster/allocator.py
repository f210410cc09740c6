"""Decides which worker does what. It holds every open job, so a worker's death loses nothing."""

from collections import deque
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path
from typing import Generic, TypeVar

from msgspec import Struct

from zfse.cluster.messages import Batch, Key, Order, key
from zfse.config import General
from zfse.crawl.net.rests import Rests
from zfse.crawl.net.scheduler import Scheduler, look_ahead
from zfse.outcomes import Outcome
from zfse.reports import Failure, Job, Report

W = TypeVar("W", bound=Hashable)

_WINDOW = 8  # visits sent for each connection that an address allows, to bridge the time between two exchanges
# A dead worker cannot say which page killed it. So with each death that a visit was part of, it goes on in a smaller
# group, and in the end alone.
_GROUP_SIZES = (256, 16, 1)
_UNLIMITED = 1 << 62


class _Task(Struct, gc=False):
    job: Job
    address: str = ""  # empty until DNS has answered
    visit: bytes = b""
    deaths: int = 0


class _WorkerQueue:
    """One worker's share."""

    def __init__(self) -> None:
        self.waiting: deque[_Task] = deque()
        self.sent: dict[Key, _Task] = {}
        self.load = self.sent_load = 0


class _Lease(Struct, gc=False):
    queue: _WorkerQueue
    visits: int = 0  # it ends with the last


class Allocator(Generic[W]):
    def __init__(self, general: General, folder: Path | None = None) -> None:
        self.open = 0  # jobs without a report
        self.rests = Rests()  # An address that has asked one worker for a rest is leased to no other.
        self._capacity = look_ahead(general.concurrent_connections)
        self._weights = [1, *(self._capacity // size for size in _GROUP_SIZES)]
        self._unlocated: deque[_Task] = deque()
        self._located = Scheduler[_Task](_UNLIMITED, general.connections_per_address * _WINDOW, folder)
        self._queues: dict[W, _WorkerQueue] = {}
        self._leases: dict[str, _Lease] = {}
        self._reports: list[Report] = []

    def close(self) -> None:
        self._located.close()

    @property
    def workers(self) -> list[W]:
        return list(self._queues)

    @property
    def room(self) -> int:
        """The queue of a crowded address does not count, or it would keep other addresses waiting."""
        held = len(self._unlocated) + sum(len(queue.waiting) + len(queue.sent) for queue in self._queues.values())
        return max(self._capacity * max(len(self._queues), 1) - held, 0)

    def seconds_needed(self, more: float) -> float:
        return self._located.seconds_needed(more)

    def submit(self, jobs: Sequence[Job]) -> None:
        self.open += len(jobs)
        self._unlocated.extend(map(_Task, jobs))

    def reports(self) -> list[Report]:
        reports, self._reports = self._reports, []
        return reports

    def join(self, worker: W) -> None:
        self._queues[worker] = _WorkerQueue()

    def leave(self, worker: W, *, died: bool) -> None:
        """Call it only when the worker can have no connection left, since its addresses go to others."""
        queue = self._queues.pop(worker)
        for task in queue.sent.values():
            task.deaths += died and bool(task.address)
        for task in [*queue.sent.values(), *queue.waiting]:
            self._release(task.address)
            if task.deaths > len(_GROUP_SIZES):
                detail = f"{task.deaths} workers died while visiting this page, the last with no other work"
                self._finish(Report(task.job, Failure(Outcome.CRASHED, detail)))
            elif task.address:
                self._located.add(task.address, task)
            else:
                self._unlocated.append(task)

    def receive(self, worker: W, batch: Batch) -> None:
        queue = self._queues[worker]
        for report in batch.finished:
            report.job = self._take_back(queue, key(report.job)).job
            if report.address_rest:
                self.rests.obey({report.address: report.address_rest})
            self._finish(report)
        for job, address, visit in batch.located:
            task = self._take_back(queue, job)
            task.address, task.visit = address, visit
            self._located.add(address, task)

    def orders(self) -> Iterator[tuple[W, Order]]:
        """All that can be sent now."""
        if not self._queues:
            return
        while admitted := self._located.take():
            address, task = admitted
            if rest := self.rests.at(address):
                self._located.release(address)
                self._finish(Report(task.job, rest.failure(), address=address, address_rest=rest.seconds_left))
                continue
            lease = self._leases.get(address) or self._leases.setdefault(address, _Lease(self._idlest()))
            lease.visits += 1
            self._assign(lease.queue, task)
        while self._unlocated:
            self._assign(self._idlest(), self._unlocated.popleft())
        for worker, queue in self._queues.items():
            order = Order()
            while queue.waiting and queue.sent_load + self._weight(queue.waiting[0]) <= self._capacity:
                task = queue.waiting.popleft()
                queue.sent[key(task.job)] = task
                queue.sent_load += self._weight(task)
                if task.address:
                    order.visits.append(task.visit)
                else:
                    order.jobs.append(task.job)
            if order.jobs or order.visits:
                yield worker, order

    def _weight(self, task: _Task) -> int:
        return self._weights[task.deaths]

    def _idlest(self) -> _WorkerQueue:
        return min(self._queues.values(), key=lambda queue: queue.load)

    def _assign(self, queue: _WorkerQueue, task: _Task) -> None:
        queue.waiting.append(task)
        queue.load += self._weight(task)

    def _take_back(self, queue: _WorkerQueue, job: Key) -> _Task:
        task = queue.sent.pop(job)
        queue.load -= self._weight(task)
        queue.sent_load -= self._weight(task)
        self._release(task.address)
        return task

    def _release(self, address: str) -> None:
        if address:
            self._located.release(address)
            lease = self._leases[address]
            lease.visits -= 1
            if not lease.visits:
                del self._leases[address]

    def _finish(self, report: Report) -> None:
        self._reports.append(report)
        self.open -= 1
