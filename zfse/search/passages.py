"""Picks the passage of a text that holds the most of a query's terms."""

from functools import cached_property
from itertools import islice, pairwise
from typing import NamedTuple

from zfse.search import text
from zfse.search.finding import Finder, Sketched, Span
from zfse.search.tree import Node, sought, term_of

_OPENING = 10_000  # characters; what follows is searched only for the terms that these lack
_MOST_PLACES = 6  # of one term; a more frequent one is then sought only around the others
_MOST_SHOWN = 100  # places of one term
_MOST_TERMS = 12


Place = tuple[int, int, int]  # where terms start and end, and a bit for each of them


class Passage(NamedTuple):
    start: int = 0
    spans: tuple[Span, ...] = ()
    terms: int = 0  # how many of them it shows
    seen: int = 0  # a bit for each that was found anywhere


_NOTHING = Passage()


class Seeker:
    """Looks for one query's terms in the pages of one stemmer."""

    def __init__(self, root: Node, stemmer: str) -> None:
        terms = [term for term in dict.fromkeys(sought(root)) if term.weight == 1]
        telling = [term for term in terms if term.prefix or not text.STOP_TOKENS.issuperset(term.tokens)] or terms
        bits = {term: 1 << number for number, term in enumerate(telling[:_MOST_TERMS])}
        self.terms = len(bits)
        self._finders = {Finder(term, stemmer): bit for term, bit in bits.items()}
        self._stemmer = stemmer
        self._pairs = {pair: bits.get(pair[0], 0) | bits.get(pair[1], 0) for pair in pairwise(terms[:_MOST_TERMS])}

    @cached_property
    def _compounds(self) -> dict[Finder, int]:
        """Each two terms, which a page may write as one word."""
        return {
            Finder(term_of(*left.words, *right.words), self._stemmer): bits
            for (left, right), bits in self._pairs.items()
        }

    def passage(self, source: str, length: int, *, respelled: bool = True) -> Passage:
        if len(source) <= _OPENING:
            return self._best(Sketched(source), length, respelled=respelled)
        best = opening = self._best(Sketched(source[:_OPENING]), length)
        for finder, bit in self._finders.items():
            if bit & (opening.seen | best.seen):
                continue
            # Looking for a word just as it was typed is much quicker than sketching a long text.
            place = finder.guess(source, _OPENING - length)
            if place < 0:
                return self._best(Sketched(source), length, respelled=respelled)
            start = max(place - 4 * length, 0)
            found = self._best(Sketched(source[start : place + 4 * length]), length, skip=min(2 * length, start))
            if found.terms >= best.terms:
                spans = tuple((first + start, last + start) for first, last in found.spans)
                best = found._replace(start=found.start + start, spans=spans)
        return best

    def _best(self, page: Sketched, length: int, *, skip: int = 0, respelled: bool = False) -> Passage:
        places: list[Place] = []
        frequent, seen = {}, 0  # The search for these has stopped early, at that place.
        most = _MOST_PLACES if self.terms > 1 else 1
        for finder, bit in self._finders.items():
            if spans := finder.spans(page, skip, len(page.source), most):
                places += [(start, end, bit) for start, end in spans]
                seen |= bit
                if len(spans) == most:
                    frequent[finder] = spans[-1][1]
        if respelled and seen.bit_count() < self.terms:
            places += self._respelled(page, ~seen)
            seen = _bits(places)
        if not places:
            return _NOTHING

        reach = length * 3 // 4
        core, count = _densest(places, reach, seen)
        if frequent and count < seen.bit_count():
            for start, _, _ in sorted(places)[-_MOST_PLACES:]:
                places += self._later(page, frequent, start - reach, start + reach, 1)
            core, _ = _densest(places, reach, seen)
        start, end = _frame(page.source, core, length)
        places += self._later(page, frequent, start, end, _MOST_SHOWN)
        shown = sorted({place for place in places if start <= place[0] and place[1] <= end})
        return Passage(start, tuple([place[:2] for place in shown]), _bits(shown).bit_count(), seen)

    def _later(self, page: Sketched, frequent: dict[Finder, int], start: int, end: int, most: int) -> list[Place]:
        """The places of frequent terms in a stretch, as far as they were not found before."""
        return [
            (first, last, self._finders[finder])
            for finder, stopped in frequent.items()
            if stopped < end
            for first, last in finder.spans(page, max(start, stopped), end, most)
        ]

    def _respelled(self, page: Sketched, missing: int) -> list[Place]:
        letters, places = page.sketch.translate(None, b" "), []
        for finder, bits in (self._finders | self._compounds).items():
            if bits & missing:
                spans = islice(finder.respelled_spans(page, letters), _MOST_PLACES)
                places += [(start, end, bits) for start, end in spans]
        return places


def _bits(places: list[Place]) -> int:
    bits = 0
    for _, _, terms in places:
        bits |= terms
    return bits


def _densest(places: list[Place], reach: int, seen: int) -> tuple[Span, int]:
    """The first stretch of at most this length that has the most terms, and how many."""
    places, best, most = sorted(places), (0, 0), 0
    for number, (start, end, bits) in enumerate(places, 1):
        for _, later_end, terms in places[number:]:
            if later_end > start + reach:
                break
            if terms & ~bits:
                bits, end = bits | terms, max(end, later_end)
        if bits.bit_count() > most:
            best, most = (start, end), bits.bit_count()
            if bits == seen:
                break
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
