"""Reads indexed pages as documents, and the sequence of their changes."""

import textwrap
import time
from collections.abc import Iterable, Iterator
from random import Random
from typing import Any

import msgspec

from zfse.compression import Damaged
from zfse.model import Document
from zfse.store.connection import Store, as_json
from zfse.store.damage import DamageNotes
from zfse.store.packing import unpack

_SUMMARY = 300  # characters
_DOCUMENT = msgspec.json.Decoder(Document)
_SELECT = """
    SELECT contents.facts, pages.id, pages.site, pages.home, contents.mirror, contents.text, nameservers.hosts,
        sites.new_at, site_ranks.in_links, site_ranks.relative_rank, anchors, root_distance, is_join,
        repeats.title, repeats.description
    FROM indexed_pages AS pages
    CROSS JOIN contents ON contents.page = pages.id
    CROSS JOIN sites ON sites.name = pages.site
    LEFT JOIN nameservers ON nameservers.id = sites.nameservers
    LEFT JOIN site_ranks ON site_ranks.site = pages.site
    LEFT JOIN repeats ON repeats.site = pages.site AND NOT pages.home
    LEFT JOIN page_standing ON page_standing.page = pages.id
"""


def by_id(store: Store, ids: Iterable[int], *, blocked_too: bool = False) -> dict[int, Document]:
    """Those of the pages that are searchable now."""
    where = "WHERE pages.id IN (SELECT value FROM json_each(?)) AND (? OR NOT blocked)"
    return {document.id: document for document in _select(store, where, as_json(list(ids)), blocked_too)}


def of_site(store: Store, site: str, limit: int) -> list[Document]:
    """A site's searchable pages, its home page first."""
    where = "WHERE pages.site = ? AND NOT blocked ORDER BY pages.home DESC, pages.id LIMIT ?"
    return _select(store, where, site, limit)


def at(store: Store, key: str) -> list[Document]:
    return _select(store, "WHERE pages.key = ? AND NOT blocked", key)


def homes_named(store: Store, labels: Iterable[str]) -> list[Document]:
    """The searchable home pages of the sites whose names start with one of these labels."""
    where = "WHERE pages.site > ?1 || '.' AND pages.site < ?1 || '/' AND pages.home AND NOT blocked LIMIT 20"
    return [document for label in labels for document in _select(store, where, label)]


def drawn(store: Store, chance: Random) -> Document | None:
    """A searchable page at random."""
    last = store.value("SELECT max(id) FROM pages") or 0
    if found := by_id(store, chance.sample(range(1, last + 1), min(last, 200))):
        return chance.choice(list(found.values()))
    return next(every(store), None)


def every(store: Store) -> Iterator[Document]:
    where, last = "WHERE pages.id > ? AND NOT blocked ORDER BY pages.id LIMIT 100", 0
    while rows := store.execute(_SELECT + where, (last,)).fetchall():
        yield from _documents(store, rows)
        last = rows[-1][1]


def changes_after(store: Store, cursor: int, limit: int) -> list[tuple[int, int]]:
    """The sequence number and page id of the next changes."""
    sql = "SELECT sequence, page FROM changes WHERE sequence > ? ORDER BY sequence LIMIT ?"
    return store.execute(sql, (cursor, limit)).fetchall()


def count_changes_after(store: Store, cursor: int) -> int:
    return int(store.value("SELECT count(*) FROM changes WHERE sequence > ?", cursor))


def key_of(store: Store, page: int) -> str:
    return str(store.value("SELECT key FROM pages WHERE id = ?", page))


def last_change(store: Store, key: str) -> int:
    """Where a page stands in the sequence. That only ever rises, unless the store is put back to an earlier state."""
    return store.value("SELECT sequence FROM pages JOIN changes ON page = id WHERE key = ?", key) or 0


def identity(store: Store) -> str:
    """Tells this store from any other, though not from its own backups."""
    if not (found := store.recall("identity")):
        store.execute("INSERT OR IGNORE INTO state VALUES ('identity', hex(randomblob(8)))")
    return str(found or store.recall("identity"))


def _select(store: Store, where: str, *parameters: object) -> list[Document]:
    return _documents(store, store.execute(_SELECT + where, parameters))


def _documents(store: Store, rows: Iterable[tuple[Any, ...]]) -> list[Document]:
    """Without the pages whose facts are damaged, or whose time has run out since the last run."""
    documents, note_damage, now = [], DamageNotes(store.path), time.time()
    for row in rows:
        try:
            document = _document(row[:-2])
        except Damaged:
            note_damage(row[1])
            continue
        document.on_damage = note_damage
        _use_own_words(document, *row[-2:])
        if not document.has_expired(now):
            documents.append(document)
    return documents


def _use_own_words(page: Document, site_title: str | None, site_description: str | None) -> None:
    """In place of what its site says on every page."""
    if page.title == site_title:
        page.title = page.heading or page.title
    if site_description and page.description == site_description:
        opening = page.content.removeprefix(page.heading)[: 2 * _SUMMARY]
        page.description, page.summary = "", page.summary or textwrap.shorten(opening, _SUMMARY, placeholder="")


def _document(row: tuple[Any, ...]) -> Document:
    d = unpack(row[0], _DOCUMENT)
    _, d.id, d.site, home, d.mirror, d.packed_text, hosts, new_at, in_links, rank, anchors, d.root_distance, join = row
    d.home, d.is_join = bool(home), bool(join)
    d.nameservers = tuple(hosts.split()) if hosts else ()
    d.new_at, d.in_links, d.pagerank, d.anchors = new_at or 0, in_links or 0, rank or 0.0, anchors or ""
    return d
