"""Single parts of a kept page, for those who need no whole document."""

import msgspec
from zstandard import decompress

from zfse.model import Facts, Link
from zfse.store.connection import Store
from zfse.store.packing import unpack_links


def searchable_id(store: Store, key: str) -> int | None:
    page: int | None = store.value("SELECT id FROM indexed_pages WHERE key = ? AND NOT blocked", key)
    return page


def facts(store: Store, page: int) -> Facts:
    return msgspec.json.decode(_part(store, page, "facts"), type=Facts)


def text(store: Store, page: int) -> str:
    return decompress(_part(store, page, "text")).decode()


def links(store: Store, page: int) -> list[Link]:
    return unpack_links(_part(store, page, "links"))


def _part(store: Store, page: int, part: str) -> bytes:
    return bytes(store.value(f"SELECT {part} FROM verdicts WHERE page = ?", page))
