"""The spider beside Scrapy, and on a large frontier.

usage: python benchmarks/spider.py --pages DIR [crawl] [frontier]

  crawl     pages per CPU second on a web of many sites, made of real pages with their links pointed at each other
  frontier  memory, and the time to pick a URL, with a small and a large frontier

Both run in the sealed lab, and need what benchmarks/lab/README.md lists.
"""

import argparse
import gzip
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measure import ZFSE, again_in_lab, lab_parser, measure, new_workspace, parsed, report

HERE = Path(__file__).resolve().parent
PATHS = ["/", *(f"/notes/{n}" for n in range(1, 30))]
HREF = re.compile(rb"""(<a\s[^>]*?href=)(?:"[^"]*"|'[^']*'|[^\s>]*)""", re.I)
IDENTITY = re.compile(rb"<base\s[^>]*>|<link[^>]*canonical[^>]*>|<meta[^>]*(?:robots|refresh)[^>]*>", re.I)


def main():
    parser = lab_parser(__doc__, "both")
    parser.add_argument("--sites", type=int, default=300)
    parser.add_argument("--fetch", type=int, default=3_000, help="pages that each spider fetches")
    parser.add_argument("--urls", type=int, default=1_000_000, help="in the large frontier")
    parser.add_argument("--step", help=argparse.SUPPRESS)
    args = parsed(parser, ["crawl", "frontier"])
    if not args.step:
        return again_in_lab("--step", "compare", pages=args.pages, profile="empty")
    return {"compare": compare, "serve": serve, "scrapy": scrapy_spider, "fill": fill, "pick": pick}[args.step](args)


def step(name, args, *more):
    options = ["--pages", args.pages.resolve(), "--sites", args.sites, "--fetch", args.fetch, *more]
    return [sys.executable, str(HERE / "spider.py"), *map(str, options), "--step", name]


def site(number):
    return f"site{number}.test"


def address(number):
    return f"127.64.{number // 250}.{number % 250 + 1}"


def compare(args):
    with (
        subprocess.Popen(step("serve", args), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server,
        tempfile.TemporaryDirectory() as folder,
    ):
        env = json.loads(server.stdout.readline())
        if "crawl" in (args.parts or ["crawl"]):
            crawl(args, new_workspace(Path(folder, "crawl")), env)
        if "frontier" in (args.parts or ["frontier"]):
            frontier(args, Path(folder), env)


def spider(args, workspace, env):
    roots = [site(n) for n in range(10)]
    cost = measure([*ZFSE, "spider", *roots, "--pages", args.fetch, "--depth", 9], cwd=workspace, env=env, core=0)
    return cost, int(re.search(r"Visited ([\d,]+)", cost.output)[1].replace(",", ""))


def crawl(args, workspace, env):
    ours, pages = spider(args, workspace, env)
    theirs = measure(step("scrapy", args), cwd=workspace, core=0)
    with (workspace / "scrapy.jsonl").open() as lines:
        rates = pages / ours.cpu_seconds, sum(1 for _ in lines) / theirs.cpu_seconds
    print(ours.output.splitlines()[-1])
    for name, cost, rate in (("zfse", ours, rates[0]), ("Scrapy", theirs, rates[1])):
        report(f"{name}: pages per CPU second", rate)
        report(f"{name}: peak memory", cost.peak_mb, "MB")
    report("zfse's rate / Scrapy's", rates[0] / rates[1], "times")


def frontier(args, folder, env):
    picks = []
    for urls in (args.urls // 20, args.urls):
        workspace = new_workspace(folder / str(urls))
        measure(step("fill", args, "--urls", urls), cwd=workspace)
        picks.append(float(measure(step("pick", args), cwd=workspace).output))
        report(f"pick of the next URL among {urls:,}", picks[-1] * 1e6, "µs")
    report("large / small", picks[1] / picks[0], "times")
    cost, pages = spider(args, workspace, env)
    print(cost.output.splitlines()[-1])
    report(f"peak memory, fetching {pages:,} pages on the large frontier", cost.peak_mb, "MB")


def serve(args):
    sys.path.append(str(HERE.parent))
    from tests.support.web import Response, Web

    bodies = [IDENTITY.sub(b"", gzip.decompress(file.read_bytes())) for file in sorted(args.pages.glob("*.html.gz"))]

    def answer(request):
        rng = random.Random(request.host + request.path)

        def link(match):
            host = f"https://{site(rng.randrange(args.sites))}" if rng.random() < 0.15 else ""
            return match[1] + f'"{host}{rng.choice(PATHS)}"'.encode()

        return Response(HREF.sub(link, rng.choice(bodies)))

    web = Web()
    web._ports = {"http": 80, "https": 443}  # The lab's network is ours alone, and links name no port.
    with web:
        for n in range(args.sites):
            web.site(site(n), robots="User-agent: *\nAllow: /", pages=dict.fromkeys(PATHS, answer), address=address(n))
        env = {"SSL_CERT_FILE": str(web.ca_file), "ZFSE_DNS_SERVERS": web.general["dns_servers"][0]}
        print(json.dumps(env), flush=True)
        sys.stdin.read()


def scrapy_spider(args):
    import scrapy
    from scrapy.crawler import CrawlerProcess
    from scrapy.resolver import dnscache
    from scrapy_baseline import SETTINGS, extract

    class Links(scrapy.Spider):
        name = "links"

        async def start(self):
            dnscache.update({site(n): address(n) for n in range(args.sites)})  # Scrapy is spared the look-ups.
            for n in range(10):
                yield scrapy.Request(f"https://{site(n)}/")

        def parse(self, response):
            yield {"url": response.url}
            links = dict.fromkeys(response.urljoin(link) for link in extract(response)[1] if "[" not in link)
            yield from (scrapy.Request(url) for url in links if url.startswith("https://site"))

    feed = {"FEEDS": {"scrapy.jsonl": {"format": "jsonlines"}}, "CLOSESPIDER_ITEMCOUNT": args.fetch}
    feed["SCHEDULER_PRIORITY_QUEUE"] = "scrapy.pqueues.DownloaderAwarePriorityQueue"
    process = CrawlerProcess(SETTINGS | feed)
    process.crawl(Links)
    process.start()


def fill(args):
    """Ten URLs a site, beyond the depth of the later crawl. There is no root yet, since other sites wait for one."""
    from zfse import Workspace
    from zfse.store.frontier import Entry, offer

    workspace, rng = Workspace(), random.Random(1)
    with workspace.store() as store, store.write():
        for n in range(args.urls // 10):
            keys = [f"far{n}.test/{rng.getrandbits(128):x}" for _ in range(10)]
            offer(store, [Entry(key, f"far{n}.test", f"https://{key}", 10, rng.random()) for key in keys])


def pick(args):
    from zfse import Workspace
    from zfse.session import session
    from zfse.spider.frontier import Frontier
    from zfse.spider.settings import Spider
    from zfse.spider.source import SpiderSource, SpiderStage

    with session(config := Workspace().config) as work:
        links = Frontier(work.store, config.table(Spider), depth=10, recrawl_after=86_400)
        source = SpiderSource(work, config.table(Spider), links, SpiderStage("", 10**9), reach="web")
        source.take(10)
        began = time.process_time()
        count = sum(len(source.take(100)) for _ in range(30))
        print((time.process_time() - began) / count)


if __name__ == "__main__":
    main()
