"""Finds where a query's terms stand in a text, without reading all of its words.

Stemming changes little but the end of a word, so its start is a cheap way to the few places worth reading.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any

import numpy as np

from zfse.search import text
from zfse.search.letters import UNSPACED, Memo, folded, is_unspaced, unaccented
from zfse.search.tree import Words

Span = tuple[int, int]

_MOST_TRIES = 200  # places that are read in one search for a term
_WORD_ROOM = 25  # characters that a word of a phrase may take up
_STRIP_PREFIXES = ("arabic", "indonesian", "irish", "persian", "sesotho")  # these stemmers cut a word's start too
_SPACE = ord(" ")


def _letter_code(code: int) -> int:
    letters = unaccented(folded(chr(code)))
    if chr(code).isascii() and not chr(code).isalnum():
        return _SPACE
    if not letters or not letters[0].isalnum():
        return _SPACE
    return ord(letters[0]) if letters[0].isascii() else 128 + ord(letters[0]) % 128


_ASCII_CODES = bytes(map(_letter_code, range(128))).ljust(256)
_codes = np.zeros(0x10000, np.uint8)  # filled as characters are met


def sketch(source: str) -> bytes:
    """A byte for each character, the same whatever its case and accents. All but spaced letters become spaces."""
    if source.isascii():
        return source.encode().translate(_ASCII_CODES)
    characters = np.frombuffer(source.encode("utf-32-le", "replace"), np.uint32)
    codes = _codes.take(characters, mode="clip").tobytes()
    if 0 in codes:
        for code in np.unique(characters.clip(max=0xFFFF)).tolist():
            _codes[code] = _letter_code(code)
        codes = _codes.take(characters, mode="clip").tobytes()
    return codes


class Sketched:
    """A text to search in."""

    __slots__ = ("sketch", "source")

    def __init__(self, source: str) -> None:
        self.source = source
        self.sketch = b" " + sketch(source)  # so a word's place in the source is that of the space before it here


class Finder:
    """Finds one term in the pages of one stemmer."""

    def __init__(self, term: Words, stemmer: str) -> None:
        self._term, self._stemmer = term, stemmer
        self._tokens = term.stems(stemmer)
        self._in_one = text.stem("".join(term.words) or self._tokens[0], stemmer)
        self._letters = sketch(_stable_start(self._in_one, 12)).replace(b" ", b"")
        self._first_clues = self._clues_to(0)
        # A phrase is sought by its longest word, which is likely its rarest.
        longest = max(range(len(self._tokens)), key=lambda place: len(self._tokens[place]))
        self._clues = self._clues_to(longest) if longest else self._first_clues
        self._lead = longest * _WORD_ROOM
        self._is_word = len(self._tokens) == 1 and self._tokens[0] != "dotnet"
        self._matches: Memo[str, bool] = Memo(lambda word: bool(self._read(word, 0)), 1_000)

    def spans(self, page: Sketched, start: int, end: int, most: int) -> list[Span]:
        """The first places between two others where the term starts, each with where it ends."""
        found, source, word_at = [], page.source, _word_pattern().match
        for place in self._places(page, start, end) if self._lead else _occurrences(self._clues, page, start, end):
            if not self._is_word:
                span = self._read(source, place)
            else:
                word = word_at(source, place)
                span = word.span() if word and self._matches[word[0]] else None
            if span:
                found.append(span)
                if len(found) == most:
                    break
        return found

    def guess(self, source: str, start: int) -> int:
        """Where its words first stand as they were typed, in lower case or with a capital; -1 if they do not."""
        typed = " ".join(self._term.words or self._tokens)
        for spelling in (f" {typed}", typed.capitalize(), f"\n{typed}"):
            place = source.find(spelling, start)
            for _ in range(_MOST_TRIES):
                if place < 0:
                    break
                if self._read(source, place):
                    return place
                place = source.find(spelling, place + 1)
        return -1

    def respelled_spans(self, page: Sketched, letters: bytes) -> Iterator[Span]:
        """Where the same letters stand joined or split otherwise. `letters` is the sketch without its spaces."""
        if len(self._letters) < 2 or self._letters not in letters:
            return
        loosely = b" ?".join(bytes([letter]) for letter in self._letters)
        for found in islice(re.finditer(b" " + loosely, page.sketch), _MOST_TRIES):
            if span := self._read_joined(page.source, found.start()):
                yield span

    def _clues_to(self, place: int) -> list[bytes | str]:
        token = self._tokens[place]
        if is_unspaced(token):
            return [token]
        if token == "dotnet":
            return [b" net", b" dotnet"]
        starts = {_stable_start(token, 6)}
        if self._stemmer != text.ENGLISH:
            word = unaccented((self._term.words or self._tokens)[place])
            # Some stemmers change a vowel or a letter's script, but hardly ever far from the end.
            length = min(max(len(token) - 2, 3), 6)
            starts = {token[:length], word[: min(length, len(token))]}
        boundary = b"" if self._stemmer in _STRIP_PREFIXES else b" "
        return sorted({boundary + sketch(start).rstrip() for start in starts})

    def _places(self, page: Sketched, start: int, end: int) -> Iterator[int]:
        """Where a phrase's first word may stand shortly before its longest."""
        for place in _occurrences(self._clues, page, start, end + self._lead):
            for before in _occurrences(self._first_clues, page, max(start, place - self._lead), min(place, end)):
                start = before + 1
                yield before

    def _read(self, source: str, start: int) -> Span | None:
        if self._tokens[0] == "dotnet" and source[start - 1 : start] == ".":
            start -= 1
        matched, last = 0, len(self._tokens) - 1
        for word in _word_pattern().finditer(source, start):
            for position in _analysed[self._stemmer][word[0]]:
                if matched == last and self._ends(position, word[0]):
                    return start, word.end()
                if self._tokens[matched] not in position:
                    return None
                matched += 1
        return None

    def _ends(self, position: text.Position, word: str) -> bool:
        last = self._tokens[-1]
        return last in position or (self._term.prefix and any(each.startswith(last) for each in text.words(word)))

    def _read_joined(self, source: str, start: int) -> Span | None:
        joined = ""
        for word in islice(_word_pattern().finditer(source, start), 8):
            joined += "".join(text.accented_words(word[0]))
            if joined and text.stem(joined, self._stemmer) == self._in_one:
                return start, word.end()
        return None


