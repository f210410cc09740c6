"""Seconds that each offline command, web page and Python call takes, on the demo's workspace or on a given one.

    python benchmarks/commands.py [WORKSPACE] [--only PART...]

large_workspace.py builds one. It is changed: blocked and unblocked, compacted, and restored from its own backup.
Run this where there is no network, such as in the lab's empty profile, in case a site in it is due.
"""

import argparse
import tempfile
import time
from pathlib import Path
from urllib.request import Request, urlopen

from measure import ZFSE, measure, report
from web import serving

from zfse import Workspace

QUICK = [
    *("status", "why {site}", "why {url}about", "handlers", "search garden", "search similar:{site}", "zones list"),
    *("templates", "block {site}", "unblock {site}", "keep {site}", "keep {site} --undo", "run"),
    *("graph joins", "graph export", "graph dump --limit 100", "export --format opml garden"),
]
WHOLE = [
    *("run --dry-run", "graph rank", "export -o all.jsonl", "export --outcome parked"),
    *("compact", "backup all.zip", "restore all.zip --force"),
]
PAGES = [
    *("/", "/search?q=garden", "/posts", "/feed.atom", "/page?url={url}", "/site/{site}", "/status", "/graph"),
    *("/work", "/settings", "/templates", "/zones", "/zones?outcome=indexed", "/zones?outcome=timeout"),
]
CALLS = {
    "search": lambda workspace, page: workspace.search("garden"),
    "surprise": lambda workspace, page: workspace.surprise(),
    "status": lambda workspace, page: workspace.status(),
    "why": lambda workspace, page: workspace.why(page["site"]),
    "zones": lambda workspace, page: workspace.zones(),
    "templates": lambda workspace, page: workspace.templates(),
    "work.due": lambda workspace, page: workspace.work.due(),
    "sites.profile": lambda workspace, page: workspace.sites.profile(page["site"]),
    "pages.copy": lambda workspace, page: workspace.pages.copy(page["url"]),
    "pages.backlinks": lambda workspace, page: workspace.pages.backlinks(page["url"]),
    "graph.links_in": lambda workspace, page: workspace.graph.links_in(page["site"]),
}


def commands(lines, folder, page):
    for line in lines:
        cost = measure([*ZFSE, *line.format(**page).split()], cwd=folder)
        report(f"zfse {line} ({cost.cpu_seconds:.2f} s of CPU, {cost.peak_mb:.0f} MB)", cost.seconds, "s")


def twice(label, call):
    seconds = []
    for _ in range(2):
        started = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - started)
    report(f"{label} (the first time {seconds[0]:.3f} s)", seconds[1], "s")


def pages(folder, page):
    with serving(folder) as server:
        owner = {"Authorization": f"Bearer {(folder / 'cache' / '.web-token').read_text().strip()}"}
        for path in PAGES:
            request = Request(server.url + path.format(**page), headers=owner)
            twice(path, lambda request=request: urlopen(request).read())


def calls(folder, page):
    workspace = Workspace(folder)
    for name, call in CALLS.items():
        twice(f"Workspace.{name}", lambda call=call: call(workspace, page))


def main():
    parts = {
        "quick": lambda *where: commands(QUICK, *where),
        "pages": pages,
        "calls": calls,
        "whole": lambda *where: commands(WHOLE, *where),
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workspace", nargs="?", type=Path, metavar="WORKSPACE")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.workspace or Path(scratch, "demo")
        if not args.workspace:
            report("zfse demo", measure([*ZFSE, "demo", folder]).seconds, "s")
        status, first = Workspace(folder).status(), next(Workspace(folder).export())
        print(f"{status.domains:,} domains, {status.outcomes['indexed']:,} indexed")
        for part in args.only:
            parts[part](folder, {"site": first["domainName"], "url": first["url"]})


if __name__ == "__main__":
    main()
