"""What passes between the coordinator and a worker. Work travels in batches, each pickled as a whole."""

from msgspec import Struct

from zfse.reports import Job, Report

Key = tuple[str, str]


def key(job: Job) -> Key:
    """No page is under way twice."""
    return job.domain.name, job.url


class Order(Struct):
    jobs: list[Job] = []  # to look up in DNS
    visits: list[bytes] = []  # pickled, and each at an address that the worker leases
    blocked: frozenset[str] | None = None  # if it has changed


class Batch(Struct):
    """Each job and each visit of an order comes back once, in one of these lists."""

    finished: list[Report] = []
    located: list[tuple[Key, str, bytes]] = []  # a pickled visit, and the address where it goes on


class Reply(Struct):
    batches: list[bytes] = []
    more: bool = False  # batches are waiting
    notes: list[tuple[int, str]] = []  # what the crawl logged, with the level
    error: str = ""  # why this worker cannot go on
    lapsed: bool = False  # it heard nothing for too long, and has dropped its work
