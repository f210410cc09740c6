"""Embeds pages and queries, and finds the pages nearest in meaning."""

import heapq
from collections.abc import Sequence
from contextlib import closing
from operator import itemgetter
from pathlib import Path
from zlib import crc32

import numpy as np

from zfse.errors import ZfseError
from zfse.model import Document
from zfse.search.api import Hit, Query
from zfse.search.index import IndexFile
from zfse.search.matching import matches
from zfse.search.semantic import model
from zfse.search.semantic.vectors import Pages, Vector, Vectors
from zfse.search.tree import And, Words, all_of, conjuncts
from zfse.store import documents
from zfse.store.ages import fetched_before

_UNRELATED = 0.2  # a cosine that texts on different subjects stay below
_SAME_MODEL = 0.9  # a cosine that takes the same model and page, but allows for a text read a little otherwise
_SAMPLES = 20
_HITS = 300
_MOST_CHECKED = 50_000  # pages that are held to a query's filters, if no other index knows which pass
_CHARACTERS = 2_000  # more than the model reads


class Meanings:
    def __init__(self, db: IndexFile, source: str | Path) -> None:
        self._db, self._source, self._vectors = db, source, Vectors(db)
        self._inherits: bool | None = None  # whether the earlier file's vectors are this model's; None until asked
        if db.outdated and not self._made(self._vectors):
            raise ZfseError(f"{db.path} was made with another model.")

    def update(self, documents: Sequence[Document]) -> None:
        texts = {document.id: _text(document) for document in documents}
        digests = {page: crc32(text.encode()) for page, text in texts.items()}
        known = self._vectors.digests(list(digests))
        changed = [page for page in digests if digests[page] != known.get(page)]  # a new link or trait costs nothing
        vectors = self._inherited({page: digests[page] for page in changed if page not in known})
        vectors |= {page: self._embed(texts[page]) for page in changed if page not in vectors}
        self._vectors.put({page: (digests[page], vector) for page, vector in vectors.items()})

    def remove(self, ids: Sequence[int]) -> None:
        self._vectors.remove(list(ids))

    def search(self, query: Query, among: Pages | None = None) -> list[Hit]:
        """`among` holds the sorted ids of the pages that pass the query's filters, if an exact index knows them."""
        text = _text(query.like) if query.like else " ".join(term.typed for term in query.terms)
        if not text or not self._vectors:
            return []
        vector = self._embed(text)
        among = self._passing(query, vector) if among is None else among
        nearest = heapq.nlargest(_HITS, self._vectors.nearest(vector, among), key=itemgetter(1))
        # Scores start from zero at the last hit, so that a page loses little by just missing the list.
        floor = max(_UNRELATED, nearest[-1][1] if len(nearest) == _HITS else 0)
        return [(page, cosine - floor) for page, cosine in nearest if cosine > floor]

    def _passing(self, query: Query, vector: Vector) -> Pages | None:
        """Enough near pages that pass the query's filters, found by reading one after another."""
        conditions = all_of(part for part in conjuncts(query.root) if not (isinstance(part, Words) and part.plain))
        if conditions == And(()):
            return None
        near = self._vectors.roughly_nearest(vector, _MOST_CHECKED // 2).tolist()
        passing: list[int] = []
        for start in range(0, len(near), _HITS):
            found = documents.by_id(self._db.store, near[start : start + _HITS])
            passing += [page for page, document in found.items() if matches(conditions, document)]
            if len(passing) >= 2 * _HITS:
                break
        return np.array(sorted(passing), np.int64)

    def _inherited(self, digests: dict[int, int]) -> dict[int, Vector]:
        """The earlier file's vectors of pages that have not changed, even if a new reader words them otherwise."""
        file = self._db.earlier_file() if digests and self._inherits is not False else None
        if not file:
            return {}
        with closing(file):
            earlier = Vectors(file)
            if self._inherits is None:
                self._inherits = self._made(earlier)
            if not self._inherits:
                return {}
            same_text = [page for page, digest in earlier.digests(list(digests)).items() if digest == digests[page]]
            same_fetch = fetched_before(file.store, list(digests), file.path.stat().st_mtime)
            return earlier.get([*same_text, *same_fetch])

    def _made(self, vectors: Vectors) -> bool:
        """Whether they are this model's. A file's name does not tell, and a folder's content may have changed."""
        stored = vectors.get(vectors.some_pages(_SAMPLES))
        for page, document in documents.by_id(self._db.store, stored, blocked_too=True).items():
            fresh = self._embed(_text(document))
            if fresh.shape == stored[page].shape and np.dot(fresh, stored[page]) > _SAME_MODEL:
                return True
        return False

    def _embed(self, text: str) -> Vector:
        return model.load(self._source, self._db.threads).embed(text)


def _text(document: Document) -> str:
    parts = dict.fromkeys([document.title, document.description, document.text[:_CHARACTERS]])
    return " ".join(filter(None, parts))[:_CHARACTERS] or document.site
