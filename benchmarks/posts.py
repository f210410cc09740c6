"""How many of real sites' posts the spider finds, dates and ranks first; and the cost of a day's polls.

usage: python benchmarks/posts.py sites --sites DIR --posts FILE [--queries FILE]
       python benchmarks/posts.py polls [--feeds N]

  sites  DIR has a folder of static files for each host. FILE lists their posts' URLs, one a line. The queries are
         JSON Lines with a `query` and the `url` that it seeks.
  polls  `zfse run` a day after the last, on one core, with that many followed sites whose feeds have not changed.

Both run in the sealed lab, and need what benchmarks/lab/README.md lists. `polls` also needs faketime.
"""

import argparse
import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

from measure import LAB, ZFSE, again_in_lab, measure, new_workspace, own_words, report, scratch_folder

FEED = '<link rel="alternate" type="application/atom+xml" href="/feed.xml">'


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=["sites", "polls"])
    parser.add_argument("--sites", type=Path)
    parser.add_argument("--posts", type=Path)
    parser.add_argument("--queries", type=Path)
    parser.add_argument("--pages", type=int, default=2_000, help="the budget of the first spider run")
    parser.add_argument("--feeds", type=int, default=10_000)
    parser.add_argument("--keep", type=Path, help="a folder for the workspace, which then stays")
    parser.add_argument("--step", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if not args.step:
        with scratch_folder() as no_pages:
            return again_in_lab("--step", "serve", profile="empty", pages=no_pages)
    if args.step == "serve":
        with scratch_folder() as folder:
            sites = args.sites if args.part == "sites" else write_blogs(folder / "sites", args.feeds)
            command = [sys.executable, *sys.argv, "--step", "measure"]
            server = [sys.executable, LAB / "real_sites.py", sites, folder / "requests.log"]
            return subprocess.run([*server, *command], env=os.environ | {"LOG": f"{folder}/requests.log"}, check=True)
    with scratch_folder() as folder:
        return (on_real_sites if args.part == "sites" else poll)(args, args.keep or folder / "workspace")


def address(url):
    return unquote(url).partition("://")[2].removeprefix("www.").removesuffix("index.html").rstrip("/").lower()


def requests():
    log = Path(os.environ["LOG"])
    lines = log.read_text().splitlines()
    log.write_text("")
    return [line.split(" ", 1)[1] for line in lines]


def on_real_sites(args, folder):
    from zfse import Workspace

    posts = set(map(address, args.posts.read_text().split("\n"))) - {""}
    homes = (min(host.rglob("index.html"), key=lambda file: len(file.parts)) for host in sorted(args.sites.iterdir()))
    workspace = Workspace.init(folder, "smallweb")
    workspace.paths.roots.write_text("".join(f"https://{home.parent.relative_to(args.sites)}/\n" for home in homes))

    def indexed():
        return {key: page for page in workspace.export() if (key := address(page["url"])) in posts}

    for label, pages in ((f"by spider --pages {args.pages}", args.pages), ("in the end", 1_000_000)):
        workspace.spider(pages=pages, pause_in_seconds=0)
        share(f"posts indexed {label}", len(indexed()), len(posts))
        report("URLs asked for twice", sum(count > 1 for count in Counter(requests()).values()))
    found = indexed()
    report("pages indexed", sum(1 for _ in workspace.export()))
    share("posts with a date", sum(bool(page["published"]) for page in found.values()), len(found))
    share("posts with the trait", sum("post" in page["traits"] for page in found.values()), len(found))

    def place(query, sought, limit=10):
        return next(
            (n for n, r in enumerate(workspace.search(query, limit=limit), 1) if address(r.document.url) == sought), 99
        )

    words = {key: "".join(c if c.isalnum() else " " for c in page["title"]).lower() for key, page in found.items()}
    firsts = sum(bool(title.strip()) and place(title, key, 1) == 1 for key, title in words.items())
    share("posts first for their own title's words", firsts, len(found))
    if args.queries:
        queries = map(json.loads, args.queries.read_text().splitlines())
        places = [place(query["query"], address(query["url"])) for query in queries]
        share("queries whose post is first", places.count(1), len(places))
        share("queries whose post is in the top ten", sum(place <= 10 for place in places), len(places))


def share(label, count, total):
    report(f"{label} ({count:,} of {total:,})", 100 * count / max(total, 1), "%")


def write_blogs(folder, count):
    for number in range(count):
        site = folder / f"blog{number}.github.io"
        site.mkdir(parents=True)
        text = f"<p>My notes: {own_words(number)}"
        (site / "index.html").write_text(f"<!doctype html><title>Blog {number}</title>{FEED}{text}")
        entries = "".join(
            f'<entry><link href="/{n}"/><updated>2026-01-01T00:00:00Z</updated></entry>' for n in range(20)
        )
        (site / "feed.xml").write_text(f'<feed xmlns="http://www.w3.org/2005/Atom">{entries}</feed>')
    return folder


def poll(args, folder):
    new_workspace(folder)
    config = folder / "config.toml"
    config.write_text(config.read_text().replace("follow = []", 'follow = ["notes"]\npages_per_site = 1'))
    (folder / "zone-files" / "blogs.txt").write_text("".join(f"blog{n}.github.io\n" for n in range(args.feeds)))
    measure([*ZFSE, "run"], cwd=folder)
    requests()
    cost = measure(["faketime", "-f", "+1d", *ZFSE, "run"], cwd=folder, core=0)
    asked = Counter(url.rpartition("/")[2] for url in requests())
    if asked["feed.xml"] < args.feeds:
        sys.exit(f"Only {asked['feed.xml']:,} of {args.feeds:,} feeds were polled.")
    for path, count in asked.items():
        report(f"requests for /{path}", count)
    report("time", cost.seconds, "s")
    report("CPU time", cost.cpu_seconds, "s")
    report("peak memory", cost.peak_mb, "MB")


if __name__ == "__main__":
    main()
