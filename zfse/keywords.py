"""Finds whole words and phrases in text, whatever their case."""

import re
from collections.abc import Iterable
from unicodedata import normalize

from ahocorasick_rs import AhoCorasick

# Scripts from Thai onward are written without spaces or join particles to words, so a word there has no edges.
_INSIDE_A_WORD = re.compile(r"[^\W_\u0e00-\u1dff\u2e80-\U0010ffff]{2}")


class Keywords:
    def __init__(self, words: Iterable[str]) -> None:
        self._words = [folded for word in words if (folded := " ".join(_folded(word).split()))]
        self._search = AhoCorasick(self._words).find_matches_as_indexes

    def __bool__(self) -> bool:
        return bool(self._words)

    def first_in(self, text: str) -> str | None:
        if self._words:
            text = f" {_folded(text)}"
            for word, start, end in self._search(text, overlapping=True):
                if not (_INSIDE_A_WORD.match(text, start - 1) or _INSIDE_A_WORD.match(text, end - 1)):
                    return self._words[word]
        return None


def _folded(text: str) -> str:
    return normalize("NFKC", text).casefold()
