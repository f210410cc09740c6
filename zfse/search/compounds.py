"""Finds the words that a domain name runs together."""

import gzip
import math
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from zfse.names import unicode_name
from zfse.search.text import words

_STRAY_LETTER = 13.0  # costs about as much as a rare word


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
def _finder() -> Callable[[str, bool], list[tuple[int, int, int]]]:
    from ahocorasick_rs import AhoCorasick, Implementation

    return AhoCorasick(
        dictionary(), store_patterns=False, implementation=Implementation.ContiguousNFA
    ).find_matches_as_indexes


def _split(label: str) -> list[str]:
    """The likeliest words by Zipf's law. Letters that belong to none are left out."""
    best: list[tuple[float, tuple[str, ...]]] = [(0.0, ())]  # for each length of the label's start
    for rank, start, end in _finder()(label, True):  # in order of their ends
        while len(best) <= end:
            best.append((best[-1][0] + _STRAY_LETTER, best[-1][1]))
        if (cost := best[start][0] + math.log(12 * rank + 12)) < best[end][0]:
            best[end] = cost, (*best[start][1], label[start:end])
    return list(best[-1][1])
