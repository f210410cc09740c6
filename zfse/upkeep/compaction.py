"""`compact`: frees the bodies that are of no use, and packs the others tightly."""

import logging
import sqlite3

from msgspec import Struct

from zfse.config import Config, Paths
from zfse.errors import ZfseError
from zfse.filters.judge import Judge
from zfse.session import locked
from zfse.store import open_store, reserve, upkeep
from zfse.store.connection import is_full
from zfse.upkeep.repacking import repack

log = logging.getLogger(__name__)

_ROOM_TO_START = 1 << 18
_ROOM_TO_REPACK = 32 << 20
_SMALL_INDEX = 200 << 20


class Compaction(Struct, frozen=True):
    pages: int  # whose bodies were freed
    freed_bytes: int
    packed: int  # pages


def compact(config: Config, *, lean: bool) -> Compaction:
    paths, packed = config.paths, 0
    with locked(paths), reserve.released(paths.store):
        if is_full(paths.cache, _ROOM_TO_START):  # There was no reserve, or another program has taken it.
            _delete_expendable(paths)
        before = _store_size(paths)
        try:
            with open_store(paths.store) as store:
                upkeep.shrink(store)
                pages = upkeep.free_bodies(store)
                upkeep.shrink(store)
                if is_full(paths.cache, _ROOM_TO_REPACK):
                    log.warning("Packing the other pages needs 32 MB of room. Make that, and run `compact` again.")
                else:
                    packed = repack(store, Judge(config) if lean else None)
        except (ZfseError, sqlite3.OperationalError):
            if is_full(paths.cache):
                raise ZfseError(
                    f"The disk that holds {paths.cache} is too full even for `compact`. Nothing is lost. "
                    "Free a megabyte or two, as by moving a zone file elsewhere, and try again."
                ) from None
            raise
        return Compaction(pages, max(before - _store_size(paths), 0), packed)


def _delete_expendable(paths: Paths) -> None:
    """Old logs, and a full-text index if it is quickly rebuilt."""
    for old_log in paths.cache.glob(f"{paths.log.name}.[0-9]"):
        old_log.unlink()
    for index in paths.indexes.glob("builtin.basic_indexer.*.db"):
        if is_full(paths.cache, _ROOM_TO_START) and index.stat().st_size < _SMALL_INDEX:
            upkeep.delete(index)
            log.warning("Deleted the full-text index to make room. `zfse run` rebuilds it from the store.")


def _store_size(paths: Paths) -> int:
    return sum(file.stat().st_size for file in paths.cache.glob(f"{paths.store.name}*"))
