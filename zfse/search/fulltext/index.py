"""Takes pages into the segments, and hands out readers."""

import sqlite3
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from zfse.model import Document
from zfse.search import text
from zfse.search.api import Hit, Query
from zfse.search.fulltext import merging
from zfse.search.fulltext.arrays import Array, find
from zfse.search.fulltext.columns import columns_of, pages_of
from zfse.search.fulltext.inverting import Batch
from zfse.search.fulltext.lexicon import Lexicon
from zfse.search.fulltext.reader import Reader
from zfse.search.fulltext.segments import Segment, Segments
from zfse.search.fulltext.vocabulary import Vocabulary
from zfse.search.pages import PAGERANK, ROOT_DISTANCE
from zfse.search.tree import term_of
from zfse.store.standing import Blocked, Standing


class FullText:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._segments = Segments(db)
        self._vocabulary = Vocabulary(db)
        self._lexicon = Lexicon(self._vocabulary)
        self._hidden: tuple[object, dict[Segment, Array]] = None, {}

    def update(self, documents: Sequence[Document]) -> None:
        self._segments.remove([document.id for document in documents])
        batch = Batch(self._lexicon)
        for document in sorted(documents, key=lambda document: text.stemmer_of(document.lang)):
            batch.add(document)
            if batch.full:
                self._write(batch)
                batch = Batch(self._lexicon)
        if batch.documents:
            self._write(batch)

    def remove(self, ids: Sequence[int]) -> None:
        self._segments.remove(ids)
        merging.tidy(self._segments, merging.BUSY)

    def caught_up(self, standing: Standing) -> None:
        merging.tidy(self._segments, merging.AT_REST)
        if self._segments.standing != standing.version:
            self._restate(PAGERANK, standing.pageranks())
            self._restate(ROOT_DISTANCE, standing.root_distances())
            self._segments.set_standing(standing.version)

    def reader(self, blocked: Blocked | None = None, check_time: Callable[[], None] = lambda: None) -> Reader:
        self._segments.refresh()
        if blocked and self._hidden[0] != (state := (blocked.version, self._segments.version)):
            self._hidden = state, self._segments.places(blocked.pages())
        return Reader(self._segments, self._vocabulary, self._hidden[1] if blocked else {}, check_time)

    def search(self, query: Query) -> Iterable[Hit]:
        return iter(self.reader().search(query, query.root))

    def suggest(self, word: str) -> str | None:
        reader = self.reader()
        if len(word) < 3 or reader.has(term_of(word)):
            return None
        near = self._vocabulary.near(word)
        for edits in sorted({edits for _, edits in near}):
            count, best = max((reader.count(term_of(other)), other) for other, own in near if own == edits)
            if count:
                return best
        return None

    def _write(self, batch: Batch) -> None:
        postings, lengths = batch.inverted()
        self._segments.add(columns_of(batch.documents, lengths, self._segments.kinds)).blocks.write(postings)
        del postings
        merging.tidy(self._segments, merging.BUSY)

    def _restate(self, name: str, figures: Iterable[tuple[int, float]]) -> None:
        """Gives all pages their present value of a number."""
        table = np.fromiter(figures, [("page", np.uint32), ("value", np.float64)])
        order = table["page"].argsort()
        pages, values = table["page"].take(order), table["value"].take(order)
        for segment in self._segments.refresh():
            at, there = find(pages, pages_of(segment.keys))
            segment.set_numbers(name, (there.nonzero()[0], values.take(at[there])))
