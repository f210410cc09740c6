"""The links between pages, and where each page stands in relation to the roots."""

from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence

import msgspec

from zfse.store.connection import Store, as_json
from zfse.store.standing import note_change

_SEARCHABLE = "SELECT id, key, url FROM pages WHERE EXISTS (SELECT 1 FROM site_edges WHERE page = id)"


def searchable(store: Store, site: str | None = None) -> Iterator[tuple[int, str, str]]:
    """The id, key and URL of each page in the graph."""
    return store.execute(f"{_SEARCHABLE} AND site = ?", (site,)) if site else store.execute(_SEARCHABLE)


def site(store: Store, page: int) -> str:
    return str(store.value("SELECT site FROM pages WHERE id = ?", page))


def urls(store: Store, pages: Sequence[int]) -> dict[int, str]:
    sql = "SELECT id, url FROM pages WHERE id IN (SELECT value FROM json_each(?))"
    return dict(store.execute(sql, (as_json(pages),)))


def edges(store: Store, page: int) -> tuple[Sequence[int], Sequence[int]] | None:
    """The hashes of a page's own targets and of its boilerplate ones, if they are stored."""
    row = store.execute("SELECT targets, boilerplate FROM page_edges WHERE page = ?", (page,)).fetchone()
    return (array("q", row[0]), array("q", row[1])) if row else None


def add_edges(store: Store, found: Mapping[int, tuple[Sequence[int], Sequence[int]]]) -> None:
    rows = [(page, *(array("q", hashes).tobytes() for hashes in both)) for page, both in found.items()]
    with store.write():
        store.executemany("REPLACE INTO page_edges VALUES (?, ?, ?)", rows)


def positions(store: Store) -> Iterator[tuple[int, int, int]]:
    """The distance of each page that the roots reach, and whether it is a join."""
    return store.execute("SELECT page, root_distance, is_join FROM page_standing WHERE root_distance IS NOT NULL")


def set_positions(store: Store, rows: Iterable[tuple[int, int | None, bool]]) -> None:
    sql = """
        INSERT INTO page_standing (page, root_distance, is_join) VALUES (?1, ?2, ?3)
        ON CONFLICT DO UPDATE SET root_distance = ?2, is_join = ?3
    """
    if store.executemany(sql, rows).rowcount > 0:
        note_change(store, "standing")


def set_joins(store: Store, joins: Iterable[list[list[int]]]) -> None:
    store.execute("DELETE FROM joins")
    store.executemany("INSERT INTO joins (paths) VALUES (?)", ((as_json(paths),) for paths in joins))


def joins(store: Store, limit: int | None) -> list[list[list[int]]]:
    rows = store.execute("SELECT paths FROM joins ORDER BY position LIMIT coalesce(?, -1)", (limit,))
    return [msgspec.json.decode(paths) for (paths,) in rows]
