"""The coordinator's bookkeeping, with workers played by the test."""

import random
from collections import Counter

import pytest

from zfse.cluster.allocator import Allocator
from zfse.cluster.messages import Batch, key
from zfse.config import General
from zfse.model import Domain
from zfse.reports import Job, Report, Unchanged


def play(seed, sites, *, accidents=0, poison=()):
    """Workers answer in any order, visits hop between addresses, and each dead worker is replaced."""
    chance, allocator = random.Random(seed), Allocator(General(concurrent_connections=16, connections_per_address=2))
    jobs = [Job(Domain(f"{number}.test")) for number in range(sites)]
    held, reports, deaths = {worker: {} for worker in range(3)}, [], 0
    for worker in held:
        allocator.join(worker)
    while jobs or allocator.open:
        room = allocator.room
        assert room or allocator.open
        allocator.submit(jobs[:room])
        del jobs[:room]
        for worker, order in allocator.orders():
            held[worker] |= {key(job): None for job in order.jobs}
            held[worker] |= {(name, ""): address for name, address in (v.decode().split() for v in order.visits)}
        holders = Counter(address for work in held.values() for address in set(work.values()) if address)
        assert max(holders.values(), default=1) == 1

        worker, batch = chance.choice(list(held)), Batch()
        picked = {job: address for job, address in held[worker].items() if chance.random() < 0.5}
        accident = deaths < accidents and chance.random() < 0.1
        if accident or any(address and name in poison for (name, _), address in picked.items()):
            deaths += 1
            del held[worker]
            allocator.leave(worker, died=True)
            held[2 + deaths] = {}
            allocator.join(2 + deaths)
        else:
            for job, address in picked.items():
                del held[worker][job]
                if address and chance.random() < 0.8:
                    batch.finished.append(Report(Job(Domain(job[0])), Unchanged()))
                else:
                    target = "crowded" if chance.random() < 0.1 else str(chance.randrange(300))
                    batch.located.append((job, target, f"{job[0]} {target}".encode()))
            allocator.receive(worker, batch)
        reports += allocator.reports()
    allocator.close()
    assert sorted(report.job.domain.name for report in reports) == sorted(f"{n}.test" for n in range(sites))
    return {report.job.domain.name for report in reports if report.result != Unchanged()}, deaths


@pytest.mark.parametrize("seed", range(4))
def test_each_job_gets_one_report_and_each_address_one_worker_whoever_dies(seed):
    assert play(seed, 4000, accidents=3) == (set(), 3)


@pytest.mark.parametrize("seed", range(4))
def test_only_the_pages_that_kill_workers_are_given_up(seed):
    poison = {"7.test", "8.test", "1500.test"}
    given_up, deaths = play(seed, 2000, poison=poison)
    assert given_up == poison
    assert deaths <= 4 * len(poison)


def test_a_crowded_address_keeps_no_other_waiting():
    allocator = Allocator(General(connections_per_address=2))
    allocator.join("worker")
    empty = allocator.room
    allocator.submit(jobs := [Job(Domain(f"{number}.test")) for number in range(empty)])
    assert [len(order.jobs) for _, order in allocator.orders()] == [empty]
    allocator.receive("worker", Batch(located=[(key(job), "crowded", b"") for job in jobs]))
    [(_, order)] = allocator.orders()
    assert 2 <= len(order.visits) < 100
    assert allocator.room == empty - len(order.visits)
    allocator.close()
