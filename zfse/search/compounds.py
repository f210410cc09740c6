"""Finds the words that a domain name runs together."""

from functools import cache, lru_cache
from pathlib import Path

import zstandard

from zfse.names import unicode_name
from zfse.search.text import words

_WORDS = Path(__file__).with_name("english") / "words.txt.zst"  # README.txt beside it has its source and layout
_LINES_PER_UNIT = 4
_ONE_MORE_WORD = 2.5
_STRAY_LETTER = 13.0  # costs about as much as a rare word
_LONGEST_WORD = 16


@lru_cache(maxsize=1_000)  # A site's pages come together.
def name_words(site: str) -> str:
    """What a site's name says: "galaxiesofeden galaxies of eden". The last label says nothing."""
    labels = words(unicode_name(site.rpartition(".")[0] or site))
    parts = [part for label in labels for part in (_split(label) if label.isascii() and len(label) > 5 else [label])]
    return " ".join(labels if parts == labels else labels + parts)


def dictionary() -> list[str]:
    """English words, the common ones first."""
    return list(_costs())


@cache
def _costs() -> dict[str, float]:
    """How unlikely each word is: by Zipf's law, the logarithm of its rank and a constant."""
    costs: dict[str, float] = {}
    for number, line in enumerate(zstandard.decompress(_WORDS.read_bytes()).decode().split("\n")):
        costs |= dict.fromkeys(line.split(), (number + 0.5) / _LINES_PER_UNIT + _ONE_MORE_WORD)
    return costs


def _split(label: str) -> list[str]:
    """The likeliest words. Letters that belong to none are left out."""
    costs = _costs()
    best: list[tuple[float, tuple[str, ...]]] = [(0.0, ())]  # for each length of the label's start
    for end in range(1, len(label) + 1):
        least, found = best[-1][0] + _STRAY_LETTER, best[-1][1]
        for start in range(max(end - _LONGEST_WORD, 0), end - 1):
            word = label[start:end]
            if word in costs and best[start][0] + costs[word] < least:
                least, found = best[start][0] + costs[word], (*best[start][1], word)
        best.append((least, found))
    return list(best[-1][1])
