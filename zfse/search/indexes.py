"""Keeps the configured indexes in step with the store."""

import math
import time
from contextlib import ExitStack

from zfse.config import Config
from zfse.progress import Stage
from zfse.search.index import Index, again_if_damaged
from zfse.store import Store, documents
from zfse.store.upkeep import delete

_FIRST_BATCH, _LARGEST_BATCH = 32, 4_000
_BATCH_SECONDS, _UNHURRIED_BATCH_SECONDS = 0.5, 3.0


class Indexes:
    def __init__(self, config: Config, store: Store) -> None:
        self._store = store
        self._largest = min(_LARGEST_BATCH, config.general.file_bulk_output_qty)
        self.all = [Index(step, config, store) for step in config.indexers]
        self._sizes = dict.fromkeys(self.all, _FIRST_BATCH)

    def prepare(self) -> None:
        """Before a crawl: an indexer that cannot start says so now, and searches get the quick indexes whole."""
        for index in self.all:
            if not index.built and not index.slow:
                self.follow(index, math.inf)

    def catch_up(self, *, seconds: float | None = None, quick_only: bool = False) -> int:
        """Index what has changed, for about that long at most. Returns the most pages that one index took in."""
        for index in self.all:
            index.open()  # so that one which cannot start says so before a long crawl, not after it
        deadline = math.inf if seconds is None else time.monotonic() + seconds
        chosen = [index for index in self.all if not (index.slow and quick_only)]
        counts = [self.follow(index, deadline) for index in sorted(chosen, key=lambda index: index.slow)]
        if seconds is None:
            for index in chosen:
                index.settle()
        if seconds is None and not quick_only:
            self._delete_outdated()
        return max(counts, default=0)

    def close(self) -> None:
        for index in self.all:
            index.close()

    def follow(self, index: Index, deadline: float) -> int:
        return again_if_damaged(lambda: self._follow(index, deadline))

    def _follow(self, index: Index, deadline: float) -> int:
        with ExitStack() as stack:
            stage = Stage(f"Indexing ({index.step.type})" if len(self.all) > 1 else "Indexing")
            # Short turns between other work go unreported.
            if shown := deadline == math.inf and documents.count_changes_after(self._store, index.cursor):
                stage.total = shown
                stack.enter_context(stage)
            done = 0
            while True:
                started, size = time.monotonic(), min(self._sizes[index], self._largest)
                count = index.advance(size)
                done += count
                if shown:
                    stage.advance(count)
                if count < size:
                    return done
                # Large batches index faster, but others wait for the lock meanwhile.
                aim = _UNHURRIED_BATCH_SECONDS if shown else _BATCH_SECONDS
                self._sizes[index] = max(int(size * aim / max(time.monotonic() - started, aim / 8)), _FIRST_BATCH)
                if time.monotonic() >= deadline:
                    return done

    def _delete_outdated(self) -> None:
        """Earlier versions of the configured indexes. That of an indexer which is only turned off is kept."""
        current = {index.path for index in self.all}
        for index in self.all:
            for path in set(index.other_files()) - current:
                delete(path)
