"""How well the reader finds a page's main content and its date, and tells posts from other pages.

    python benchmarks/content.py --pages DIR [--tuning] [--sites DIR --posts FILE]

--pages holds pages of WCXB (Murrough Foley, CC BY 4.0). A third of its sites is held out from training and tuning.
--sites has a folder of files for each host, and --posts lists the URLs of those that are posts.
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean, median
from urllib.parse import quote, unquote

from content_pages import examples, word_f1
from measure import report

from zfse.model import Domain, Fetch
from zfse.names import site_of
from zfse.pages.blocks import Blocks
from zfse.pages.content import is_content
from zfse.pages.decoding import decoded
from zfse.pages.reader import read_page
from zfse.pages.refresh import refresh_target
from zfse.pages.tree import Tree


def timed(function, *arguments, **options):
    started = time.process_time()
    result = function(*arguments, **options)
    return result, 1_000 * (time.process_time() - started)


def choose_content(tree):
    tree.finish_lines()
    tree.take_out_menus_and_footers()
    blocks = Blocks(tree.root)
    return is_content(blocks, tree.head) if blocks.texts else []


def show_pages(part, group):
    scores, dates, reading, choosing = defaultdict(list), [], [], []
    for example in group:
        page, milliseconds = timed(read_page, example.domain, example.fetch, home=False)
        reading.append(milliseconds)
        choosing.append(timed(choose_content, Tree(decoded(example.fetch).markup))[1])
        scores[example.kind].append(word_f1(page.content, example.content))
        if example.published:
            dates.append(page.published == example.published[:10])
    print(f"\n{part}: {len(group)} pages of {mean(len(e.fetch.body) for e in group) / 1_000:.0f} kB")
    report("word F1 of the main content", mean(score for kind in scores.values() for score in kind))
    for kind, of_kind in sorted(scores.items()):
        report(f"    {kind} ({len(of_kind)})", mean(of_kind))
    report(f"right date ({sum(dates)} of {len(dates)})", 100 * mean(dates), "%")
    report("finding the content in a parsed page, mean", mean(choosing), "ms")
    report("all reading, median", median(reading), "ms")
    report("all reading, mean", mean(reading), "ms")


def pages_of_sites(folder):
    for file in filter(Path.is_file, sorted(folder.rglob("*.html"))):
        host, _, path = str(file.relative_to(folder)).removesuffix("index.html").partition("/")
        headers = [("content-type", "text/html; charset=utf-8")]
        fetch = Fetch(f"https://{host}/{quote(path)}", 200, headers, file.read_bytes(), time.time())
        if not refresh_target(fetch):
            yield read_page(Domain(site_of(host)), fetch, home=not path)


def show_sites(folder, listed):
    true_posts = set(unquote(listed.read_text()).lower().split("\n"))
    posts, others = [], []
    for page in pages_of_sites(folder):
        found = {"dated": bool(page.published)} | {
            kind: kind in page.clues["signs"].split() for kind in ("post", "list")
        }
        (posts if unquote(page.url).lower() in true_posts else others).append(found)
    print(f"\nWhole sites: {len(posts)} posts, {len(others)} other pages")
    report("posts with a date, without their feeds", 100 * mean(page["dated"] for page in posts), "%")
    for kind in ("post", "list"):
        report(f"posts taken for a {kind}", 100 * mean(page[kind] for page in posts), "%")
        report(f"other pages taken for a {kind}", 100 * mean(page[kind] for page in others), "%")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--pages", type=Path, required=True)
    parser.add_argument("--tuning", action="store_true", help="leave out the held-out third")
    parser.add_argument("--sites", type=Path)
    parser.add_argument("--posts", type=Path)
    options = parser.parse_args()
    pages = list(examples(options.pages))
    show_pages("Used for training", [page for page in pages if not page.held_out])
    if not options.tuning:
        show_pages("Held out", [page for page in pages if page.held_out])
    if options.sites:
        show_sites(options.sites, options.posts)


if __name__ == "__main__":
    main()
