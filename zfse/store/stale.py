"""Stored pages whose verdicts are out of date. Judging one takes it off the list, so the work resumes by itself."""

import time
from collections.abc import Iterator
from typing import Any, NamedTuple

from zfse.model import Domain
from zfse.reports import Reading
from zfse.store import sites
from zfse.store.connection import Store

_BATCH = 100

_TABLES = """
    CROSS JOIN sites ON sites.name = pages.site CROSS JOIN fetches ON fetches.page = pages.id
    LEFT JOIN readings ON readings.page = pages.id
"""
_ANYWHERE = f"verdicts INDEXED BY verdicts_fingerprint CROSS JOIN pages ON pages.id = verdicts.page {_TABLES}"
_OF_SITE = f"pages CROSS JOIN verdicts ON verdicts.page = pages.id AND pages.site = :site {_TABLES}"
_CAN_BE_JUDGED = "NOT gone AND active AND (length(body) OR length(readings.text))"
_COLUMNS = f"""
    pages.id, home, verdicts.outcome, url, status, headers, coalesce(length(body), 0), {sites.DOMAIN},
    readings.version, expires_at, readings.facts, findings, readings.text, readings.links
"""


class StoredPage(NamedTuple):
    id: int
    home: bool
    outcome: str
    url: str
    status: int
    packed_headers: bytes
    has_body: bool
    domain: Domain
    reading: Reading | None


def count(store: Store, fingerprint: str, site: str | None = None) -> int:
    sql = f"SELECT count(*) FROM {_OF_SITE if site else _ANYWHERE} WHERE fingerprint = :old AND {_CAN_BE_JUDGED}"
    return sum(store.execute(sql, {"old": old, "site": site}).fetchone()[0] for old in _others(store, fingerprint))


def pages(store: Store, fingerprint: str, site: str | None = None) -> Iterator[StoredPage]:
    """Those that other filters judged, and that have a body or a reading to be judged by."""
    page_id = "pages.id" if site else "verdicts.page"  # whichever its index is ordered by
    sql = f"""
        SELECT {_COLUMNS} FROM {_OF_SITE if site else _ANYWHERE} {sites.DOMAIN_JOINS}
        WHERE fingerprint = :old AND {page_id} > :last AND {_CAN_BE_JUDGED} ORDER BY {page_id} LIMIT {_BATCH}
    """
    for old in _others(store, fingerprint):
        last = 0
        while rows := store.execute(sql, {"old": old, "last": last, "site": site}).fetchall():
            yield from map(_stored_page, rows)
            last = rows[-1][0]


def let_stand(store: Store, page: int, fingerprint: str) -> None:
    """Keep a verdict that cannot be reached again until the page is fetched."""
    store.execute("UPDATE verdicts SET fingerprint = ? WHERE page = ?", (fingerprint, page))


def mark_expired(store: Store) -> None:
    """Outdate the verdicts that are on the wrong side of their page's `unavailable_after`."""
    sql = """
        SELECT page FROM readings INDEXED BY readings_expiring CROSS JOIN verdicts USING (page)
        WHERE expires_at > 0 AND fingerprint != '' AND outcome = iif(expires_at <= ?, 'indexed', 'noindex')
    """
    now = time.time()
    if store.value(f"{sql} LIMIT 1", now):
        store.execute(f"UPDATE verdicts SET fingerprint = '' WHERE page IN ({sql})", (now,))


def _others(store: Store, fingerprint: str) -> Iterator[str]:
    found = store.value("SELECT min(fingerprint) FROM verdicts")
    while found is not None:
        if found != fingerprint:
            yield found
        found = store.value("SELECT min(fingerprint) FROM verdicts WHERE fingerprint > ?", found)


def _stored_page(row: tuple[Any, ...]) -> StoredPage:
    page, home, outcome, url, status, headers, body_size = row[:7]
    reading = Reading(*row[-6:]) if row[-1] else None
    return StoredPage(page, bool(home), outcome, url, status, headers, body_size > 0, sites.domain(*row[7:-6]), reading)
