"""Stored pages: their fetches and verdicts, and what these make of their site."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from zfse.model import Domain, Fetch
from zfse.names import home_key
from zfse.outcomes import Outcome
from zfse.reports import Capture, Verdict
from zfse.store import sites
from zfse.store.connection import Store, as_json
from zfse.store.packing import unpack_fetch

_FETCH = "pages.url, status, headers, body, fetched_at, cut_at"
# Two ranges, since an index cannot serve `!=`.
_STALE = "SELECT page FROM verdicts WHERE fingerprint < :current OR fingerprint > :current"


class StoredPage(NamedTuple):
    id: int
    domain: Domain
    home: bool
    outcome: str
    fetch: Fetch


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
    set_verdict(store, page, site, key == home_key(site), capture.verdict, news=True)
    return page


def set_verdict(store: Store, page: int, site: str, home: bool, verdict: Verdict, *, news: bool = False) -> None:
    """Replace a page's verdict whole. It is news if a fetch brought it about, rather than a changed filter."""
    v = verdict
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


def confirm(store: Store, key: str) -> int | None:
    """Note that the stored copy is still current."""
    page: int | None = store.value("UPDATE pages SET gone = 0 WHERE key = ? RETURNING id", key)
    store.execute("UPDATE fetches SET fetched_at = ? WHERE page = ?", (time.time(), page))
    return page


def lose_home(store: Store, site: str, *, whole_host: bool) -> None:
    """What befell the home page may hold for all pages on its host. A later fetch brings one back."""
    first = home_key(site)
    store.execute("UPDATE pages SET gone = 1 WHERE key BETWEEN ? AND ?", (first, f"{site}0" if whole_host else first))
    store.execute("UPDATE sites SET verdict = NULL WHERE name = ?", (site,))


def lose_inner(store: Store, site: str, key: str, outcome: str, *, gone: bool) -> None:
    if gone:
        store.execute("UPDATE pages SET gone = 1 WHERE key = ?", (key,))
    store.execute("UPDATE sites SET inner_verdict = ? WHERE name = ?", (_best_inner(store, site, outcome), site))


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


def stale_ids(store: Store, fingerprint: str, site: str | None = None) -> list[int]:
    """The pages whose verdicts other filters reached, and that can be judged again."""
    sql = f"""
        SELECT id FROM pages JOIN fetches ON fetches.page = pages.id JOIN sites ON sites.name = pages.site
        WHERE id IN ({_STALE}) AND length(body) AND NOT gone AND active AND coalesce(site = :site, 1)
    """
    return [page for (page,) in store.execute(sql, {"current": fingerprint, "site": site})]


def stored(store: Store, page: int) -> StoredPage:
    sql = f"""
        SELECT {sites.DOMAIN}, home, verdicts.outcome, {_FETCH} FROM pages
        JOIN fetches ON fetches.page = pages.id JOIN verdicts ON verdicts.page = pages.id
        JOIN sites ON sites.name = pages.site {sites.DOMAIN_JOINS} WHERE pages.id = ?
    """
    row = store.execute(sql, (page,)).fetchone()
    return StoredPage(page, sites.domain(*row[:6]), bool(row[6]), row[7], unpack_fetch(*row[8:]))


def indexed_fetches(store: Store) -> Iterator[tuple[str, bool, Fetch]]:
    """Each searchable page as it was fetched, with its site and whether it is the home page."""
    sql = f"""
        SELECT id, site, home, {_FETCH} FROM indexed_pages AS pages JOIN fetches ON fetches.page = pages.id
        WHERE id > ? AND NOT blocked AND length(body) ORDER BY id LIMIT 50
    """
    last = 0
    while rows := store.execute(sql, (last,)).fetchall():
        yield from ((row[1], bool(row[2]), unpack_fetch(*row[3:])) for row in rows)
        last = rows[-1][0]


def count_freed(store: Store) -> int:
    """How many searchable pages have lost their bodies to `compact`."""
    sql = "SELECT count(*) FROM indexed_pages JOIN fetches ON page = id WHERE NOT blocked AND length(body) IS NULL"
    return int(store.value(sql))
