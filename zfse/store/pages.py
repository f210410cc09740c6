"""Stored pages: their fetches and verdicts, and what these make of their site."""

import time
from collections.abc import Iterator

from msgspec.structs import astuple

from zfse.compression import Damaged
from zfse.model import Domain, Fetch
from zfse.names import home_key
from zfse.outcomes import Outcome
from zfse.reports import Capture, Verdict
from zfse.store import imprints, sites
from zfse.store.bodies import unpack_body
from zfse.store.connection import Store, as_json
from zfse.store.damage import DamageNotes
from zfse.store.packing import HEADERS, unpack

_FETCH = "pages.url, status, headers, body, fetched_at, cut_at"
# The headers by which a site tells search engines its wishes.
_WISHES = ("x-robots-tag", "content-signal", "content-usage")


def save(store: Store, site: str, key: str, capture: Capture) -> int:
    fetch = capture.fetch
    sql = """
        INSERT INTO pages (key, site, url) VALUES (?, ?, ?)
        ON CONFLICT DO UPDATE SET site = excluded.site, url = excluded.url, gone = 0 RETURNING id
    """
    page: int = store.value(sql, key, site, fetch.url)
    store.execute(
        "REPLACE INTO fetches VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        (
            page,
            fetch.status,
            fetch.fetched_at,
            fetch.cut_at,
            fetch.etag,
            fetch.last_modified,
            fetch.headers,
            fetch.body,
        ),
    )
    if not capture.verdict.reading:
        store.execute("DELETE FROM readings WHERE page = ?", (page,))
    set_verdict(store, page, site, key == home_key(site), capture.verdict, news=True)
    return page


def set_verdict(store: Store, page: int, site: str, home: bool, verdict: Verdict, *, news: bool = False) -> None:
    """Replace a page's verdict whole. It is news if a fetch brought it about, rather than a changed filter."""
    v = imprints.note(store, page, site, verdict) if home else verdict
    if v.reading:
        store.execute("REPLACE INTO readings VALUES (?, ?, ?, ?, ?, ?, ?)", (page, *astuple(v.reading)))
    packed = v.facts, v.text, v.links
    store.execute(
        """
        INSERT INTO verdicts VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12) ON CONFLICT DO UPDATE SET
        (fingerprint, outcome, detail, lang, generator, mirror, digest, facts, text, links, junk)
        = (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)
        """,
        (page, v.fingerprint, v.outcome, v.detail, v.lang, v.generator, v.mirror, v.digest, *packed, v.junk),
    )
    indexed = v.outcome == Outcome.INDEXED
    column, outcome = ("verdict", v.outcome) if home else ("inner_verdict", _best_inner(store, site, v.outcome))
    sql = f"UPDATE sites SET {column} = ?, new_at = coalesce(new_at, iif(founding AND ?, 0, ?)) WHERE name = ?"
    store.execute(sql, (outcome, indexed, int(time.time()) * news if indexed else None, site))


def _best_inner(store: Store, site: str, latest: str) -> str:
    sql = """
        SELECT 1 FROM pages JOIN verdicts ON verdicts.page = pages.id
        WHERE site = ? AND NOT home AND NOT gone AND outcome = 'indexed' LIMIT 1
    """
    return Outcome.INDEXED if latest == Outcome.INDEXED or store.value(sql, site) else latest


def fetch_times(store: Store, keys: list[str]) -> dict[str, float]:
    """When the stored ones among these pages were fetched."""
    sql = "SELECT key, fetched_at FROM pages JOIN fetches ON page = id WHERE key IN (SELECT value FROM json_each(?))"
    return dict(store.execute(sql, (as_json(keys),)))


def count(store: Store) -> int:
    return int(store.value("SELECT count(*) FROM pages"))


def fetch_of(store: Store, page: int) -> Fetch:
    """Raises `Damaged` if it is, or if `compact` has freed the body."""
    sql = f"""
        SELECT (SELECT published FROM frontier WHERE frontier.key = pages.key), {_FETCH}
        FROM pages JOIN fetches ON page = id WHERE id = ? AND length(body)
    """
    row = store.execute(sql, (page,)).fetchone()
    if not row:
        raise Damaged("its body is no longer stored")
    fetch = _unpacked(store, *row[1:])
    fetch.feed_day = row[0]
    return fetch


def _unpacked(
    store: Store, url: str, status: int, headers: bytes, body: bytes, fetched_at: float, cut_at: int | None
) -> Fetch:
    return Fetch(url, status, unpack(headers, HEADERS), unpack_body(store, body), fetched_at, cut_at is not None)


def place_of(store: Store, page: int) -> tuple[Domain, bool]:
    """Its site, and whether it is the home page."""
    site, home = store.execute("SELECT site, home FROM pages WHERE id = ?", (page,)).fetchone()
    return sites.get(store, [site])[site], bool(home)


def revalidated(store: Store, key: str, headers: list[tuple[str, str]]) -> Fetch | None:
    """The stored fetch as a 304 with these headers leaves it, if they bring other wishes and it is to be read again."""
    wishes = [header for header in headers if header[0] in _WISHES]
    row = store.execute("SELECT id, headers FROM pages JOIN fetches ON page = id WHERE key = ?", (key,)).fetchone()
    if not (wishes and row):
        return None
    page, packed = row
    renewed = {name for name, _ in wishes}
    try:
        if wishes == [header for header in unpack(packed, HEADERS) if header[0] in renewed]:
            return None
        fetch = fetch_of(store, page)
    except Damaged:
        DamageNotes(store.path)(page)
        return None
    fetch.headers = [header for header in fetch.headers if header[0] not in renewed] + wishes
    fetch.fetched_at = time.time()
    return fetch


def indexed_fetches(store: Store) -> Iterator[tuple[str, bool, Fetch]]:
    """Each searchable page as it was fetched, with its site and whether it is the home page."""
    sql = f"""
        SELECT id, site, home, {_FETCH} FROM indexed_pages AS pages JOIN fetches ON fetches.page = pages.id
        WHERE id > ? AND NOT blocked AND length(body) ORDER BY id LIMIT 50
    """
    last = 0
    while rows := store.execute(sql, (last,)).fetchall():
        for page, site, home, *packed in rows:
            try:
                fetch = _unpacked(store, *packed)
            except Damaged:
                DamageNotes(store.path)(page)
                continue
            yield site, bool(home), fetch
        last = rows[-1][0]


def count_freed(store: Store) -> int:
    """How many searchable pages have lost their bodies to `compact`."""
    sql = "SELECT count(*) FROM indexed_pages JOIN fetches ON page = id WHERE NOT blocked AND length(body) IS NULL"
    return int(store.value(sql))
