"""`zfse run --serve` on a workspace the size of .dev: peak memory while it crawls, searches and ranks links.

    python benchmarks/small_server.py --pages DIR [--work DIR]

The workspace has 500,000 domains. 145,000 hold a made-up page with 20 links, taken in by `zfse import`; 345,000 are
dead; and the run crawls the lab's 10,000, while searches arrive. It needs what benchmarks/lab/README.md lists.
"""

import argparse
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from urllib.parse import quote

import psutil
from measure import ZFSE, again_in_lab, measure, new_workspace, report
from search import queries
from search_workspace import made_up
from web import Server

from zfse import Domain, Outcome, Workspace
from zfse.archives.warc import write_warc
from zfse.crawl.recorder import Recorder
from zfse.model import Fetch
from zfse.reports import Failure, Job, Report
from zfse.session import session

LIVE, DEAD, CRAWLED, LINKS = 145_000, 345_000, 10_000, 20


def fetches():
    chance = random.Random(1)
    for number, page in enumerate(page for batch in made_up(LIVE, median=80) for page in batch):
        # A few sites get most of the links.
        targets = (int(LIVE * chance.random() ** 3) for _ in range(LINKS))
        links = "".join(f'<li><a href="https://live{n}.example/">{page.title[: n % 20]}</a>' for n in targets)
        html = f'<html lang="en"><title>{page.title}</title><meta name="description" content="{page.description}">'
        body, site = f"{html}<p>{page.text}</p><ul>{links}</ul>".encode(), f"live{number}.example"
        yield site, True, Fetch(f"https://{site}/", 200, [("content-type", "text/html")], body, time.time())


def build(folder):
    new_workspace(folder)
    dead = [f"dead{number}.example" for number in range(DEAD)]
    names = [*dead, *(f"live{number}.example" for number in range(LIVE))]
    (folder / "zone-files" / "example.txt").write_text("".join(f"{n}.\t60\tin\tns\tns.host.test.\n" for n in names))
    workspace = Workspace(folder)
    workspace.run(until="zones")
    with session(workspace.config) as work:
        Recorder(work).record((Report(Job(Domain(name)), Failure(Outcome.NXDOMAIN)) for name in dead), last=True)
    with tempfile.NamedTemporaryFile(suffix=".warc") as archive:
        write_warc(fetches(), archive, compress=False)
        archive.flush()
        cost = measure([*ZFSE, "import", archive.name], cwd=folder)
    report(f"import of {LIVE:,} pages, with their links ranked", cost.seconds, "s")
    report("  peak memory", cost.peak_mb, "MB")
    (folder / "built").touch()


def peak_mb(pid):
    family = [pid, *(child.pid for child in psutil.Process(pid).children(recursive=True))]
    peaks = (re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{member}/status").read_text()) for member in family)
    return sum(int(peak[1]) for peak in peaks if peak) * 1024 / 1e6


def run_and_search(folder):
    shutil.copy(os.environ["LAB_ZONE"], folder / "zone-files")
    measure([*ZFSE, "graph", "reset"], cwd=folder)
    workspace, searches = Workspace(folder), [f"/search?q={quote(q)}" for kind in queries().values() for q in kind]
    paths = [*searches, "/status", "/graph", "/site/live1.example"]
    random.Random(1).shuffle(paths)
    command, env = [*ZFSE, "run", "--serve", "-query", "garden"], os.environ | {"ZFSE_LISTEN_PORT": "0"}
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(["taskset", "-c", "0", *command], cwd=folder, env=env, **pipes) as process:
        try:
            server, turn, times, failed, started = Server(process), cycle(paths), [], 0, time.monotonic()
            while not workspace.paths.output.exists():  # the run's last act
                took, bad = server.ask(list(islice(turn, 10)), rate=5)
                times, failed = times + took, failed + bad
                if process.poll() is not None:
                    sys.exit(process.stderr.read())
            status = workspace.status()
            report("the run, on one core", time.monotonic() - started, "s")
            report("  domains", status.domains)
            report("  indexed", status.outcomes["indexed"])
            report(f"  {len(times):,} requests meanwhile: median", sorted(times)[len(times) // 2], "ms")
            report("  failed", failed)
            report("  peak memory, summed over its processes", peak_mb(process.pid), "MB")
        finally:
            process.kill()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pages", type=Path, required=True, help="folder of *.html.gz page bodies")
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir(), "zfse-small-server"))
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    folder = arguments.work / "workspace"
    if arguments.inside:
        with tempfile.TemporaryDirectory(dir=arguments.work) as scratch:
            return run_and_search(shutil.copytree(folder, Path(scratch, "workspace")))
    if not (folder / "built").exists():
        shutil.rmtree(folder, ignore_errors=True)
        build(folder)
    return again_in_lab("--inside", pages=arguments.pages, sites=CRAWLED, seed=2)


if __name__ == "__main__":
    main()
