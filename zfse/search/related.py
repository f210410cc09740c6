"""Loosens a query's plain words, to find the pages that are related to it."""

from itertools import pairwise

from msgspec.structs import replace

from zfse.search import text
from zfse.search.tree import Words, term_of

_SHORTEST_START, _LONGER_WORD = 5, 0.5  # letters, and the weight of a word that only starts so


def alternatives(terms: list[Words]) -> list[Words]:
    """The parts of a query that make a page related: its words, longer ones, and each two unspaced characters."""
    found = []
    for term in terms:
        if len(term.tokens) > 2 and any(map(text.is_unspaced, term.tokens)):
            found += [term_of(*pair) for pair in pairwise(term.words)]
        elif len(term.tokens) > 1 and not term.site and not any(map(text.is_unspaced, term.tokens)):
            found += [term_of(word) for word in term.words]
        else:
            found.append(term)
    found = [term for term in found if not text.STOP_TOKENS.issuperset(term.tokens)] or found
    return [each for term in found for each in (term, *_longer_words(term))]


def _longer_words(term: Words) -> list[Words]:
    """Those that start with a long word are mostly its compounds: "photography" for `photo`."""
    if len(term.tokens) > 1 or len(term.tokens[0]) < _SHORTEST_START or not term.tokens[0].isalpha():
        return []
    return [replace(term, prefix=True, site="").spelled(term.tokens, _LONGER_WORD)]
