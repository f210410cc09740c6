"""Picks the passage of a page that shows best why it was found."""

import re
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

from zfse import quoting
from zfse.model import Document
from zfse.search import text
from zfse.search.finding import Finder, Sketched, Span
from zfse.search.tree import Node, Query, Words, sought, term_of

_LENGTH = 200
_OPENING = 6_000  # characters; what follows is searched only if these lack a term
_MOST_SPANS = 12  # of one term
_MOST_TERMS = 12
_LINE_BREAK = re.compile(r"\n(?<![.!?:…。\n]\n)")

Pieces = list[tuple[str, bool]]


class _Place(NamedTuple):
    start: int
    end: int
    terms: int  # a bit for each term that stands here


class _Passage(NamedTuple):
    source: str
    start: int
    spans: list[Span]
    terms: int  # how many of them it shows


def snippet(document: Document, query: Query) -> Pieces:
    seeker = _seeker(query.root, text.stemmer_of(document.lang))
    length = min(document.max_snippet or _LENGTH, _LENGTH)
    best = seeker.passage(quoting.quotable(document, document.description), length)
    if best.terms < seeker.terms or not best.source:
        body = quoting.quotable(document, _body(document))
        found = seeker.passage(body, length)
        if found.terms > best.terms:
            best = found
        elif not best.source:
            best = best._replace(source=quoting.quotable(document, document.summary) or body)
    return _within_limit(document, _pieces(best, length))


def marked(line: str, query: Query, lang: str = "") -> Pieces:
    """All of a short text such as a title, with the query's terms highlighted."""
    passage = _seeker(query.root, text.stemmer_of(lang)).passage(line, 2 * len(line))
    return _pieces(passage, len(line))


def _body(document: Document) -> str:
    """The main content, without a first heading that only repeats the title above the snippet."""
    heading, _, rest = document.content.partition("\n")
    return rest if rest and heading in document.title else document.content


class _Seeker:
    """Looks for one query's terms in the pages of one stemmer."""

    def __init__(self, root: Node, stemmer: str) -> None:
        terms = [term for term in dict.fromkeys(sought(root)) if term.weight == 1]
        telling = [term for term in terms if term.prefix or not text.STOP_TOKENS.issuperset(term.tokens)] or terms
        bits = {term: 1 << number for number, term in enumerate(telling[:_MOST_TERMS])}
        self.terms = len(bits)
        self._finders = [(Finder(term, stemmer), bit) for term, bit in bits.items()]
        self._compounds = [
            (Finder(_compound(left, right), stemmer), bits.get(left, 0) | bits.get(right, 0))
            for left, right in pairwise(terms[:_MOST_TERMS])
        ]

    def passage(self, source: str, length: int) -> _Passage:
        """The passage with the most terms."""
        page = Sketched(source[:_OPENING])
        places = self._as_typed(page, 0, len(page.source))
        if len(source) > _OPENING and _count(places) < self.terms:
            page = Sketched(source)
            places = self._as_typed(page, 0, len(source))
        if source and _count(places) < self.terms:
            places += self._respelled(page, places)
        if not places:
            return _Passage(source, 0, [], 0)
        places.sort()
        start, end = _frame(source, _densest(places, length * 3 // 4), length)
        if len(places) >= _MOST_SPANS:  # The search for a frequent term may have stopped before this passage.
            places = sorted({*places, *self._as_typed(page, start, end)})
        shown = [place for place in places if start <= place.start and place.end <= end]
        return _Passage(source, start, [(place.start, place.end) for place in shown], _count(shown))

    def _as_typed(self, page: Sketched, start: int, end: int) -> list[_Place]:
        most = _MOST_SPANS if self.terms > 1 or start else _MOST_SPANS // 2
        return [
            _Place(*span, bit) for finder, bit in self._finders for span in islice(finder.spans(page, start, end), most)
        ]

    def _respelled(self, page: Sketched, found: list[_Place]) -> list[_Place]:
        letters, missing = page.sketch.translate(None, b" "), ~_bits(found)
        finders = [(finder, bits) for finder, bits in self._finders + self._compounds if bits & missing]
        return [
            _Place(*span, bits)
            for finder, bits in finders
            for span in islice(finder.respelled_spans(page, letters), _MOST_SPANS)
        ]


_seeker = lru_cache(maxsize=64)(_Seeker)  # All results of a search share one.


def _compound(left: Words, right: Words) -> Words:
    return term_of(*left.words, *right.words)


def _bits(places: list[_Place]) -> int:
    bits = 0
    for place in places:
        bits |= place.terms
    return bits


def _count(places: list[_Place]) -> int:
    return _bits(places).bit_count()


def _densest(places: list[_Place], reach: int) -> Span:
    """The first stretch of at most this length that has the most terms."""
    best, most, present = (0, 0), 0, _count(places)
    for number, first in enumerate(places):
        bits, end = first.terms, first.end
        for place in islice(places, number + 1, None):
            if place.end > first.start + reach:
                break
            if place.terms & ~bits:
                bits, end = bits | place.terms, max(end, place.end)
        if bits.bit_count() > most:
            best, most = (first.start, end), bits.bit_count()
        if most == present:
            break
    return best


def _frame(source: str, core: Span, length: int) -> Span:
    """A passage around the core that starts with a line, a sentence or at least a word."""
    first, last = core
    if last <= length:
        return 0, length
    start = max(first - length // 4, 0)
    line, sentence = source.rfind("\n", start, first), source.rfind(". ", start, first)
    if max(line, sentence) >= 0:
        start = line + 1 if line > sentence else sentence + 2
    else:
        start = source.find(" ", start, first) + 1 or start
    return start, max(start + length, last)


def _pieces(passage: _Passage, length: int) -> Pieces:
    source, start, spans, _ = passage
    last_mark = max((end for _, end in spans), default=start)
    end = max(start + length, last_mark)
    if end < len(source):
        space = source.rfind(" ", max(end - 30, last_mark), end + 1)
        end = space if space > start else end
    pieces, at, lead = [], start, f"{quoting.ELLIPSIS} " if start else ""
    for first, last in spans:
        if last > at:
            pieces += [(lead + source[at:first], False), (source[max(at, first) : last], True)]
            at, lead = last, ""
    pieces.append((lead + source[at:end] + (f" {quoting.ELLIPSIS}" if end < len(source) else ""), False))
    return [(_one_line(piece), highlighted) for piece, highlighted in pieces if piece]


def _one_line(piece: str) -> str:
    """A dot parts blocks that no punctuation does, such as a heading and its paragraph."""
    if piece.isprintable():
        return piece
    return re.sub(r"\s+", " ", _LINE_BREAK.sub(" · ", piece))


def _within_limit(document: Document, pieces: Pieces) -> Pieces:
    """Ellipses and dots count towards the page's own limit too."""
    if not document.max_snippet:
        return pieces
    rest = quoting.shortened(document, "".join(piece for piece, _ in pieces))
    kept = []
    for piece, highlighted in pieces:
        if rest:
            kept.append((rest[: len(piece)], highlighted))
            rest = rest[len(piece) :]
    return kept
