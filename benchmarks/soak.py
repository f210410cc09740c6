"""Months of daily runs against a changing web on loopback, with troubles of our own and kill -9 at random.

    python benchmarks/soak.py 1 2 3 4 5

Each argument is a seed. After each day the searchable pages and the servers' logs are checked against soak_model.py.
It needs Linux, for its many loopback addresses, and exits with 1 if any check fails.
"""

import argparse
import multiprocessing
import os
import random
import sys
import time
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent))

from measure import scratch_folder
from soak_model import Model
from soak_world import DAY, World

from tests.support.web import Web
from tests.support.workspace import Sandbox

KILLED = -9
KILL_CHANCE = 0.12
YEARS_AHEAD = 1_500  # days
GROWTH = 1.15  # of the cache in the last third of the time, at most

# Each command is a process of its own, forked from one that has done the imports.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["__main__", "zfse.cli.main", "zfse.crawl.fetcher", "zfse.spider.stage"])


def zfse(folder, now, authorities, arguments):
    from zfse.cli.main import main

    offset = now - time.time()
    time.time = lambda: time.time_ns() / 1e9 + offset
    os.environ["SSL_CERT_FILE"] = authorities
    os.chdir(folder)
    with Path("commands.log").open("a") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    sys.argv = ["zfse", *arguments]
    main()


def command(workspace, now, *arguments, kill_after=None):
    """Gives the exit code."""
    process = PROCESSES.Process(target=zfse, args=(workspace.root, now, os.environ["SSL_CERT_FILE"], arguments))
    process.start()
    process.join(kill_after)
    process.kill()
    process.join()
    return process.exitcode


def searchable(workspace):
    """Each page's title by URL without its scheme, and the sites that a search finds."""
    titles = {page["url"].partition("://")[2]: page["title"] for page in workspace.export()}
    return titles, set(workspace.found("soak", exact=True, limit=1_000))


def cache_size(workspace):
    return sum(file.stat().st_size for file in workspace.paths.cache.rglob("*") if file.suffix in (".db", ".sqlite"))


def soak(seed, days, sites, folder):
    """Gives the faults found."""
    chance, began, seen, sizes, usual = random.Random(seed), time.time(), Counter(), {}, 1.0
    with Web() as web:
        os.environ["SSL_CERT_FILE"] = str(web.ca_file)
        world = World(web, random.Random(seed), sites, days)
        model, workspace = Model(world), Sandbox(folder, web.general)
        workspace.zone(*world.zone())
        workspace.add_pages(world.archive())
        for day in range(days):
            world.begin(day)
            workspace.zone(*world.zone(), nameserver=world.nameserver)
            workspace.configure(world.block_list(), log_file=False)
            now = began + (day + YEARS_AHEAD * (world.trouble == "clock")) * DAY
            for arguments in [["run"], ["spider", "--stay", *world.roots]][: 2 if day % 4 == 3 else 1]:
                kill = day and chance.random() < KILL_CHANCE
                moment, started = chance.uniform(0.2, 1.0) * usual, time.monotonic()
                with (folder / "commands.log").open("a") as log:
                    print(f"--- day {day}, {arguments[0]}, trouble: {world.trouble}", file=log)
                code = command(workspace, now, *arguments, kill_after=moment if kill else None)
                if code == 0:
                    usual = time.monotonic() - started
                seen[{0: "done", 1: "named our trouble", KILLED: "killed"}.get(code, "crashed")] += 1
                model.check_command(world.take_answers(), code, revisits=arguments == ["run"])
                model.check_pages(*searchable(workspace), indexes_current=code != KILLED)
            if (day + 1) % 30 == 0:
                command(workspace, now, "compact")
                sizes[day + 1] = cache_size(workspace)
        workspace.close()
    last = list(sizes.values())
    if len(last) >= 6 and last[-1] > GROWTH * max(last[: len(last) * 2 // 3]):
        model.fault("the cache keeps growing")
    print(f"seed {seed}: {days} days, {len(model.faults)} faults")
    print("  commands:", ", ".join(f"{count} {end}" for end, count in seen.most_common()))
    print("  checks of a page:", ", ".join(f"{count:,} {rule}" for rule, count in model.checks.most_common()))
    print("  kB of cache:", ", ".join(f"{size // 1000:,} on day {day}" for day, size in sizes.items()))
    print(*(f"  {fault}\n" for fault in model.faults[:20]), sep="", end="", flush=True)
    return model.faults


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("seeds", nargs="+", type=int)
    parser.add_argument("--days", type=int, default=180)
    parser.add_argument("--sites", type=int, default=60)
    parser.add_argument("--keep", type=Path, help="leave each seed's workspace in this folder")
    args = parser.parse_args()
    with scratch_folder() as scratch:
        faults = [soak(seed, args.days, args.sites, (args.keep or scratch) / f"seed{seed}") for seed in args.seeds]
    sys.exit(any(faults))


if __name__ == "__main__":
    main()
