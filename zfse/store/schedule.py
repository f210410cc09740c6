"""When each site is visited next."""

import random
import time
from collections.abc import Iterator, Mapping
from typing import Any
from zlib import crc32

from zfse.backoff import RETRY_DELAYS
from zfse.outcomes import Outcome
from zfse.reports import Job, JobKind
from zfse.store import sites
from zfse.store.connection import Store
from zfse.store.hosts import ON_JUNK_HOST

AT_ONCE = 1  # the time of next visit for sites that were brought forward; they follow those never visited
_SOME_TEXT = 200  # bytes, compressed

_DUE = "due IS NOT NULL AND active AND due <= :now"
# A copy must be sent again, changed or not, if `compact` freed it or if more of it would be read now. So must one that
# said noindex, since a 304 cannot take a header back.
_JOBS = f"""
    SELECT {sites.DOMAIN}, etag, last_modified, pages.url, due FROM sites {sites.DOMAIN_JOINS}
    LEFT JOIN pages ON pages.key = sites.name || '/' AND NOT pages.gone
    LEFT JOIN fetches ON fetches.page = pages.id AND length(body) AND verdict != 'noindex'
        AND (cut_at IS NULL OR cut_at >= :read_limit OR cut_at >= :home_limit AND (
            SELECT length(text) > {_SOME_TEXT} FROM readings WHERE readings.page = pages.id
        ))
"""


def revisit_wait(site: str, period: int) -> int:
    """Until the site's own moment in the period, so that each day gets an even share whenever sites were first met."""
    moment = crc32(site.encode()) * period >> 32
    wait = (moment - int(time.time())) % period
    least = period // 30
    return wait if wait > least else random.randint(least, period)


def count_due(store: Store, at_most: int = -1, now: float | None = None) -> int:
    sql = f"SELECT count(*) FROM (SELECT 1 FROM sites WHERE {_DUE} LIMIT :limit)"
    return int(store.execute(sql, {"now": time.time() if now is None else now, "limit": at_most}).fetchone()[0])


def estimate_due(store: Store) -> int:
    """Counting millions of rows takes seconds, so those never visited are read off the funnel."""
    pending = store.value("SELECT count FROM counts WHERE kind = 'outcome' AND value = 'pending'") or 0
    return int(pending + store.value("SELECT count(*) FROM sites WHERE due BETWEEN 1 AND ? AND active", time.time()))


def due_jobs(
    store: Store, home_limit: int, read_limit: int, now: float, batch: int = 500, *, on_junk_hosts: bool = False
) -> Iterator[Job]:
    """One pass over the sites that are due by `now`, those never visited first: those on junk hosts, or the others."""
    wanted = ON_JUNK_HOST if on_junk_hosts else f"NOT {ON_JUNK_HOST}"
    sql = f"{_JOBS} WHERE {_DUE} AND {wanted} AND (due, name) > (:due, :name) ORDER BY due, name LIMIT :batch"
    position = {"now": now, "home_limit": home_limit, "read_limit": read_limit, "batch": batch, "due": -1, "name": ""}
    while rows := store.execute(sql, position).fetchall():
        yield from map(_job, rows)
        position |= {"due": rows[-1][-1], "name": rows[-1][0]}


def sample_jobs(store: Store, count: int) -> list[Job]:
    """A uniform sample of the sites that were never visited."""
    draw = f"SELECT name FROM sites WHERE {_DUE} ORDER BY random() LIMIT :count"
    given = {"now": 0, "home_limit": 0, "read_limit": 0, "count": count}
    rows = store.execute(f"{_JOBS} WHERE name IN ({draw})", given)
    return [_job(row) for row in rows]


def blocked(store: Store) -> frozenset[str]:
    return frozenset(name for name, marks in sites.marks(store).items() if marks & sites.Mark.BLOCKED.value)


def count_waiting(store: Store) -> int:
    """How many sites wait for another try."""
    return int(store.value("SELECT count(*) FROM sites WHERE tries > 0 AND active AND tries <= ?", len(RETRY_DELAYS)))


def retry_now(store: Store) -> None:
    """Bring forward the sites that wait for another try, but for those that asked us to stay away."""
    sql = "UPDATE sites SET due = 1 WHERE tries > 0 AND active AND due > 1 AND tries <= ? AND failure != ?"
    store.execute(sql, (len(RETRY_DELAYS), Outcome.RATE_LIMITED))


def follow_settings(store: Store, read_limit: int, recrawl_after: int, grounds: Mapping[Outcome, str]) -> None:
    """Bring the times of next visit in line with settings that changed since the last run.

    `grounds` has, for each failure that is only a matter of settings, those settings as text.
    """
    with store.write():
        if (before := store.recall("recrawl_after")) not in (None, recrawl_after):
            sql = """
                UPDATE sites SET due = visited_at + (due - visited_at) * ?1 / ?2
                WHERE verdict IS NOT NULL AND NOT tries AND NOT misses AND due - visited_at BETWEEN 0 AND ?2
            """
            store.execute(sql, (recrawl_after, before))
        if read_limit > (store.recall("read_limit") or read_limit):
            cut = "SELECT site FROM fetches JOIN pages ON pages.id = fetches.page WHERE cut_at < ? AND home"
            store.execute(f"UPDATE sites SET due = 1 WHERE due > 1 AND NOT tries AND name IN ({cut})", (read_limit,))
        for failure, settings in grounds.items():
            if store.recall(f"grounds_{failure}") not in (None, settings):
                store.execute("UPDATE sites SET due = 1 WHERE due > 1 AND failure = ?", (failure,))
            store.remember(f"grounds_{failure}", settings)
        store.execute("""
            UPDATE sites INDEXED BY sites_marked SET due = 1
            WHERE marks != 0 AND marks & 4 AND due > 1 AND failure = 'parked_address'
        """)
        store.remember("recrawl_after", recrawl_after)
        store.remember("read_limit", read_limit)


def _job(row: tuple[Any, ...]) -> Job:
    return Job(sites.domain(*row[:6]), JobKind.HOME, "", row[6] or "", row[7] or "", row[8] or "")


def bring_forward(store: Store, site: str) -> None:
    store.execute("UPDATE sites SET due = ?1 WHERE name = ?2 AND due > ?1", (AT_ONCE, site))


def keep_visiting(store: Store, site: str) -> None:
    """From now on `run` revisits a site that is in no zone."""
    store.execute("UPDATE sites SET due = ? WHERE name = ? AND due IS NULL", (AT_ONCE, site))
