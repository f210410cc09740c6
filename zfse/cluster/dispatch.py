"""Decides which worker does what. It holds every open job, so a worker's death loses nothing."""

from collections import deque
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path
from typing import Generic, TypeVar

from msgspec import Struct

from zfse.cluster.messages import Batch, Key, Order, key
from zfse.config import General
from zfse.crawl.scheduler import Scheduler, look_ahead
from zfse.outcomes import Outcome
from zfse.reports import Failure, Job, Report

W = TypeVar("W", bound=Hashable)

_WINDOW = 8  # visits sent for each connection that an address allows, to bridge the time between two exchanges
# A dead worker cannot say which page killed it. So with each death that a visit was part of, it goes on in a smaller
# company, and in the end alone.
_COMPANY = (256, 16, 1)
_UNLIMITED = 1 << 62


class _Ticket(Struct, gc=False):
    job: Job
    address: str = ""  # empty until DNS has answered
    visit: bytes = b""
    deaths: int = 0


class _Desk:
    """One worker's share."""

    def __init__(self) -> None:
        self.waiting: deque[_Ticket] = deque()
        self.sent: dict[Key, _Ticket] = {}
        self.load = self.sent_load = 0


class _Lease(Struct, gc=False):
    desk: _Desk
    visits: int = 0  # it ends with the last


class Dispatcher(Generic[W]):
    def __init__(self, general: General, folder: Path | None = None) -> None:
        self.open = 0  # jobs without a report
        self._capacity = look_ahead(general.concurrent_connections)
        self._weights = [1, *(self._capacity // company for company in _COMPANY)]
        self._unlocated: deque[_Ticket] = deque()
        self._located = Scheduler[_Ticket](_UNLIMITED, general.connections_per_address * _WINDOW, folder)
        self._desks: dict[W, _Desk] = {}
        self._leases: dict[str, _Lease] = {}
        self._reports: list[Report] = []

    def close(self) -> None:
        self._located.close()

    @property
    def workers(self) -> list[W]:
        return list(self._desks)

    @property
    def room(self) -> int:
        """The queue of a crowded address does not count, or it would keep other addresses waiting."""
        held = len(self._unlocated) + sum(len(desk.waiting) + len(desk.sent) for desk in self._desks.values())
        return max(self._capacity * max(len(self._desks), 1) - held, 0)

    def submit(self, jobs: Sequence[Job]) -> None:
        self.open += len(jobs)
        self._unlocated.extend(map(_Ticket, jobs))

    def reports(self) -> list[Report]:
        reports, self._reports = self._reports, []
        return reports

    def join(self, worker: W) -> None:
        self._desks[worker] = _Desk()

    def leave(self, worker: W, *, died: bool) -> None:
        """Call it only when the worker can have no connection left, since its addresses go to others."""
        desk = self._desks.pop(worker)
        for ticket in desk.sent.values():
            ticket.deaths += died and bool(ticket.address)
        for ticket in [*desk.sent.values(), *desk.waiting]:
            self._release(ticket.address)
            if ticket.deaths > len(_COMPANY):
                detail = f"{ticket.deaths} workers died while visiting this page, the last with no other work"
                self._finish(Report(ticket.job, Failure(Outcome.CRASHED, detail)))
            elif ticket.address:
                self._located.add(ticket.address, ticket)
            else:
                self._unlocated.append(ticket)

    def receive(self, worker: W, batch: Batch) -> None:
        desk = self._desks[worker]
        for job, result, crawl_delay in batch.finished:
            self._finish(Report(self._take_back(desk, job).job, result, crawl_delay))
        for job, address, visit in batch.located:
            ticket = self._take_back(desk, job)
            ticket.address, ticket.visit = address, visit
            self._located.add(address, ticket)

    def orders(self) -> Iterator[tuple[W, Order]]:
        """All that can be sent now."""
        if not self._desks:
            return
        while admitted := self._located.take():
            address, ticket = admitted
            lease = self._leases.get(address) or self._leases.setdefault(address, _Lease(self._idlest()))
            lease.visits += 1
            self._assign(lease.desk, ticket)
        while self._unlocated:
            self._assign(self._idlest(), self._unlocated.popleft())
        for worker, desk in self._desks.items():
            order = Order()
            while desk.waiting and desk.sent_load + (weight := self._weight(desk.waiting[0])) <= self._capacity:
                ticket = desk.waiting.popleft()
                desk.sent[key(ticket.job)] = ticket
                desk.sent_load += weight
                if ticket.address:
                    order.visits.append(ticket.visit)
                else:
                    order.jobs.append(ticket.job)
            if order.jobs or order.visits:
                yield worker, order

    def _weight(self, ticket: _Ticket) -> int:
        return self._weights[ticket.deaths]

    def _idlest(self) -> _Desk:
        return min(self._desks.values(), key=lambda desk: desk.load)

    def _assign(self, desk: _Desk, ticket: _Ticket) -> None:
        desk.waiting.append(ticket)
        desk.load += self._weight(ticket)

    def _take_back(self, desk: _Desk, job: Key) -> _Ticket:
        ticket = desk.sent.pop(job)
        desk.load -= (weight := self._weight(ticket))
        desk.sent_load -= weight
        self._release(ticket.address)
        return ticket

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
