"""The counts that come with a search: its exact matches by language, TLD and trait."""

from collections import Counter

from zfse.model import Document
from zfse.search import facets

Counts = dict[str, dict[str, int]]  # by a filter's name, and then by its value

_COUNTED = ("lang", "tld", "is")


def labels_of(document: Document) -> list[str]:
    """The filters that the page counts for, as they are typed."""
    found = {name: facets.facet(document, name) for name in _COUNTED}
    found["tld"] = {tld for tld in found["tld"] if "." not in tld}
    found["is"] -= {"join", "unlinked"}
    return [f"{name}:{value}" for name, values in found.items() for value in sorted(values)]


def grouped(labels: Counter[str]) -> Counts:
    """The most frequent value comes first."""
    groups: Counts = {name: {} for name in _COUNTED}
    for fewer, label in sorted((-count, label) for label, count in labels.items()):
        name, _, value = label.partition(":")
        groups[name][value] = -fewer
    return groups
