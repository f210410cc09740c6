"""Search latency and memory on a large workspace, beside plain FTS5 and tantivy.

    python benchmarks/search.py [--pages N] [--work DIR] [--only PART...]

The first run builds the workspace and the other engines' indexes from the same made-up pages, which takes a while.
zfse's times include parsing, ranking and ten snippets; those of the others are for ten ids alone.
"""

import argparse
import json
import random
import sqlite3
import statistics
import sys
import tempfile
import time
from contextlib import closing
from functools import cache
from pathlib import Path

from measure import ZFSE, measure, percentile, report
from search_workspace import build, made_up, vocabulary

from zfse import Workspace
from zfse.search.indexes import Indexes

ORDINARY = ("common", "two common", "middling", "rare", "negated", "filtered", "filters alone", "related")
HEAVY = ("prefix", "phrase")
FILTERS = (
    *("lang:en", "lang:is", "tld:dev", "tld:museum", "is:shop", "-is:ads", "is:smallweb", "generator:zola"),
    *("ns:host7.example", "where:js = 0", "where:js > 0", "where:css < 5kb", "new:7d", "is:unlinked"),
)
SEMANTIC = '[[Indexer]]\ntype = "builtin.basic_indexer"\n[[Indexer]]\ntype = "builtin.semantic_indexer"\n'


def queries(count=42, seed=1):
    """By kind. A common word is in more than a tenth of the pages, and a rare one in less than a thousandth."""
    chance, words = random.Random(seed), vocabulary()

    def word(first, last):
        """Each order of magnitude of frequency is as likely as any other."""
        return words[int((first + 1) * ((last + 1) / (first + 1)) ** chance.random()) - 1]

    def common():
        return word(0, 100)

    def usual():
        return word(10, 20_000)

    kinds = {
        "common": lambda n: common(),
        "two common": lambda n: f"{common()} {common()}",
        "middling": lambda n: word(100, 12_000),
        "rare": lambda n: f"{word(12_000, 120_000)} {common() * (n % 2)}",
        "negated": lambda n: f"{usual()} -{common()}",
        "filtered": lambda n: f"{usual()} {FILTERS[n % len(FILTERS)]}",
        "filters alone": lambda n: FILTERS[n % len(FILTERS)],
        "related": lambda n: f"{usual()} {word(2_000, 100_000)} {word(2_000, 100_000)}",
        "prefix": lambda n: chance.choice([w for w in words[:300] if len(w) > 3])[: 3 + n % 2] + "*",
        "phrase": lambda n: f'"{common()} {common()}"',
    }
    return {kind: [make(n).strip() for n in range(count)] for kind, make in kinds.items()}


def timed(search, texts):
    """Milliseconds for each, after a pass that brings the files into the system's cache."""
    for query in texts:
        search(query)
    times = []
    for query in texts:
        started = time.perf_counter()
        search(query)
        times.append((time.perf_counter() - started) * 1000)
    return times


def time_zfse(folder):
    """Runs in a process of its own, so that its memory can be measured."""
    workspace = Workspace(folder)
    asked = json.loads((folder / "queries.json").read_text())
    times = {kind: timed(lambda q: [r.snippet for r in workspace.search(q)], texts) for kind, texts in asked.items()}
    print(json.dumps(times))


def measure_zfse(folder, asked):
    (folder / "queries.json").write_text(json.dumps(asked))
    cost = measure([sys.executable, __file__, "--time", folder])
    return json.loads(cost.output), cost.peak_mb


def plain_fts5(path, count):
    db = sqlite3.connect(path)
    if not db.execute("PRAGMA user_version").fetchone()[0]:
        db.execute("CREATE VIRTUAL TABLE IF NOT EXISTS pages USING fts5(title, text, content='', tokenize=porter)")
        for batch in made_up(count):
            db.executemany("INSERT INTO pages VALUES (?, ?)", [(d.title, f"{d.description} {d.text}") for d in batch])
        db.execute("PRAGMA user_version = 1")
        db.commit()
    return lambda query: db.execute("SELECT rowid FROM pages(?) ORDER BY rank LIMIT 10", (query,)).fetchall()


