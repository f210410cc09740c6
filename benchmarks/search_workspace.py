"""Builds a workspace of made-up pages, for timing searches.

    python benchmarks/search_workspace.py DIR [--pages N]

A page has about 130 words, drawn by Zipf's law from 126,000 English words and a long tail of invented ones. Pages go
straight into the store, as the filters would leave them, and the product's own code indexes them.
"""

import argparse
import subprocess
import sys
import time
from contextlib import closing
from functools import cache
from hashlib import blake2b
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

VOCABULARY = 500_000
TLDS = {"com": 0.6, "org": 0.15, "net": 0.12, "dev": 0.08, "xyz": 0.049, "museum": 0.001}
LANGUAGES = {"en": 0.7, "de": 0.1, "es": 0.08, "fr": 0.07, "ja": 0.0495, "is": 0.0005}
GENERATORS = {"": 0.55, "wordpress": 0.3, "wix": 0.08, "shopify": 0.05, "hugo": 0.019, "zola": 0.001}
TRAITS = {"trackers": 0.5, "ads": 0.15, "shop": 0.1, "corporate": 0.3, "feed": 0.2}
_BATCH = 10_000
_compress = zstandard.ZstdCompressor(level=1).compress


@cache
def vocabulary():
    """Words by falling frequency."""
    english = dictionary()
    count = len(english)
    tail = (english[n * 7919 % count][:5] + english[n * 104_729 % (count - 1)][-4:] for n in range(VOCABULARY - count))
    return [*english, *tail]


def made_up(count, seed=1):
    """Yields the pages in lists."""
    import numpy as np

    words, chance, now = np.array(vocabulary(), object), np.random.default_rng(seed), int(time.time())
    shares = np.cumsum(1 / (np.arange(VOCABULARY) + 2.7))

    def pick(table):
        return chance.choice(list(table), _BATCH, p=list(table.values())).tolist()

    for start in range(0, count, _BATCH):
        drawn = iter(words[np.searchsorted(shares, chance.random(_BATCH * 260) * shares[-1])].tolist())
        sizes = chance.integers((2, 0, 20), (11, 30, 200), (_BATCH, 3)).tolist()
        odds = chance.random((_BATCH, len(TRAITS) + 5)).tolist()
        rows = zip(range(start, count), sizes, odds, pick(TLDS), pick(LANGUAGES), pick(GENERATORS), strict=False)
        batch = []
        for number, lengths, (js, css, new, linked, host, *traits), tld, lang, generator in rows:
            title, description, text = (" ".join([next(drawn) for _ in range(length)]) for length in lengths)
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


def build(folder: Path, count: int) -> Path:
    """The workspace, made or finished if need be. Another process does the work, so that this one stays small."""
    subprocess.run([sys.executable, __file__, folder, "--pages", str(count)], check=True)
    return folder


def _build(folder, count):
    (folder / "zone-files").mkdir(parents=True, exist_ok=True)
    (folder / "config.toml").touch()
    config = Workspace(folder).config
    with open_store(config.paths.store) as store, closing(Indexes(config, store)) as indexes:
        if (stored := pages.count(store)) < count:
            print(f"Storing {count:,} pages in {folder}", file=sys.stderr)
            store.execute("PRAGMA cache_size = -1000000")
            store.execute("PRAGMA wal_autocheckpoint = 200000")
            for number, batch in enumerate(made_up(count)):
                if number * _BATCH >= stored:
                    store_documents(store, batch)
        started = time.process_time()
        if indexed := indexes.catch_up():
            print(f"Indexed {indexed:,} pages in {time.process_time() - started:.0f} CPU seconds", file=sys.stderr)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pages", type=int, default=1_000_000)
    arguments = parser.parse_args()
    _build(arguments.folder, arguments.pages)
