"""The built-in rankers that need no link graph."""

import random
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated, Any

from msgspec import Meta

from zfse import Candidate, ConfigError, Query, ranker
from zfse.handlers import page_ranker
from zfse.names import ascii_name, without_www
from zfse.search import text
from zfse.search.facets import fold
from zfse.search.tree import Compare, Filter, Node, term_of

if TYPE_CHECKING:
    from zfse.search.pages import Pages

Weights = dict[str, Annotated[float, Meta(ge=-1e9, le=1e9)]]
_SALT = random.random()


@ranker(is_relevance=True, uses_pagerank=False)
def indexer_ranker(candidates: Sequence[Candidate], query: Query) -> list[float]:
    """The indexers' score, as a share of the best hit's."""
    return [candidate.normalized_indexer_score for candidate in candidates]


@ranker(uses_pagerank=False)
def random_ranker(candidates: Sequence[Candidate], query: Query) -> list[float]:
    """A random score. It holds while one command runs, so that paging repeats no result."""
    return [hash((_SALT, query.text, str(candidate.document.id))) % 1_000_003 / 1_000_003 for candidate in candidates]


@page_ranker(uses_pagerank=False)
def keyword_ranker(pages: "Pages", *, keywords: Weights) -> Any:
    """Prefer or avoid pages that use certain words or phrases: keywords = { "open source" = 2, casino = -5 }."""
    phrases = [(text.accented_words(keyword), weight) for keyword, weight in keywords.items()]
    return _by_tests(pages, {term_of(*words): weight for words, weight in phrases if words})


@page_ranker(uses_pagerank=False)
class DomainRanker:
    """Boost or demote domains with their subdomains, or whole TLDs: domains = { "example.org" = 1, xyz = -1 }."""

    def __init__(self, *, domains: Weights) -> None:
        self._weights = {}
        for typed, weight in domains.items():
            if not (name := ascii_name(typed.lstrip("*."))):
                raise ConfigError(f"builtin.domain_ranker: {typed!r} in domains is not a domain name.")
            self._weights[without_www(name)] = weight

    def __call__(self, pages: "Pages") -> Any:
        weights, found = self._weights, _zeros(pages)
        for name in sorted(weights, key=len):  # the most specific has the last word
            found[pages.matching(Filter("site", name))] = weights[name]
        return _scaled(found, [min(0.0, 0.0, *weights.values()), max(0.0, 0.0, *weights.values())])


@page_ranker(uses_pagerank=False)
def trait_ranker(pages: "Pages", *, traits: Weights | None = None) -> Any:
    """Prefer or avoid pages by their traits: traits = { ads = -2, scripts = -1 }, which is the default.

    Besides the traits of `is:`, there is `scripts` for a page with any JavaScript.
    """
    weights = {"ads": -2.0, "scripts": -1.0} if traits is None else traits
    return _by_tests(pages, {_having(fold(trait)): weight for trait, weight in weights.items()})


def _having(trait: str) -> Node:
    return Compare("js", ">", 0) if trait == "scripts" else Filter("is", trait)


def _by_tests(pages: "Pages", weights: dict[Node, float]) -> Any:
    sums = sum((weight * pages.matching(test) for test, weight in weights.items()), _zeros(pages))
    return _scaled(sums, weights.values())


def _zeros(pages: "Pages") -> Any:
    import numpy as np  # late, since every command loads the built-in handlers

    return np.zeros(len(pages))


def _scaled(sums: Any, weights: Iterable[float]) -> Any:
    """From 0 for a page with all that is avoided and nothing that is preferred, to 1 for the opposite."""
    weights = list(weights)
    worst, span = sum(weight for weight in weights if weight < 0), sum(map(abs, weights))
    return (sums - worst) / (span or 1.0)
