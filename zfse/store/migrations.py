"""Brings a store to the present format with the numbered files in schema/. An interrupted migration goes on later.

A file is one transaction, except that a statement which rewrites a large table stands apart, and commits as it goes:

    -- In batches of sites by name:
    UPDATE sites SET ... WHERE name BETWEEN :first AND :last;
"""

import logging
import re
import sqlite3
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import sqlite_utils

from zfse.progress import Stage

log = logging.getLogger(__name__)

_BATCHED = re.compile(r"^-- In batches of (\w+) by (\w+):\n(.*?;)$", re.M | re.S)
_BATCH = 20_000

_Step = Callable[[sqlite_utils.Database], None]


def migrate(store: sqlite3.Connection, files: list[Path]) -> None:
    """The caller keeps other migrations out."""
    migrations = sqlite_utils.Migrations("zfse")
    for number, file in enumerate(files, 1):
        script = f"{file.read_text()}\nPRAGMA user_version = {number};"
        for position, (step, atomic) in enumerate(_steps(script)):
            name = f"{file.stem}.{position}" if position else file.stem
            migrations(name=name, transactional=atomic)(step)
    (found,) = store.execute("PRAGMA user_version").fetchone()
    if 0 < found < len(files):
        log.info(f"Upgrading the store from format {found} to {len(files)}. If stopped, this goes on later.")
    migrations.apply(sqlite_utils.Database(store, recursive_triggers=False, execute_plugins=False))


def _steps(script: str) -> Iterator[tuple[_Step, bool]]:
    """Each with whether it is one transaction."""
    start = 0
    for batched in _BATCHED.finditer(script):
        yield partial(_run, script[start : batched.start()]), True
        table, key, statement = batched.groups()
        yield partial(_run_in_batches, table, key, statement), False
        start = batched.end()
    yield partial(_run, script[start:]), True


def _run(script: str, db: sqlite_utils.Database) -> None:
    db.executescript(script)


def _run_in_batches(table: str, key: str, statement: str, db: sqlite_utils.Database) -> None:
    # The last key done is noted with each batch, so that no row is rewritten twice.
    note = {"note": f"migrated by {statement}"}
    done_to = "(SELECT value FROM state WHERE key = :note)"

    def rest() -> str:
        (last,) = db.execute(f"SELECT {done_to}", note).fetchone()
        return f"SELECT {key} FROM {table}" + ("" if last is None else f" WHERE {key} > {done_to}")

    (total,) = db.execute(f"SELECT count(*) FROM ({rest()})", note).fetchone()
    if not total:
        return
    with Stage(f"Upgrading {table}", total, "rows") as stage:
        while True:
            sql = f"SELECT min({key}), max({key}), count(*) FROM ({rest()} ORDER BY {key} LIMIT {_BATCH})"
            first, last, count = db.execute(sql, note).fetchone()
            if not count:
                return
            with db.atomic():
                db.execute("REPLACE INTO state VALUES (:note, :last)", note | {"last": last})
                db.execute(statement, {"first": first, "last": last})
            stage.advance(count)
