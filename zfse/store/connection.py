"""Opens SQLite files, and tells what is wrong with one that does not open."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

import msgspec
from zstandard import ZstdCompressionDict

from zfse.errors import ZfseError
from zfse.files import folder_lock, locking

_MIGRATIONS = sorted(Path(__file__).with_name("schema").glob("*.sql"))
_APPLICATION_ID = int.from_bytes(b"zfse")
_OLDEST_SQLITE = (3, 40, 0)
_NEARLY_FULL = 1 << 20  # bytes
FORMAT = len(_MIGRATIONS)
# Of the files that users edit; see upkeep/upgrade.py. Raise it in each release that upgrades one of them.
EDITION = 2
LISTED = "(SELECT value FROM json_each(?))"  # the values of one `as_json` parameter


class Database(sqlite3.Connection):
    """A connection that commits each statement, unless inside `write()`. `with` closes it."""

    def __init__(self, path: Path) -> None:
        if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
            raise ZfseError(
                f"zfse needs SQLite 3.40 or later, and this Python has {sqlite3.sqlite_version}. "
                "Install zfse with a Python that has a newer one, as on Debian 12 or from `uv python install`."
            )
        self.path = path
        # The first read finds the log by its name. A file that is replaced before that would get another's log.
        with folder_lock(path.parent, shared=True):
            super().__init__(path, timeout=60, isolation_level=None, check_same_thread=False)
            with suppress(sqlite3.DatabaseError):  # It recurs for the caller, who knows what the file is for.
                self.value("PRAGMA schema_version")
        self.execute("PRAGMA secure_delete = OFF")  # Debian's SQLite would write zeros over each freed page.

    def __exit__(self, *_: object) -> Any:
        self.close()

    def prepare(self) -> Self:
        """Let readers work beside a writer, and keep the log from staying large."""
        with folder_lock(self.path.parent, shared=True):  # A new file finds its log only now.
            self.execute("PRAGMA journal_mode = WAL")
            self.value("PRAGMA schema_version")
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
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.dictionaries: dict[int, ZstdCompressionDict] = {}  # those that bodies.py has read; none ever changes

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
    except sqlite3.DatabaseError as error:
        store.close()
        raise explained(error, path) from error
    except BaseException:
        store.close()
        raise


def format_of(store: Database) -> int:
    """Refuses a file that is not a store, or is too new."""
    try:
        ours = store.value("PRAGMA application_id") == _APPLICATION_ID or not store.value("PRAGMA schema_version")
    except sqlite3.DatabaseError as error:
        raise explained(error, store.path) from None
    if not ours:
        raise ZfseError(f"{store.path} is not a zfse store. Move it away, or choose another folder with -cache.")
    found: int = store.value("PRAGMA user_version")
    if found > FORMAT:
        raise ZfseError(f"{store.path} was written by a newer zfse (format {found}, not {FORMAT}). Upgrade zfse.")
    return found


def is_damage(error: sqlite3.Error) -> bool:
    """Whether the file itself is at fault, and not the disk, a lock or a permission."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def is_full(folder: Path, needed: int = _NEARLY_FULL) -> bool:
    return shutil.disk_usage(folder).free < needed


def explained(error: sqlite3.Error, path: Path) -> ZfseError:
    """For the user: why the store at `path` failed, and the way out."""
    if is_damage(error):
        return ZfseError(f"{path} is damaged: {error}. Restore a backup, or move it away to start afresh.")
    # SQLite reports a lack of room for its helper files as an I/O error, or as a file that it cannot open.
    if is_full(path.parent):
        return ZfseError(
            f"The disk that holds {path.parent} is full. Nothing is lost: free some room, or run `zfse compact`."
        )
    return ZfseError(f"{path} cannot be used: {error}. Check the disk, and this user's rights to the folder.")


def _migrate(store: Store) -> None:
    from zfse.store.migrations import migrate

    # Two commands may meet a new workspace at the same moment.
    with locking(store.path.with_suffix(".lock")):
        is_new = not store.value("PRAGMA user_version")
        store.execute("PRAGMA auto_vacuum = INCREMENTAL")
        store.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        migrate(store.prepare(), _MIGRATIONS)
        if is_new:
            store.remember("edition", EDITION)
