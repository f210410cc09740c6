"""Finds whole words and phrases in text, whatever their case."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from unicodedata import normalize

from ahocorasick_rs import AhoCorasick

# Scripts from Thai onward are written without spaces or join particles to words, so a word there has no edges.
_EDGELESS = "\u0e00-\u1dff\u2e80-\U0010ffff"
_INSIDE_A_WORD = re.compile(rf"[^\W_{_EDGELESS}]{{2}}")
_AMONG_LETTERS = re.compile(rf"[^\W\d_{_EDGELESS}]{{2}}")
_ASCII = bytes(range(128))
_MAY_COMBINE = re.compile("[^\x80-\u017f\u2000-\u20cf\u2100-\u27bf]")  # all but Latin letters and common signs
_FEW = 20
_JOINERS = (" ", "-", "_", "/", ".", "+", ", ", "\n")
_MOST_MIXED = 3  # words of a phrase in which each gap may have a joiner of its own


def _folded(text: str) -> str:
    """As `_fully_folded`. Most pages are ASCII but for a few marks, and folding only those takes a quarter as long."""
    encoded = text.encode(errors="replace")
    others = encoded.translate(None, _ASCII).decode()
    if _MAY_COMBINE.search(others) or len(set(others)) > _FEW:
        return _fully_folded(text)
    for character in set(others):
        folded = _fully_folded(character)
        if folded != character:
            encoded = encoded.replace(character.encode(), folded.encode())
    return encoded.lower().decode()


def _fully_folded(text: str) -> str:
    return normalize("NFKC", text).casefold()


class Keywords:
    """`loosely` suits links and their addresses: a plural s, any joiner within a phrase, and digits next to a word."""

    def __init__(self, words: Iterable[str], *, loosely: bool = False) -> None:
        self._inside = _AMONG_LETTERS if loosely else _INSIDE_A_WORD
        spellings = [(word, spelling) for word in words for spelling in _spellings(_folded(word).split(), loosely)]
        self._words = [word for word, _ in spellings]
        self._search = AhoCorasick([spelling for _, spelling in spellings]).find_matches_as_indexes

    def __bool__(self) -> bool:
        return bool(self._words)

    def found_in(self, text: str) -> Iterator[str]:
        """Each keyword that the text holds, once and as it was given."""
        if not self._words:
            return
        text, found = f" {_folded(text)}", set()
        for number, start, end in self._search(text, overlapping=True):
            word = self._words[number]
            if word not in found and not self._inside.match(text, start - 1) and not self._inside.match(text, end - 1):
                found.add(word)
                yield word


class WeightedKeywords(Keywords):
    def __init__(self, weights: Mapping[str, float], *, loosely: bool = False) -> None:
        super().__init__(weights, loosely=loosely)
        self._weights = weights

    def __call__(self, text: str) -> float:
        """The sum of the weights of those that the text holds."""
        return sum(self._weights[word] for word in self.found_in(text))


def _spellings(parts: list[str], loosely: bool) -> set[str]:
    if not parts:
        return set()
    if not loosely:
        return {" ".join(parts)}
    if len(parts) > _MOST_MIXED:
        phrases = {joiner.join(parts) for joiner in _JOINERS}
    else:
        joined = [[part + joiner for joiner in _JOINERS] for part in parts[:-1]]
        phrases = {"".join(start) + parts[-1] for start in product(*joined)}
    return phrases | {f"{phrase}s" for phrase in phrases}
