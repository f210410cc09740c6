"""`zfse run` on Dask workers, in the sealed lab: the audit, and the coordinator's CPU beside the workers'.

usage: python benchmarks/cluster.py --pages DIR [local] [killed] [cpu] [mixed]

  local    a realistic zone with --workers 2, and its audit (about a minute)
  killed   the same with --scheduler and two workers, one killed midway and later replaced (about a minute)
  cpu      every site live and instant: CPU per site of the coordinator, the scheduler and the workers (about a minute)
  mixed    the same figures for the realistic zone, whose dead names cost a worker little (about a minute)

It needs what benchmarks/lab/README.md lists.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil
from measure import (
    ZFSE,
    again_in_lab,
    audit,
    lab_parser,
    lab_truth,
    measure,
    new_workspace,
    parsed,
    report,
    scratch_folder,
)

PROFILES = {"local": "real", "killed": "real", "cpu": "fast", "mixed": "real"}
SCHEDULER = "tcp://127.0.0.1:8786"


def main():
    parser = lab_parser(__doc__, "all")
    parser.add_argument("--sites", type=int, default=10_000)
    parser.add_argument("--work", type=Path, help="where the workspaces are made")
    parser.add_argument("--inside", help=argparse.SUPPRESS)
    args = parsed(parser, PROFILES)
    if args.inside:
        with scratch_folder(args.work) as folder:
            return run_part(args.inside, new_workspace(folder))
    for part in args.parts or PROFILES:
        again_in_lab("--inside", part, pages=args.pages, profile=PROFILES[part], sites=args.sites)
    return None


def run_part(part, workspace):
    shutil.copy(os.environ["LAB_ZONE"], workspace / "zone-files")
    truth = lab_truth()
    print(f"\n{part}: {len(truth):,} sites", flush=True)
    {"local": local, "killed": killed, "cpu": cpu, "mixed": cpu}[part](workspace, truth)
    verdict, faults = audit(workspace)
    print(verdict)
    report("faults in the audit", faults)


def local(workspace, _):
    report("whole run with --workers 2", measure([*ZFSE, "run", "--workers", "2"], cwd=workspace).seconds, "s")


def killed(workspace, truth):
    with dask_cluster() as (_, workers, start_worker):
        # Each good site takes at least two requests.
        midway, requests, events = sum(site["indexed"] for site in truth), Path(os.environ["LAB_HTTP_LOG"]), {}

        def kill_and_replace():
            while (seen := requests.read_bytes().count(b"\n")) < midway:
                time.sleep(0.1)
            workers[0].kill()
            events.update(seen=seen, new=start_worker())

        threading.Thread(target=kill_and_replace, daemon=True).start()
        cost = measure([*ZFSE, "run", "--scheduler", SCHEDULER], cwd=workspace)
        report("whole run with --scheduler", cost.seconds, "s")
        report("requests made when a worker was killed", 100 * events["seen"] / requests.read_bytes().count(b"\n"), "%")
        report("CPU of the surviving worker", cpu_seconds(workers[1]), "s")
        report("CPU of the new worker", cpu_seconds(events["new"]), "s")


def cpu(workspace, truth):
    """The coordinator is this process, with clocks read around its indexing and at each batch that it stores."""
    from zfse import Workspace
    from zfse.crawl import stage as crawling
    from zfse.crawl.recorder import Recorder
    from zfse.search.indexes import Indexes

    indexing, readings, done = 0.0, [], 0
    catch_up, record, crawl = Indexes.catch_up, Recorder.record, crawling.crawl

    def timed_catch_up(*arguments, **options):
        nonlocal indexing
        began = time.thread_time()
        pages = catch_up(*arguments, **options)
        indexing += time.thread_time() - began
        return pages

    def counted_record(*arguments, **options):
        nonlocal done
        if recorded := record(*arguments, **options):
            done += len(recorded)
            read_clocks()
        return recorded

    def timed_crawl(*arguments):
        read_clocks()
        troubles = crawl(*arguments)
        read_clocks()
        return troubles

    def read_clocks():
        readings.append((done, time.process_time() - indexing, cpu_seconds(scheduler), sum(map(cpu_seconds, workers))))

    Indexes.catch_up, Recorder.record, crawling.crawl = timed_catch_up, counted_record, timed_crawl
    with dask_cluster() as (scheduler, workers, _):
        Workspace(workspace).run(scheduler=SCHEDULER)
        peak = max(psutil.Process(worker.pid).memory_info().rss for worker in workers)
    # A short crawl would show mostly the import of Dask. The first DNS answers are relayed before any batch is stored.
    for name, began in (("whole crawl", readings[0]), ("from the first stored batch", readings[1])):
        sites, ours, schedulers, theirs = (after - before for before, after in zip(began, readings[-1], strict=True))
        report(f"{name}: coordinator without indexing, a site", ours / sites * 1000, "ms")
        report(f"{name}: scheduler, a site", schedulers / sites * 1000, "ms")
        report(f"{name}: workers, a site", theirs / sites * 1000, "ms")
        report(f"{name}: workers / coordinator with indexing", theirs / (ours + indexing * sites / len(truth)), "times")
    report("indexing on the coordinator, a site", indexing / len(truth) * 1000, "ms")
    report("memory of a worker at the end", peak / 1e6, "MB")


def cpu_seconds(process):
    return sum(psutil.Process(process.pid).cpu_times()[:2])


@contextmanager
def dask_cluster():
    """A scheduler and two workers, started as a user would. Without nannies, a killed worker stays dead."""
    with ExitStack() as stack, tempfile.TemporaryDirectory() as folder:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
            process = subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True)
            stack.callback(process.wait)
            stack.callback(process.kill)
            next(line for line in process.stderr if "Scheduler at" in line or "Registered to" in line)
            threading.Thread(target=process.stderr.read, daemon=True).start()
            return process

        def start_worker():
            return start("worker", SCHEDULER, "--nthreads", "1", "--no-nanny", "--local-directory", folder)

        yield start("scheduler"), [start_worker(), start_worker()], start_worker
        stack.close()


if __name__ == "__main__":
    main()
