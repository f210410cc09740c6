"""One spelling for each character, whatever its case, width or keyboard. Accents go in a second step."""

import re
import unicodedata
from collections.abc import Callable
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")

# Scripts that put no space between words, or between a word and its particles: Thai and Lao, Myanmar, Khmer, kana,
# Han, Hangul. Each character is a token and a word is a phrase of them, so no dictionary is needed.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
PUNCTUATION = "+#'.,/&_-"  # what can belong to a word or join two: C++, C#, don't, .NET, 5,000, AC/DC, Hi-Fi

_NON_JOINER = "\u200c"
_VARIANTS = {
    **dict.fromkeys("’ʼ‘´׳", "'"),
    **dict.fromkeys("\u2010\u2011", "-"),
    "\u066c": ",",  # the Arabic separator of thousands
    "\u0640": "",  # tatweel, which only stretches a word
    "\u06a9": "\u0643",  # Persian kaf
    **dict.fromkeys("\u06cc\u0649", "\u064a"),  # Persian and dotless yeh
    _NON_JOINER: _NON_JOINER,
}
_PLAIN_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "й": "й"}
_ACCENTS = range(0x300, 0x370)
# Hebrew and Arabic vowel points and variation selectors. Indic and Thai marks make other words, and stay.
_OPTIONAL_MARKS = ((0x591, 0x5C7), (0x64B, 0x65F), (0xFE00, 0xFE0F), (0xE0100, 0xE01EF))
_UNSPACED_RANGES = [(UNSPACED[i], UNSPACED[i + 2]) for i in range(0, len(UNSPACED), 3)]
_PERSIAN_HALF_SPACE = re.compile(f"(?<=[\u0620-\u06d5]){_NON_JOINER}+")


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


def folded(text: str) -> str:
    """In lower case, with spaces for what is no part of a word, and around each character of an unspaced script."""
    text = text.translate(_FOLDED)
    if text.isascii():
        return text
    if _NON_JOINER in text:  # Persian is also typed with a space there, or with nothing, much like a hyphen
        text = _PERSIAN_HALF_SPACE.sub("-", text).replace(_NON_JOINER, "")
    return unicodedata.normalize("NFC", text).translate(_SET_APART)


def unaccented(word: str) -> str:
    """For text that is folded already."""
    return word if word.isascii() else word.translate(_UNACCENTED)


def _fold(code: int) -> str:
    character = chr(code)
    if character in _VARIANTS:
        return _VARIANTS[character]
    category = unicodedata.category(character)
    if category == "Cf" and character != "\u200b":  # soft hyphens and joiners; a zero-width space does part words
        return ""
    if category == "So":  # before decomposing, which would glue the letters of ™ to a word
        return " "
    parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    return "".join(map(_fold_part, parts))


def _fold_part(part: str) -> str:
    category = unicodedata.category(part)
    if part in _VARIANTS:
        return _VARIANTS[part]
    if category == "Nd":
        return str(unicodedata.decimal(part))
    if category[0] == "M" and any(first <= ord(part) <= last for first, last in _OPTIONAL_MARKS):
        return ""
    return part if category[0] in "LMN" or part in PUNCTUATION else " "


def _set_apart(code: int) -> str:
    if code in _ACCENTS:  # one that makes no letter with what it stands on, such as a stress mark
        return ""
    return f" {chr(code)} " if is_unspaced(chr(code)) else chr(code)


def _unaccent(code: int) -> str:
    if chr(code) in _PLAIN_LETTERS:
        return _PLAIN_LETTERS[chr(code)]
    if chr(code) in _VARIANTS:  # the Persian stemmer puts its own kaf and yeh back
        return _VARIANTS[chr(code)]
    base, *marks = list(unicodedata.normalize("NFD", chr(code)))
    return _PLAIN_LETTERS.get(base, base) if marks and ord(marks[0]) in _ACCENTS else chr(code)


_FOLDED = Memo(_fold, 50_000)
_SET_APART = Memo(_set_apart, 50_000)
_UNACCENTED = Memo(_unaccent, 50_000)
