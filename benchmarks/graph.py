"""PageRank beside published figures and NetworkX.

usage: python benchmarks/graph.py [--graphs DIR] [--edges N] [--work DIR]

With --graphs (a folder of hollins.* and polblogs.* edge and node lists), each graph becomes HTML pages, which are
imported and ranked. Then `zfse graph rank` and NetworkX each rank a generated graph from the same stored edges.
"""

import argparse
import gzip
import io
import json
import sys
import tempfile
import time
from array import array
from collections import defaultdict
from html import escape
from pathlib import Path

from ada_url import normalize_url
from measure import ZFSE, measure, new_workspace, own_words, report

from zfse import Workspace
from zfse.store import graph_sites

POLBLOGS_TOP = ["dailykos.com", "atrios.blogspot.com", "instapundit.com", "blogsforbush.com", "talkingpointsmemo.com"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--graphs", type=Path)
    parser.add_argument("--edges", type=int, default=10_000_000, help="0 skips the generated graph")
    parser.add_argument("--sites", type=int, help="default: a tenth of the edges")
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir(), "zfse-graph"))
    parser.add_argument("--step", choices=["generate", "networkx"], help=argparse.SUPPRESS)
    args = parser.parse_args()
    sites = args.sites or args.edges // 10
    folder = args.work / f"{sites}-{args.edges}"
    if args.step:
        return generate(folder, sites, args.edges) if args.step == "generate" else rank_with_networkx(folder)
    if args.edges:
        speed(folder)
    return published(args.graphs) if args.graphs else None


def speed(folder):
    step = [sys.executable, *sys.argv, "--step"]
    if not (folder / "complete").exists():
        new_workspace(folder)
        measure([*step, "generate"])
    measure([*ZFSE, "graph", "reset"], cwd=folder)
    ours, theirs = measure([*ZFSE, "graph", "rank"], cwd=folder), measure([*step, "networkx"])
    edges, seconds, best = json.loads(theirs.output)
    dumped = measure([*ZFSE, "graph", "dump", "--json", "--limit", len(best)], cwd=folder).output
    print(f"{edges:,} distinct edges, {len(ours.output.splitlines())} iterations")
    report("zfse graph rank, storing the ranks too", ours.seconds, "s")
    report("zfse: peak memory", ours.peak_mb, "MB")
    report("NetworkX, loading and ranking", seconds, "s")
    report("NetworkX: peak memory", theirs.peak_mb, "MB")
    report("NetworkX's time / zfse's", seconds / ours.seconds, "times")
    gap = max(abs(node["rank"] - rank) for node, rank in zip(map(json.loads, dumped.splitlines()), best, strict=True))
    report(f"largest difference among the top {len(best)}", gap)


def generate(folder, sites, edges):
    """As on the web, a few sites get most links and a few give most."""
    import numpy as np

    rng = np.random.default_rng(1)
    shares = rng.lognormal(0, 1, sites)
    sizes = np.minimum(rng.multinomial(edges, shares / shares.sum()), 500)
    targets = (rng.permutation(sites)[(rng.random(sizes.sum()) ** 3 * sites).astype(int)] + 1).astype(np.int32)
    Workspace(folder).purge()
    with Workspace(folder).store() as store, store.write():
        graph_sites.node_ids(store, (f"site{n:08}.test" for n in range(sites)))
        parts = enumerate(np.split(targets, np.cumsum(sizes)[:-1]), 1)
        graph_sites.add_edges(store, [(node, node, 0, part.tobytes()) for node, part in parts])
    (folder / "complete").touch()


def rank_with_networkx(folder):
    import networkx as nx

    began, graph = time.perf_counter(), nx.DiGraph()
    with Workspace(folder).store() as store:
        for source, targets in graph_sites.edges(store):
            graph.add_node(source)
            graph.add_edges_from((source, target) for target in array("i", targets) if target != source)
    ranks = nx.pagerank(graph, tol=1e-7 / len(graph), max_iter=500)  # where zfse stops too
    seconds = time.perf_counter() - began
    print(json.dumps([graph.number_of_edges(), seconds, sorted(ranks.values(), reverse=True)[:100]]))


def published(graphs):
    import networkx as nx

    def lines(name):
        return [line.split("\t") for line in gzip.decompress((graphs / name).read_bytes()).decode().splitlines()]

    for name, level in (("hollins", "page"), ("polblogs", "site")):
        graph = nx.DiGraph(lines(f"{name}.edges.tsv.gz"))
        graph.add_nodes_from(node for (node,) in lines(f"{name}.nodes.txt.gz"))
        # Many of the blogs share a host, so each gets a site of its own.
        urls = {
            node: normalize_url(node) if level == "page" else f"https://blog{n}.test/" for n, node in enumerate(graph)
        }
        nodes = {url if level == "page" else url[8:-1]: node for node, url in urls.items()}
        with tempfile.TemporaryDirectory() as folder:
            ours = imported(Path(folder), graph, urls).graph

            def ranks(ours=ours, nodes=nodes, level=level):
                return {nodes[node["id"]]: node["rank"] for node in ours.export(len(nodes), level)["nodes"]}

            ours.reset()
            if name == "hollins":
                ours.rank(10, level)
                ten, known = ranks(), lines("hollins.pagerank-published-10-iterations.tsv.gz")[1:]
                gap = max(abs(ten[node] - float(rank)) for node, rank in known)
                report("hollins, 10 iterations: gap to the published top ten", gap)
            ours.rank(level=level)
            found, expected = ranks(), nx.pagerank(graph, tol=1e-14, max_iter=1000)
        if name == "polblogs":
            in_place = sum(a == b for a, b in zip(found, POLBLOGS_TOP, strict=False))
            report("polblogs: published top five in their places", in_place)
        report(f"{name}: largest gap to NetworkX", max(abs(found[n] - expected[n]) for n in graph))


def imported(folder, graph, urls):
    from zfse.archives.warc import write_warc
    from zfse.model import Fetch

    links = defaultdict(str)
    for source, target in graph.edges:
        links[source] += f'<a href="{escape(urls[target])}">link</a> '
    pages = []
    for node, url in urls.items():
        html = f"<title>Notes</title><p>{own_words(url)}<p>{links[node]}"
        pages.append(("", False, Fetch(url, 200, [("content-type", "text/html")], html.encode(), time.time())))
    write_warc(pages, archive := io.BytesIO(), compress=False)
    (folder / "pages.warc").write_bytes(archive.getvalue())
    (folder / "config.toml").touch()
    workspace = Workspace(folder)
    workspace.import_warc(folder / "pages.warc")
    return workspace


if __name__ == "__main__":
    main()
