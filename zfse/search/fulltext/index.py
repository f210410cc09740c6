"""Keeps the FTS5 table, and answers from it."""

import math
import sqlite3
from collections import Counter
from collections.abc import Iterable, Sequence

import msgspec
import zstandard

from zfse.model import Document
from zfse.search import text
from zfse.search.api import Hit, Query
from zfse.search.fulltext import rows
from zfse.search.fulltext.expression import Compiler
from zfse.search.fulltext.retrieval import MANY, Retrieval
from zfse.search.fulltext.vocabulary import Vocabulary
from zfse.search.tree import And, Node, Words, all_of, any_of
from zfse.store.connection import as_json

_COLUMNS = ", ".join(rows.COLUMNS)
_PLACES = ", ".join("?" * len(rows.COLUMNS))
_OPTIONS = f"content='', tokenize=\"{rows.TOKENIZER}\""
_KEYWORDS = 12  # stand for a page in `similar:`


class FullText:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        if not db.execute("SELECT 1 FROM sqlite_schema WHERE name = 'words'").fetchall():
            db.execute(f"CREATE VIRTUAL TABLE words USING fts5({_COLUMNS}, {_OPTIONS})")
            # A batch then makes one segment, not several that must be merged.
            db.execute("INSERT INTO words (words, rank) VALUES ('hashsize', ?)", (16 << 20,))
        # To delete a row, FTS5 must be told again what it held.
        db.execute("CREATE TABLE IF NOT EXISTS entries (page INTEGER PRIMARY KEY, row INTEGER, packed BLOB)")
        self._vocabulary = Vocabulary(db)
        self._tokenise = text.Tokeniser(self._vocabulary.unsaved.append)
        self._compress = zstandard.ZstdCompressor(level=1, write_checksum=True).compress
        self._retrieval = Retrieval(db, Compiler(self._vocabulary.shorter_stems))

    def update(self, documents: Sequence[Document]) -> None:
        # FTS5 writes a new segment whenever a rowid is lower than the one before.
        added = sorted(
            (rows.rowid(document), document.id, rows.columns(document, self._tokenise)) for document in documents
        )
        self.remove([document.id for document in documents])
        self._db.executemany(
            f"INSERT INTO words (rowid, {_COLUMNS}) VALUES (?, {_PLACES})",
            [(row, *columns) for row, _, columns in added],
        )
        entries = sorted((page, row, self._compress(msgspec.msgpack.encode(columns))) for row, page, columns in added)
        self._db.executemany("INSERT INTO entries VALUES (?, ?, ?)", entries)
        self._vocabulary.save()

    def remove(self, ids: Sequence[int]) -> None:
        sql = "DELETE FROM entries WHERE page IN (SELECT value FROM json_each(?)) RETURNING row, packed"
        old = sorted(self._db.execute(sql, (as_json(ids),)))
        self._db.executemany(
            f"INSERT INTO words (words, rowid, {_COLUMNS}) VALUES ('delete', ?, {_PLACES})",
            ((row, *_unpacked(packed)) for row, packed in old),
        )

    def search(self, query: Query) -> Iterable[Hit]:
        return self._retrieval.hits(all_of([self._keywords(query.like), query.root]) if query.like else query.root)

    def suggest(self, word: str) -> str | None:
        if len(word) < 3 or self._pages_with(text.stem(word), 1):
            return None
        ranked = [(edits, -self._pages_with(text.stem(near), 500), near) for near, edits in self._vocabulary.near(word)]
        return min((choice for choice in ranked if choice[1]), default=(0, 0, None))[2]

    def _pages_with(self, token: str, limit: int) -> int:
        return self._retrieval.count(Words((token,), token), limit)

    def _keywords(self, document: Document) -> Node:
        """Any of the words that the page uses much and others little."""
        head = f"{document.title} {document.description} " * 3
        uses = Counter(token for token in text.tokens(head + document.text[:10_000]) if token not in text.STOP_TOKENS)
        weights, total = {}, self._retrieval.count(And(()), 2 * MANY)
        for token, count in uses.most_common(4 * _KEYWORDS):
            if (pages := self._pages_with(token, MANY)) > 1:
                weights[token] = (1 + math.log(count)) * math.log(total / pages)
        return any_of(Words((token,), token) for token in sorted(weights, key=weights.__getitem__)[-_KEYWORDS:])


def _unpacked(packed: bytes) -> list[str]:
    try:
        return msgspec.msgpack.decode(zstandard.decompress(packed), type=list[str])
    except zstandard.ZstdError as error:
        damage = sqlite3.DatabaseError(str(error))
        damage.sqlite_errorcode = sqlite3.SQLITE_CORRUPT  # which has the index rebuilt
        raise damage from error
