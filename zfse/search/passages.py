"""Picks the passage of a text that holds the most of a query's terms."""

from itertools import chain, islice, pairwise
from typing import NamedTuple

from zfse.search import text
from zfse.search.finding import Finder, Sketched, Span
from zfse.search.tree import Node, sought, term_of

_OPENING = 6_000  # characters; what follows is searched only for the terms that these lack
_MOST_TRIED = 6  # places of one term, around which the others are sought
_MOST_TERMS = 12


class Place(NamedTuple):
    start: int
    end: int
    terms: int  # a bit for each term that stands here


class Passage(NamedTuple):
    start: int = 0
    spans: tuple[Span, ...] = ()
    terms: int = 0  # how many of them it shows


class Seeker:
    """Looks for one query's terms in the pages of one stemmer."""

    def __init__(self, root: Node, stemmer: str) -> None:
        terms = [term for term in dict.fromkeys(sought(root)) if term.weight == 1]
        telling = [term for term in terms if term.prefix or not text.STOP_TOKENS.issuperset(term.tokens)] or terms
        bits = {term: 1 << number for number, term in enumerate(telling[:_MOST_TERMS])}
        self.terms = len(bits)
        self._finders = {Finder(term, stemmer): bit for term, bit in bits.items()}
        self._compounds = {
            Finder(term_of(*left.words, *right.words), stemmer): bits.get(left, 0) | bits.get(right, 0)
            for left, right in pairwise(terms[:_MOST_TERMS])
        }

    def passage(self, source: str, length: int) -> Passage:
        if len(source) <= _OPENING:
            return self._best(Sketched(source), length, respelled=True) if source else Passage()
        opening = Sketched(source[:_OPENING])
        best = self._best(opening, length)
        if best.terms == self.terms:
            return best
        for finder in self._finders:
            if any(finder.spans(opening, 0, _OPENING)):
                continue
            # Looking for a word just as it was typed is much quicker than sketching a long text.
            place = finder.guess(source, _OPENING - length)
            if place < 0:
                return self._best(Sketched(source), length, respelled=True)
            start = max(place - 4 * length, 0)
            found = self._best(Sketched(source[start : place + 4 * length]), length, skip=min(2 * length, start))
            if found.terms >= best.terms:
                spans = tuple((first + start, last + start) for first, last in found.spans)
                best = Passage(found.start + start, spans, found.terms)
        return best

    def _best(self, page: Sketched, length: int, *, skip: int = 0, respelled: bool = False) -> Passage:
        """Tries the surroundings of each term's first places, the rarest term's first."""
        anchors, present = [], 0
        for finder in sorted(self._finders, key=lambda finder: finder.frequency(page)):
            spans = finder.spans(page, skip, len(page.source))
            if first := next(spans, None):
                anchors.append(chain([first], islice(spans, _MOST_TRIED - 1)))
                present |= self._finders[finder]
        others = self._respelled(page, ~present) if respelled and present.bit_count() < self.terms else []
        present |= _bits(others)

        reach, core, most = length * 3 // 4, (0, 0), 0
        for start, end in chain((place[:2] for place in others), *anchors):
            near = self._places(page, start - reach, start + reach, others) if present.bit_count() > 1 else []
            stretch, count = _densest(near, reach) if near else ((start, end), 1)
            if count > most:
                core, most = stretch, count
            if most == present.bit_count():
                break
        if not most:
            return Passage()
        start, end = _frame(page.source, core, length)
        shown = [place for place in self._places(page, start, end, others) if place.end <= end]
        return Passage(start, tuple(place[:2] for place in shown), _bits(shown).bit_count())

    def _places(self, page: Sketched, start: int, end: int, others: list[Place]) -> list[Place]:
        places = [place for place in others if start <= place.start < end]
        for finder, bit in self._finders.items():
            places += [Place(*span, bit) for span in finder.spans(page, max(start, 0), end)]
        return sorted(places)

    def _respelled(self, page: Sketched, missing: int) -> list[Place]:
        letters, places = page.sketch.translate(None, b" "), []
        for finder, bits in (self._finders | self._compounds).items():
            if bits & missing:
                places += [Place(*span, bits) for span in islice(finder.respelled_spans(page, letters), _MOST_TRIED)]
        return places


def _bits(places: list[Place]) -> int:
    bits = 0
    for place in places:
        bits |= place.terms
    return bits


def _densest(places: list[Place], reach: int) -> tuple[Span, int]:
    """The first stretch of at most this length that has the most terms, and how many."""
    best, most = (0, 0), 0
    for number, first in enumerate(places):
        bits, end = first.terms, first.end
        for place in places[number + 1 :]:
            if place.terms & ~bits and place.end <= first.start + reach:
                bits, end = bits | place.terms, max(end, place.end)
        if bits.bit_count() > most:
            best, most = (first.start, end), bits.bit_count()
    return best, most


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
