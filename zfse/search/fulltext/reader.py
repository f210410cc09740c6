"""One search's view of the index. It scores every match by BM25F."""

import math
from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np
from msgspec.structs import replace

from zfse.model import Document
from zfse.search import text
from zfse.search.fulltext import nearness
from zfse.search.fulltext.arrays import Array
from zfse.search.fulltext.columns import pages_of
from zfse.search.fulltext.forms import Forms
from zfse.search.fulltext.lookup import Lookup
from zfse.search.fulltext.matches import Matches, Part
from zfse.search.fulltext.segments import Segment, Segments
from zfse.search.fulltext.selection import Selection
from zfse.search.fulltext.vocabulary import Vocabulary
from zfse.search.spelling import respelled
from zfse.search.tree import And, Node, Not, Or, Query, Words, all_of, any_of, conjuncts, term_of

_MOST_HELD = 48 << 20  # bytes of postings that are kept from one step of a search to the next
_SHORTEST_TITLE = 4  # words
_KEYWORDS = 12  # stand for a page in `similar:`

Concept = tuple[Words, ...]  # a term as it was typed, and its other spellings


class Reader:
    def __init__(
        self, segments: Segments, vocabulary: Vocabulary, hidden: dict[Segment, Array], check_time: Callable[[], None]
    ) -> None:
        self._segments, self._hidden, self._check_time = segments, hidden, check_time
        every = segments.by_id.values()
        self._forms = Forms({stemmer for segment in every for stemmer in segment.stemmers}, vocabulary)
        self._lookups = {segment: Lookup(segment, self._forms) for segment in every}
        self._size = sum(segment.live_count for segment in every)
        self._counts: dict[Words, int] = {}

    def search(self, query: Query, root: Node) -> Matches:
        """The matches of the query's own tree, or of a looser one."""
        near = [
            term
            for term in query.terms
            if len(term.tokens) == 1 and not (term.prefix or term.title or _is_stop_word(term))
        ]
        root = self._sought(root, query.like)
        concepts = list(dict.fromkeys(_concepts(root)))
        concepts = [each for each in concepts if not _is_stop_word(each[0])] or concepts
        concepts += _as_a_title(query)
        idfs = {concept: self._idf(concept[0]) for concept in concepts}
        parts = [_scored(each, rows, idfs) for each, rows in self._rows(root)]
        matches = Matches(parts, self._segments, self._lookups)
        if len(near) > 1 and parts:
            words = [(word, self._idf(word)) for word in near[: nearness.MOST_WORDS]]
            matches.raise_best(nearness.BEST, lambda rows: nearness.bonus(words, rows))
        return matches

    def matching(self, query: Query) -> Iterator[Array]:
        """The ids of the matches, unscored and a segment at a time."""
        for selection, rows in self._rows(self._sought(query.root, query.like)):
            yield pages_of(selection.lookup.segment.keys.take(rows))

    def count(self, term: Words) -> int:
        """The pages that have it, blocked ones too."""
        if term not in self._counts:
            total = 0
            for lookup in self._each():
                rows, live = lookup.found(term)[0], lookup.segment.live
                total += len(rows) if live is None else int(np.count_nonzero(live.take(rows)))
            self._counts[term] = total
        return self._counts[term]

    def has(self, term: Words) -> bool:
        return next(self._rows(term), None) is not None

    def _sought(self, root: Node, like: Document | None) -> Node:
        root = respelled(root, self._forms.known)
        return all_of([self._keywords(like), root]) if like else root

    def _idf(self, term: Words) -> float:
        return math.log((self._size + 1) / (self.count(term) + 0.5))

    def _each(self) -> Iterator[Lookup]:
        held = 0
        for lookup in self._lookups.values():
            self._check_time()
            yield lookup
            held += lookup.held
            if held > _MOST_HELD:
                lookup.forget()

    def _rows(self, root: Node) -> Iterator[tuple[Selection, Array]]:
        for lookup in self._each():
            segment, selection = lookup.segment, Selection(lookup, root)
            mask = selection.mask
            if segment.live is not None:
                mask &= segment.live
            if segment in self._hidden:
                mask[self._hidden[segment]] = False
            rows = mask.nonzero()[0]
            if len(rows):
                yield selection, rows

    def _keywords(self, document: Document) -> Node:
        """Any of the words that the page uses much and others little."""
        head = f"{document.title} {document.description} " * 3
        stemmer = text.stemmer_of(document.lang)
        words = [word for word in text.accented_words(head + document.content[:10_000]) if word not in text.STOP_WORDS]
        tokens = [text.stem(word, stemmer) for word in words]
        word_of = dict(zip(tokens, words, strict=True))
        weights = {}
        for token, uses in Counter(tokens).most_common(4 * _KEYWORDS):
            term = term_of(word_of[token])
            if self.count(term) > 1:
                weights[term] = (1 + math.log(uses)) * self._idf(term)
        return any_of(sorted(weights, key=weights.__getitem__)[-_KEYWORDS:])


def _is_stop_word(term: Words) -> bool:
    return term.plain and len(term.tokens) == 1 and term.tokens[0] in text.STOP_TOKENS


def _as_a_title(query: Query) -> list[Concept]:
    """Many plain words may be a title that was pasted or remembered. As a phrase there, they count once more."""
    words = text.accented_words(query.text)
    if len(words) < _SHORTEST_TITLE or not all(
        isinstance(part, Words) and part.plain for part in conjuncts(query.root)
    ):
        return []
    return [(replace(term_of(*words), title=True),)]


def _concepts(node: Node, wanted: bool = True) -> list[Concept]:
    """What a tree looks for. A lighter term is another spelling of the one before it."""
    match node:
        case Words() if wanted:
            return [(node,)]
        case Not(part):
            return _concepts(part, not wanted)
        case And(parts) | Or(parts):
            found: list[Concept] = []
            for concept in (concept for part in parts for concept in _concepts(part, wanted)):
                if found and concept[0].weight < 1:
                    found[-1] += concept
                else:
                    found.append(concept)
            return found
    return []


def _scored(selection: Selection, rows: Array, idfs: dict[Concept, float]) -> Part:
    """Each concept counts by its best spelling, and all of them have the idf of the one that was typed."""
    scores = np.full(len(rows), 0 if idfs else 1, np.float32)
    for (typed, *others), idf in idfs.items():
        weights = selection.weights(typed)
        for term in others:
            own_rows, own_weights = selection.found(term)
            if len(own_rows):
                weights = weights.copy()
                weights[own_rows] = np.maximum(weights.take(own_rows), np.ceil(own_weights * term.weight))
        scores += weights.take(rows) * np.float32(idf / 255)
    return Part(selection.lookup, rows.astype(selection.lookup.segment.row_type), scores)
