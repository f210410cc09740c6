"""Giving disk back: `compact` frees what is of no use, `-purge` all that zfse made."""

import shutil

from msgspec import Struct

from zfse.config import Paths
from zfse.session import locked
from zfse.store import open_store, upkeep


class Compaction(Struct, frozen=True):
    pages: int
    freed_bytes: int


def compact(paths: Paths) -> Compaction:
    with locked(paths), open_store(paths.store) as store:
        before = _store_size(paths)
        pages = upkeep.free_bodies(store)
        upkeep.shrink(store)
        return Compaction(pages, max(before - _store_size(paths), 0))


def _store_size(paths: Paths) -> int:
    return sum(file.stat().st_size for file in paths.cache.glob(f"{paths.store.name}*"))


def purge(paths: Paths) -> None:
    with locked(paths):
        open_store(paths.store).close()  # refuses a file that is not ours to delete
        forget(paths)


def forget(paths: Paths) -> None:
    """Delete by name, since the cache may be a folder with other files in it. The caller holds the lock."""
    # Indexes go first: an interruption must not leave them beside an empty store.
    for database in (*paths.index_files(), paths.store):
        upkeep.delete(database)
    paths.output.unlink(missing_ok=True)
    shutil.rmtree(paths.scratch, ignore_errors=True)
