"""Groups of home pages with one shape or one wording."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from zfse.store.connection import Store
from zfse.store.imprints import MEMBERS, Member


class Group(NamedTuple):
    key: int
    is_shape: bool
    size: int
    choice: str | None
    ruling: str


def get(store: Store, key: int) -> Group | None:
    """A page that stands alone has none."""
    row = store.execute("SELECT * FROM groups WHERE key = ?", (key,)).fetchone()
    return Group(*row) if row else None


def families(store: Store, shape: int) -> Iterator[tuple[str, int]]:
    """Each member's family and signs, read only as far as they are asked for."""
    yield from store.execute("SELECT family, signs FROM imprints WHERE shape = ? ORDER BY family, signs", (shape,))


def candidates(store: Store, wording: int) -> Iterator[tuple[str, str, int]]:
    """The name, family and signs of each member that could be searchable."""
    sql = """
        SELECT name, family, signs FROM imprints CROSS JOIN pages ON id = page CROSS JOIN sites ON name = site
        WHERE wording = ? AND passed AND active
    """
    yield from store.execute(sql, (wording,))


def note_ruling(store: Store, group: Group, ruling: str) -> None:
    if ruling != group.ruling:
        store.execute("UPDATE groups SET ruling = ? WHERE key = ?", (ruling, group.key))
        column = "shape" if group.is_shape else "wording"
        store.execute(f"INSERT OR IGNORE INTO unsettled SELECT page FROM imprints WHERE {column} = ?", (group.key,))


def choices(store: Store) -> dict[int, str]:
    return dict(store.execute("SELECT key, choice FROM groups INDEXED BY groups_chosen WHERE choice IS NOT NULL"))


def follow_choices(store: Store, wanted: Mapping[int, str]) -> None:
    known = choices(store)
    sql = """
        INSERT INTO groups (key, is_shape, size, choice)
        VALUES (?1, 1, EXISTS (SELECT 1 FROM imprints WHERE shape = ?1), ?2) ON CONFLICT DO UPDATE SET choice = ?2
    """
    for shape in known.keys() | wanted.keys():
        if known.get(shape) != wanted.get(shape):
            with store.write():
                store.execute(sql, (shape, wanted.get(shape)))
                store.execute("INSERT OR IGNORE INTO unsettled SELECT page FROM imprints WHERE shape = ?", (shape,))


def sites_to_judge(store: Store, shape: int, count: int) -> list[str]:
    sql = """
        SELECT site FROM verdicts INDEXED BY verdicts_fingerprint CROSS JOIN imprints USING (page)
        CROSS JOIN pages ON id = page WHERE fingerprint = '' AND shape = ? LIMIT ?
    """
    return [site for (site,) in store.execute(sql, (shape, count))]


def biggest(store: Store, limit: int) -> list[int]:
    sql = "SELECT key FROM groups WHERE is_shape AND size > 1 ORDER BY size DESC, key DESC LIMIT ?"
    return [shape for (shape,) in store.execute(sql, (limit,))]


def sample(store: Store, shape: int, count: int) -> list[Member]:
    return [Member(*row) for row in store.execute(f"{MEMBERS} WHERE shape = ? ORDER BY family LIMIT ?", (shape, count))]
