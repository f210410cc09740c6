"""The whole of `zfse run`, with the default config, beside Scrapy: each on one core, in the sealed lab.

usage: python benchmarks/crawl.py --pages DIR [real] [fast] [large]

  real    a realistic zone: time, memory, descriptors, disk and the audit (about 4 minutes, nearly all Scrapy's)
  fast    every site live and instant: CPU per site (about 2 minutes)
  large   ten times the realistic zone, zfse alone: memory and descriptors (about 10 minutes, and 4 GB of disk)

It needs what benchmarks/lab/README.md lists.
"""

import argparse
import os
import shutil
import sys
import threading
import time
from contextlib import contextmanager, suppress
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
    percentile,
    report,
    report_disk,
    scratch_folder,
)

HERE = Path(__file__).resolve().parent
WORLDS = {"real": ("real", 10_000), "fast": ("fast", 4_000), "large": ("real", 100_000)}


def main():
    parser = lab_parser(__doc__, "real and fast")
    parser.add_argument("--sites", type=int, help="in place of each part's own number")
    parser.add_argument("--work", type=Path, help="where the workspaces are made")
    parser.add_argument("--no-scrapy", action="store_true", help="measure zfse alone")
    parser.add_argument("--scrapy", type=Path, default=HERE / "scrapy_baseline.py", help="the crawl to compare with")
    parser.add_argument("--inside", help=argparse.SUPPRESS)
    args = parsed(parser, WORLDS)
    if args.inside:
        with scratch_folder(args.work) as folder:
            return compare(args.inside, folder, not args.no_scrapy and args.inside != "large" and args.scrapy)
    for part in args.parts or ["real", "fast"]:
        profile, sites = WORLDS[part]
        again_in_lab("--inside", part, pages=args.pages, profile=profile, sites=args.sites or sites)
    return None


def compare(part, folder, scrapy):
    zone, workspace = os.environ["LAB_ZONE"], new_workspace(folder / "workspace")
    shutil.copy(zone, workspace / "zone-files")
    began = time.time()
    with counting_descriptors() as descriptors:
        ours = measure([*ZFSE, "run"], cwd=workspace, core=0)
    verdict, faults = audit(workspace)
    theirs = scrapy and measure([sys.executable, scrapy], core=0)

    indexed = {site["domain"]: site["indexed"] for site in lab_truth()}
    good = {name for name in indexed if indexed[name]}
    print(f"\n{part}: {len(indexed):,} sites, {len(good):,} of them good\n{verdict}")
    report("faults in the audit", faults)
    nearly_all = percentile(fetch_times(good, began, began + ours.seconds), 0.99)
    report("zfse: 99% of the good sites fetched", nearly_all, "s")
    for name, cost in (("zfse", ours), ("Scrapy", theirs)):
        if cost:
            report(f"{name}: whole run", cost.seconds, "s")
            report(f"{name}: CPU per site", cost.cpu_seconds / len(indexed) * 1000, "ms")
            report(f"{name}: peak memory", cost.peak_mb, "MB")
    half = len(descriptors) // 2
    report("zfse: most open descriptors, first half of the run", max(descriptors[:half]))
    report("zfse: most open descriptors, second half", max(descriptors[half:]))
    report_disk(workspace, len(good), compacting=part == "real")
    if theirs:
        if part == "fast":
            report("Scrapy's CPU / zfse's", theirs.cpu_seconds / ours.cpu_seconds, "times")
        else:
            report("Scrapy's time / zfse's whole run", theirs.seconds / ours.seconds, "times")


def fetch_times(good, began, ended):
    """When the server had sent each good site's home page."""
    times = dict.fromkeys(good, float("inf"))
    with Path(os.environ["LAB_HTTP_LOG"]).open() as log:
        for end, _, _, _, host, _, path, status, *_ in map(str.split, log):
            if (site := host.removeprefix("www.")) in times and (path, status) == ("/", "200") and float(end) < ended:
                times[site] = min(times[site], float(end) - began)
    return times.values()


@contextmanager
def counting_descriptors():
    """Those of our child process, five times a second."""
    counts, done = [], threading.Event()

    def watch():
        while not done.wait(0.2):
            with suppress(psutil.Error):
                counts.extend(child.num_fds() for child in psutil.Process().children())

    threading.Thread(target=watch, daemon=True).start()
    yield counts
    done.set()


if __name__ == "__main__":
    main()
