"""What changes about pages without a place in the sequence of changes: blocks, ranks and distances.

Each has a version, which tells an index whether its copy is still good.
"""

from collections.abc import Iterable, Iterator
from typing import Literal

from zfse.store.connection import LISTED, Store, as_json


def note_change(store: Store, of: Literal["marks", "standing"]) -> None:
    # Random, since a count would repeat itself after a restore.
    store.execute("REPLACE INTO state VALUES (?, hex(randomblob(8)))", (f"{of}_version",))


def ids_at(store: Store, keys: Iterable[str]) -> list[int]:
    return [page for (page,) in store.execute(f"SELECT id FROM pages WHERE key IN {LISTED}", (as_json(list(keys)),))]


def sites_of(store: Store, pages: Iterable[int]) -> Iterator[str]:
    """The sites of any number of pages, each once. SQLite sorts them on disk."""
    store.execute("CREATE TEMP TABLE IF NOT EXISTS chosen (page INTEGER PRIMARY KEY)")
    store.execute("SAVEPOINT choosing")
    try:
        store.executemany("INSERT OR IGNORE INTO temp.chosen VALUES (?)", zip(pages))
        sql = "SELECT site FROM temp.chosen CROSS JOIN indexed_pages ON id = page WHERE NOT blocked GROUP BY site"
        yield from (site for (site,) in store.execute(sql))
    finally:
        store.rollback()


class Blocked:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.version = str(store.recall("marks_version"))

    def pages(self) -> list[int]:
        sql = "SELECT id FROM sites CROSS JOIN pages ON site = name WHERE marks != 0 AND marks & 1"
        return [page for (page,) in self._store.execute(sql)]


class Standing:
    """Page ids with their figures in the link graph. A page that has none is left out."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.version = str(store.recall("standing_version"))

    def pageranks(self) -> Iterator[tuple[int, float]]:
        sql = "SELECT id, relative_rank FROM site_ranks CROSS JOIN pages USING (site) WHERE in_links AND relative_rank"
        return self._store.execute(sql)

    def root_distances(self) -> Iterator[tuple[int, float]]:
        return self._store.execute("SELECT page, root_distance FROM page_standing WHERE root_distance IS NOT NULL")
