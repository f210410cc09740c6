"""Copying, checking, shrinking and deleting database files."""

import sqlite3
from pathlib import Path

from zfse.errors import ZfseError
from zfse.outcomes import JUNK
from zfse.store.connection import LISTED, Database, Store, as_json, format_of

_BATCH = 2_000


def snapshot(source: Path, target: Path) -> None:
    """Copy a database as it was at one moment, even while another process writes to it."""
    with Database(source) as original, Database(target) as copy:
        original.backup(copy)


def check_store(path: Path) -> None:
    with Database(path) as store:
        format_of(store)
        try:
            verdict = store.value("PRAGMA quick_check(1)")
        except sqlite3.DatabaseError as error:
            verdict = str(error)
        if verdict != "ok":
            raise ZfseError(f"{path} is damaged: {' '.join(verdict.split())}")


def delete(path: Path) -> None:
    for ending in ("-wal", "-shm", "-journal", ""):
        path.with_name(path.name + ending).unlink(missing_ok=True)


def free_bodies(store: Store) -> int:
    """Forget the bodies of junk, of pages that are gone, and of lapsed sites. Verdicts and text stay."""
    sql = """
        SELECT id FROM pages JOIN sites ON name = site JOIN verdicts ON verdicts.page = id
        JOIN fetches ON fetches.page = id
        WHERE length(body) AND (lapsed OR gone OR verdicts.outcome IN (SELECT value FROM json_each(?)))
    """
    ids = [page for (page,) in store.execute(sql, (as_json(list(JUNK)),))]
    for start in range(0, len(ids), _BATCH):
        batch = as_json(ids[start : start + _BATCH])
        with store.write():
            store.execute(f"UPDATE fetches SET body = NULL WHERE page IN {LISTED}", (batch,))
            # Should such a site return, only a visit can bring its page back.
            owners = f"SELECT site FROM pages WHERE id IN {LISTED}"
            store.execute(f"UPDATE sites SET due = 1 WHERE name IN ({owners}) AND lapsed AND due > 1", (batch,))
    return len(ids)


def shrink(store: Store) -> None:
    # Unlike VACUUM this needs no room for a second copy, which a full disk does not have.
    before = None
    while (free := store.value("PRAGMA freelist_count")) not in (0, before):
        store.executescript("PRAGMA incremental_vacuum(5000)")
        before = free
    store.execute("PRAGMA wal_checkpoint(TRUNCATE)")
