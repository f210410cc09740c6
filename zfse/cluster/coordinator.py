"""The fetcher that a run uses in place of its own when there is a cluster."""

import pickle
import socket
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from queue import Empty
from typing import TYPE_CHECKING

from zfse.cluster.allocator import Allocator
from zfse.cluster.bundle import pack
from zfse.cluster.messages import Order
from zfse.config import Config
from zfse.reports import Job, Report

if TYPE_CHECKING:
    from zfse.cluster.channel import Channel, Event, RemoteWorker


class ClusterFetcher:
    """`cluster` is a scheduler's address, or a number of workers to start. Nothing starts before the first job."""

    def __init__(self, config: Config, settings: str, cluster: str | int) -> None:
        self._config, self._settings, self._cluster = config, settings, cluster
        self._started = ExitStack()
        self._allocator: Allocator[RemoteWorker] = Allocator(config.general, config.paths.cache)
        self._channel: Channel | None = None
        self._blocked: frozenset[str] = frozenset()

    @property
    def room(self) -> int:
        return self._allocator.room

    def seconds_needed(self, more: float) -> float:
        return self._allocator.seconds_needed(more)

    def submit(self, jobs: Sequence[Job]) -> None:
        self._channel = self._channel or self._start()
        self._allocator.submit(jobs)
        self._dispatch()

    def block(self, sites: frozenset[str]) -> None:
        if sites != self._blocked:
            self._blocked = sites
            for remote in self._allocator.workers:
                _send(remote, Order(blocked=sites))

    def rest(self, addresses: Mapping[str, float]) -> None:
        self._allocator.rests.obey(addresses)

    def work(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        with suppress(Empty):
            while self._channel and self._allocator.open and time.monotonic() < until:
                self._handle(self._channel.events.get(timeout=max(until - time.monotonic(), 0)))
                if self._channel.events.empty():
                    self._dispatch()
        self._dispatch()

    def reports(self) -> list[Report]:
        return self._allocator.reports()

    def close(self) -> None:
        self._allocator.close()
        self._started.close()

    def _start(self) -> "Channel":
        from zfse.cluster.local import LocalCluster

        config, cluster = self._config, self._cluster
        bundle = pickle.dumps(pack(config, self._settings))
        if isinstance(cluster, int):
            local = self._started.enter_context(closing(LocalCluster(cluster, config.paths.scratch)))
        # Imported while the cluster starts, and not at all by a run with nothing due.
        from zfse.cluster.channel import Channel
        from zfse.filters.judge import Judge

        fingerprint = Judge(config).fingerprint
        workspace = f"{socket.gethostname()} {config.paths.cache} {config.paths.cache.stat().st_ino}"
        address = cluster if isinstance(cluster, str) else local.address()
        return self._started.enter_context(closing(Channel(address, workspace, bundle, fingerprint)))

    def _handle(self, event: "Event | Exception") -> None:
        if isinstance(event, Exception):
            raise event
        if event.kind == "batch":
            event.worker.read += 1
            self._allocator.receive(event.worker, pickle.loads(event.batch))
        elif event.kind == "joined":
            self._allocator.join(event.worker)
            _send(event.worker, Order(blocked=self._blocked))
        else:
            self._allocator.leave(event.worker, died=event.kind == "died")

    def _dispatch(self) -> None:
        for remote, order in self._allocator.orders():
            _send(remote, order)


def _send(remote: "RemoteWorker", order: Order) -> None:
    remote.orders.append(pickle.dumps(order))
