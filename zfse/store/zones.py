"""Zones and lists, and the files that they came from."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from msgspec import Struct, structs

from zfse.store.connection import Store, as_json


class Zone(Struct):
    id: int
    apex: str
    is_list: bool
    file: str
    serial: int | None
    closed: bool
    modified_at: int | None
    version: int
    domains: int
    loading: bool
    removed: bool


class Seen(NamedTuple):
    """A file as it was when last read."""

    stamp: str
    checksum: int | None


_SELECT = f"SELECT {', '.join(Zone.__struct_fields__)} FROM zones"


def every(store: Store) -> list[Zone]:
    return [Zone(*row) for row in store.execute(f"{_SELECT} ORDER BY is_list, apex")]


def get_or_add(store: Store, apex: str, is_list: bool) -> Zone:
    store.execute("INSERT OR IGNORE INTO zones (apex, is_list) VALUES (?, ?)", (apex, is_list))
    return Zone(*store.execute(f"{_SELECT} WHERE apex = ? AND is_list = ?", (apex, is_list)).fetchone())


def save(store: Store, zone: Zone) -> None:
    values: dict[str, Any] = structs.asdict(zone)
    store.execute(f"UPDATE zones SET {', '.join(f'{name} = :{name}' for name in values)} WHERE id = :id", values)


def rename_list(store: Store, old: str, new: str) -> None:
    """A list goes by the name of its file, and stays the same list when that is renamed."""
    store.execute("UPDATE OR IGNORE zones SET apex = ? WHERE apex = ? AND is_list", (new, old))


def outcomes(store: Store, zone: Zone) -> dict[str, int]:
    return dict(store.execute("SELECT outcome, count FROM zone_counts WHERE zone = ? AND count", (zone.id,)))


def seen_files(store: Store) -> dict[str, Seen]:
    return {file: Seen(*rest) for file, *rest in store.execute("SELECT file, stamp, checksum FROM zone_files")}


def note_file(store: Store, file: str, seen: Seen) -> None:
    store.execute("REPLACE INTO zone_files VALUES (?, ?, ?)", (file, *seen))


def forget_files(store: Store, files: Iterable[str]) -> None:
    store.execute("DELETE FROM zone_files WHERE file IN (SELECT value FROM json_each(?))", (as_json(list(files)),))


def forget_checksum(store: Store, file: str) -> None:
    """The file is still passed over, but touching it is enough to have it read again."""
    store.execute("UPDATE zone_files SET checksum = NULL WHERE file = ?", (file,))


def forget_stamp(store: Store, file: str) -> None:
    """The store is about to differ from what the file held when last read, so it must be read whatever it holds."""
    store.execute("UPDATE zone_files SET stamp = '' WHERE file = ?", (file,))


def is_half_replaced(store: Store, file: str) -> bool:
    """Whether a zone that came from this file has taken in part of another version."""
    return bool(store.value("SELECT 1 FROM zones WHERE loading AND file = ?", file))
