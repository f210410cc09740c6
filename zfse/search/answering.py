"""Chooses the indexes that answer a search. One that is not built yet never passes for one that is."""

import logging
import sqlite3
import time

from zfse.config import Config
from zfse.errors import ZfseError
from zfse.search.earlier import EarlierIndex
from zfse.search.index import Index
from zfse.search.indexes import Indexes
from zfse.store import Store, documents

log = logging.getLogger(__name__)

_BUILD_SECONDS = 3.0


class NotBuilt(ZfseError):
    """No search can be answered until `zfse run` has built an index."""


class Answering:
    def __init__(self, config: Config, store: Store) -> None:
        self._store = store
        self._present = Indexes(config, store)
        self._earlier: dict[Index, EarlierIndex | None] = {}
        self._tried: set[Index] = set()
        self.all = self._present.all  # as `ready` last chose them
        self.notice: str | None = None  # what the user must know of that choice

    def ready(self) -> list[sqlite3.Connection]:
        """Call it before each search. Returns the connections that the search will use."""
        unbuilt = [index for index in self._present.all if not self._built(index)]
        stand_ins = {index: self._stand_in(index) for index in unbuilt}
        chosen = [stand_ins.get(index, index) for index in self._present.all]
        self.all = [index for index in chosen if index]
        # Without the full text, most matches would be missing. The other indexers only add to it.
        lacking = [index for index, stand_in in stand_ins.items() if not stand_in and (index.exact or not self.all)]
        if lacking:
            raise NotBuilt(f"{_not_built(lacking[0])}. `zfse run` finishes it; then search again.")
        self._tell(" ".join(_explained(index, stand_in) for index, stand_in in stand_ins.items()) or None)
        return [index.open() for index in self.all]

    def close(self) -> None:
        self._present.close()
        for index in list(self._earlier):
            self._forget_earlier(index)

    def _built(self, index: Index) -> bool:
        """An index that is new, or was thrown away, first gets a moment to fill."""
        if index.built:
            self._forget_earlier(index)
            return True
        if index.slow:
            return not documents.changes_after(self._store, index.cursor, 1)
        # If an earlier index can answer, only the first search waits, and never for another command.
        if not self._stand_in(index) or not (index in self._tried or index.busy):
            self._present.follow(index, time.monotonic() + _BUILD_SECONDS)
        self._tried.add(index)
        return index.built

    def _stand_in(self, index: Index) -> Index | None:
        if index not in self._earlier:
            self._earlier[index] = EarlierIndex.before(index)
        # A slow index may take days, and what it has so far is better than nothing.
        return self._earlier[index] or (index if index.slow and index.cursor else None)

    def _forget_earlier(self, index: Index) -> None:
        if earlier := self._earlier.pop(index, None):
            earlier.close()

    def _tell(self, notice: str | None) -> None:
        if notice and not self.notice:
            log.warning("%s", notice)
        self.notice = notice


def _not_built(index: Index) -> str:
    return f"The index of {index.step.type} is not built yet"


def _explained(index: Index, stand_in: Index | None) -> str:
    meanwhile = "its earlier index answers" if isinstance(stand_in, EarlierIndex) else "results may be missing"
    return f"{_not_built(index)}, so {meanwhile}. `zfse run` finishes it."
