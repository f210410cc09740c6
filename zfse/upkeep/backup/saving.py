"""Writes a backup, also beside a crawl. A good one is never replaced by one of a damaged or lost store."""

import logging
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from urllib.parse import quote
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import msgspec

from zfse.config import Paths
from zfse.errors import UsageError, ZfseError
from zfse.files import files_in, printable, replacing
from zfse.progress import Stage
from zfse.store import Database, reserve, upkeep
from zfse.store.connection import explained, format_of, is_damage, is_full
from zfse.store.snapshots import Snapshot, snapshot
from zfse.upkeep.backup.format import COMMENT, STORE, Note, hidden_or_above, is_backup, note_of

log = logging.getLogger(__name__)

_COMPRESSED = {".gz", ".tgz", ".bz2", ".xz", ".zip"}


def backup(paths: Paths, named: Iterable[Path], file: Path, *, indexes: bool = True) -> None:
    """`named` are the files that handlers' options name. The store is saved as it is, and not migrated first."""
    if file.exists() and not is_backup(file):
        raise UsageError(f"{file} exists and is not a zfse backup. Choose another name.")
    # Even a read needs a little room, and on a full disk a backup to another is wanted most.
    cramped = paths.store.exists() and is_full(paths.cache)
    try:
        with reserve.released(paths.store) if cramped else nullcontext():
            empty = _is_empty(paths.store)
            if empty:
                _refuse_to_lose_a_crawl(paths, file)
            _write(paths, dict(_user_files(paths, named)), file, indexes=indexes, empty=empty)
    except sqlite3.DatabaseError as error:
        raise ZfseError(f"{explained(error, paths.store)} No backup was written or replaced.") from None


def _is_empty(store: Path) -> bool:
    if not store.exists():
        return True
    with Database(store) as database:
        format_of(database)
        return not upkeep.has_sites(database)


def _refuse_to_lose_a_crawl(paths: Paths, file: Path) -> None:
    """Any command makes a new store in place of a lost one, so an empty store is as suspect as none."""
    if file.exists():
        with ZipFile(file) as archive:
            if not note_of(archive.getinfo(STORE)).empty:
                raise ZfseError(
                    f"{paths.store} is missing or empty, so {file} was not replaced. "
                    "Restore from that file, or choose another name."
                )
    log.warning(f"{paths.store} is missing or empty, so this backup holds no crawl.")


def _user_files(paths: Paths, named: Iterable[Path]) -> Iterator[tuple[str, Path]]:
    yield "config.toml", paths.config
    for place in (paths.plugins, paths.rules, *paths.root.glob("*.txt"), *named):
        for path in files_in(place):
            if path.is_relative_to(paths.root):
                name = path.relative_to(paths.root)
                if not hidden_or_above(name.parts):  # `restore` would refuse the whole archive for one such name.
                    yield name.as_posix(), path
    for path in files_in(paths.zone_files):
        name = Path(path.name) if path == paths.zone_files else path.relative_to(paths.zone_files)
        yield f"zone-files/{name.as_posix()}", path


def _write(paths: Paths, user_files: dict[str, Path], file: Path, *, indexes: bool, empty: bool) -> None:
    index_files = paths.index_files() if indexes and not empty else []
    total = sum(path.stat().st_size for path in (*user_files.values(), *index_files, paths.store) if path.exists())
    folder = file.absolute().parent
    with (
        replacing(file, durable=True) as out,
        ZipFile(out, "w") as archive,
        Stage("Backing up", total, "bytes") as stage,
    ):
        archive.comment = COMMENT
        writer = _Writer(archive, stage)
        for name, path in user_files.items():
            writer.add_file(name, path)
        for index in index_files:
            writer.add_index(index, folder)
        # The store comes last, so that no index in the backup is ahead of it.
        if paths.store.exists():
            with snapshot(paths.store, folder) as store:
                writer.add_database(STORE, store, Note(empty=empty))
        else:
            writer.add(STORE, [], Note(empty=True))


class _Writer:
    def __init__(self, archive: ZipFile, stage: Stage) -> None:
        self._archive, self._stage = archive, stage

    def add_file(self, name: str, path: Path) -> None:
        with path.open("rb") as file:
            status, blocks = os.fstat(file.fileno()), iter(partial(file.read, 1 << 20), b"")
            self.add(name, blocks, Note(modified_ns=status.st_mtime_ns), compress=path.suffix not in _COMPRESSED)

    def add_index(self, path: Path, scratch: Path) -> None:
        if not path.exists():  # A run has just replaced it with a newer one.
            return
        try:
            with snapshot(path, scratch) as index:
                self.add_database(f"cache/index/{path.name}", index, Note())
        except sqlite3.DatabaseError as error:
            if not is_damage(error):  # A damaged index is rebuilt from the store.
                raise

    def add_database(self, name: str, database: Snapshot, note: Note) -> None:
        self.add(name, database.file_blocks(), note)  # Pages are compressed already.
        if database.has_log:
            self.add(f"{name}-wal", database.log_blocks(), Note())

    def add(self, name: str, blocks: Iterable[bytes], note: Note, *, compress: bool = False) -> None:
        note.quoted = printable(name) != name
        member = ZipInfo(quote(os.fsencode(name)) if note.quoted else name, time.localtime()[:6])
        member.comment = msgspec.json.encode(note)
        member.compress_type = ZIP_DEFLATED if compress else ZIP_STORED
        member._compresslevel = 1  # type: ignore[attr-defined]  # Python 3.13 adds a public name, and keeps this one.
        with self._archive.open(member, "w", force_zip64=True) as out:
            for block in blocks:
                out.write(block)
                self._stage.advance(len(block))
