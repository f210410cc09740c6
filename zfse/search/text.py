"""Turns text into tokens. Pages and queries pass through the same code."""

import re
import unicodedata
from collections.abc import Callable
from typing import TypeVar

import Stemmer

K = TypeVar("K")
V = TypeVar("V")

# Indexes are rebuilt when this changes. Raise the number whenever some text gets other tokens than before.
VERSION = f"1 {unicodedata.unidata_version} {Stemmer.version()}"

# Scripts that put no space between words, or between a word and its particles: Thai and Lao, Myanmar, Khmer, kana,
# Han, Hangul. Each character is a token and a word is a phrase of them, so no dictionary is needed.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"

_STOP_WORDS = """a about an and are as at be been but by can do does for from has have how i if in into is it its my
    no not of on or our than that the their then there these they this to was we were what when where which who why
    will with you your"""
_JOINERS = "+#'."  # these can belong to a word: C++, C#, don't, .NET
_LETTER = r"[^ +#'.]"
_WORD = re.compile(
    rf"[a-z](?:\+\+|#)(?![a-z+#])|(?:(?<![^ +#'])|(?<=\basp)|(?<=\bado)|(?<=\bvb))\.net(?!{_LETTER})"
    rf"|{_LETTER}+(?:'(?:s|t|d|m|re|ve|ll)(?!{_LETTER}))?"
)
_RESPELLED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "ـ": ""})
# Accents, Hebrew and Arabic vowel points and variation selectors. Indic and Thai marks make other words, and stay.
_OPTIONAL_MARKS = ((0x300, 0x36F), (0x591, 0x5C7), (0x64B, 0x65F), (0xFE00, 0xFE0F), (0xE0100, 0xE01EF))
_UNSPACED_RANGES = [(UNSPACED[i], UNSPACED[i + 2]) for i in range(0, len(UNSPACED), 3)]
_ASCII_FOLD = bytes(
    byte if byte > 127 or chr(byte).isalnum() or chr(byte) in _JOINERS else ord(" ") for byte in range(256)
).lower()

stem: Callable[[str], str] = Stemmer.Stemmer("english", 0).stemWord
STOP_TOKENS = frozenset(map(stem, _STOP_WORDS.split()))


class Memo(dict[K, V]):
    """A bounded cache that `map` and `str.translate` read at the speed of a dict."""

    def __init__(self, compute: Callable[[K], V], size: int) -> None:
        self._compute, self._size = compute, size

    def __missing__(self, key: K) -> V:
        if len(self) >= self._size:
            self.clear()
        value = self[key] = self._compute(key)
        return value


def is_unspaced(token: str) -> bool:
    return any(first <= token[0] <= last for first, last in _UNSPACED_RANGES)


def _fold(code: int) -> str:
    character = chr(code)
    if character in "’ʼ‘´":
        return "'"
    category = unicodedata.category(character)
    if category == "Cf" and character != "\u200b":  # soft hyphens and joiners; a zero-width space does part words
        return ""
    if category == "So":  # before decomposing, which would glue the letters of ™ to a word
        return " "
    kept = []
    for part in unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold()):
        kind = unicodedata.category(part)[0]
        if kind != "M" or not any(first <= ord(part) <= last for first, last in _OPTIONAL_MARKS):
            kept.append(part if kind in "LMN" or part in _JOINERS else " ")
    return "".join(kept).translate(_RESPELLED)


_FOLDED = Memo(_fold, 50_000)
_SET_APART: Memo[int, str] = Memo(lambda code: f" {chr(code)} " if is_unspaced(chr(code)) else chr(code), 50_000)
_FIRST_FOLDED: Memo[int, str] = Memo(lambda code: unicodedata.normalize("NFC", _FOLDED[code])[:1] or " ", 50_000)


def folded_in_place(text: str) -> str:
    """Roughly as `words` spells it, but with each character where it was."""
    return text.lower() if text.isascii() else text.translate(_FIRST_FOLDED)


def words(text: str) -> list[str]:
    """The words of a text without case and accents, and not yet stemmed."""
    text = text.translate(_FOLDED)
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_SET_APART)
    if not any(map(text.__contains__, _JOINERS)):
        return text.split()
    return ["dotnet" if word == ".net" else word.replace("'", "") for word in _WORD.findall(text)]


class Tokeniser:
    """Tokens of whole pages, joined by spaces. Only a word that it has not met lately costs any Python."""

    def __init__(self, on_word: Callable[[str], object] | None = None, size: int = 150_000) -> None:
        self._on_word = on_word
        self._known = Memo(self._learn, size)

    def __call__(self, text: str) -> str:
        chunks = text.encode(errors="replace").translate(_ASCII_FOLD).replace(b". ", b" ").split()
        if max(map(len, chunks), default=0) <= 48 or text.isascii():
            return " ".join(map(self._known.__getitem__, chunks))
        # Unspaced sentences never come again, and would fill the cache.
        return " ".join([self._known[chunk] if len(chunk) <= 48 else self._learn(chunk) for chunk in chunks])

    def _learn(self, chunk: bytes) -> str:
        found = [chunk.decode()] if chunk.isalnum() else words(chunk.decode())
        for position, word in enumerate(found):
            if len(word) > 2:
                found[position] = stem(word)
                if self._on_word:
                    self._on_word(word)
        return " ".join(found)


tokenise = Tokeniser(size=50_000)


def tokens(text: str) -> list[str]:
    return [stem(word) for word in words(text)]
