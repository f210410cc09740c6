"""Adds to the scores of the best matches where words that are neighbours in the query stand near each other."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from zfse.search.fulltext.arrays import Array
from zfse.search.fulltext.lookup import Lookup
from zfse.search.tree import Words

BEST = 200  # matches
WEIGHT = 0.3  # of the rarer word's idf, for two words in a row
MOST_WORDS = 12
_FAR = 1 << 20


def bonus(words: Sequence[tuple[Words, float]], rows: Sequence[tuple[Lookup, Array]]) -> Array:
    """For words with their idf, and sorted rows of several segments: what each row gains, in that order."""
    starts = np.cumsum([0, *(len(each) for _, each in rows)]).tolist()
    places = []
    for word, _ in words:
        parts = [np.zeros(0, np.int64)]
        for (lookup, each), start in zip(rows, starts, strict=False):
            parts += [found + (start << 32) for found in lookup.places(word, each)]
        places.append(np.sort(np.concatenate(parts), kind="stable"))
    gains = np.zeros(starts[-1])
    for (first, second), ((_, first_idf), (_, second_idf)) in zip(pairwise(places), pairwise(words), strict=True):
        gains += WEIGHT * min(first_idf, second_idf) * _closeness(first, second, len(gains))
    return gains


def _closeness(first: Array, second: Array, count: int) -> Array:
    """For each row, one over the least distance. In the wrong order, the words count as one further apart."""
    distances = np.full(count, _FAR)
    if len(first) and len(second):
        fenced = np.concatenate([[-1 << 40], second, [1 << 62]])
        after = fenced.take(fenced.searchsorted(first, side="right"))
        before = fenced.take(fenced.searchsorted(first) - 1)
        np.minimum.at(distances, first >> 32, np.minimum(after - first, first - before + 1))
    return np.where(distances < _FAR, 1 / distances, 0.0)
