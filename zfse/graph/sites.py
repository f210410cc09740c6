"""Keeps the links between sites, each site's in-links and each page's anchor text in step with the store."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat

from zfse.graph.addresses import Addresses, hashed
from zfse.names import host_of, site_of
from zfse.progress import Stage
from zfse.store import Store, documents, graph_sites, sites
from zfse.store.graph_sites import Citation
from zfse.urls import MAX_TARGETS, canonical

_BATCH = 2_000
_MAX_ANCHOR, _MAX_ANCHORS = 100, 1_000  # characters


def follow_changes(store: Store, *, whole: bool) -> int:
    """Catch up with the store. Gives the graph's version, which grows whenever a page enters, changes or leaves.

    New links are found by a pass over the `whole` graph. A page that has left loses its say without one.
    """
    for pages in _changed_pages(store):
        with store.write():
            _replace_edges(store, pages)
    version: int = store.recall("graph_version") or 0
    if version != (store.recall("graph_cited") or 0):
        if whole:
            _cite(store)
        with Stage("Gathering anchor text", graph_sites.count_stale(store), "sites") as stage:
            while nodes := graph_sites.stale_nodes(store, _BATCH // 10):
                with store.write():
                    for node, site in nodes:
                        _settle(store, node, site)
                stage.advance(len(nodes))
        if whole:
            store.remember("graph_cited", version)
    return version


def _changed_pages(store: Store) -> Iterator[list[int]]:
    while changes := documents.changes_after(store, store.recall("graph_cursor") or 0, _BATCH):
        yield [page for _, page in changes]
        store.remember("graph_cursor", changes[-1][0])
    # A block is no change to the indexes, but a blocked site has no say in the graph.
    blocked = graph_sites.blocked(store)
    blocked_before = (store.recall("graph_blocked") or "").split()
    differing = set(blocked) ^ set(blocked_before)
    if differing:
        yield graph_sites.pages_of(store, differing)
        store.remember("graph_blocked", " ".join(blocked))


def _replace_edges(store: Store, pages: Sequence[int]) -> None:
    old, new = graph_sites.outdated(store, pages)
    if not (old or new):
        return
    graph_sites.remove_edges(store, old)
    for linker in new:
        del linker.linked_sites[MAX_TARGETS:]
        if (parent := site_of(linker.site)) != linker.site:
            linker.linked_sites.append(parent)  # It may link to a sibling, which only `_cite` can tell.
    ids = graph_sites.node_ids(store, chain.from_iterable((linker.site, *linker.linked_sites) for linker in new))
    rows = [(n.page, ids[n.site], n.digest, graph_sites.pack(map(ids.__getitem__, n.linked_sites))) for n in new]
    graph_sites.add_edges(store, rows)
    store.remember("graph_version", (store.recall("graph_version") or 0) + 1)


class _Indexed:
    """The nodes that are indexed sites, in nine bytes a node. Those added later are not."""

    def __init__(self, store: Store) -> None:
        self._flags = bytearray(graph_sites.last_node(store) + 1)
        self._weights = array("q", [0]) * len(self._flags)
        subdomains = defaultdict[str, int](int)
        for node, site in graph_sites.indexed_nodes(store):
            self._flags[node] = True
            self._weights[node] = weight = hash((node, 1)) >> 24
            if (parent := site_of(site)) != site:
                subdomains[parent] += weight
        # A link to a subdomain that is a site of its own is at first filed under its registered domain.
        with store.write():
            parents = graph_sites.node_ids(store, subdomains)
        self._weights.extend(repeat(0, graph_sites.last_node(store) + 1 - len(self._weights)))
        for parent, node in parents.items():
            self._weights[node] += subdomains[parent]

    def __contains__(self, node: int) -> bool:
        return node < len(self._flags) and bool(self._flags[node])

    def checksum(self, targets: Iterable[int]) -> int:
        """Changes when one of them enters or leaves the index."""
        weights, size = self._weights, len(self._weights)
        return sum([weights[node] for node in targets if node < size])


def _cite(store: Store) -> None:
    """Read the links of just those pages whose indexed targets are not what they were. Most pages have none."""
    indexed = _Indexed(store)
    stored = graph_sites.checksums(store)
    pages = array("q", (page for page, was, targets in stored if indexed.checksum(array("i", targets)) != was))
    with Stage("Reading links", len(pages)) as stage, store.large_cache():
        for at in range(0, len(pages), _BATCH // 2):
            owners: dict[str, int] = {}
            with store.write():
                for page in pages[at : at + _BATCH // 2]:
                    source, targets, cited = _citations(store, page, owners, indexed)
                    graph_sites.cite(store, page, source, targets, indexed.checksum(targets), cited)
                    stage.advance()


def _citations(
    store: Store, page: int, owners: dict[str, int], indexed: _Indexed
) -> tuple[int, list[int], list[Citation]]:
    """A page's site, the other sites that it links to, and its links to the indexed ones."""
    source, links = graph_sites.links_on(store, page)
    hosts = [(host_of(link.url), link) for link in links if not link.nofollow]
    new_hosts = {host for host, _ in hosts} - owners.keys()
    if new_hosts:
        site_by_host = {host: sites.owner(store, host) for host in new_hosts}
        ids = graph_sites.node_ids(store, site_by_host.values())
        owners.update((host, ids[site]) for host, site in site_by_host.items())
    targets: dict[int, None] = {}
    cited: dict[str, Citation] = {}
    for host, link in hosts:
        node = owners[host]
        if node == source or (node not in targets and len(targets) >= MAX_TARGETS):
            continue
        targets[node] = None
        target = canonical(link.url) if node in indexed else None
        if target and (link.text or target.key not in cited):
            cited[target.key] = Citation(node, target.key, link.text[:_MAX_ANCHOR])
    return source, list(targets), list(cited.values())


def _settle(store: Store, node: int, site: str) -> None:
    addresses = Addresses(store, site)
    sources = set()
    texts: dict[int, dict[str, str]] = {page: {} for page in addresses.pages}
    for source, key, text in graph_sites.citations_of(store, node):
        sources.add(source)
        if text and (page := addresses.page(hashed(key))):
            texts[page].setdefault(text.casefold(), text)
    anchors = {page: "\n".join(said.values())[:_MAX_ANCHORS] for page, said in texts.items()}
    graph_sites.set_standing(store, node, len(sources), anchors)
