"""Opens SQLite files, and brings the store up to the present format."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import msgspec

from zfse.errors import ZfseError
from zfse.files import locking

_MIGRATIONS = sorted(Path(__file__).with_name("schema").glob("*.sql"))
_APPLICATION_ID = int.from_bytes(b"zfse")
FORMAT = len(_MIGRATIONS)
LISTED = "(SELECT value FROM json_each(?))"  # the values of one `as_json` parameter


class Database(sqlite3.Connection):
    """A connection that commits each statement, unless inside `write()`. `with` closes it."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, timeout=60, isolation_level=None, check_same_thread=False)
        self.path = path
        self.execute("PRAGMA secure_delete = OFF")  # Debian's SQLite would write zeros over each freed page.

    def __exit__(self, *_: object) -> Any:
        self.close()

    def prepare(self) -> Self:
        """Let readers work beside a writer, and keep the log from staying large."""
        self.execute("PRAGMA journal_mode = WAL")
        self.execute("PRAGMA synchronous = NORMAL")
        self.execute(f"PRAGMA journal_size_limit = {32 << 20}")
        return self

    @contextmanager
    def write(self) -> Iterator[None]:
        """All or nothing. Inside another `write()` it is part of that one."""
        if self.in_transaction:
            yield
            return
        try:
            self.execute("BEGIN IMMEDIATE")
            yield
            self.commit()
        except BaseException:
            self.rollback()
            raise

    @contextmanager
    def large_cache(self) -> Iterator[None]:
        """For writes all over a table, which would otherwise go to disk many times in one transaction."""
        before = self.value("PRAGMA cache_size")
        self.execute("PRAGMA cache_size = -64000")
        try:
            yield
        finally:
            self.execute(f"PRAGMA cache_size = {before}")

    def value(self, sql: str, *parameters: Any) -> Any:
        """The first column of the first row, or None."""
        rows = self.execute(sql, parameters).fetchall()
        return rows[0][0] if rows else None


class Store(Database):
    def recall(self, key: str) -> Any:
        return self.value("SELECT value FROM state WHERE key = ?", key)

    def remember(self, key: str, value: str | float | None) -> None:
        self.execute("REPLACE INTO state VALUES (?, ?)", (key, value))


def as_json(values: Any) -> str:
    """Many values as one parameter, for `json_each(?)`."""
    return msgspec.json.encode(values).decode()


def open_store(path: Path) -> Store:
    path.parent.mkdir(parents=True, exist_ok=True)
    store = Store(path)
    try:
        if format_of(store) < FORMAT:
            _migrate(store)
        return store.prepare()
    except BaseException:
        store.close()
        raise


def format_of(store: Database) -> int:
    """Refuses a file that is not a store, or is too new."""
    try:
        ours = store.value("PRAGMA application_id") == _APPLICATION_ID or not store.value("PRAGMA schema_version")
    except sqlite3.DatabaseError as error:
        raise ZfseError(f"{store.path} cannot be read: {error}. Restore a backup, or delete it.") from None
    if not ours:
        raise ZfseError(f"{store.path} is not a zfse store. Move it away, or choose another folder with -cache.")
    found: int = store.value("PRAGMA user_version")
    if found > FORMAT:
        raise ZfseError(f"{store.path} was written by a newer zfse (format {found}, not {FORMAT}). Upgrade zfse.")
    return found


def _migrate(store: Store) -> None:
    import sqlite_utils

    migrations = sqlite_utils.Migrations("zfse")
    for number, file in enumerate(_MIGRATIONS, 1):

        @migrations(name=file.stem)
        def migrate(db: sqlite_utils.Database, number: int = number, file: Path = file) -> None:
            db.executescript(f"{file.read_text()}\nPRAGMA user_version = {number};")

    # Two commands may meet a new workspace at the same moment.
    with locking(store.path.with_suffix(".lock")):
        store.execute("PRAGMA auto_vacuum = INCREMENTAL")
        store.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        migrations.apply(sqlite_utils.Database(store.prepare(), recursive_triggers=False, execute_plugins=False))
