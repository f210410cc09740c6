"""The spider's frontier: every URL that it has seen a link to, and what became of it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from zfse.names import home_key
from zfse.store.connection import Store, as_json

NEVER = UNREACHED = 2**40  # as a time, and as a depth


class Entry(NamedTuple):
    key: str
    site: str
    url: str
    depth: int
    priority: float


class Attempt(NamedTuple):
    outcome: str
    detail: str = ""
    moved_to: str | None = None
    tries: int = 0
    fetched_at: float = 0
    not_before: float = 0


class Copy(NamedTuple):
    """A page in the store, whatever brought it there."""

    id: int
    key: str
    url: str
    outcome: str
    detail: str
    fetched_at: float
    etag: str
    last_modified: str


def known(store: Store, keys: Iterable[str]) -> dict[str, tuple[int, float]]:
    """The depth and priority of those that are in the frontier."""
    sql = "SELECT frontier.key, depth, priority FROM json_each(?) CROSS JOIN frontier ON frontier.key = value"
    return {key: (depth, priority) for key, depth, priority in store.execute(sql, (as_json(list(keys)),))}


def offer(store: Store, entries: Sequence[Entry]) -> None:
    """A known URL keeps its best depth and priority. If it has come nearer, so have its links."""
    sql = """
        INSERT INTO frontier (key, site, url, depth, priority, not_before) VALUES (?1, ?2, ?3, ?4, ?5,
            coalesce((SELECT until FROM host_breaks WHERE ?4 AND host = substr(?1, 1, instr(?1, '/') - 1)), 0)
        ) ON CONFLICT DO UPDATE SET
        depth = min(depth, ?4), priority = max(priority, ?5),
        unfollowed = unfollowed OR (?4 < depth AND outcome IS NOT NULL)
    """
    store.executemany(sql, entries)


def note(store: Store, entry: Entry, visit: Attempt, *, counted: bool) -> bool:
    """Record a visit. Tells whether it was the first of a URL that had been waiting."""
    waited = store.value("SELECT outcome IS NULL FROM frontier WHERE key = ?", entry.key)
    offer(store, [entry])
    sql = """
        UPDATE frontier SET outcome = ?, detail = ?, moved_to = ?, tries = ?, fetched_at = ?, not_before = ?,
            counted = counted OR ?, unfollowed = 1
        WHERE key = ?
    """
    store.execute(sql, (*visit, counted, entry.key))
    return bool(waited)


def last_visit(store: Store, key: str) -> Attempt | None:
    sql = "SELECT outcome, detail, moved_to, tries, fetched_at, not_before FROM frontier WHERE key = ?"
    row = store.execute(sql, (key,)).fetchone()
    return Attempt(*row) if row and row[0] else None


def postpone_host(store: Store, key: str, until: float) -> None:
    """Leave alone all URLs on the host of this key."""
    host = key.partition("/")[0]
    sql = "UPDATE frontier SET not_before = ?3 WHERE key >= ?1 AND key < ?2 AND not_before < ?3"
    store.execute(sql, (f"{host}/", f"{host}0", until))
    store.execute("REPLACE INTO host_breaks VALUES (?, ?)", (host, until))


def resume_host(store: Store, key: str) -> None:
    """The host of this key has answered, so its URLs need wait no longer."""
    host = key.partition("/")[0]
    if until := store.value("DELETE FROM host_breaks WHERE host = ? RETURNING until", host):
        sql = "UPDATE frontier SET not_before = 0 WHERE key >= ? AND key < ? AND not_before = ?"
        store.execute(sql, (f"{host}/", f"{host}0", until))


def retry_roots(store: Store, outcomes: Iterable[str]) -> None:
    sql = "UPDATE frontier SET not_before = 0 WHERE depth = 0 AND outcome IN (SELECT value FROM json_each(?))"
    store.execute(sql, (as_json(list(outcomes)),))


def unfollowed(store: Store, depth: int, limit: int) -> list[tuple[Entry, str | None]]:
    """The nearest visited URLs that have more to offer within a depth, each with the URL that it has moved to."""
    sql = """
        SELECT key, site, url, depth, priority, moved_to FROM frontier INDEXED BY frontier_unfollowed
        WHERE unfollowed AND depth < :depth
        UNION ALL SELECT key, site, url, depth, priority, moved_to FROM frontier INDEXED BY frontier_unfollowed_moves
        WHERE unfollowed AND moved_to IS NOT NULL AND depth = :depth LIMIT :limit
    """
    return [(Entry(*row[:5]), row[5]) for row in store.execute(sql, {"depth": depth, "limit": limit})]


def set_followed(store: Store, key: str) -> None:
    store.execute("UPDATE frontier SET unfollowed = 0 WHERE key = ?", (key,))


def start_over(store: Store) -> None:
    """Forget the unvisited URLs and all depths and priorities, which the stored pages' links can bring back."""
    store.execute("DELETE FROM frontier WHERE outcome IS NULL")
    store.execute("UPDATE frontier SET depth = ?1, priority = -?1, unfollowed = 0", (UNREACHED,))


def root_sites(store: Store) -> set[str]:
    return {site for (site,) in store.execute("SELECT site FROM frontier INDEXED BY frontier_roots WHERE depth = 0")}


def moves(store: Store, site: str | None = None) -> Iterator[tuple[str, str]]:
    """The keys that are other names for a page, each with that page's URL."""
    sql = "SELECT key, moved_to FROM frontier INDEXED BY frontier_moved WHERE moved_to IS NOT NULL"
    return store.execute(f"{sql} AND site = ?", (site,)) if site else store.execute(sql)


def count_moves(store: Store) -> int:
    return int(store.value("SELECT count(*) FROM frontier INDEXED BY frontier_moved WHERE moved_to IS NOT NULL"))


def copy_of(store: Store, page: str | int) -> Copy | None:
    """By key or by id. A copy that the read limit cut, or that `compact` freed, has nothing to revalidate."""
    sql = f"""
        SELECT id, key, url, outcome, detail, fetched_at, iif(length(body) AND cut_at IS NULL, etag, ''),
            iif(length(body) AND cut_at IS NULL, last_modified, '')
        FROM pages JOIN fetches ON fetches.page = id JOIN verdicts ON verdicts.page = id
        WHERE {"key" if isinstance(page, str) else "id"} = ? AND NOT gone
    """
    row = store.execute(sql, (page,)).fetchone()
    return Copy(*row) if row else None


def failed_home(store: Store, entry: Entry) -> tuple[str, str, int] | None:
    """The outcome, detail and next time of a home page that a zone crawl could not get."""
    sql = "SELECT failure, coalesce(failure_detail, ''), due FROM sites WHERE name = ? AND failure NOT NULL AND due"
    return store.execute(sql, (entry.site,)).fetchone() if entry.key == home_key(entry.site) else None


def home_is_dropped(store: Store, site: str) -> bool:
    return bool(store.value("SELECT verdict != 'indexed' FROM sites WHERE name = ?", site))


def refile(store: Store, page: int, key: str, url: str) -> int:
    """Store a page under its canonical URL, unless a copy stands there already. Gives the id of the one that stays."""
    if original := store.value("SELECT id FROM pages WHERE key = ? AND NOT gone", key):
        store.execute("UPDATE pages SET gone = 1 WHERE id = ?", (page,))
        return int(original)
    store.execute("UPDATE OR IGNORE pages SET key = ?, url = ? WHERE id = ?", (key, url, page))
    return page
