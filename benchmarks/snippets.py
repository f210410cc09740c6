"""What a snippet costs and how often it shows the words, and which pages count as copies.

    python benchmarks/snippets.py --pages DIR --work DIR

The pages are the DOMAIN.html or DOMAIN.html.gz files below --pages. They are imported once into the workspace --work.
"""

import argparse
import gzip
import math
import random
import time
from copy import copy
from pathlib import Path
from statistics import median

import zstandard
from measure import report

from zfse import Workspace
from zfse.archives.warc import write_warc
from zfse.model import Fetch
from zfse.search.copies import Likeness
from zfse.search.query import parse
from zfse.search.snippets import snippet
from zfse.search.variety import Variety
from zfse.store import documents


def imported(pages, work):
    if not work.exists():
        workspace, archive = Workspace.init(work), work / "pages.warc"
        with archive.open("wb") as out:
            write_warc(map(record, sorted(pages.rglob("*.html*"))), out, compress=False)
        workspace.import_warc(archive)
        archive.unlink()
    with Workspace(work).store() as store:
        return list(documents.every(store))


def record(file):
    domain = file.name.partition(".html")[0]
    body = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
    return domain, True, Fetch(f"https://{domain}/", 200, [("content-type", "text/html")], body, 0)


def with_text(page, text, content_end):
    changed = copy(page)
    changed.packed_text, changed.mirror, changed.id = zstandard.compress(text.encode(), 1), hash(text), -page.id
    changed.text, changed.content_end = text, content_end
    return changed


def typed(page, chance):
    """One to three words that stand near each other in the page."""
    words = [word for word in page.content.split() if word.isalpha() and len(word) > 3]
    start = chance.randrange(max(len(words) - 3, 1))
    return " ".join(words[start : start + chance.randint(1, 3)]).lower()


def time_snippets(label, pages, chance):
    """Ten snippets share a query in a search, so each is timed when the query has been seen."""
    seconds, shown = [], 0
    for page in pages:
        if words := typed(page, chance):
            query = parse(words)
            snippet(pages[0], query)
            started = time.thread_time()
            pieces = snippet(page, query)
            seconds.append(time.thread_time() - started)
            shown += any(highlighted for _, highlighted in pieces)
    report(f"snippet, {label}: median", 1000 * median(seconds), "ms")
    report(f"snippet, {label}: mean", 1000 * sum(seconds) / len(seconds), "ms")
    report(f"snippet, {label}: with a highlight", 100 * shown / len(seconds), "%")


def find_copies(pages, chance):
    variety, started = Variety(math.inf), time.process_time()
    folded = [page for page in pages if not variety.admit(page)]
    report(
        f"comparing a page with the others of {len(pages)}", 1000 * (time.process_time() - started) / len(pages), "ms"
    )
    for page in folded:
        like = next(other for other in pages if other is not page and Likeness(page).is_copy_of(Likeness(other)))
        print(f"  {'same' if like.mirror == page.mirror else 'near'}: {page.site} and {like.site}: {page.title:.60}")
    long_enough = [page for page in pages if len(page.content.split()) >= 60]
    found = 0
    for page in long_enough:
        words = page.text.split(" ")
        words[chance.randrange(len(words))] = "changed"
        found += Likeness(with_text(page, " ".join(words), page.content_end)).is_copy_of(Likeness(page))
    report("pages with one word changed that count as copies", 100 * found / len(long_enough), "%")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--pages", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    arguments, chance = parser.parse_args(), random.Random(1)
    pages = imported(arguments.pages, arguments.work)
    find_copies(pages, chance)
    quotable = [page for page in pages if not (page.nosnippet or page.unquotable or page.max_snippet)]
    time_snippets("300 to 800 words", [page for page in quotable if 300 <= len(page.content.split()) <= 800], chance)
    texts = ("\n".join(page.text for page in chance.sample(quotable, 150))[:200_000] for _ in range(100))
    long = [with_text(quotable[0], text, len(text)) for text in texts]
    time_snippets("200,000 characters, words from anywhere", long, chance)


if __name__ == "__main__":
    main()
