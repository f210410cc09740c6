"""Checking, replacing, shrinking and deleting database files."""

import shutil
import sqlite3
from contextlib import suppress
from pathlib import Path

from zfse.files import folder_lock
from zfse.outcomes import JUNK, outcomes_with
from zfse.store.connection import LISTED, Database, Store, as_json

_BATCH = 2_000
_ROOM_FOR_ONE = 1 << 16  # bytes of log that freeing one body, or moving one page of the file, takes at most


def log_of(path: Path) -> Path:
    return path.with_name(f"{path.name}-wal")


def check(database: Database) -> None:
    """Read all of it, and raise as SQLite would if it is damaged."""
    verdict = database.value("PRAGMA quick_check(1)")
    if verdict != "ok":
        error = sqlite3.DatabaseError(" ".join(verdict.split()))
        error.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
        raise error


def has_sites(store: Database) -> bool:
    return bool(store.value("PRAGMA user_version") and store.value("SELECT 1 FROM sites LIMIT 1"))


def replace(path: Path, new: Path) -> None:
    """Put a closed database of the same disk in another's place. Those who have the old one open come to no harm."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with folder_lock(path.parent):
        _delete_helper_files(path)
        new.replace(path)


def delete(path: Path) -> None:
    with suppress(FileNotFoundError), folder_lock(path.parent):
        _delete_helper_files(path)
        path.unlink()


def _delete_helper_files(path: Path) -> None:
    for ending in ("-wal", "-shm", "-journal"):
        path.with_name(path.name + ending).unlink(missing_ok=True)


def free_bodies(store: Store) -> int:
    """Forget the bodies of junk, of pages that are gone, and of lapsed sites. Verdicts and text stay."""
    sql = """
        SELECT id FROM pages JOIN sites ON name = site JOIN verdicts ON verdicts.page = id
        JOIN fetches ON fetches.page = id
        WHERE length(body) AND (lapsed OR gone OR junk OR verdicts.outcome IN (SELECT value FROM json_each(?)))
    """
    ids = [page for (page,) in store.execute(sql, (as_json(list(outcomes_with(JUNK))),))]
    done = 0
    while done < len(ids):
        step = _step(store)
        batch = as_json(ids[done : done + step])
        with store.write():
            store.execute(f"UPDATE fetches SET body = NULL WHERE page IN {LISTED}", (batch,))
            # Should such a site return, only a visit can bring its page back.
            owners = f"SELECT site FROM pages WHERE id IN {LISTED}"
            store.execute(f"UPDATE sites SET due = 1 WHERE name IN ({owners}) AND lapsed AND due > 1", (batch,))
        done += step
        if step < _BATCH:
            shrink(store)
    return len(ids)


def shrink(store: Store) -> None:
    """Unlike VACUUM this needs no room for a second copy, and each step makes room for a larger one."""
    before = None
    while True:
        empty_log(store)
        free = store.value("PRAGMA freelist_count")
        if free in (0, before):
            return
        store.executescript(f"PRAGMA incremental_vacuum({_step(store)})")
        before = free


def _step(store: Store) -> int:
    """How much one transaction may do, for its log to fit on the disk."""
    room = shutil.disk_usage(store.path.parent).free
    return min(max(room // _ROOM_FOR_ONE, 1), _BATCH)


def empty_log(database: Database) -> None:
    """Move the log into the file, as far as readers and the room on the disk allow. It waits for neither."""
    patience = database.value("PRAGMA busy_timeout")
    database.execute("PRAGMA busy_timeout = 0")
    with suppress(sqlite3.OperationalError):
        database.value("PRAGMA wal_checkpoint(TRUNCATE)")
    database.execute(f"PRAGMA busy_timeout = {patience}")
