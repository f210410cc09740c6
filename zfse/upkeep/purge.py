"""Giving disk back: `compact` frees what is of no use, `-purge` all that zfse made."""

import logging
import shutil
import sqlite3

from msgspec import Struct

from zfse.config import Paths
from zfse.errors import ZfseError
from zfse.session import locked
from zfse.store import open_store, reserve, upkeep
from zfse.store.connection import is_full

log = logging.getLogger(__name__)

_ROOM_TO_START = 1 << 18
_SMALL_INDEX = 200 << 20


class Compaction(Struct, frozen=True):
    pages: int
    freed_bytes: int


def compact(paths: Paths) -> Compaction:
    with locked(paths), reserve.released(paths.store):
        if is_full(paths.cache, _ROOM_TO_START):  # There was no reserve, or another program has taken it.
            _delete_expendable(paths)
        before = _store_size(paths)
        try:
            with open_store(paths.store) as store:
                upkeep.shrink(store)
                pages = upkeep.free_bodies(store)
                upkeep.shrink(store)
        except (ZfseError, sqlite3.OperationalError):
            if is_full(paths.cache):
                raise ZfseError(
                    f"The disk that holds {paths.cache} is too full even for `compact`. Nothing is lost. "
                    "Free a megabyte or two, as by moving a zone file elsewhere, and try again."
                ) from None
            raise
        return Compaction(pages, max(before - _store_size(paths), 0))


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


def purge(paths: Paths) -> None:
    with locked(paths):
        open_store(paths.store).close()  # refuses a file that is not ours to delete
        forget_derived(paths)  # first: an interruption must not leave indexes beside an empty store
        upkeep.delete(paths.store)
        reserve.delete(paths.store)


def forget_derived(paths: Paths) -> None:
    """Delete by name, since the cache may be a folder with other files in it. The caller holds the lock."""
    for index in paths.index_files():
        upkeep.delete(index)
    paths.output.unlink(missing_ok=True)
    shutil.rmtree(paths.scratch, ignore_errors=True)
