"""The built-in rankers that need no link graph."""

import random
from collections.abc import Iterable, Sequence
from typing import Annotated

from msgspec import Meta

from zfse import Candidate, ConfigError, Query, ranker
from zfse.names import ascii_name, host_of, with_parents, without_www

Weights = dict[str, Annotated[float, Meta(ge=-1e9, le=1e9)]]
_SALT = random.random()


@ranker
def indexer_ranker(candidates: Sequence[Candidate], query: Query) -> list[float]:
    """The indexers' score, as a share of the best hit's."""
    return [candidate.normalized_indexer_score for candidate in candidates]


@ranker
def random_ranker(candidates: Sequence[Candidate], query: Query) -> list[float]:
    """A random score. It holds while one command runs, so that paging repeats no result."""
    return [hash((_SALT, query.text, str(candidate.document.id))) % 1_000_003 / 1_000_003 for candidate in candidates]


@ranker
class KeywordRanker:
    """Prefer or avoid pages that use certain words or phrases: keywords = { "open source" = 2, casino = -5 }."""

    def __init__(self, *, keywords: Weights) -> None:
        from zfse.search.text import tokenise

        self._tokenise = tokenise
        self._weights = {self._spaced(keyword): weight for keyword, weight in keywords.items()}

    def __call__(self, candidates: Sequence[Candidate], query: Query) -> list[float]:
        pages = (self._spaced(f"{c.document.title} {c.document.description} {c.document.text}") for c in candidates)
        sums = (sum(weight for keyword, weight in self._weights.items() if keyword in page) for page in pages)
        return _scaled(sums, self._weights.values())

    def _spaced(self, text: str) -> str:
        return f" {' '.join(self._tokenise(text).split())} "


@ranker
class DomainRanker:
    """Boost or demote domains with their subdomains, or whole TLDs: domains = { "example.org" = 1, xyz = -1 }."""

    def __init__(self, *, domains: Weights) -> None:
        self._weights = {}
        for typed, weight in domains.items():
            if not (name := ascii_name(typed.lstrip("*."))):
                raise ConfigError(f"builtin.domain_ranker: {typed!r} in domains is not a domain name.")
            self._weights[without_www(name)] = weight

    def __call__(self, candidates: Sequence[Candidate], query: Query) -> list[float]:
        weights = self._weights
        names = ([*with_parents(host_of(c.document.url)), c.document.site] for c in candidates)
        found = (next((weights[name] for name in each if name in weights), 0.0) for each in names)
        return _scaled(found, [min(0.0, 0.0, *weights.values()), max(0.0, 0.0, *weights.values())])


@ranker
def trait_ranker(candidates: Sequence[Candidate], query: Query, *, traits: Weights | None = None) -> list[float]:
    """Prefer or avoid pages by their traits: traits = { ads = -2, scripts = -1 }, which is the default.

    Besides the traits of `is:`, there is `scripts` for a page with any JavaScript.
    """
    weights = {"ads": -2.0, "scripts": -1.0} if traits is None else {name.lower(): w for name, w in traits.items()}
    pages = (candidate.document for candidate in candidates)
    found = ({*page.traits, *["scripts"] * bool(page.scripts or page.js_bytes)} for page in pages)
    return _scaled((sum(weights.get(trait, 0.0) for trait in each) for each in found), weights.values())


def _scaled(sums: Iterable[float], weights: Iterable[float]) -> list[float]:
    """From 0 for a page with all that is avoided and nothing that is preferred, to 1 for the opposite."""
    weights = list(weights)
    worst, span = sum(weight for weight in weights if weight < 0), sum(map(abs, weights))
    return [(total - worst) / span if span else 0.0 for total in sums]
