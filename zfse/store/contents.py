"""Single parts of a stored page, for those who need no whole document. A damaged part is noted, and reads as empty."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from zfse.compression import Damaged, decompress_text
from zfse.model import Facts, Link
from zfse.store.connection import Store
from zfse.store.damage import DamageNotes
from zfse.store.packing import FACTS, LINKS, unpack

T = TypeVar("T")


def searchable_id(store: Store, key: str) -> int | None:
    page: int | None = store.value("SELECT id FROM indexed_pages WHERE key = ? AND NOT blocked", key)
    return page


def followable_id(store: Store, key: str) -> int | None:
    """Of a page that is searchable, or that would be but for its own noindex, which does not bar its links."""
    sql = """
        SELECT id FROM pages JOIN verdicts ON page = id JOIN sites ON name = site
        WHERE key = ? AND verdicts.outcome IN ('indexed', 'noindex') AND NOT gone AND active AND NOT closed
    """
    page: int | None = store.value(sql, key)
    return page


def facts(store: Store, page: int) -> Facts:
    return _part(store, page, "facts", partial(unpack, decoder=FACTS)) or Facts()


def text(store: Store, page: int) -> str:
    return _part(store, page, "text", decompress_text) or ""


def links(store: Store, page: int) -> list[Link]:
    return _part(store, page, "links", partial(unpack, decoder=LINKS)) or []


def _part(store: Store, page: int, name: str, unpacked: Callable[[bytes], T]) -> T | None:
    packed = store.value(f"SELECT {name} FROM contents WHERE page = ?", page)
    try:
        return unpacked(packed) if packed else None
    except Damaged:
        DamageNotes(store.path)(page)
        return None
