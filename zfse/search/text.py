"""Turns text into tokens. Pages and queries pass through the same code."""

import re
import unicodedata
from collections.abc import Callable
from functools import partial
from itertools import chain, pairwise

import Stemmer

from zfse.search.letters import PUNCTUATION, UNSPACED, Memo, folded, is_unspaced, unaccented

__all__ = ["UNSPACED", "Memo", "is_unspaced"]

# Indexes are rebuilt when this changes. Raise the number whenever some text gets other tokens than before.
VERSION = f"2 {unicodedata.unidata_version} {Stemmer.version()}"

ENGLISH = "english"
JOINED = "-"  # starts the token for words that punctuation joins, so that `hifi` can rank "hifi" above "Hi-Fi"

_LANGUAGES = """ar:arabic hy:armenian eu:basque ca:catalan cs:czech da:danish nl:dutch eo:esperanto et:estonian
    fi:finnish fr:french de:german el:greek hi:hindi hu:hungarian id:indonesian ga:irish it:italian lt:lithuanian
    ne:nepali no:norwegian nb:norwegian nn:norwegian fa:persian pl:polish pt:portuguese ro:romanian ru:russian
    sr:serbian hr:serbian bs:serbian sh:serbian st:sesotho es:spanish sv:swedish ta:tamil tr:turkish yi:yiddish"""
_STEMMER_OF = dict(entry.split(":") for entry in _LANGUAGES.split())
_STOP_WORDS = """a about an and are as at be been but by can do does for from has have how i if in into is it its my
    no not of on or our than that the their then there these they this to was we were what when where which who why
    will with you your"""

_LETTER = rf"[^ {PUNCTUATION}]"
_DOT_NET = rf"(?:(?<!{_LETTER})(?<!\.)|(?<=\basp)|(?<=\bado)|(?<=\bvb))\.net(?!{_LETTER})"
_WORD = re.compile(
    rf"(?P<word>[a-z](?:\+\+|#)(?![a-z+#])|{_DOT_NET}|{_LETTER}+(?:'(?:t|d|m|re|ve|ll)(?!{_LETTER}))?)"
    rf"(?P<possessive>'s(?!{_LETTER}))?"
)
_ASCII_FOLD = bytes(
    byte if byte > 127 or chr(byte).isalnum() or chr(byte) in PUNCTUATION else ord(" ") for byte in range(256)
).lower()
_LONGEST_JOINED = 24  # characters
_MOST_PAIRED = 4  # words; a longer run is an address or a file's name
_LONGEST_RECURRING = 48  # bytes; a longer chunk is an unspaced sentence, which never comes again

Position = tuple[str, ...]  # the tokens of one word

_stemmers: Memo[str, Callable[[str], str]] = Memo(lambda name: Stemmer.Stemmer(name, 0).stemWord, 100)


def stemmer_of(lang: str) -> str:
    """Snowball's name for a page's language. Pages in any other often hold English words."""
    return _STEMMER_OF.get(lang.partition("-")[0], ENGLISH)


def stem(word: str, stemmer: str = ENGLISH) -> str:
    """The token for a folded word. Its accents go last, since many languages' endings are told by them."""
    if word[0] == JOINED:
        return JOINED + stem(word[1:], stemmer)
    if stemmer == ENGLISH:
        word = unaccented(word)
    if len(word) > 2:
        word = _stemmers[stemmer](word) or word
    return unaccented(word)


STOP_WORDS = frozenset(_STOP_WORDS.split())
STOP_TOKENS = frozenset(map(stem, STOP_WORDS))


def chunks(text: str) -> list[bytes]:
    """A quick split into pieces that no word or joined form crosses. Most recur, so `analyse` is worth memoising."""
    return text.encode(errors="replace").translate(_ASCII_FOLD).replace(b". ", b" ").replace(b", ", b" ").split()


def analyse(chunk: bytes, stemmer: str) -> tuple[Position, ...]:
    """The tokens at each position: the word's stem, and then those of its other spellings."""
    if chunk.isalnum():
        return ((stem(chunk.decode(), stemmer),),)
    return tuple(_tokens(word, joined, stemmer) for word, joined in spellings(chunk.decode()))


def _tokens(word: str, joined: list[str], stemmer: str) -> Position:
    own = stem(word, stemmer)
    if word.isascii() and not joined:
        return (own,)
    others = [stem(unaccented(word), stemmer), *(stem(JOINED + unaccented(form), stemmer) for form in joined)]
    return tuple(token for token in dict.fromkeys([own, *others]) if token != JOINED + own)


_analysed: Memo[str, Memo[bytes, tuple[Position, ...]]] = Memo(
    lambda stemmer: Memo(partial(analyse, stemmer=stemmer), 20_000), 8
)


def positions(text: str, stemmer: str) -> list[Position]:
    """A whole text, analysed."""
    known = _analysed[stemmer]
    found = (known[chunk] if len(chunk) <= _LONGEST_RECURRING else analyse(chunk, stemmer) for chunk in chunks(text))
    return list(chain.from_iterable(found))


def accented_words(text: str) -> list[str]:
    """The words of a text, folded but with their accents, and not yet stemmed."""
    text = folded(text)
    if not any(map(text.__contains__, PUNCTUATION)):
        return text.split()
    return [_spelled(word) for word, _ in _WORD.findall(text)]


def words(text: str) -> list[str]:
    """The words of a text without case and accents, and not yet stemmed."""
    return list(map(unaccented, accented_words(text)))


def tokens(text: str, stemmer: str = ENGLISH) -> list[str]:
    return [stem(word, stemmer) for word in accented_words(text)]


def spellings(text: str) -> list[tuple[str, list[str]]]:
    """Each of `accented_words`, with the joined forms that start at it: "obrien" at the "o" of O'Brien."""
    found: list[tuple[str, list[str]]] = []
    for run in _runs(folded(text)):
        parts = [_spelled(match["word"]) for match in run]
        forms: list[list[str]] = [[] for _ in run]
        whole = "".join(parts)
        if len(run) > 1 and len(whole) <= _LONGEST_JOINED:
            forms[0].append(whole)
        if run[-1]["possessive"]:
            forms[0].append(f"{whole}s")
        if 2 < len(run) <= _MOST_PAIRED and not whole.isdigit():  # Wi-Fi-enabled
            for place, pair in enumerate(pairwise(parts)):
                forms[place].append("".join(pair))
        found += zip(parts, forms, strict=True)
    return found


def _runs(text: str) -> list[list[re.Match[str]]]:
    """The words, in groups that punctuation joins."""
    runs: list[list[re.Match[str]]] = []
    for match in _WORD.finditer(text):
        if runs and _joins(runs[-1][-1], match):
            runs[-1].append(match)
        else:
            runs.append([match])
    return runs


def _joins(left: re.Match[str], right: re.Match[str]) -> bool:
    between = left.string[left.end() : right.start()]
    if left[0][-1].isdigit() and right[0][0].isdigit():  # 5,000 is one number, but 1-2 and 1.5 are not 12 and 15
        return between in (",", ".", "'") and len(right[0]) == 3 and right[0].isdigit()
    return between in ("-", ".", "'", "/", "&", "_")


def _spelled(word: str) -> str:
    return "dotnet" if word == ".net" else word.replace("'", "")
