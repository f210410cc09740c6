"""Turns a batch of pages into postings, each with its BM25F weight."""

from array import array
from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from zfse.model import Document
from zfse.search import facets, text
from zfse.search.compounds import name_words
from zfse.search.fulltext.arrays import Array, bounds_of, runs
from zfse.search.fulltext.lexicon import Lexicon
from zfse.search.fulltext.postings import TITLE, Postings, facet_term


class Field(Struct, frozen=True):
    """The usual length is fixed and not the index's mean, so that a page weighs the same whenever it was indexed."""

    weight: float
    usual_length: float  # words
    b: float  # how much a longer field dilutes its words
    gap: int = 8  # positions before it, which no phrase and little nearness spans


K1 = 1.2
_TITLE = Field(3.0, 8, 0.7)
FIELDS = {
    "facets": Field(1.0, 1, 0.0, gap=0),
    "marked title": _TITLE,
    "title": _TITLE,
    "description": Field(2.2, 20, 0.75),
    "name": Field(3.0, 3, 0.3),
    "anchors": Field(1.5, 20, 0.3),
    "content": Field(0.55, 300, 0.55),
    "rest": Field(0.15, 300, 0.55, gap=0),
}
# A token is sorted as one number: its term, its row, its field and its position.
_ROW_BITS, _FIELD_BITS, _POSITION_BITS = 13, 3, 22
_MOST_PAGES, _MOST_TOKENS = 1 << _ROW_BITS, 500_000  # in a batch, at about 50 bytes a token while it is sorted


def _fields_of(document: Document, lexicon: Lexicon) -> list[Iterator[int]]:
    """The numbers of the page's chunks in each of the fields."""
    stemmer = text.stemmer_of(document.lang)
    content = document.content
    tags = [facet_term(facet, value) for facet in facets.NAMES for value in facets.facet(document, facet)]
    rest = document.text[len(content) :]
    texts = (document.title, document.description, name_words(document.site), document.anchors, content, rest)
    marked = lexicon.of_text(document.title, stemmer, TITLE)
    return [lexicon.of_terms(tags), marked, *(lexicon.of_text(each, stemmer) for each in texts)]


class Batch:
    """Pages in the order of their rows."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self.documents: list[Document] = []
        self._chunks = array("I")
        self._bounds = [0]  # of each field of each page, among the chunks
        self._size = 0  # tokens, roughly

    def add(self, document: Document) -> None:
        self.documents.append(document)
        for numbers in _fields_of(document, self._lexicon):
            self._chunks.extend(numbers)
            self._bounds.append(len(self._chunks))
        # In a script without spaces, each character is a token.
        chunks = self._bounds[-1] - self._bounds[-1 - len(FIELDS)]
        self._size += chunks if len(document.text) < 12 * chunks else len(document.text)

    @property
    def full(self) -> bool:
        return self._size >= _MOST_TOKENS or len(self.documents) >= _MOST_PAGES

    def inverted(self) -> tuple[Postings, Array]:
        """With the number of positions that each page takes."""
        terms, places, advances, sizes = self._lexicon.expanded(np.frombuffer(self._chunks, np.uint32))
        bounds = bounds_of(sizes).take(self._bounds)  # of each field of each page, among the tokens
        steps = bounds_of(advances)
        steps_before = steps.take(bounds)
        lengths = np.diff(steps_before).reshape(-1, len(FIELDS))
        ends = np.cumsum(lengths + [field.gap for field in FIELDS.values()], axis=1)
        starts = (np.arange(lengths.size) << _POSITION_BITS) + (ends - lengths).ravel()
        keys = steps[1:]
        keys += np.repeat(starts - steps_before[:-1] - 1, np.diff(bounds))
        keys |= np.left_shift(places, _POSITION_BITS + _FIELD_BITS + _ROW_BITS, dtype=np.int64)
        del places, sizes
        keys.sort()
        return _postings(terms, keys, _worth(lengths).ravel()), ends[:, -1]


def _worth(lengths: Array) -> Array:
    """What one use of a word counts for, in each field of each page."""
    weight, usual, b = np.array([(f.weight, f.usual_length, f.b) for f in FIELDS.values()]).T
    lengths = lengths.copy()
    lengths[:, -1] += lengths[:, -2]  # a short menu beside a long article does not make its words count more
    worth: Array = weight / (1 - b + b * lengths / usual)
    return worth.astype(np.float32)


def _postings(terms: list[bytes], keys: Array, worth: Array) -> Postings:
    positions = keys.astype(np.uint32) & (1 << _POSITION_BITS) - 1
    keys >>= _POSITION_BITS
    uses = worth.take(keys.astype(np.uint16))
    keys >>= _FIELD_BITS
    starts, counts = runs(keys)
    uses = np.add.reduceat(uses, starts)
    weights = np.ceil(255 * uses / (uses + K1)).astype(np.uint8)
    keys = keys.take(starts)
    _, sizes = runs(keys >> _ROW_BITS)
    return Postings(terms, sizes, keys.astype(np.uint16) & (1 << _ROW_BITS) - 1, weights, counts, positions)