def _stable_start(token: str, length: int) -> str:
    """What all forms of a word start with: "happ" for "happi"."""
    changes = len(token) > 2 and token[-1] in "eiy" and not token.endswith(("ay", "ey", "oy", "uy"))
    return (token[:-1] if changes else token)[:length]


def _occurrences(clues: list[bytes | str], page: Sketched, start: int, end: int) -> Iterator[int]:
    for clue in clues:
        # Unspaced scripts have no case, and are sought as they are.
        haystack: Any = page.source if isinstance(clue, str) else page.sketch
        within_words = isinstance(clue, bytes) and clue[0] != _SPACE
        place, stop = start - 1, end + len(clue) - 1
        for _ in range(_MOST_TRIES):
            place = haystack.find(clue, place + 1, stop)
            if place < 0:
                break
            yield haystack.rfind(b" ", 0, place) if within_words else place


def _analyser(stemmer: str) -> Memo[str, list[text.Position]]:
    return Memo(lambda word: text.positions(word, stemmer), 10_000)


_analysed = Memo(_analyser, 8)


@cache
def _word_pattern() -> re.Pattern[str]:
    letter = rf"[^\s!-/:-@\[-`{{-¬®-¿،؛؟।\u200b\u200c\u2010-\u206f\u3000-\u3004\uff01-\uff0f{UNSPACED}]"
    return re.compile(rf"(?i:\.net\b|[a-z](?:\+\+|#))|{letter}+(?:['’](?i:s|t|d|m|re|ve|ll)\b)?|[^\s!-~]")
