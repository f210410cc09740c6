"""One indexer with its own SQLite file, and its place in the store's sequence of changes."""

import logging
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from zfse.config import Config, Step
from zfse.config.registry import blame
from zfse.config.steps import fingerprint
from zfse.errors import ZfseError
from zfse.files import locking
from zfse.search import text
from zfse.store import Database, Store, documents
from zfse.store.standing import Standing
from zfse.store.upkeep import delete

log = logging.getLogger(__name__)
T = TypeVar("T")

# Indexes are rebuilt when this changes. Raise it with any change to what the built-in indexers store.
FORMAT = "5"
LAYOUT = f"{FORMAT} {text.VERSION}"
_CREATE_CURSOR = """
    CREATE TABLE IF NOT EXISTS zfse_cursor AS SELECT ? AS store, 0 AS sequence, '' AS key, 0 AS built, ? AS layout
"""
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class DamagedIndex(ZfseError):
    """The index has been thrown away, and starts again when it is next opened."""


def again_if_damaged(work: Callable[[], T]) -> T:
    """The second try meets a new index. If that is damaged too, the error is for the user."""
    try:
        return work()
    except DamagedIndex:
        return work()


class IndexFile(Database):
    """What an indexer is given as `db`."""

    def __init__(self, path: Path, index: "Index", *, outdated: bool = False) -> None:
        super().__init__(path)
        self.store = index.store
        self.threads = index.config.general.num_thread_hint  # how many it may use; 0 for as many as there are cores
        self.outdated = outdated  # made by another version of the indexer, and only to be read
        self.earlier_file = index.earlier_file  # for an indexer that can save work by copying from it


