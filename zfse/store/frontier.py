"""The spider's frontier: every URL that it has seen a link to, and what became of it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from zfse.names import home_key
from zfse.store.connection import LISTED, Store, as_json

NEVER = UNREACHED = 2**40  # as a time, and as a depth


class Entry(NamedTuple):
    key: str
    site: str
    url: str
    depth: int
    priority: float
    kind: int = 0
    own: bool = False  # a followed site's own page
    listed: bool = False  # in a feed or a sitemap
    news: bool = False  # it appeared while its site was followed
    published: str | None = None  # the day that a feed gives

    @property
    def speaks_for_site(self) -> bool:
        """It is a root or a home page."""
        return self.depth == 0 or self.key == home_key(self.site)


ENTRY = ", ".join(Entry._fields)


class Attempt(NamedTuple):
    outcome: str
    detail: str = ""
    moved_to: str | None = None
    tries: int = 0
    fetched_at: float = 0
    not_before: float = 0
    spread: float = 1.0  # the share of the usual time after which it is due again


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

    @property
    def own_url(self) -> str:
        """The URL of its key. A home page may have been fetched from another, such as /en/."""
        return f"{self.url.partition(':')[0]}://{self.key}"


def known(store: Store, keys: Iterable[str]) -> dict[str, Entry]:
    """Those that are in the frontier."""
    sql = f"SELECT {ENTRY} FROM frontier WHERE key IN {LISTED}"
    return {row[0]: Entry._make(row) for row in store.execute(sql, (as_json(list(keys)),))}


def offer(store: Store, entries: Sequence[Entry]) -> None:
    """A known URL keeps the best that is said of it. If it has come nearer, so have its links."""
    sql = f"""
        INSERT INTO frontier ({ENTRY}, not_before) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10,
            coalesce((SELECT until FROM host_breaks WHERE ?4 AND host = substr(?1, 1, instr(?1, '/') - 1)), 0)
        ) ON CONFLICT DO UPDATE SET
        depth = min(depth, ?4), priority = max(priority, ?5), kind = max(kind, ?6), own = own OR ?7,
        listed = listed OR ?8, news = news OR ?9 AND outcome IS NULL, published = coalesce(?10, published),
        unfollowed = unfollowed OR outcome IS NOT NULL AND (?4 < depth OR ?7 > own)
    """
    store.executemany(sql, entries)


def note(store: Store, entry: Entry, visit: Attempt, *, counted: bool) -> bool:
    """Record a visit. Tells whether it was the first of a URL that had been waiting."""
    waited = store.value("SELECT outcome IS NULL FROM frontier WHERE key = ?", entry.key)
    offer(store, [entry])
    sql = """
        UPDATE frontier SET outcome = ?, detail = ?, moved_to = ?, tries = ?, fetched_at = ?, not_before = ?,
            spread = ?, counted = counted OR ?, unfollowed = 1, news = 0, priority = iif(news, ?, priority)
        WHERE key = ?
    """
    store.execute(sql, (*visit, counted, entry.priority, entry.key))
    return bool(waited)


def last_visit(store: Store, key: str) -> Attempt | None:
    sql = "SELECT outcome, detail, moved_to, tries, fetched_at, not_before, spread FROM frontier WHERE key = ?"
    row = store.execute(sql, (key,)).fetchone()
    return Attempt(*row) if row and row[0] else None


def postpone(store: Store, key: str, until: float) -> None:
    store.execute("UPDATE frontier SET not_before = max(not_before, ?) WHERE key = ?", (until, key))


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
    sql = f"""
        SELECT {ENTRY}, moved_to FROM frontier INDEXED BY frontier_unfollowed WHERE unfollowed AND depth < :depth
        UNION ALL SELECT {ENTRY}, moved_to FROM frontier INDEXED BY frontier_unfollowed_moves
        WHERE unfollowed AND moved_to IS NOT NULL AND depth = :depth AND NOT own
        UNION ALL SELECT {ENTRY}, moved_to FROM frontier INDEXED BY frontier_unfollowed_own
        WHERE unfollowed AND own AND depth >= :depth LIMIT :limit
    """
    return [(Entry._make(row[:-1]), row[-1]) for row in store.execute(sql, {"depth": depth, "limit": limit})]


def set_followed(store: Store, key: str) -> None:
    store.execute("UPDATE frontier SET unfollowed = 0 WHERE key = ?", (key,))


def start_over(store: Store) -> None:
    """Forget the unvisited URLs and all depths and priorities, which the stored pages' links can bring back."""
    # Listed ones lie dormant, since only against them can a feed's new posts be told.
    store.execute("DELETE FROM frontier WHERE outcome IS NULL AND NOT listed AND NOT news")
    sql = "UPDATE frontier SET depth = ?1, priority = iif(news, priority, -?1), own = 0, unfollowed = 0"
    store.execute(sql, (UNREACHED,))


