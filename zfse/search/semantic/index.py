"""Embeds pages and queries, and finds the pages nearest in meaning."""

import heapq
from collections.abc import Sequence
from operator import itemgetter
from pathlib import Path
from zlib import crc32

from zfse.model import Document
from zfse.search.api import Hit, Query
from zfse.search.index import IndexFile
from zfse.search.semantic import model
from zfse.search.semantic.vectors import Vector, Vectors

_UNRELATED = 0.2  # a cosine that texts on different subjects stay below
_HITS = 300
_CHARACTERS = 2_000  # more than the model reads


class Meanings:
    def __init__(self, db: IndexFile, source: str | Path) -> None:
        self._source, self._vectors = source, Vectors(db)
        self._threads = db.threads

    def update(self, documents: Sequence[Document]) -> None:
        known = self._vectors.digests([document.id for document in documents])
        changed = {}
        for document in documents:
            text = _text(document)
            if (digest := crc32(text.encode())) != known.get(document.id):  # a new link or trait costs nothing
                changed[document.id] = digest, self._embed(text)
        self._vectors.put(changed)

    def remove(self, ids: Sequence[int]) -> None:
        self._vectors.remove(list(ids))

    def search(self, query: Query) -> list[Hit]:
        text = _text(query.like) if query.like else " ".join(term.typed for term in query.terms)
        if not text or not self._vectors:
            return []
        nearest = heapq.nlargest(_HITS, self._vectors.nearest(self._embed(text)), key=itemgetter(1))
        # Scores start from zero at the last hit, so that a page loses little by just missing the list.
        floor = max(_UNRELATED, nearest[-1][1] if len(nearest) == _HITS else 0)
        return [(page, cosine - floor) for page, cosine in nearest if cosine > floor]

    def _embed(self, text: str) -> Vector:
        return model.load(self._source, self._threads).embed(text)


def _text(document: Document) -> str:
    parts = dict.fromkeys([document.title, document.description, document.text[:_CHARACTERS]])
    return " ".join(filter(None, parts))[:_CHARACTERS] or document.site
