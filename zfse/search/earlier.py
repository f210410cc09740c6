"""The index that an indexer made before it was changed or zfse was upgraded."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from zfse.errors import ZfseError
from zfse.search.index import LAYOUT, Index, IndexFile
from zfse.store import Database


class EarlierIndex(Index):
    """Today's indexer on an earlier file. It answers until the present one is built, and is never written to."""

    def __init__(self, present: Index, file: IndexFile) -> None:
        super().__init__(present.step, present.config, file.store)
        self.path, self.db = file.path, file
        with self.guarded():
            self.indexer = self._build(file)

    @classmethod
    def before(cls, present: Index) -> "EarlierIndex | None":
        """None if there is no such file, or the indexer cannot read it."""
        file = present.earlier_file()
        if not file:
            return None
        with suppress(ZfseError):
            # A plugin keeps its own layout, and a slow indexer checks for itself.
            if not present.step.builtin or present.slow or _layout(file) == LAYOUT:
                return cls(present, file)
        file.close()
        return None

    def open(self) -> Database:
        assert self.db
        return self.db

    @contextmanager
    def guarded(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if isinstance(error, ZfseError) or getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_INTERRUPT:
                raise
            raise ZfseError(
                f"{self.step.type} cannot read its earlier index. `zfse run` builds the new one."
            ) from error


def _layout(file: Database) -> str | None:
    with suppress(sqlite3.OperationalError):  # The first release did not record it.
        return str(file.value("SELECT layout FROM zfse_cursor"))
    return None
