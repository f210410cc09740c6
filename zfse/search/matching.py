"""Judges one page against a query, for hits that no index vouches for."""

import operator
from functools import cached_property

from zfse.model import Document
from zfse.search import facets, text
from zfse.search.compounds import name_words
from zfse.search.tree import And, Compare, Filter, Node, Not, Or, Words

_OPERATORS = {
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
            case Filter(name, value):
                return value in facets.facet(self.document, name)
            case Compare(field, sign, value):
                return any(
                    name == field and _OPERATORS[sign](own, value) for name, own in facets.numbers(self.document)
                )
            case Words():
                return self._says(node) or (bool(node.site) and self.matches(Filter("site", node.site)))

    @cached_property
    def _fields(self) -> list[str]:
        d = self.document
        return [d.title, d.description, d.text, d.anchors, name_words(d.site)]

    @cached_property
    def _tokens(self) -> list[str]:
        return [_spaced(text.tokenise(field).split()) for field in self._fields]

    def _says(self, term: Words) -> bool:
        count = 1 if term.title else None
        wanted = _spaced(term.tokens)
        if not term.prefix:
            return any(wanted in field for field in self._tokens[:count])
        # A prefix may run past the stem: "universi" starts "university", but not "univers".
        start = term.tokens[-1]
        stems = {
            text.stem(word) for field in self._fields[:count] for word in text.words(field) if word.startswith(start)
        }
        choices = [wanted.rstrip(), *(_spaced([*term.tokens[:-1], stem]) for stem in stems)]
        return any(choice in field for choice in choices for field in self._tokens[:count])


def _spaced(tokens: list[str] | tuple[str, ...]) -> str:
    return f" {' '.join(tokens)} "
