"""Copies a database as it was at one moment, while others write to it, and without room for a second copy."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from zfse.errors import ZfseError
from zfse.store.connection import Database
from zfse.store.upkeep import check, empty_log, log_of

_BLOCK = 1 << 20
_LOG_HEADER = 32  # bytes, which change whenever the log starts anew


class Snapshot:
    """While one read lasts, SQLite changes only those pages of the file that its log has too.

    So the file and the log, however slowly they are copied, together make a whole database.
    """

    def __init__(self, database: Database, log: IO[bytes]) -> None:
        self.database, self._log = database, log
        self._inode = database.path.stat().st_ino
        database.execute("BEGIN")
        database.value("PRAGMA schema_version")
        self.has_log = self._copy_log()

    def file_blocks(self) -> Iterator[bytes]:
        # Closing the file in this process would drop the locks that its SQLite connections hold on it.
        path = self.database.path
        with subprocess.Popen(["cat", path.absolute()], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as cat:
            assert cat.stdout and cat.stderr
            while block := cat.stdout.read(_BLOCK):
                yield block
            complaint = cat.stderr.read().decode(errors="replace").strip()
        if cat.returncode or path.stat().st_ino != self._inode:
            raise ZfseError(f"{path} could not be copied: {complaint or 'it was replaced meanwhile'}.")

    def log_blocks(self) -> Iterator[bytes]:
        self._log.seek(0)
        while block := self._log.read(_BLOCK):
            yield block

    def _copy_log(self) -> bool:
        path = log_of(self.database.path.resolve())
        if not path.exists():
            return False
        with path.open("rb", buffering=0) as log:
            header = log.read(_LOG_HEADER)
            self._log.write(header)
            for _ in range(0, path.stat().st_size, _BLOCK):  # What is added from now on is not needed.
                self._log.write(log.read(_BLOCK))
            log.seek(0)
            # During a read the log starts anew only if the file alone has everything.
            return bool(header) and log.read(_LOG_HEADER) == header


@contextmanager
def snapshot(path: Path, scratch: Path) -> Iterator[Snapshot]:
    """Raises if the database is damaged. `scratch` is a folder with room for its log."""
    with Database(path) as database, TemporaryFile(dir=scratch) as log:
        empty_log(database)
        taken = Snapshot(database, log)
        check(database)
        yield taken
