"""Builds a workspace of made-up pages, for timing searches.

    python benchmarks/search_workspace.py DIR [--pages N] [--words N]

The lengths of the pages are log-normal: a median of 500 words makes a mean of 740. Words are drawn by Zipf's law from
an English list and a long tail of invented ones. Pages go straight into the store, as the filters would leave them, and
the product's own code indexes them.
"""

import argparse
import subprocess
import sys
import time
from contextlib import closing
from functools import cache
from hashlib import blake2b
from itertools import islice
from pathlib import Path

import msgspec
import zstandard

from zfse import Document, Workspace
from zfse.model import Facts
from zfse.names import page_key
from zfse.reports import Capture, PackedFetch, Verdict
from zfse.search.compounds import dictionary
from zfse.search.indexes import Indexes
from zfse.store import open_store, pages, sites
from zfse.store.gauges import bytes_in_use

VOCABULARY = 500_000
TLDS = {"com": 0.6, "org": 0.15, "net": 0.12, "dev": 0.08, "xyz": 0.049, "museum": 0.001}
LANGUAGES = {"en": 0.7, "de": 0.1, "es": 0.08, "fr": 0.07, "ja": 0.0495, "is": 0.0005}
GENERATORS = {"": 0.55, "wordpress": 0.3, "wix": 0.08, "shopify": 0.05, "hugo": 0.019, "zola": 0.001}
TRAITS = {"trackers": 0.5, "ads": 0.15, "shop": 0.1, "corporate": 0.3, "feed": 0.2}
_BATCH = 5_000
_compress = zstandard.ZstdCompressor(level=1).compress


@cache
def vocabulary():
    """Words by falling frequency."""
    english = dictionary()
    count = len(english)
    tail = (english[n * 7919 % count][:5] + english[n * 104_729 % (count - 1)][-4:] for n in range(VOCABULARY - count))
    return [*english, *tail]


def made_up(count, median=500, first=0):
    """Yields the pages in lists, from the list that page number `first` is in."""
    import numpy as np

    words, now = np.array(vocabulary(), object), int(time.time())
    shares = np.cumsum(1 / (np.arange(VOCABULARY) + 2.7))
    urn = np.searchsorted(shares, np.linspace(0, shares[-1], 20_000_000, endpoint=False)).astype(np.int32)

    def pick(table):
        return chance.choice(list(table), _BATCH, p=list(table.values())).tolist()

    for start in range(first - first % _BATCH, count, _BATCH):
        chance = np.random.default_rng(start)
        sizes = chance.integers((2, 0, 0), (11, 30, 1), (_BATCH, 3))
        sizes[:, 2] = chance.lognormal(np.log(median), 0.88, _BATCH).clip(1, 30_000)
        drawn = iter(words[urn[chance.integers(len(urn), size=sizes.sum() + 2 * _BATCH)]].tolist())
        sizes = sizes.tolist()
        odds = chance.random((_BATCH, len(TRAITS) + 5)).tolist()
        rows = zip(range(start, count), sizes, odds, pick(TLDS), pick(LANGUAGES), pick(GENERATORS), strict=False)
        batch = []
        for number, lengths, (js, css, new, linked, host, *traits), tld, lang, generator in rows:
            title, description, text = (" ".join(islice(drawn, length)) for length in lengths)
            site = f"{next(drawn)}{next(drawn)}{number}.{tld}"
            page = Document(url=f"https://{site}/", site=site, title=title, description=description, lang=lang)
            page.traits = tuple(trait for trait, odd in zip(TRAITS, traits, strict=True) if odd < TRAITS[trait])
            page.text, page.generator, page.nameservers = text, generator, (f"ns1.host{int(300**host)}.example",)
            page.scripts, page.js_bytes = int(js > 0.25), int(js > 0.1) * int(2 ** (js * 64 % 16))
            page.stylesheets, page.css_bytes = int(css > 0.3), int(2 ** (css * 50 % 16))
            page.new_at = int(now - new * 20 * 365 * 86_400) if new < 0.05 else 0
            if linked < 0.1:
                page.in_links, page.pagerank = int(1 / (linked * 10 + 1e-3)), 0.8 / (linked * 10 + 1e-3)
            batch.append(page)
        yield batch


def store_documents(store, documents):
    with store.write():
        for d in documents:
            facts = msgspec.json.encode(Facts(**{name: getattr(d, name) for name in Facts.__struct_fields__}))
            text = _compress(d.text.encode())
            mirror, digest = _hash(f"{d.title}\0{d.description}\0".encode() + text), _hash(facts + text)
            verdict = Verdict("", "indexed", "", 0, d.lang, d.generator, facts)
            verdict.text, verdict.mirror, verdict.digest = text, mirror, digest
            fetch = PackedFetch(d.url, 200, b"[]", b"", time.time(), None, "", "")
            sites.add(store, d.site, sites.PASSED, 0, None)
            page = pages.save(store, d.site, page_key(d.url), Capture(fetch, verdict))
            hosts = store.value(
                "INSERT INTO nameservers (hosts) VALUES (?) ON CONFLICT DO UPDATE SET id = id RETURNING id",
                " ".join(d.nameservers),
            )
            store.execute("UPDATE sites SET nameservers = ?, new_at = ? WHERE name = ?", (hosts, d.new_at, d.site))
            if d.in_links:
                node = store.value(
                    "REPLACE INTO site_nodes (name, in_links) VALUES (?, ?) RETURNING id", d.site, d.in_links
                )
                store.execute("REPLACE INTO ranks VALUES ('site', ?1, ?2, ?2)", (node, d.pagerank))
                store.execute("INSERT OR IGNORE INTO rankings VALUES ('site', 1, 0, 0)")
            if d.anchors or d.is_join:
                sql = "REPLACE INTO page_standing (page, anchors, is_join) VALUES (?, ?, ?)"
                store.execute(sql, (page, d.anchors, d.is_join))


def _hash(content):
    return int.from_bytes(blake2b(content, digest_size=8).digest(), signed=True)


def build(work: Path, count: int, median: int = 500) -> Path:
    """The workspace, made or finished if need be. Another process does the work, so that this one stays small."""
    folder = work / f"{count}x{median}"
    subprocess.run([sys.executable, __file__, folder, "--pages", str(count), "--words", str(median)], check=True)
    return folder


def _build(folder, count, median):
    (folder / "zone-files").mkdir(parents=True, exist_ok=True)
    (folder / "config.toml").touch()
    config = Workspace(folder).config
    with open_store(config.paths.store) as store, closing(Indexes(config, store)) as indexes:
        if (stored := pages.count(store)) < count:
            print(f"Storing {count:,} pages in {folder}", file=sys.stderr)
            store.execute("PRAGMA cache_size = -1000000")
            store.execute("PRAGMA wal_autocheckpoint = 200000")
            for batch in made_up(count, median, stored):
                store_documents(store, batch)
        started = time.process_time()
        if indexed := indexes.catch_up():
            size = sum(bytes_in_use(index.path) for index in indexes.all)
            took = (time.process_time() - started) * 1000 / indexed
            print(f"Indexing took {took:.2f} ms of CPU and {size / 1000 / count:.2f} kB a page", file=sys.stderr)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pages", type=int, default=1_000_000)
    parser.add_argument("--words", type=int, default=500, help="the median length of a page's text")
    arguments = parser.parse_args()
    _build(arguments.folder, arguments.pages, arguments.words)
