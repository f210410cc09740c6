"""The feeds and sitemaps that the spider knows, and the sites that standing queries follow."""

from collections.abc import Iterable, Sequence

from msgspec import Struct, structs

from zfse.store.connection import LISTED, Store, as_json


class Subscription(Struct):
    site: str
    key: str
    url: str
    is_feed: bool
    source: str
    depth: int
    priority: float
    due: float = 0
    outcome: str | None = None
    detail: str = ""
    polled_at: float = 0
    changed_at: float = 0
    etag: str = ""
    last_modified: str = ""
    stored_url: str = ""
    digest: int = 0


_COLUMNS = ", ".join(Subscription.__struct_fields__)
_VALUES = ", ".join("?" * len(Subscription.__struct_fields__))


def of_site(store: Store, site: str) -> list[Subscription]:
    """Its feeds first."""
    rows = store.execute(f"SELECT {_COLUMNS} FROM listings WHERE site = ? ORDER BY is_feed DESC", (site,))
    return [Subscription(*row) for row in rows]


def save(store: Store, subscription: Subscription) -> None:
    store.execute(f"REPLACE INTO listings ({_COLUMNS}) VALUES ({_VALUES})", structs.astuple(subscription))


def remove(store: Store, subscription: Subscription) -> None:
    store.execute("DELETE FROM listings WHERE site = ? AND key = ?", (subscription.site, subscription.key))


def sites_due(store: Store, now: float) -> list[str]:
    return [site for (site,) in store.execute("SELECT DISTINCT site FROM listings WHERE due <= ?", (now,))]


def start_over(store: Store, unreached: int) -> None:
    """Have each read in full again, once a page has led to it again."""
    store.execute("UPDATE frontier SET not_before = 0 WHERE key IN (SELECT key FROM listings WHERE source = '')")
    sql = """
        UPDATE listings SET depth = ?, etag = '', last_modified = '', digest = 0,
            due = iif(outcome = '', 0, due), source = iif(source = '', key, source)
    """
    store.execute(sql, (unreached,))


def followed(store: Store) -> set[str]:
    return {site for (site,) in store.execute("SELECT site FROM followed")}


def queries_following(store: Store, site: str) -> list[str]:
    return [query for (query,) in store.execute("SELECT query FROM followed WHERE site = ?", (site,))]


def follow(store: Store, query: str, sites: Iterable[str]) -> None:
    store.executemany("INSERT OR IGNORE INTO followed VALUES (?, ?)", ((site, query) for site in sites))


def keep_queries(store: Store, queries: Sequence[str]) -> None:
    """Let go of the sites that only other queries have matched."""
    store.execute(f"DELETE FROM followed WHERE query NOT IN {LISTED}", (as_json(queries),))


def barren(store: Store, site: str, since: float) -> dict[str, int]:
    """By series."""
    return dict(store.execute("SELECT series, barren FROM yields WHERE site = ? AND noted_at > ?", (site, since)))


def set_barren(store: Store, site: str, series: str, count: int, now: float) -> None:
    store.execute("REPLACE INTO yields VALUES (?, ?, ?, ?)", (site, series, count, now))