def with_tantivy(folder, count):
    import tantivy

    schema = tantivy.SchemaBuilder()
    for field in ("title", "text"):
        schema.add_text_field(field, tokenizer_name="en_stem")
    folder.mkdir(exist_ok=True)
    index = tantivy.Index(schema.build(), str(folder))
    if not index.searcher().num_docs:
        writer = index.writer(256_000_000, 1)
        for batch in made_up(count):
            for d in batch:
                writer.add_document(tantivy.Document(title=d.title, text=f"{d.description} {d.text}"))
        writer.commit()
        writer.wait_merging_threads()
        index.reload()
    searcher = index.searcher()
    return lambda query: searcher.search(index.parse_query(query, ["title", "text"]), 10, count=False)


def with_synthetic_vectors(source, folder, count):
    """A workspace that shares the other's store, and whose semantic index holds random vectors."""
    import numpy as np

    from zfse.search.semantic.vectors import Vectors

    folder.mkdir(exist_ok=True)
    (folder / "config.toml").write_text(SEMANTIC)
    if not (folder / "cache").exists():
        (folder / "cache").symlink_to(source.resolve() / "cache")
    workspace = Workspace(folder)
    with workspace.store() as store, closing(Indexes(workspace.config, store)) as indexes:
        db, chance = indexes.all[1].open(), np.random.default_rng(1)
        vectors = Vectors(db)
        for start in range(db.value("SELECT max(page) FROM vectors") or 0, count, 20_000):
            # Random vectors are near no query, and would bring no hits to fuse. Real ones lean towards each other.
            matrix = chance.standard_normal((min(20_000, count - start), 384), np.float32) + 8 * _common_direction()
            with db.write():
                vectors.put({page: (0, vector) for page, vector in enumerate(matrix, start + 1)})
    return folder


@cache
def _common_direction():
    from zfse.search.semantic import model

    return sum(map(model.load("Xenova/all-MiniLM-L6-v2", 1).embed, vocabulary()[:500:10])) / 15


def show(times, prefix, ordinary_limit):
    for kind, each in times.items():
        limit = 250 if kind in HEAVY else None
        report(f"{prefix}  {kind} (mean {statistics.mean(each):.1f}): p95", percentile(each, 0.95), "ms", at_most=limit)
    mixed = [took for kind in ORDINARY for took in times[kind]]
    report(f"{prefix}all but prefixes and phrases: mean", statistics.mean(mixed), "ms")
    report(f"{prefix}all but prefixes and phrases: p95", percentile(mixed, 0.95), "ms", at_most=ordinary_limit)


def main():
    parts = ["zfse", "fts5", "tantivy", "semantic"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pages", type=int, default=1_000_000)
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir(), "zfse-search"))
    parser.add_argument("--only", nargs="+", choices=parts, default=parts, help="zfse is always timed")
    parser.add_argument("--time", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.time:
        return time_zfse(arguments.time)
    work, count, asked = arguments.work, arguments.pages, queries()
    folder = build(work / str(count), count)
    times, peak = measure_zfse(folder, asked)
    show(times, "", 50)
    report("peak memory", peak, "MB", at_most=200)
    bytecode = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(work / "bytecode")}  # as when installed
    for kind in ("middling", "filtered"):
        shell = [measure([*ZFSE, "search", query], cwd=folder, env=bytecode).seconds for query in asked[kind][:9]]
        report(f"zfse search from the shell, {kind}: median", statistics.median(shell), "s", at_most=0.3)
    if "semantic" in arguments.only:
        few = {kind: asked[kind][:14] for kind in ORDINARY}
        semantic, _ = measure_zfse(with_synthetic_vectors(folder, work / f"{count}-semantic", count), few)
        show(semantic, "semantic: ", 150)
    others = {
        "fts5": lambda: plain_fts5(work / f"{count}-fts5.db", count),
        "tantivy": lambda: with_tantivy(work / f"{count}-tantivy", count),
    }
    for name in sorted(others.keys() & arguments.only):
        search = others[name]()
        for kind in ("common", "middling"):
            theirs = timed(search, asked[kind][:20])
            ratio = statistics.median(a / b for a, b in zip(theirs, times[kind], strict=False))
            report(f"{name}: {kind} words: mean", statistics.mean(theirs), "ms")
            report(
                "  median speed of zfse beside it",
                ratio,
                "times",
                at_least=10 if (name, kind) == ("fts5", "common") else None,
            )
    return None


if __name__ == "__main__":
    main()
