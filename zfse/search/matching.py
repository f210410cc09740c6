"""Judges one page against a query: for hits that no index vouches for, and as the reference for those that do."""

import operator
from functools import cached_property

from zfse.model import Document
from zfse.search import facets, text
from zfse.search.compounds import name_words
from zfse.search.tree import And, Compare, Filter, Node, Not, Or, Words

OPERATORS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}


def matches(node: Node, document: Document) -> bool:
    return _Reading(document).matches(node)


class _Reading:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._stemmer = text.stemmer_of(document.lang)

    def matches(self, node: Node) -> bool:
        match node:
            case And(parts):
                return all(map(self.matches, parts))
            case Or(parts):
                return any(map(self.matches, parts))
            case Not(part):
                return not self.matches(part)
            case Filter("url", prefix):
                return any(url.startswith(prefix) for url in facets.facet(self.document, "url"))
            case Filter(facets.PAGES, ids):
                return str(self.document.id) in ids.split()
            case Filter(name, value):
                return value in facets.facet(self.document, name)
            case Compare(field, sign, value):
                return any(name == field and OPERATORS[sign](own, value) for name, own in facets.numbers(self.document))
            case Words():
                return self._says(node) or (bool(node.site) and self.matches(Filter("site", node.site)))

    @cached_property
    def _fields(self) -> list[str]:
        d = self.document
        return [d.title, d.description, d.text, d.anchors, name_words(d.site)]

    @cached_property
    def _positions(self) -> list[list[text.Position]]:
        return [text.positions(field, self._stemmer) for field in self._fields]

    def _says(self, term: Words) -> bool:
        wanted = [{token} for token in term.stems(self._stemmer)]
        if term.prefix:
            wanted[-1] = self._starting(term.tokens[-1])
        fields = self._positions[:1] if term.title else self._positions
        return any(_in_a_row(wanted, positions) for positions in fields)

    def _starting(self, start: str) -> set[str]:
        """The page's tokens that a prefix stands for. It may run past them: "universi" starts "university"."""
        tokens = {token for positions in self._positions for position in set(positions) for token in position}
        words = {word for field in self._fields for word in text.words(field)}
        stems = {text.stem(word, self._stemmer) for word in words if word.startswith(start)}
        return stems | {token for token in tokens if token.startswith(start)}


def _in_a_row(wanted: list[set[str]], positions: list[text.Position]) -> bool:
    """Whether some run of positions has one of the wanted tokens at each."""
    starts = list(range(len(positions) - len(wanted) + 1))
    for offset, tokens in enumerate(wanted):
        starts = [start for start in starts if not tokens.isdisjoint(positions[start + offset])]
    return bool(starts)
