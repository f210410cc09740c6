"""Tells the mirrors of a page from pages that only share its theme.

Few results are ever compared, so their texts themselves can be, and no lossy signature has to be made or stored.
"""

import re
from functools import cached_property

from zfse.model import Document

_DATE = 4  # words that may differ, unless the page is very short or long
_FEWEST_WORDS = 25  # distinct ones; in less text, one word is a real difference
_FEWEST_UNDER_ANOTHER_TITLE = 80
_MOST_CHANGED = 20  # words
_TITLE_WORD = re.compile(r"[^\W\d]+")


class Likeness:
    """What one page is compared by."""

    def __init__(self, document: Document) -> None:
        self.document = document
        # A mirror puts its own name in the title, and a date's digits change.
        name = document.site.partition(".")[0]
        title = document.title.casefold().replace(document.site, "")
        self._title = [word for word in _TITLE_WORD.findall(title) if word != name]
        self._size = len(document.packed_text)

    @property
    def keys(self) -> list[str]:
        """Copies have one of these in common, since their titles differ by a word at most."""
        return [f"^{self._title[0]}", f"{self._title[-1]}$"] if self._title else [""]

    def is_copy_of(self, other: "Likeness") -> bool:
        if self.document.mirror == other.document.mirror:
            return True
        if abs(self._size - other._size) > 40 + self._size // 30 or not self._is_titled_like(other):
            return False
        same_title = self.document.title == other.document.title
        distinct = len(set(other._content))
        if distinct < (_FEWEST_WORDS if same_title else _FEWEST_UNDER_ANOTHER_TITLE):
            return False
        count = len(other._content)
        allowed = min(max(count // 50, _DATE), count // 12, _MOST_CHANGED)
        return _distance(self._everything, other._everything, allowed) <= allowed

    def _is_titled_like(self, other: "Likeness") -> bool:
        if self._title == other._title:
            return True
        shared = len(set(self._title).intersection(other._title))
        return shared > 0 and shared + 1 >= max(len(set(self._title)), len(set(other._title)))

    @cached_property
    def _content(self) -> list[str]:
        return _units(self.document.content)

    @cached_property
    def _everything(self) -> list[str]:
        d = self.document
        return _units(f"{d.description}\n{d.text}".replace(d.site, ""))


def address_order(document: Document) -> tuple[object, ...]:
    """Sorts the best address of a set of copies first: the one that they name, that is linked to, and that is plain."""
    d = document
    defers = bool(d.canonical) and d.canonical != d.url
    distance = float("inf") if d.root_distance is None else d.root_distance
    return defers, -d.in_links, -d.pagerank, distance, not d.home, "?" in d.url, d.url[:5] != "https", len(d.url), d.id


def _units(text: str) -> list[str]:
    """Its words, or its characters if its script has no spaces."""
    words = text.split()
    return list(text) if len(text) > 12 * len(words) and not text.isascii() else words


def _distance(one: list[str], other: list[str], most: int) -> int:
    """How many words must be changed, added or left out; anything past `most` counts as one more."""
    from rapidfuzz.distance import Levenshtein

    return Levenshtein.distance(one, other, score_cutoff=most)
