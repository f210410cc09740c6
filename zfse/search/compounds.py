"""Finds the words that a domain name runs together."""

import gzip
import math
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from zfse.names import unicode_name
from zfse.search.text import words

_STRAY_LETTER = 13.0  # costs about as much as a rare word
_LONGEST_WORD = 16


def name_words(site: str) -> str:
    """What a site's name says: "galaxiesofeden galaxies of eden". The last label says nothing."""
    labels = words(unicode_name(site.rpartition(".")[0] or site))
    parts = [part for label in labels for part in (_split(label) if label.isascii() and len(label) > 5 else [label])]
    return " ".join(labels if parts == labels else labels + parts)


def dictionary() -> list[str]:
    """English words by falling frequency. Only wordninja's list is used: its own splitting costs more than indexing."""
    spec = find_spec("wordninja")
    assert spec and spec.origin
    packed = (Path(spec.origin).with_suffix("") / "wordninja_words.txt.gz").read_bytes()
    return [word for word in gzip.decompress(packed).decode().split() if word.isalpha() and len(word) > 1]


@cache
def _ranks() -> dict[str, int]:
    return {word: rank for rank, word in enumerate(dictionary(), 1)}


def _split(label: str) -> list[str]:
    """The likeliest words by Zipf's law. Letters that belong to none are left out."""
    ranks = _ranks()
    best: list[tuple[float, tuple[str, ...]]] = [(0.0, ())]  # for each length of the label's start
    for end in range(1, len(label) + 1):
        least, found = best[-1][0] + _STRAY_LETTER, best[-1][1]
        for start in range(max(end - _LONGEST_WORD, 0), end - 1):
            if (word := label[start:end]) in ranks and (cost := best[start][0] + math.log(12 * ranks[word])) < least:
                least, found = cost, (*best[start][1], word)
        best.append((least, found))
    return list(best[-1][1])
