"""Search latency and memory on a large workspace, beside tantivy.

    python benchmarks/search.py [--pages N] [--words N] [--work DIR] [--only PART...]

The first run builds the workspace and tantivy's index from the same made-up pages, which takes a while. Both engines
parse the query, count all matches and give the best ten with snippets; zfse also counts by facet, runs its rankers,
folds copies, and fills a short page with related results and a suggestion. The two take turns query by query, on one
core, after a pass that brings the files into the system's cache.
"""

import argparse
import json
import os
import random
import statistics
import sys
import tempfile
import time
from contextlib import closing
from functools import cache
from pathlib import Path

from measure import ZFSE, measure, percentile, report
from search_workspace import build, vocabulary

from zfse import Workspace
from zfse.search.indexes import Indexes
from zfse.store import documents

USUAL = "one to three words, a fifth phrases"
FILTERS = (
    *("lang:en", "lang:is", "tld:dev", "tld:museum", "is:shop", "-is:ads", "is:smallweb", "generator:zola"),
    *("ns:host7.example", "where:js = 0", "where:js > 0", "where:css < 5kb", "new:7d", "is:unlinked"),
)
SEMANTIC = '[[Indexer]]\ntype = "builtin.basic_indexer"\n[[Indexer]]\ntype = "builtin.semantic_indexer"\n'


def queries(count=42, seed=1):
    """By kind. There are ten times as many of the usual kind."""
    chance, words = random.Random(seed), vocabulary()

    def word(first=0, last=20_000):
        """Each order of magnitude of frequency is as likely as any other."""
        return words[int((first + 1) * ((last + 1) / (first + 1)) ** chance.random()) - 1]

    def usual(n):
        return " ".join(word() for _ in range(1 + n % 3)) if n % 5 else f'"{word()} {word()}"'

    kinds = {
        "a phrase of common words": lambda n: f'"{word(0, 100)} {word(0, 100)}"',
        "prefix": lambda n: chance.choice([w for w in words[:300] if len(w) > 3])[: 3 + n % 2] + "*",
        "negation": lambda n: f"{word(10)} -{word(0, 100)}",
        "a word and a filter": lambda n: f"{word(10)} {FILTERS[n % len(FILTERS)]}",
        "a filter alone": lambda n: FILTERS[n % len(FILTERS)],
        "related": lambda n: f"{word(10)} {word(2_000, 100_000)} {word(2_000, 100_000)}",
    }
    asked = {USUAL: [usual(n) for n in range(10 * count)]}
    return asked | {kind: [make(n) for n in range(count)] for kind, make in kinds.items()}


def timed(searches, texts, clock):
    """For each engine, each query's milliseconds."""
    times = [[] for _ in searches]
    for _ in range(2):
        for query in texts:
            for search, own in zip(searches, times, strict=True):
                started = clock()
                search(query)
                own.append((clock() - started) * 1000)
    return [own[len(texts) :] for own in times]


def with_zfse(folder):
    workspace = Workspace(folder)

    def search(query):
        results = workspace.search(query)
        return results.total, [result.snippet for result in results]

    return search


def with_tantivy(source):
    import tantivy

    fields = ["title", "description", "text"]
    builder = tantivy.SchemaBuilder()
    for field in fields:
        builder.add_text_field(field, stored=True, tokenizer_name="en_stem")
    schema, folder = builder.build(), source.with_name(f"{source.name}-tantivy")
    folder.mkdir(exist_ok=True)
    index = tantivy.Index(schema, str(folder))
    if not index.searcher().num_docs:
        writer = index.writer(1_000_000_000, 1)
        with Workspace(source).store() as store:
            for d in documents.every(store):
                writer.add_document(tantivy.Document(title=d.title, description=d.description, text=d.text))
        writer.commit()
        writer.wait_merging_threads()
        index.reload()
    searcher = index.searcher()

    def search(text):
        query = index.parse_query(text, fields, conjunction_by_default=True)
        found = searcher.search(query, 10, count=True)
        snippets = tantivy.SnippetGenerator.create(searcher, query, schema, "text")
        return found.count, [snippets.snippet_from_doc(searcher.doc(page)).to_html() for _, page in found.hits]

    return search


def measure_alone(folder, asked, cpu):
    """In a process of its own, so that its memory can be measured."""
    (folder / "queries.json").write_text(json.dumps(asked))
    cost = measure([sys.executable, __file__, "--time", folder, *["--cpu"] * cpu])
    return json.loads(cost.output), cost.peak_mb


def with_synthetic_vectors(source, count):
    """A workspace that shares the other's store, and whose semantic index holds random vectors."""
    import numpy as np

    from zfse.search.semantic.vectors import Vectors

    folder = source.with_name(f"{source.name}-semantic")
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
        db.execute("UPDATE zfse_cursor SET built = 1")
    return folder


@cache
def _common_direction():
    from zfse.search.semantic import model

    return sum(map(model.load("Xenova/all-MiniLM-L6-v2", 1).embed, vocabulary()[:500:10])) / 15


def show(label, times):
    report(f"{label} (median {statistics.median(times):.1f}): p95", percentile(times, 0.95), "ms")


def main():
    parts = ["tantivy", "kinds", "shell", "semantic"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pages", type=int, default=1_000_000)
    parser.add_argument("--words", type=int, default=500, help="the median length of a page's text")
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir(), "zfse-search"))
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--seed", type=int, default=1, help="of the queries")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, for a machine that has other work")
    parser.add_argument("--time", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    clock = time.process_time if arguments.cpu else time.perf_counter
    if arguments.time:
        search, asked = with_zfse(arguments.time), json.loads((arguments.time / "queries.json").read_text())
        return print(json.dumps({kind: timed([search], texts, clock)[0] for kind, texts in asked.items()}))
    folder, asked = build(arguments.work, arguments.pages, arguments.words), queries(seed=arguments.seed)
    if "kinds" in arguments.only:
        times, peak = measure_alone(folder, asked, arguments.cpu)
        for kind, each in times.items():
            show(kind, each)
        report("peak memory", peak, "MB")
    if "shell" in arguments.only:
        bytecode = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(arguments.work / "bytecode")}
        costs = [measure([*ZFSE, "search", query], cwd=folder, env=bytecode) for query in asked[USUAL][:21]][1:]
        seconds = [cost.cpu_seconds if arguments.cpu else cost.seconds for cost in costs]
        report(f"zfse search from the shell (slowest {max(seconds):.2f}): median", statistics.median(seconds), "s")
    if "semantic" in arguments.only:
        semantic = with_synthetic_vectors(folder, arguments.pages)
        times, _ = measure_alone(semantic, {USUAL: asked[USUAL][:100]}, arguments.cpu)
        show("with the semantic indexer", times[USUAL])
    if "tantivy" in arguments.only:
        engines = [with_zfse(folder), with_tantivy(folder)]
        if not arguments.cpu:
            os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
        ours, theirs = timed(engines, asked[USUAL], clock)
        show("zfse", ours)
        show("tantivy", theirs)
        report("zfse's p95 as a share of tantivy's", percentile(ours, 0.95) / percentile(theirs, 0.95))
    return None


if __name__ == "__main__":
    main()
