"""The web server on one core, on a large workspace: steady searches, the other pages, and searches beside a crawl.

    python benchmarks/web.py [--pages N] [--work DIR] [--rate N] [--seconds N] [--sites N]

The workspace and the queries are those of search.py, which takes the same --work. There are two mixes: its usual kind
alone, and all of its kinds in equal parts, with prefixes and phrases of common words among them.
Searches ask for the HTML page. They are sent on time whether or not earlier ones are answered, and are timed from
when they were due. The crawl visits sites on loopback and writes into a copy of the workspace.
"""

import argparse
import asyncio
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from itertools import cycle, islice
from pathlib import Path
from urllib.parse import quote

import aiohttp
from measure import ZFSE, percentile, report
from search import USUAL, queries
from search_workspace import build, vocabulary

from zfse import Workspace

CORES = sorted(os.sched_getaffinity(0))


class Server:
    def __init__(self, process):
        self._proc = Path("/proc", str(process.pid))
        self.url = re.search(r"http://[\d.:]+", process.stderr.readline())[0]

    def cpu_seconds(self):
        return sum(map(int, (self._proc / "stat").read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")

    def peak_mb(self):
        return int(re.search(r"VmHWM:\s*(\d+)", (self._proc / "status").read_text())[1]) * 1024 / 1e6

    def ask(self, paths, rate=None):
        """Each answer's milliseconds, and how many failed. Without a rate, one request follows another."""
        answers = asyncio.run(self._ask(paths, rate))
        return [took for took, _ in answers], sum(not good for _, good in answers)

    async def _ask(self, paths, rate):
        async def get(path, due):
            try:
                async with client.get(self.url + path) as response:
                    good = bool(await response.read()) and response.status == 200
            except (aiohttp.ClientError, TimeoutError):
                good = False
            return (time.perf_counter() - due) * 1000, good

        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as client:
            if not rate:
                return [await get(path, time.perf_counter()) for path in paths]
            started, sent = time.perf_counter(), []
            for number, path in enumerate(paths):
                due = started + number / rate
                await asyncio.sleep(due - time.perf_counter())
                sent.append(asyncio.create_task(get(path, due)))
            return await asyncio.gather(*sent)


@contextmanager
def serving(folder):
    def pin():
        os.sched_setaffinity(0, CORES[:1])

    command = [*ZFSE, "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True, preexec_fn=pin) as process:
        try:
            yield Server(process)
        finally:
            process.kill()


def mix(*, every_kind):
    asked = queries()
    texts = [query for kind in asked.values() for query in kind[:42]] if every_kind else asked[USUAL]
    paths = [f"/search?q={quote(query)}" for query in texts]
    return random.Random(1).sample(paths, len(paths))


def steady(server, name, searches, rate, seconds):
    server.ask(searches)  # brings the files into the system's cache
    paths, before = list(islice(cycle(searches), int(rate * seconds))), server.cpu_seconds()
    times, failed = server.ask(paths, rate)
    report(f"{rate:g} searches a second, {name}: median", statistics.median(times), "ms")
    report("  p95", percentile(times, 0.95), "ms")
    report("  failed", failed)
    report("  the server's CPU per search", (server.cpu_seconds() - before) * 1000 / len(paths), "ms")
    report("  its peak memory", server.peak_mb(), "MB")


def other_pages(server, folder):
    site = Workspace(folder).search(vocabulary()[500])[0].document.site
    for path in ("/status", "/", "/graph", f"/site/{site}", "/feed.atom"):
        times, failed = server.ask([path] * 20)
        name = path.replace(site, "DOMAIN")
        report(f"{name}: p95{f' ({failed} FAILED)' if failed else ''}", percentile(times, 0.95), "ms")


def beside_a_crawl(folder, searches, rate, sites):
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        copy = shutil.copytree(folder, Path(scratch, "workspace"))
        before, times, failed, turn = Workspace(copy).status().outcomes["indexed"], [], 0, cycle(searches)
        with serving(copy) as server:
            server.ask(searches)
            with subprocess.Popen([sys.executable, __file__, "--crawl", copy, "--sites", str(sites)]) as crawler:
                while crawler.poll() is None:
                    took, bad = server.ask(list(islice(turn, int(rate * 2))), rate)
                    times, failed = times + took, failed + bad
        added = Workspace(copy).status().outcomes["indexed"] - before
    report("sites indexed by a crawl beside the server", added)
    report(f"  {len(times):,} searches meanwhile: p95", percentile(times, 0.95), "ms")
    report("  failed", failed)


def crawl(folder, sites):
    """The crawl stage alone: a whole run would first filter the made-up pages, which have no bodies."""
    sys.path.append(str(Path(__file__).parent.parent))
    from tests.support.web import Web, page
    from zfse.crawl.stage import crawl
    from zfse.search.indexes import Indexes
    from zfse.session import session
    from zfse.zones.loading import load_zones

    chance, words = random.Random(1), vocabulary()[:20_000]
    names = [f"fresh{number}.test" for number in range(sites)]
    (folder / "zone-files" / "fresh.txt").write_text("\n".join(names))
    with Web() as web:
        for name in names:
            web.site(name, page(" ".join(chance.sample(words, 4)), " ".join(chance.sample(words, 130))), tls=None)
        general = web.general | {"connection_protocol": "http", "connections_per_address": 64}
        with session(Workspace(folder, **general).config) as work:
            load_zones(work)
            crawl(work)
            with closing(Indexes(work.config, work.store)) as indexes:
                indexes.catch_up()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pages", type=int, default=1_000_000)
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir(), "zfse-search"))
    parser.add_argument("--rate", type=float, default=50, help="searches a second")
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--sites", type=int, default=5_000, help="for the crawl; 0 leaves it out")
    parser.add_argument("--crawl", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    os.sched_setaffinity(0, CORES[1:] or CORES)
    if arguments.crawl:
        return crawl(arguments.crawl, arguments.sites)
    folder = build(arguments.work, arguments.pages)
    with serving(folder) as server:
        for name, every_kind in {"words and phrases": False, "every kind": True}.items():
            steady(server, name, mix(every_kind=every_kind), arguments.rate, arguments.seconds)
        other_pages(server, folder)
    if arguments.sites:
        beside_a_crawl(folder, mix(every_kind=False), arguments.rate, arguments.sites)
    return None


if __name__ == "__main__":
    main()
