"""The counts that come with a search: its exact matches by language, TLD and trait."""

from collections import Counter
from functools import lru_cache

from zfse.model import Document
from zfse.search import facets
from zfse.search.filters import read_filter
from zfse.search.matching import matches

Counts = dict[str, dict[str, int]]  # by a filter's name, and then by its value

_COUNTED = ("lang", "tld", "is")


def labels_of(document: Document) -> tuple[str, ...]:
    """The filters that the page counts for, as they are typed."""
    return _labels(document.lang, document.site.rpartition(".")[2], document.traits, document.flaws, document.generator)


@lru_cache(maxsize=10_000)
def _labels(lang: str, tld: str, traits: tuple[str, ...], flaws: tuple[str, ...], generator: str) -> tuple[str, ...]:
    page = Document(lang=lang, traits=traits, flaws=flaws, generator=generator)
    states = {*map(facets.fold, traits), *["smallweb"] * matches(read_filter("is", "smallweb"), page)}
    found = {"lang": facets.facet(page, "lang"), "tld": {facets.fold(tld)}, "is": states}
    return tuple(f"{name}:{value}" for name in _COUNTED for value in sorted(found[name]))


def grouped(labels: Counter[str]) -> Counts:
    """The most frequent value comes first."""
    groups: Counts = {name: {} for name in _COUNTED}
    for fewer, label in sorted((-count, label) for label, count in labels.items()):
        name, _, value = label.partition(":")
        groups[name][value] = -fewer
    return groups
