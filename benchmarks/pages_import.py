"""The CPU time of `zfse import` and of re-filtering, beside a bare loop that decodes, parses and indexes the pages.

    python benchmarks/pages_import.py --pages DIR

DIR holds *.html.gz files, which are repeated under different names. The bare loop has them in memory already, and
zfse's figures are those of whole commands, start-up included.
"""

import argparse
import gzip
import random
import shutil
import sqlite3
import tempfile
import time
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path

from measure import ZFSE, measure, new_workspace, report
from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

from zfse.archives.warc import write_warc
from zfse.model import Fetch
from zfse.store import documents, open_store

READ_LIMIT = 256 << 10
FILTERS = {
    "a language filter": 'type = "builtin.language_filter"\nlanguages = ["en", "de"]',
    "a keyword filter": 'type = "builtin.keyword_filter"\ndrop = ["casino", "viagra", "payday loan", "sports betting"]',
}


def pages(bodies, count):
    for number, body in enumerate(islice(cycle(bodies), count)):
        yield f"site{number}.test", b"<!doctype html><meta charset=utf-8><title>Site %d</title>%b" % (number, body)


def bare_loop(bodies, count, file):
    """The CPU seconds of the least that any indexer of HTML has to do."""
    started = time.process_time()
    with closing(sqlite3.connect(file)) as index, index:
        index.execute("CREATE VIRTUAL TABLE pages USING fts5(name, title, description, text, tokenize=porter)")
        for name, body in pages(bodies, count):
            html = LexborHTMLParser(html_to_unicode("text/html", body)[1])
            title, meta = html.css_first("title").text(), html.css_first("meta[name=description]")
            html.strip_tags(["script", "style"])
            row = name, title, meta.attrs.get("content") if meta else "", html.text(separator=" ")
            index.execute("INSERT INTO pages VALUES (?, ?, ?, ?)", row)
    return time.process_time() - started


def loading_time(file, rounds=2_000):
    """The CPU seconds to load ten searchable pages, drawn at random."""
    chance = random.Random(1)
    with open_store(file) as store:
        ids = [document.id for document in documents.every(store)]
        started = time.process_time()
        for _ in range(rounds):
            documents.by_id(store, chance.sample(ids, 10))
        return (time.process_time() - started) / rounds


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--pages", type=Path, required=True)
    parser.add_argument("--count", type=int, default=5_000)
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir(), "bench", "pages"))
    options = parser.parse_args()
    bodies = [
        gzip.decompress(file.read_bytes())[: READ_LIMIT - 100] for file in sorted(options.pages.glob("*.html.gz"))
    ]
    count, run = options.count, options.work / "run"
    shutil.rmtree(run, ignore_errors=True)
    run.mkdir(parents=True)
    archive = options.work / f"{options.pages.name}-{count}.warc.gz"
    if not archive.exists():
        with (run / "draft").open("wb") as out:
            headers = [("content-type", "text/html")]
            fetches = (
                (name, True, Fetch(f"https://{name}/", 200, headers, body, 0)) for name, body in pages(bodies, count)
            )
            write_warc(fetches, out, compress=True)
        (run / "draft").rename(archive)

    bare = bare_loop(bodies, count, run / "bare.db")
    report("bare loop: decode, parse, FTS5", 1e3 * bare / count, "ms/page")
    workspace = new_workspace(run / "workspace")

    def cost_of(*command):
        return 1e3 * measure([*ZFSE, *command], cwd=workspace).cpu_seconds / count

    importing = cost_of("import", archive.absolute())
    report("zfse import of a .warc.gz", importing, "ms/page")
    report("  as a multiple of the bare loop", importing / (1e3 * bare / count), "times")
    report("the store", (workspace / "cache" / "crawl.db").stat().st_size / count / 1e3, "kB/page")
    report("loading ten documents", 1e3 * loading_time(workspace / "cache" / "crawl.db"), "ms")

    # No zone names these sites, so `run` fetches nothing.
    def refilter(name):
        cost = cost_of("run")
        report(name, cost, "ms/page")
        report("  importing takes longer by", importing / cost, "times")

    config = workspace / "config.toml"
    general = config.read_text()
    for name, table in FILTERS.items():
        config.write_text(f"{general}\n[[PostCrawlFilters]]\n{table}\n")
        refilter(f"re-filtering with {name}")
        config.write_text(general)
        cost_of("run")
    measure([*ZFSE, "init", "--preset", "smallweb"], cwd=workspace)
    (workspace / "roots.txt").unlink()  # The preset's roots are real sites, which `run` would visit.
    refilter("re-filtering for smallweb, which drops most of them")
    measure([*ZFSE, "init", "--preset", "general"], cwd=workspace)
    report("re-filtering for general, and indexing them again", cost_of("run"), "ms/page")


if __name__ == "__main__":
    main()
