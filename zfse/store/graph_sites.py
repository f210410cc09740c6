"""The links between sites, and what they make of each site and its pages."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from zfse.model import Link
from zfse.store import contents
from zfse.store.connection import LISTED, Store, as_json


class Linker(NamedTuple):
    page: int
    site: str
    digest: int
    linked_sites: list[str]


class Citation(NamedTuple):
    target: int
    key: str
    text: str


def pack(ids: Iterable[int]) -> bytes:
    return array("i", ids).tobytes()


def outdated(store: Store, pages: Sequence[int]) -> tuple[list[int], list[Linker]]:
    """Among these pages, those whose stored edges no longer hold, and those that need new ones."""
    sql = """
        SELECT value, site_edges.digest, sites.name, verdicts.digest FROM json_each(?)
        LEFT JOIN site_edges ON site_edges.page = value
        LEFT JOIN pages ON pages.id = value AND EXISTS (SELECT 1 FROM indexed_pages WHERE id = value AND NOT blocked)
        LEFT JOIN sites ON sites.name = pages.site
        LEFT JOIN verdicts ON verdicts.page = pages.id
        WHERE site_edges.digest IS NOT verdicts.digest
    """
    rows = store.execute(sql, (as_json(pages),)).fetchall()
    new = [
        Linker(page, site, digest, [*contents.facts(store, page).linked_sites])
        for page, _, site, digest in rows
        if site
    ]
    return [page for page, stored, *_ in rows if stored is not None], new


def blocked(store: Store) -> list[str]:
    sql = "SELECT name FROM sites INDEXED BY sites_marked WHERE marks != 0 AND marks & 1"
    return sorted(name for (name,) in store.execute(sql))


def pages_of(store: Store, sites: Iterable[str]) -> list[int]:
    return [page for (page,) in store.execute(f"SELECT id FROM pages WHERE site IN {LISTED}", (as_json(list(sites)),))]


def node_ids(store: Store, names: Iterable[str]) -> dict[str, int]:
    """Adds the sites that have none yet."""
    listed = (as_json(sorted(set(names))),)
    store.execute("INSERT OR IGNORE INTO site_nodes (name) SELECT value FROM json_each(?)", listed)
    return dict(store.execute(f"SELECT name, id FROM site_nodes WHERE name IN {LISTED}", listed))


def names(store: Store, nodes: Sequence[int]) -> dict[int, str]:
    return dict(store.execute(f"SELECT id, name FROM site_nodes WHERE id IN {LISTED}", (as_json(nodes),)))


def remove_edges(store: Store, pages: Sequence[int]) -> None:
    listed = (as_json(pages),)
    _remove_citations(store, pages)
    store.execute(f"DELETE FROM site_edges WHERE page IN {LISTED}", listed)
    store.execute(f"DELETE FROM page_edges WHERE page IN {LISTED}", listed)


def _remove_citations(store: Store, pages: Sequence[int]) -> None:
    rows = store.execute(f"DELETE FROM citations WHERE page IN {LISTED} RETURNING target", (as_json(pages),))
    _mark_stale(store, {target for (target,) in rows})


def _mark_stale(store: Store, nodes: set[int], condition: str = "1") -> None:
    store.execute(f"UPDATE site_nodes SET stale = 1 WHERE id IN {LISTED} AND {condition}", (as_json(nodes),))


def add_edges(store: Store, rows: Sequence[tuple[int, int, int, bytes]]) -> None:
    """Each row is a page, its site's node, its digest and its packed targets."""
    store.executemany("INSERT INTO site_edges VALUES (?, ?, ?, 0, ?)", rows)
    # Links may have been waiting for the new page.
    _mark_stale(store, {row[1] for row in rows}, "in_links")


def edges(store: Store) -> Iterator[tuple[int, bytes]]:
    return store.execute("SELECT source, targets FROM site_edges")


def has_more_pages(store: Store, than: int) -> bool:
    return bool(store.value("SELECT 1 FROM site_edges LIMIT 1 OFFSET ?", than))


def last_node(store: Store) -> int:
    return int(store.value("SELECT max(id) FROM site_nodes") or 0)


def indexed_nodes(store: Store) -> Iterator[tuple[int, str]]:
    return store.execute("SELECT id, name FROM site_nodes WHERE id IN (SELECT source FROM site_edges)")


def checksums(store: Store) -> Iterator[tuple[int, int, bytes]]:
    return store.execute("SELECT page, resolved, targets FROM site_edges")


def links_on(store: Store, page: int) -> tuple[int, list[Link]]:
    """The node of a page's site, and the page's links."""
    return store.value("SELECT source FROM site_edges WHERE page = ?", page), contents.links(store, page)


def cite(store: Store, page: int, source: int, targets: Iterable[int], checksum: int, cited: list[Citation]) -> None:
    _remove_citations(store, [page])
    store.executemany("INSERT INTO citations VALUES (?, ?, ?, ?, ?)", [(t, source, page, k, x) for t, k, x in cited])
    _mark_stale(store, {citation.target for citation in cited}, "NOT stale")
    store.execute("UPDATE site_edges SET resolved = ?, targets = ? WHERE page = ?", (checksum, pack(targets), page))


def is_linked(store: Store, site: str) -> bool:
    """Whether the graph has a link to or from the site."""
    sql = """
        SELECT EXISTS (SELECT 1 FROM site_nodes JOIN citations ON target = id WHERE name = ?1)
            OR EXISTS (SELECT 1 FROM pages JOIN citations ON page = id WHERE site = ?1)
    """
    return bool(store.value(sql, site))


def any_citation(store: Store) -> bool:
    return bool(store.value("SELECT 1 FROM citations LIMIT 1"))


def count_stale(store: Store) -> int:
    return int(store.value("SELECT count(*) FROM site_nodes WHERE stale"))


def stale_nodes(store: Store, limit: int) -> list[tuple[int, str]]:
    return store.execute("SELECT id, name FROM site_nodes WHERE stale LIMIT ?", (limit,)).fetchall()


def citations_of(store: Store, node: int) -> Iterator[tuple[int, str, str]]:
    """The source, key and text of the links to a site: one for each source and key, however many pages repeat it."""
    sql = "SELECT source, key, max(text) FROM citations WHERE target = ? GROUP BY source, key"
    return store.execute(sql, (node,))


def set_standing(store: Store, node: int, in_links: int, anchors: dict[int, str]) -> None:
    store.execute("UPDATE site_nodes SET in_links = ?, stale = 0 WHERE id = ?", (in_links, node))
    sql = "INSERT INTO page_standing (page, anchors) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET anchors = ?2"
    store.executemany(sql, anchors.items())


def neighbours(store: Store, site: str, limit: int, offset: int, *, inbound: bool) -> list[str]:
    """The indexed sites that link to a site, or that it links to; the best ranked first."""
    linked = (
        "SELECT source FROM citations WHERE target = (SELECT id FROM site_nodes WHERE name = ?)"
        if inbound
        else "SELECT target FROM citations WHERE page IN (SELECT id FROM pages WHERE site = ?)"
    )
    sql = f"""
        SELECT name FROM site_nodes JOIN sites USING (name) LEFT JOIN ranks ON level = 'site' AND node = id
        WHERE id IN ({linked}) AND active ORDER BY rank DESC, name LIMIT ? OFFSET ?
    """
    return [name for (name,) in store.execute(sql, (site, limit, offset))]
