"""The built-in indexers. Any edit to this file rebuilds their indexes."""

import random
import sqlite3
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from zfse import Document, Query, indexer

_SALT = random.random()


@indexer
class BasicIndexer:
    """Full text: BM25F over a page's name, title, description, anchor text, main content and other text."""

    exact = True

    def __init__(self, db: sqlite3.Connection) -> None:
        from zfse.search.fulltext.index import FullText

        index = FullText(db)
        self.update, self.remove, self.search, self.suggest = index.update, index.remove, index.search, index.suggest
        self.reader, self.caught_up = index.reader, index.caught_up


@indexer
class RandomIndexer:
    """A random draw of up to `count` indexed pages, whatever the words of the query."""

    def __init__(self, db: sqlite3.Connection, *, count: Annotated[int, Meta(ge=1, le=100_000)] = 1_000) -> None:
        self._db, self._count = db, count
        db.execute("CREATE TABLE IF NOT EXISTS pages (id INTEGER PRIMARY KEY)")

    def update(self, documents: Sequence[Document]) -> None:
        self._db.executemany("REPLACE INTO pages VALUES (?)", [(document.id,) for document in documents])

    def remove(self, ids: Sequence[int]) -> None:
        self._db.executemany("DELETE FROM pages WHERE id = ?", [(page,) for page in ids])

    def search(self, query: Query) -> Iterable[tuple[int, float]]:
        chance = random.Random(f"{_SALT} {query.text}")  # one draw for all pages of a query's results
        (last,) = self._db.execute("SELECT coalesce(max(id), 0) FROM pages").fetchone()
        # Dropped pages have ids too, so more are tried than are wanted.
        tried = chance.sample(range(1, last + 1), min(last, 10 * self._count))
        sql = "SELECT pages.id FROM json_each(?) AS tried CROSS JOIN pages ON pages.id = tried.value LIMIT ?"
        return [(page, chance.random()) for (page,) in self._db.execute(sql, (str(tried), self._count))]


@indexer
class SemanticIndexer:
    """Finds pages by meaning, with a sentence-embedding model from the Hugging Face hub or a folder.

    Needs the extra zfse[semantic].
    """

    slow = True
    filtered = True

    def __init__(self, db: Any, *, model: str = "Xenova/all-MiniLM-L6-v2", folder: Path | None = None) -> None:
        from zfse.search.semantic import open_index

        index = open_index(db, folder or model)
        self.update, self.remove, self.search = index.update, index.remove, index.search
