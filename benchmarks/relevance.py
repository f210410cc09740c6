"""nDCG@10 on judged collections, beside plain FTS5.

    python benchmarks/relevance.py COLLECTIONS [--work DIR] [--only NAME...] [--no-semantic]

COLLECTIONS holds a folder for each, in BEIR layout (corpus.jsonl.gz, queries.jsonl.gz, qrels.tsv.gz). Each becomes a
web archive that zfse imports with its default config, and ranx judges the results. Settings were chosen on every other
query; the rest are held out.
"""

import argparse
import gzip
import json
import re
import sqlite3
import tempfile
import time
import warnings
from html import escape
from pathlib import Path

from measure import new_workspace, report

from zfse import Workspace
from zfse.archives.warc import write_warc
from zfse.model import Fetch
from zfse.names import host_of, page_key

SEMANTIC = '\n[[Indexer]]\ntype = "builtin.semantic_indexer"\n'


def lines(path):
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return list(file)


def url_of(document):
    return document.get("url") or f"https://d{document['_id'].lower()}.example/"


def as_page(document):
    """A website's text is its description, and a paper's is its body."""
    title, text = escape(document["title"]), escape(document["text"])
    rest = f'<meta name="description" content="{text}"><body>' if "url" in document else f"<body><p>{text}"
    html = f"<!doctype html><title>{title}</title>{rest}".encode()
    url = url_of(document)
    return host_of(url), True, Fetch(url, 200, [("content-type", "text/html; charset=utf-8")], html, time.time())


def plain_fts5(corpus, queries):
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE pages USING fts5(id UNINDEXED, title, text, tokenize='porter unicode61')")
    db.executemany("INSERT INTO pages VALUES (:_id, :title, :text)", corpus)
    found = {}
    for name, text in queries.items():
        words = " OR ".join(f'"{word}"' for word in dict.fromkeys(re.findall(r"\w+", text.lower())))
        found[name] = [page for (page,) in db.execute("SELECT id FROM pages(?) ORDER BY rank LIMIT 10", (words,))]
    return found


def workspace_of(corpus, folder, semantic):
    if not (folder / "default.toml").exists():
        new_workspace(folder)
        with (folder / "corpus.warc").open("wb") as archive:
            write_warc(map(as_page, corpus), archive, compress=False)
        Workspace(folder).import_warc(folder / "corpus.warc")
        (folder / "default.toml").write_text((folder / "config.toml").read_text())
    (folder / "config.toml").write_text((folder / "default.toml").read_text() + SEMANTIC * semantic)
    workspace = Workspace(folder)
    workspace.import_warc()  # nothing new, but it brings the indexes up to date
    return workspace


def with_zfse(corpus, queries, workspace):
    ids = {page_key(url_of(document)): document["_id"] for document in corpus}
    return {name: [ids[page_key(r.document.url)] for r in workspace.search(text)] for name, text in queries.items()}


def ndcg(judged, found):
    """On all the queries, on those used for tuning, and on the others."""
    from ranx import Qrels, Run, evaluate

    run = Run({name: {page: 10.0 - rank for rank, page in enumerate(found[name] or ["none"])} for name in judged})
    with warnings.catch_warnings(action="ignore"):
        whole = evaluate(Qrels(judged), run, "ndcg@10")
    scores = [run.scores["ndcg@10"][name] for name in found]
    return whole, *(sum(half) / len(half) for half in (scores[::2], scores[1::2]))


def collection(folder):
    corpus = [json.loads(line) for line in lines(folder / "corpus.jsonl.gz")]
    queries = {query["_id"]: query["text"] for query in map(json.loads, lines(folder / "queries.jsonl.gz"))}
    judged = {}
    for query, page, grade in map(str.split, lines(folder / "qrels.tsv.gz")[1:]):
        judged.setdefault(query, {})[page] = int(grade)
    return corpus, queries, judged


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("collections", type=Path)
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir(), "zfse-relevance"))
    parser.add_argument("--only", nargs="+", default=[])
    parser.add_argument("--no-semantic", action="store_true")
    arguments = parser.parse_args()
    every = sorted(file.parent.name for file in arguments.collections.glob("*/qrels.tsv.gz"))
    for name in arguments.only or every:
        corpus, queries, judged = collection(arguments.collections / name)
        runs = [("plain FTS5", plain_fts5(corpus, queries))]
        for semantic in (False, True)[: 2 - arguments.no_semantic]:
            workspace = workspace_of(corpus, arguments.work / name, semantic)
            label = "semantic" if semantic else "default"
            runs.append((label, with_zfse(corpus, queries, workspace)))
        print(f"{name}: {len(corpus):,} documents, {workspace.status().outcomes['indexed']:,} sites indexed")
        for label, found in runs:
            whole, tuning, held_out = ndcg(judged, found)
            report(f"  {label} (tuning half {tuning:.3f}, held out {held_out:.3f})", whole, "nDCG@10")


if __name__ == "__main__":
    main()