class Index:
    def __init__(self, step: Step, config: Config, store: Store) -> None:
        self.step, self.config, self.store = step, config, store
        self.exact: bool = getattr(step.handler.target, "exact", False)
        self.slow: bool = getattr(step.handler.target, "slow", False)
        # With the fingerprint in the name, commands of different configs or versions do not undo each other's work.
        self.path = config.paths.indexes / f"{step.type}.{fingerprint([step.fingerprint(), LAYOUT])}.db"
        self._lock = self.path.with_name(f".{step.type}.lock")
        self.indexer: Any = None
        self.db: IndexFile | None = None
        self._inode: int | None = None

    def open(self) -> Database:
        """Cheap when it is open. Starts afresh if the file is damaged, or was not made from this store as it is now."""
        try:
            with self.guarded():
                if self.db and self._inode == inode(self.path) and self._follows_store(self.db):
                    return self.db
                return self._connect()
        except DamagedIndex:
            with self.guarded():
                return self._connect()

    def close(self) -> None:
        if self.db:
            self.db.close()
        self.db = self.indexer = None

    @property
    def cursor(self) -> int:
        return int(self.open().value("SELECT sequence FROM zfse_cursor"))

    @property
    def built(self) -> bool:
        """Whether it has ever caught up."""
        return bool(self.open().value("SELECT built FROM zfse_cursor"))

    @property
    def busy(self) -> bool:
        """Whether another command is writing to it."""
        try:
            with locking(self._lock, busy=str):
                return False
        except ZfseError:
            return True

    def other_files(self) -> list[Path]:
        """What the indexer has made under other options, or in other versions."""
        return [path for path in self.path.parent.glob(f"{self.step.type}.*.db") if path != self.path]

    def earlier_file(self) -> IndexFile | None:
        """Of the other files that were built from this store, the one that got furthest, opened for reading."""
        usable = []
        for path in self.other_files():
            with suppress(sqlite3.DatabaseError), IndexFile(path, self) as db:
                built, sequence = db.execute("SELECT built, sequence FROM zfse_cursor").fetchone()
                if (built or (self.slow and sequence)) and self._follows_store(db):
                    usable.append((sequence, path))
        if not usable:
            return None
        file = IndexFile(max(usable)[1], self, outdated=True)
        file.execute("PRAGMA query_only = ON")
        return file

    def advance(self, size: int) -> int:
        """Take in the next changes, and move the cursor in the same transaction. Returns how many there were."""
        with self._writing() as db:
            changes = documents.changes_after(self.store, db.value("SELECT sequence FROM zfse_cursor"), size)
            if changes:
                self._apply([page for _, page in changes])
                sequence, page = changes[-1]
                key = documents.key_of(self.store, page)
                db.execute("UPDATE zfse_cursor SET sequence = ?, key = ?", (sequence, key))
            if len(changes) < size:
                db.execute("UPDATE zfse_cursor SET built = 1 WHERE NOT built")
        return len(changes)

    def settle(self) -> None:
        """When nothing waits for it, an indexer may tidy up, and take in ranks and distances that have changed."""
        self.open()
        if hasattr(self.indexer, "caught_up"):
            with self._writing():
                self.indexer.caught_up(Standing(self.store))

    @contextmanager
    def _writing(self) -> Iterator[Database]:
        db = self.open()
        try:
            with self.guarded(), self._locked(), db.write():
                yield db
        except BaseException:
            self.close()  # the indexer may remember what was rolled back
            raise

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Around calls to the indexer: notices damage, and turns a plugin's exception into one line."""
        try:
            yield
        except ZfseError:
            raise
        except Exception as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in _DAMAGE:
                self._discard(f"is damaged ({error})")
                raise DamagedIndex(f"{self.path} is damaged again after a rebuild: {error}. Check the disk.") from error
            if self.step.builtin or code == sqlite3.SQLITE_INTERRUPT:
                raise
            raise ZfseError(f"{self.step.type} failed: {blame(error, self.step.source)}") from error

    def _apply(self, ids: list[int]) -> None:
        found = documents.by_id(self.store, ids, blocked_too=True)
        if gone := [page for page in ids if page not in found]:
            self.indexer.remove(gone)
        if found:
            self.indexer.update(list(found.values()))

    def _connect(self) -> Database:
        self.close()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if self.path.exists():
            db = self._attach()
            if db.value("SELECT 1 FROM sqlite_schema WHERE name = 'zfse_cursor'"):
                if self._follows_store(db):
                    self.indexer = self._build(db)
                    return db
                self._discard("was made from another state of the store")
        with self._locked():
            self.close()
            db = self._attach().prepare()
            self.indexer = self._build(db)
            with db.write():  # last, so that others who find the cursor find the indexer's tables too
                db.execute(_CREATE_CURSOR, (documents.identity(self.store), LAYOUT))
        return db

    def _attach(self) -> Database:
        self.db = IndexFile(self.path, self)
        self._inode = inode(self.path)
        self.db.execute("PRAGMA page_size = 16384")  # for a new file; large blobs are read in fewer steps
        self.db.execute("PRAGMA synchronous = NORMAL")
        self.db.execute("PRAGMA wal_autocheckpoint = 1500")
        self.db.execute("PRAGMA cache_size = -8000")
        return self.db

    def _build(self, db: Database) -> Any:
        try:
            return self.step.build(db)
        except BaseException:
            self.close()
            raise

    def _follows_store(self, db: Database) -> bool:
        store, sequence, key = db.execute("SELECT store, sequence, key FROM zfse_cursor").fetchone()
        return store == documents.identity(self.store) and (
            not sequence or documents.last_change(self.store, key) >= sequence
        )

    def _discard(self, reason: str) -> None:
        ours = self._inode
        self.close()
        with self._locked():
            if inode(self.path) == ours:  # or else another command has replaced it already
                log.warning("The index of %s %s, and is rebuilt from the store.", self.step.type, reason)
                delete(self.path)

    def _locked(self) -> AbstractContextManager[object]:
        return locking(self._lock)


def inode(path: Path) -> int | None:
    """Changes when the file is deleted or replaced, for as long as the old one is held open."""
    try:
        return path.stat().st_ino
    except FileNotFoundError:
        return None