def root_keys(store: Store, site: str) -> list[str]:
    """A site's roots, at the addresses that they have now."""
    sql = "SELECT key FROM frontier INDEXED BY frontier_site WHERE site = ? AND depth = 0 AND moved_to IS NULL"
    return [key for (key,) in store.execute(sql, (site,))]


def last_inner_visit(store: Store, site: str) -> float:
    return store.value("SELECT max(fetched_at) FROM frontier WHERE site = ? AND key != ?", site, home_key(site)) or 0


def knows_site(store: Store, site: str) -> bool:
    return bool(store.value("SELECT 1 FROM frontier WHERE site = ? LIMIT 1", site))


def count_taken(store: Store, site: str) -> int:
    return int(store.value("SELECT count(*) FROM frontier WHERE site = ? AND counted", site))


def count_posts(store: Store, site: str, kind: int) -> tuple[int, int]:
    """How many of a site's URLs of this kind are known, and how many of those are indexed."""
    sql = """
        SELECT count(*), count(*) FILTER (WHERE EXISTS (SELECT 1 FROM indexed_pages WHERE key = frontier.key))
        FROM frontier WHERE site = ? AND kind = ? AND moved_to IS NULL
    """
    return store.execute(sql, (site, kind)).fetchone()  # type: ignore[no-any-return]


def root_sites(store: Store) -> set[str]:
    return {site for (site,) in store.execute("SELECT site FROM frontier INDEXED BY frontier_roots WHERE depth = 0")}


def moves(store: Store, site: str | None = None) -> Iterator[tuple[str, str]]:
    """The keys that are other names for a page, each with that page's URL."""
    sql = "SELECT key, moved_to FROM frontier INDEXED BY frontier_moved WHERE moved_to IS NOT NULL"
    return store.execute(f"{sql} AND site = ?", (site,)) if site else store.execute(sql)


def count_moves(store: Store) -> int:
    return int(store.value("SELECT count(*) FROM frontier INDEXED BY frontier_moved WHERE moved_to IS NOT NULL"))


def copy_of(store: Store, page: str | int) -> Copy | None:
    """By key or by id. One that the read limit cut, that `compact` freed or that said noindex is not revalidated."""
    whole = "length(body) AND cut_at IS NULL AND outcome != 'noindex'"  # A 304 cannot take a header back.
    sql = f"""
        SELECT id, key, url, outcome, detail, fetched_at, iif({whole}, etag, ''), iif({whole}, last_modified, '')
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


def set_canonical(store: Store, key: str, canonical: str | None) -> None:
    store.execute("UPDATE frontier SET canonical = ?1 WHERE key = ?2 AND canonical IS NOT ?1", (canonical, key))


def claiming(store: Store, key: str) -> list[str]:
    """The pages that name this one as their canonical address."""
    sql = "SELECT key FROM frontier WHERE canonical = ? AND moved_to IS NULL"
    return [claimant for (claimant,) in store.execute(sql, (key,))]


def merge(store: Store, key: str, original: Copy) -> None:
    """Take a page out of the results, as another name for the original."""
    store.execute("UPDATE pages SET gone = 1 WHERE key = ?", (key,))
    sql = "UPDATE frontier SET outcome = 'redirected', detail = ?, moved_to = ?, unfollowed = 1 WHERE key = ?"
    store.execute(sql, (original.url, original.own_url, key))
